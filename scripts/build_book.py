"""Build the chapters and the manual as a static site, in build/book/html. Any warning is fatal."""

import argparse
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from sphinx.cmd.build import build_main

from lmteach import LmteachError
from lmteach.classroom.slides.command import slides

REPOSITORY = Path(__file__).resolve().parents[1]
DOCS = REPOSITORY / "docs"
sys.path.insert(0, str(DOCS))

from book import drills, lecturers, sources  # noqa: E402
from book.libraries import LIBRARIES  # noqa: E402


def build(repository: Path, folder: Path) -> int:
    """Build `folder`/html from nothing, so that no stale page or warning hides in a cache.

    The decks and tutorials must be built already, in `slides` beside `folder`.
    """
    work, html = folder / "work", folder / "html"
    for old in (work, html):
        if old.exists():
            shutil.rmtree(old)
    sources.gather(repository, work / "source")
    for library in LIBRARIES:
        shutil.copytree(folder / library.name, html / "_static" / library.name)
    lecturers.copy_kit(repository, folder.parent / "slides", html)
    options = ["--quiet", "--fail-on-warning", "--conf-dir", DOCS, "--doctree-dir", work / "trees"]
    notebooks = sorted(repository.glob("notebooks/*.ipynb"))
    # A second process draws the drills while Sphinx writes the pages.
    with ProcessPoolExecutor(1, get_context("spawn")) as beside:
        pools = beside.submit(drills.write_pools, notebooks, html / "_static/drills")
        status = build_main([str(part) for part in [*options, work / "source", html]])
        pools.result()
    return status


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    folder = REPOSITORY / "build/book"
    print("Building the book...", flush=True)
    try:
        for library in LIBRARIES:
            library.fetch(folder)
        for line in slides(REPOSITORY / "notebooks", REPOSITORY / "build/slides"):
            if line.startswith("Built"):
                print(line, flush=True)
        status = build(REPOSITORY, folder)
    except LmteachError as error:
        print(f"build_book: {error}", file=sys.stderr)
        return 1
    if status:
        print("build_book: Mend the problems above, and build again.", file=sys.stderr)
    else:
        print(f"Open {(folder / 'html/index.html').as_uri()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
