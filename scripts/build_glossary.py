"""Gather the chapters' glossaries into the last cell of appendix E."""

import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import nbformat

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
REFERENCE = NOTEBOOKS / "E_reference.ipynb"
ENTRY = re.compile(r"^- \*\*(.+?)\*\*(.+)$", re.MULTILINE)
INTRODUCTION = (
    "## Glossary\n\nThese are the entries of all the chapters' glossaries, each with a link to its "
    "chapter. A term that several chapters use has each one's definition. If you know a term by "
    "another name, search this page for that name."
)


def entries(path: Path) -> list[tuple[str, str]]:
    """Each term of a chapter's glossary, with the rest of its line."""
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return ENTRY.findall(prose.partition("\n## Glossary\n")[2].partition("\n## ")[0])


def sort_key(term: str) -> str:
    """The term's letters, without the symbol that may follow it: "Response, $y$" is "response"."""
    words = re.sub(r", \$.*", "", term).lower()
    return re.sub(r"[^a-z0-9 ]", "", words.replace("-", " "))


def glossary() -> str:
    terms, definitions = {}, defaultdict(dict)
    for path in sorted(set(NOTEBOOKS.glob("*.ipynb")) - {REFERENCE}):
        label = path.stem.partition("_")[0]
        link = f"[{'Chapter' if label.isdigit() else 'Appendix'} {label}]({path.name})"
        for term, definition in entries(path):
            terms.setdefault(sort_key(term), term)
            definitions[sort_key(term)].setdefault(definition.lstrip(": "), link)
    parts = [INTRODUCTION]
    for letter, keys in groupby(sorted(terms), lambda key: key[0].upper()):
        lines = []
        for key in keys:
            linked = [f"{text} ({link})" for text, link in definitions[key].items()]
            start = " " if len(linked) == 1 else "\n  - "
            lines.append(f"- **{terms[key]}**:" + "".join(start + x for x in linked))
        parts += [f"**{letter}**", "\n".join(lines)]
    return "\n\n".join(parts)


if __name__ == "__main__":
    notebook = nbformat.read(REFERENCE, as_version=4)
    notebook.cells[-1].source = glossary()
    nbformat.write(notebook, REFERENCE)
