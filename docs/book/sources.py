"""Gathering the book's pages. They keep the repository's layout, so that one link suits both."""

import shutil
from pathlib import Path

import nbformat

from lmteach import LmteachError

from .chapters import as_page
from .docstrings import with_docstrings, with_whole_examples
from .drills import drills_page
from .lecturers import kit_section
from .links import with_book_anchors
from .markup import fenced, linked_paths, literal

LANGUAGES = {".py": "python", ".toml": "toml", ".json": "json", ".yml": "yaml", ".R": "r"}
# The manual's parts and their order. Any other page under docs/ ends the reference.
PARTS = {
    "For learners": ["studying", "reading-files"],
    "For instructors": [
        "teaching",
        "planning",
        "lecturing",
        "exams",
        "platforms",
        "sandbox",
        "writing-lessons",
        "writing-questions",
        "verifying",
    ],
    "Reference": ["api", "differences-from-r", "performance"],
    "About": ["contributing"],
}
# A page that is only reached by a link stays out of the navigation and the search.
ASIDE = "---\norphan: true\nnosearch: true\n---\n\n"


def gather(repository: Path, folder: Path) -> None:
    """Write every page of the book into `folder`."""
    chapters = sorted(repository.glob("notebooks/*.ipynb"))
    for path in chapters:
        _write(folder / "notebooks" / path.name, nbformat.writes(as_page(path)))
    not_pictures = shutil.ignore_patterns("book", "*.md", "*.py", "__pycache__")
    shutil.copytree(repository / "docs", folder / "docs", ignore=not_pictures)

    manual = _manual(repository)
    pages = [path for paths in manual.values() for path in paths]
    for path in pages:
        text = with_book_anchors(path.read_text(encoding="utf-8"))
        if path.name == "api.md":
            text = with_docstrings(with_whole_examples(text))
        if path.name == "lecturing.md":
            text = text.replace("\n## ", f"\n{kit_section(repository)}\n\n## ", 1)
        _write(folder / path.relative_to(repository), text)
    _write(folder / "docs/drills.md", drills_page(chapters))
    for path in repository.glob("notebooks/project/*"):
        if path.suffix == ".md":
            _write(folder / path.relative_to(repository), ASIDE + path.read_text(encoding="utf-8"))
        elif path.suffix == ".ipynb":
            report = as_page(path)
            report.metadata.update(orphan=True, nosearch=True)
            _write(folder / path.relative_to(repository), nbformat.writes(report))
    for path in pages:
        _add_linked_files(path, repository, folder)

    parts = {
        "Chapters": [path for path in chapters if path.name[0].isdigit()],
        "Appendices": [path for path in chapters if not path.name[0].isdigit()],
        **manual,
    }
    parts["For learners"] = [repository / "docs/drills.md", *parts["For learners"]]
    index = [(Path(__file__).parent / "index.md").read_text(encoding="utf-8")]
    for caption, paths in parts.items():
        if names := [path.relative_to(repository).as_posix() for path in paths]:
            lines = [f":caption: {caption}", ":maxdepth: 1", "", *names]
            index.append(fenced("\n".join(lines), "{toctree}"))
    _write(folder / "index.md", "\n\n".join(index))


def _manual(repository: Path) -> dict[str, list[Path]]:
    """The manual's pages, under the heading of each part."""
    docs = repository / "docs"
    parts = {part: [docs / f"{name}.md" for name in names] for part, names in PARTS.items()}
    unlisted = set(docs.glob("*.md")).difference(*parts.values())
    parts["Reference"] += [repository / "data/README.md", *sorted(unlisted)]
    parts["About"] = [repository / "README.md", repository / "CHANGELOG.md", *parts["About"]]
    return {part: [path for path in paths if path.exists()] for part, paths in parts.items()}


def _add_linked_files(page: Path, repository: Path, folder: Path) -> None:
    """Give a page to each file or folder that `page` links to. Sphinx reports the dead links."""
    for link in linked_paths(page.read_text(encoding="utf-8")):
        target = (page.parent / link).resolve()
        if not target.exists() or repository not in target.parents:
            continue
        name = target.relative_to(repository).as_posix()
        if name.startswith("notebooks/assignments/"):
            raise LmteachError(
                f"{page.name} links to {name}, which holds an assignment's answers and must stay "
                "out of the book. Name the file without a link."
            )
        # MyST takes a link to solve.py as one to the page solve.py.md.
        copy = folder / (name if target.suffix in (".md", ".ipynb") else f"{name}.md")
        if not copy.exists() and not (folder / name).is_file():
            _write(copy, ASIDE + _shown(target, name))
            if target.suffix == ".md":
                _add_linked_files(target, repository, folder)


def _shown(path: Path, name: str) -> str:
    if path.is_dir():
        entries = sorted(
            f"{entry.name}/" if entry.is_dir() else entry.name for entry in path.glob("[!._]*")
        )
        listing = fenced("\n".join(entries))
        return f"# {literal(name)}/\n\nThis folder of the repository holds:\n\n{listing}"
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        return text
    return f"# {literal(name)}\n\n{fenced(text, LANGUAGES.get(path.suffix, 'text'))}"


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
