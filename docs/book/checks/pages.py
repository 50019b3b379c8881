"""What a reader would see wrong on each page, at two widths and in both themes, and dead links."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Page

from .browser import view

INSPECT = Path(__file__).with_name("inspect_page.js").read_text(encoding="utf-8")
OPEN_ALL = "document.querySelectorAll('article details').forEach(box => (box.open = true))"
# The links that a form's verdicts hold count too, though none is on the page until it is given.
LINKS = """() => {
    const verdicts = [...document.querySelectorAll("form.answer script")]
        .flatMap(table => JSON.parse(table.textContent).verdicts);
    const unsaid = document.createElement("div");
    unsaid.innerHTML = verdicts.map(verdict => verdict.html).join("");
    return [document, unsaid].flatMap(x => [...x.querySelectorAll("a[href]")].map(a => a.href));
}"""
ANCHORS = "[...document.querySelectorAll('[id]')].map(element => element.id)"
# A change of theme and a change of width each cost a layout, so only one changes at a time. The
# page ends in the dark theme, which is the harder one to print from.
VIEWS = [("desktop", "light"), ("phone", "light"), ("phone", "dark"), ("desktop", "dark")]


def layout_faults(page: Page, screenshot_stem: Path | None = None) -> list[str]:
    """Each fault with the views that show it. The page is left with its drop-downs open."""
    page.evaluate(OPEN_ALL)
    views: dict[str, list[str]] = defaultdict(list)
    for device, scheme in VIEWS:
        view(page, device, scheme)
        for fault in dict.fromkeys(page.evaluate(INSPECT, device == "phone")):
            views[fault].append(f"{device} {scheme}")
        if screenshot_stem:
            page.screenshot(path=f"{screenshot_stem}-{device}-{scheme}.png", full_page=True)
    return [f"{fault} ({', '.join(seen)})" for fault, seen in views.items()]


def is_dead(link: str, site: Path, anchors: dict[Path, set[str]]) -> bool:
    """Whether a link to a file leads out of the site, or to no page or anchor in it."""
    address = urlsplit(link)
    if address.scheme != "file":
        return False
    target, anchor = Path(url2pathname(address.path)), unquote(address.fragment)
    if not target.is_file() or site not in target.parents:
        return True
    return bool(anchor) and anchor not in anchors.get(target, ())
