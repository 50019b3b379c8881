"""Check every page of the built book in headless Chromium, from file:// and with no network.

It looks for raw TeX, MathJax errors, broken images, missing alt text, dead links and anchors,
requests to other hosts, and anything that spills over, and it searches for each page by its title.
"""

import argparse
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urldefrag, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser, Page, Request, Route, sync_playwright
from tqdm import tqdm

REPOSITORY = Path(__file__).resolve().parents[1]
INSPECT = (REPOSITORY / "docs/book/inspect_page.js").read_text(encoding="utf-8")
WIDTHS = {"desktop": 1366, "phone": 360}
SCHEMES = ("light", "dark")
QUIET_START = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SETTLED = "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready; }"
LINKS = "[...document.querySelectorAll('a[href]')].map(link => link.href)"
ANCHORS = "[...document.querySelectorAll('[id]')].map(element => element.id)"
# Only the pages in the navigation are meant to be found.
TITLES = """[...document.querySelectorAll('nav .toctree-l1 > a')]
    .map(link => [link.href, link.textContent])"""
SEARCH_OVER = """typeof Search === "undefined" || !Search.hasIndex()
    || document.querySelector(".search-summary")?.textContent.trim()"""
RESULTS = "[...document.querySelectorAll('#search-results li > a')].map(link => link.href)"


def find_chromium() -> str | None:
    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def started(chromium: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_START)


def check(browser: Browser, site: Path, screenshots: Path | None = None) -> list[str]:
    """Every fault in a site, each as a line that starts with its page."""
    paths = [path for path in sorted(site.rglob("*.html")) if "_static" not in path.parts]
    faults: dict[Path, list[str]] = defaultdict(list)
    links, anchors = {}, {}
    for path in tqdm(paths, unit="page", disable=None, leave=False):
        with _watched(browser, faults[path]) as page:
            page.goto(path.as_uri())
            page.evaluate(SETTLED)
            links[path], anchors[path] = page.evaluate(LINKS), set(page.evaluate(ANCHORS))
            stem = screenshots and screenshots / "-".join(path.relative_to(site).parts)
            faults[path] += _layout_faults(page, stem)
    for path in paths:
        dead = (link for link in links[path] if _is_dead(link, site, anchors))
        faults[path] += [f"dead link: {link.removeprefix(site.as_uri())}" for link in dead]
    with _watched(browser, faults[site / "search.html"]) as page:
        faults[site / "search.html"] += _search_faults(page, site)
    return [
        f"{path.relative_to(site).as_posix()}: {fault}"
        for path, found in faults.items()
        for fault in dict.fromkeys(found)
    ]


@contextmanager
def _watched(browser: Browser, faults: list[str]) -> Iterator[Page]:
    """A tab that notes script errors and missing files, and stops any request to a host."""

    def refuse(route: Route) -> None:
        faults.append(f"outside request: {route.request.url}")
        route.fulfill(status=204)

    def failed(request: Request) -> None:
        # Leaving a page cancels what it was still fetching. A missing file fails otherwise.
        if request.failure != "net::ERR_ABORTED":
            faults.append(f"not loaded: {request.url}")

    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(120_000)
        context.route(re.compile("^https?:"), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(f"script error: {error.message}"))
        page.on("requestfailed", failed)
        yield page


def _layout_faults(page: Page, screenshot_stem: Path | None) -> list[str]:
    views: dict[str, list[str]] = defaultdict(list)
    for device, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 900})
        for scheme in SCHEMES:
            page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
            # The theme learns of the change in the next frame.
            page.evaluate("new Promise(requestAnimationFrame)")
            for fault in dict.fromkeys(page.evaluate(INSPECT, device == "phone")):
                views[fault].append(f"{device} {scheme}")
            if screenshot_stem:
                page.screenshot(path=f"{screenshot_stem}-{device}-{scheme}.png", full_page=True)
    return [f"{fault} ({', '.join(seen)})" for fault, seen in views.items()]


def _is_dead(link: str, site: Path, anchors: dict[Path, set[str]]) -> bool:
    address = urlsplit(link)
    if address.scheme != "file":
        return False
    target, anchor = Path(url2pathname(address.path)), unquote(address.fragment)
    if not target.is_file() or site not in target.parents:
        return True
    return bool(anchor) and anchor not in anchors.get(target, ())


def _search_faults(page: Page, site: Path) -> list[str]:
    if not (site / "search.html").exists():
        return ["there is no search page"]
    page.goto((site / "index.html").as_uri())
    titles = dict(page.evaluate(TITLES))
    faults = [] if titles else ["the navigation is empty"]
    for address, title in titles.items():
        page.goto(f"{(site / 'search.html').as_uri()}?q={quote(title)}")
        page.wait_for_function(SEARCH_OVER)
        found = {urldefrag(link).url.partition("?")[0] for link in page.evaluate(RESULTS)}
        if address not in found:
            faults.append(f"search does not find: {title}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", nargs="?", type=Path, default=REPOSITORY / "build/book/html")
    parser.add_argument("--chromium", default=find_chromium(), help="default: the one on PATH")
    parser.add_argument("--screenshots", type=Path, metavar="DIR", help="save each view here")
    options = parser.parse_args()
    if not (options.site / "index.html").exists():
        parser.error(f"There is no book in {options.site}. Run `make book` first.")
    if not options.chromium or not shutil.which(options.chromium):
        parser.error("Chromium was not found. Install it, or give its path with --chromium.")
    with started(shutil.which(options.chromium) or options.chromium) as browser:
        faults = check(browser, options.site.resolve(), options.screenshots)
    print(*faults, f"Faults: {len(faults)}.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
