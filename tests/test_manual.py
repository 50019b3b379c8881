"""The manual's examples run and print what it says, and its relative links resolve."""

import ast
import doctest
import io
import re
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import pytest
from markdown_it import MarkdownIt

from lmteach.practice import tutor

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "CHANGELOG.md", "data/README.md"]
PAGES += sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/*.md"))
# These pages' `python` blocks have tests of their own.
RUN_ELSEWHERE = {
    "docs/reading-files.md": "tests/tables/test_read_source.py",
    "docs/teaching.md": "tests/classroom/test_guide.py",
    "docs/writing-lessons.md": "tests/lessons/test_guide.py",
}
INTERNET = re.compile(r"""["']https?://""")
HTML_LINK = re.compile(r'\b(?:href|src|srcset)="([^"]*)"')


@pytest.fixture(autouse=True)
def fresh_session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tutor, "_hints_seen", type(tutor._hints_seen)())
    monkeypatch.setattr(plt, "show", lambda: None)
    plt.switch_backend("agg")
    with plt.rc_context():
        yield
    plt.close("all")


def parse(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def language(token):
    return token.info.strip() if token and token.type == "fence" else None


def lines(text):
    """R's tables have blank first lines and trailing spaces, which a page does not show."""
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def run_examples(path, languages=("python", "pycon")):
    names = {"__name__": "__main__"}
    for block, following in pairwise([*parse(path), None]):
        if language(block) not in languages:
            continue
        first_line = block.map[0] + 1
        if language(block) == "pycon":
            run_session(block.content, names, path, first_line)
            continue
        printed = run_script(block.content, names, path, first_line)
        if language(following) == "text":
            assert lines(printed) == lines(following.content), f"{path.name}:{first_line}"


def run_script(code, names, path, first_line):
    tree = ast.parse("\n" * first_line + code)
    tree.body = [line for line in tree.body if not INTERNET.search(ast.unparse(line))]
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(tree, path, "exec"), names)
    return printed.getvalue()


def run_session(code, names, path, first_line):
    session = doctest.DocTestParser().get_doctest(code, {}, path.name, str(path), first_line)
    assert session.examples, f"{path.name}:{first_line} has no >>> line"
    session.examples = [line for line in session.examples if not INTERNET.search(line.source)]
    session.globs, report = names, io.StringIO()
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(session, out=report.write, clear_globs=False).failed, report.getvalue()


def links(path):
    for block in parse(path):
        for token in [block, *(block.children or [])]:
            if token.type.startswith("html"):
                yield from HTML_LINK.findall(token.content)
            yield from (token.attrs[name] for name in ("href", "src") if name in token.attrs)


def anchors(path):
    """The anchors that a repository's viewer gives to a page's headings."""
    found = []
    for opening, heading in pairwise(parse(path)):
        if opening.type == "heading_open":
            text = "".join(token.content for token in heading.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {*found, *(f"{name}-{n}" for name in found for n in range(1, found.count(name)))}


def dead_links(path):
    for link in links(path):
        address = urlsplit(link)
        if address.scheme or address.netloc:
            continue
        target = path.parent / unquote(address.path) if address.path else path
        needs_anchor = address.fragment and target.suffix == ".md"
        if not target.exists() or (
            needs_anchor and unquote(address.fragment) not in anchors(target)
        ):
            yield link


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_print_what_is_shown(page):
    if page in RUN_ELSEWHERE:
        assert Path(page).name in (ROOT / RUN_ELSEWHERE[page]).read_text(encoding="utf-8")
        run_examples(ROOT / page, ["pycon"])
    else:
        run_examples(ROOT / page)


@pytest.mark.parametrize("page", PAGES)
def test_the_relative_links_resolve(page):
    assert list(dead_links(ROOT / page)) == []


def page_of(text):
    Path("page.md").write_text(text, encoding="utf-8")
    return Path("page.md")


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("```python\n1 / 0\n```", ZeroDivisionError),
        ("- In a list:\n\n  ```python\n  1 / 0\n  ```", ZeroDivisionError),
        ("```python\nf('https://example.invalid')\n1 / 0\n```", ZeroDivisionError),
        ("```python\nprint(1.25)\n```\n\n```text\n1.26\n```", AssertionError),
        ("```pycon\n>>> 1 + 1\n3\n```", AssertionError),
        ("```pycon\n1 + 1\n```", AssertionError),
    ],
)
def test_a_wrong_example_is_noticed(text, failure):
    with pytest.raises(failure):
        run_examples(page_of(text))


def test_a_pages_blocks_share_their_names():
    blocks = ["python\na = 1", "pycon\n>>> b = a + 1", "python\nopen(f'made{b}', 'w').close()"]
    run_examples(page_of("\n".join(f"```{block}\n```" for block in blocks)))
    assert Path("made2").exists()


def test_a_dead_link_is_noticed():
    text = '# R\'s `lm`\n[a](#rs-lm) [b](page.md#lm) [c](gone.md) ![d](gone.png) <img src="x.png">'
    assert list(dead_links(page_of(text))) == ["page.md#lm", "gone.md", "gone.png", "x.png"]
