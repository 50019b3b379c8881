"""The built decks, handouts and tutorial sheets, and the lecturers' page's links to them."""

import re
import shutil
from pathlib import Path
from urllib.parse import quote

import nbformat

# What each reader's copy of each kind is called.
COPIES = {
    "lectures": {"teacher": "Deck", "students": "Handout"},
    "tutorials": {"teacher": "Tutor's copy", "students": "Sheet"},
}
FOLDER = "slides"
TITLE = re.compile(r"^# (.+)", re.MULTILINE)


def copy_kit(repository: Path, built: Path, site: Path) -> None:
    """Copy each notebook's pages from `built`, and leave those of any that has been deleted."""
    for kind, copies in COPIES.items():
        for notebook in _notebooks(repository, kind):
            for reader in copies:
                page = _page(notebook, reader)
                (site / FOLDER / page).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(built / page, site / FOLDER / page)


def kit_section(repository: Path) -> str:
    """Markdown with a table of the lectures, one of the tutorials, and a link to the project."""
    blocks = [
        "## Open them here",
        "These are the course's own, built already. The decks and the tutor's copies hold the "
        "answers. The term project has [its own papers](../notebooks/project/README.md).",
    ]
    for kind, copies in COPIES.items():
        rows = [f"| Chapter | {kind[:-1].capitalize()} | Open |", "|---|---|---|"]
        for notebook in _notebooks(repository, kind):
            links = (
                f'<a href="../{FOLDER}/{quote(_page(notebook, reader))}">{name}</a>'
                for reader, name in copies.items()
            )
            chapter = notebook.stem.partition("_")[0]
            rows.append(f"| {chapter} | {_title(notebook)} | {' · '.join(links)} |")
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks)


def _notebooks(repository: Path, kind: str) -> list[Path]:
    return sorted(repository.glob(f"notebooks/{kind}/[!.]*.ipynb"))


def _page(notebook: Path, reader: str) -> str:
    return f"{reader}/{notebook.parent.name}/{notebook.stem}.html"


def _title(notebook: Path) -> str:
    cells = nbformat.read(notebook, as_version=4).cells
    heading = TITLE.search("\n".join(x.source for x in cells if x.cell_type == "markdown"))
    return heading[1].replace("|", r"\|") if heading else notebook.stem
