"""scripts/check_book.py passes a sound site, and names each kind of fault in a spoilt one."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

WIDE = '<table style="width:600px"><tr><td>{}</td></tr></table>'
FORMULA = '<mjx-container><svg width="2000" height="9"></svg></mjx-container>'
SOUND = f"""
<p id="here">It costs $5 or $10. <code>\\beta</code> <a href="search.html#search-results">Go</a></p>
<div style="overflow-x:auto">{WIDE.format("scrolls")}</div>
<img src="dot.svg" alt="A dot">
"""
FAULTS = {
    "raw TeX: \\(x": r"<p>So \(x\)</p>",
    "raw TeX: $y$": "<details><summary>Hint</summary>So $y$</details>",
    "MathJax error: Missing brace": '<span data-mjx-error="Missing brace"></span>',
    "broken image: gone.png": '<img src="gone.png" alt="Gone">',
    "no alt text: dot.svg": '<img src="dot.svg" alt="dot.svg">',
    "dead link: /gone.html": '<a href="gone.html">Gone</a>',
    "dead link: /search.html#gone": '<a href="search.html#gone">Gone</a>',
    "script error: broken": "<script>throw new Error('broken')</script>",
    "wide (phone light, phone dark)": WIDE.format("wide"),
    "cut (phone light, phone dark)": f'<div style="overflow:hidden">{WIDE.format("cut")}</div>',
    "night (phone dark)": "<style>@media (prefers-color-scheme:dark) {#n {width:600px}}</style>"
    '<p id="n">night</p>',
    "too faint to read": '<p style="color:pink">Pale</p>',
    "the page scrolls sideways": "",
    "a formula is too wide for a desktop": f'<div style="overflow-x:auto">{FORMULA}</div>',
    "search does not find: Lost": '<nav><li class="toctree-l1"><a href="lost.html">Lost</a></nav>',
}


@pytest.fixture(scope="module")
def browser(checker):
    if not (chromium := checker.find_chromium()):
        pytest.skip("there is no Chromium on PATH")
    with checker.started(chromium) as browser:
        yield browser


def site_with(body, folder):
    pages = {
        "index.html": '<!doctype html><nav><li class="toctree-l1"><a href="index.html">Home</a>'
        f"</nav><article>{body}</article>",
        "search.html": '<!doctype html><ul id="search-results"><li><a href="index.html">Home</a>',
        "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    }
    for name, text in pages.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_a_sound_site_passes(checker, browser, tmp_path):
    assert checker.check(browser, site_with(SOUND, tmp_path)) == []


def test_each_fault_is_named(checker, browser, tmp_path):
    report = "\n".join(checker.check(browser, site_with("\n".join(FAULTS.values()), tmp_path)))
    assert [fault for fault in FAULTS if fault not in report] == []


def test_a_request_to_a_host_is_named_and_never_sent(checker, browser, tmp_path):
    received = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/maths.js"
        faults = checker.check(browser, site_with(f'<script src="{address}"></script>', tmp_path))
        server.shutdown()
    assert f"index.html: outside request: {address}" in faults
    assert received == []
