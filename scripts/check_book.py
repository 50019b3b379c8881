"""Check the built book in headless Chromium, from file:// and with no network.

On every page it looks for raw TeX, broken images, dead links, requests to other hosts, anything
cut off on a screen or in print, and exercises or drills that do not answer back. Then it searches,
reloads a solved exercise, enlarges a figure, prints from both themes, and runs the API page's
examples as they are copied. The decks and tutorials are left to scripts/check_slides.py.
"""

import argparse
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import Browser
from tqdm import tqdm

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "docs"))

from book.checks import controls, pages, printing, searching, studying  # noqa: E402
from book.checks.browser import find_chromium, started, visit, watched  # noqa: E402

# A chapter with figures, wide tables and much mathematics.
SAMPLE = "notebooks/08_contrasts.html"
DRILLS = "docs/drills.html"
NOT_PAGES = ("_static", "slides")


def check_pages(browser: Browser, site: Path, screenshots: Path | None = None) -> list[str]:
    """The faults that any page can have, each as a line that starts with its page."""
    paths = [
        x for x in sorted(site.rglob("*.html")) if x.relative_to(site).parts[0] not in NOT_PAGES
    ]
    faults: dict[Path, list[str]] = defaultdict(list)
    links, anchors = {}, {}
    noticed: list[str] = []
    with watched(browser, noticed) as page:
        for path in tqdm(paths, unit="page", disable=None, leave=False):
            visit(page, path.as_uri())
            if path == site / DRILLS:
                faults[path] += studying.drill_faults(page)
            links[path] = page.evaluate(pages.LINKS)
            anchors[path] = set(page.evaluate(pages.ANCHORS))
            stem = screenshots and screenshots / "-".join(path.relative_to(site).parts)
            faults[path] += controls.exercise_faults(page)
            faults[path] += pages.layout_faults(page, stem)
            faults[path] += printing.cut_numbers(page)
            faults[path] += noticed
            noticed.clear()
    for path in paths:
        dead = (link for link in links[path] if pages.is_dead(link, site, anchors))
        faults[path] += [f"dead link: {link.removeprefix(site.as_uri())}" for link in dead]
    with watched(browser, faults[site / "search.html"]) as page:
        faults[site / "search.html"] += searching.title_faults(page, site)
    return [
        f"{path.relative_to(site).as_posix()}: {fault}"
        for path, found in faults.items()
        for fault in dict.fromkeys(found)
    ]


def check_uses(browser: Browser, site: Path) -> list[str]:
    """The faults in what a reader does with this book's own pages."""
    uses = [
        ("search.html", lambda page: searching.landing_faults(page, site, searching.LANDINGS)),
        (SAMPLE, studying.memory_faults),
        (SAMPLE, printing.theme_faults),
        (SAMPLE, controls.dialog_faults),
        ("docs/api.html", controls.example_faults),
    ]
    lines = []
    for name, use in uses:
        faults: list[str] = []
        with watched(browser, faults) as page:
            visit(page, (site / name).as_uri())
            faults += use(page)
        lines += [f"{name}: {fault}" for fault in dict.fromkeys(faults)]
    return lines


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
    if not (shutil.which("pdftotext") and shutil.which("pdftoppm")):
        parser.error("Poppler's pdftotext and pdftoppm were not found. Install poppler-utils.")
    site = options.site.resolve()
    with started(shutil.which(options.chromium) or options.chromium) as browser:
        faults = check_pages(browser, site, options.screenshots) + check_uses(browser, site)
    print(*faults, f"Faults: {len(faults)}.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
