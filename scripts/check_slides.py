"""Build the lectures and tutorials into build/slides, and read them in headless Chromium.

It fails on a slide that overflows, a figure too small for the back of a room, raw TeX, a warning, a
request to another host, and a handout that does not print two slides to a page.
"""

import argparse
import math
import re
import sys
from pathlib import Path

from playwright.sync_api import Page

from lmteach import LmteachError
from lmteach.classroom.slides.command import slides

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "docs"))

from book.checks.browser import find_chromium, started, visit, watched  # noqa: E402

BUILT = REPOSITORY / "build" / "slides"
SHOW_WHOLE = """async number => {
    Reveal.slide(number - 1, 0, 999);
    document.getAnimations().forEach(animation => animation.finish());
}"""
# At 130 dots to the inch, a figure shown at 0.62 of its size has tick labels 17 pixels high.
SLIDE_FAULTS = """() => {
    const frame = Reveal.getCurrentSlide().querySelector(".frame"), faults = new Set();
    const edge = frame.getBoundingClientRect();
    const right = frame.querySelector(".right")?.getBoundingClientRect();
    for (const part of frame.querySelectorAll(".cell *")) {
        const box = part.getBoundingClientRect();
        if (!box.width || !box.height) continue;
        if (box.bottom > edge.bottom - 20 || box.top < edge.top) faults.add("is too tall");
        if (box.right > edge.right - 20 || box.left < edge.left) faults.add("is too wide");
        if (right && !part.closest(".right") && box.right > right.left + 1
            && box.bottom > right.top + 12) faults.add("runs into its right column");
        if (part.matches("img")) {
            const scale = Math.min(box.width / part.naturalWidth, box.height / part.naturalHeight);
            if (scale < 0.62) faults.add(`shrinks a figure to ${scale.toFixed(2)} of its size`);
        }
    }
    return [...faults];
}"""
PROSE = """() => {
    const copy = document.querySelector("main").cloneNode(true);
    copy.querySelectorAll("pre, code, math, style").forEach(part => part.remove());
    return copy.textContent;
}"""


def deck_faults(page: Page, pictures: Path | None) -> list[str]:
    """The faults of the open deck, with everything on each slide revealed."""
    faults = []
    for number in range(1, page.evaluate("Reveal.getTotalSlides()") + 1):
        page.evaluate(SHOW_WHOLE, number)
        faults += [f"slide {number} {fault}" for fault in page.evaluate(SLIDE_FAULTS)]
        if pictures:
            page.screenshot(path=pictures / f"{number:02}.png")
    return faults


def handout_faults(page: Page) -> list[str]:
    count = page.locator("section").count()
    printed = len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter")))
    return [] if printed == math.ceil(count / 2) else [f"prints {count} slides on {printed} pages"]


def page_faults(page: Page, path: Path, pictures: Path | None = None) -> list[str]:
    """The faults of one built file. `pictures` is a folder for its slides, or for its PDF."""
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, path.as_uri())
    faults = [f"shows raw TeX: {tex}" for tex in re.findall(r"\\[a-z]{2,}", page.evaluate(PROSE))]
    if page.locator("pre", has_text="ipykernel").count():
        faults.append("shows a warning")
    match page.evaluate("document.body.classList[0]"):
        case "deck":
            page.wait_for_function("Reveal.isReady()")
            faults += deck_faults(page, pictures and pictures / path.stem)
        case "handout":
            faults += handout_faults(page)
        case _ if pictures:
            page.pdf(path=pictures / f"{path.stem}-{path.parents[1].name}.pdf", format="A4")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="notebooks' names, such as 05_lm (default: all)")
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="save each slide here")
    options = parser.parse_args()
    if not (chromium := find_chromium()):
        parser.error("Chromium was not found.")
    try:
        for line in slides(REPOSITORY / "notebooks", BUILT, options.names):
            print(line, flush=True)
    except LmteachError as error:
        sys.exit(str(error))
    lines = []
    with started(chromium) as browser:
        for path in sorted(BUILT.rglob("*.html")):
            if not options.names or path.stem in options.names:
                faults: list[str] = []
                with watched(browser, faults) as page:
                    faults += page_faults(page, path, options.pictures)
                lines += [f"{path.relative_to(BUILT).as_posix()}: {fault}" for fault in faults]
    print(*lines, f"Faults: {len(lines)}.", sep="\n")
    return 1 if lines else 0


if __name__ == "__main__":
    sys.exit(main())
