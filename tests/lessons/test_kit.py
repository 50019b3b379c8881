"""The lectures and tutorials keep to docs/lecturing.md. scripts/check_slides.py runs them."""

import re

from lmteach.classroom.slides.command import FIGURE_TEXT, Source, tags
from lmteach.verify.notebook import slide_type

from .notebook import NOTEBOOKS, SYLLABUS, TEACHING, code_cells, each, label, read

LECTURES = sorted(NOTEBOOKS.glob("lectures/*.ipynb"))
TUTORIALS = sorted(NOTEBOOKS.glob("tutorials/*.ipynb"))
TAGS = {"answer", "steps", "hide-input", "right", "poll", "break", "space"}
TIMING = re.compile(r"\*\*(\d+) minutes?\.\*\* ")


def slides(path):
    return Source(path, read(path).cells).slides


def notes(slide):
    return [cell.source for cell in slide.values() if slide_type(cell) == "notes"]


def sittings(path):
    """The minutes between one break and the next."""
    minutes = [0]
    for slide in slides(path):
        if "break" in slide.tags:
            minutes.append(0)
        else:
            minutes[-1] += int(TIMING.match(notes(slide)[0])[1])
    return minutes


def shown_words(slide):
    """The words under the title, apart from formulas, tables and an answer."""
    cells = [cell for cell in slide.values() if cell.cell_type == "markdown"]
    shown = [x.source for x in cells if slide_type(x) != "notes" and "answer" not in tags(x)]
    text = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$|<!--.*?-->", "", "\n".join(shown))
    return len(re.findall(r"[A-Za-z][\w'-]*", re.sub(r"(?m)^[#|].*|\([a-e]\)", "", text)))


def test_each_teaching_chapter_of_the_syllabus_has_a_lecture():
    lectures, chapters = ({path.name for path in paths} for paths in (LECTURES, TEACHING))
    assert chapters & {path.name for path in SYLLABUS} <= lectures <= chapters


def test_there_are_thirteen_tutorials_and_each_follows_a_chapter():
    assert len(TUTORIALS) >= 13
    assert set(map(label, TUTORIALS)) <= set(map(label, NOTEBOOKS.glob("*.ipynb")))


@each(LECTURES + TUTORIALS)
def test_is_stored_without_outputs_and_has_only_known_tags(path):
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(read(path)))
    assert {tag for cell in read(path).cells for tag in tags(cell)} <= TAGS
    assert read(path).metadata.lmteach.whole_numbers


@each(LECTURES + TUTORIALS)
def test_each_figure_has_a_text_alternative(path):
    for cell in code_cells(read(path)):
        if re.search(r"plt\.show\(|sliders\.", cell.source):
            described = FIGURE_TEXT.match(cell.source)
            assert described and len(described[1].split()) >= 8, cell.source


@each(LECTURES + TUTORIALS)
def test_each_part_has_a_title_and_notes_that_start_with_its_minutes(path):
    for slide in slides(path):
        assert slide.title
        assert "break" in slide.tags or TIMING.match("".join(notes(slide))), slide.title


@each(LECTURES)
def test_a_lecture_has_a_break_at_least_every_fifty_minutes(path):
    assert len(slides(path)) >= 25
    assert sum(sittings(path)) >= 45
    assert max(sittings(path)) <= 50


@each(LECTURES)
def test_a_slide_has_about_thirty_words_at_most(path):
    limits = [(slide, 45 if "poll" in slide.tags else 35) for slide in slides(path)]
    assert [slide.title for slide, most in limits if shown_words(slide) > most] == []


@each(LECTURES)
def test_a_lecture_has_polls_with_their_answers(path):
    polls = [slide for slide in slides(path) if "poll" in slide.tags]
    assert len(polls) >= 2
    assert all(any("answer" in tags(cell) for cell in poll.values()) for poll in polls)


@each(TUTORIALS)
def test_a_tutorial_takes_fifty_minutes_and_has_answers(path):
    assert sittings(path) == [50]
    assert any("answer" in tags(cell) for cell in read(path).cells)
