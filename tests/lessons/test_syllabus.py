"""The course has its chapters, and each has the substance of one."""

import re

from .notebook import (
    NOTEBOOKS,
    NUMBERED,
    PATHS,
    TEACHING,
    code_cells,
    each,
    images,
    prose,
    questions,
    read,
    section,
    word_count,
)


def test_the_readme_lists_every_chapter_in_order():
    readme = (NOTEBOOKS.parent / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| \[.+\]\(notebooks/(\w+)\.ipynb\)", readme, re.MULTILINE)
    assert listed == [path.stem for path in PATHS]


def test_eight_chapters_explore_data_with_seaborn():
    def explores(path):
        drawn = [cell.source for cell in code_cells(read(path)) if images(cell)]
        return any(re.search(r"\bsns\.\w+plot\(", source) for source in drawn)

    assert sum(map(explores, NUMBERED)) >= 8


@each(PATHS)
def test_opens_with_its_title(path):
    assert read(path).cells[0].source.startswith("# ")


@each(TEACHING)
def test_length(path):
    assert 2000 <= word_count(read(path)) <= 4500


@each(TEACHING)
def test_has_four_figures(path):
    assert sum(len(images(cell)) for cell in read(path).cells) >= 4


@each(TEACHING)
def test_has_eight_exercises(path):
    assert len(questions(read(path))) >= 8


@each(TEACHING)
def test_ends_with_the_four_closing_sections(path):
    sections = re.findall(r"^## (.+)$", prose(read(path)), re.MULTILINE)
    assert sections[-4:] == ["Recap", "Glossary", "Problems", "Further reading"]


@each(TEACHING)
def test_names_two_or_three_places_to_read_further(path):
    places = re.findall(r"^- ", section(read(path), "Further reading"), re.MULTILINE)
    assert len(places) in (2, 3), "List each place on a line that starts with a dash."
