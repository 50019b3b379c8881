"""The plans in docs/planning.md name only what exists, and set nothing before it is taught."""

import re

import pytest

from lmteach.practice.ids import EXERCISE_HEADING, PROBLEM_HEADING

from .notebook import NOTEBOOKS, PATHS, SYLLABUS, chapter, chapter_of, prose, read, word_count

PAGE = (NOTEBOOKS.parent / "docs/planning.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## (.+?)\n(.*?)(?=^## |\Z)", PAGE, re.MULTILINE | re.DOTALL))
CHAPTERS = {chapter(path): prose(read(path)) for path in SYLLABUS}
MASTERS = {path.stem: path for path in NOTEBOOKS.glob("assignments/*.ipynb")}
LESSONS = {chapter(path): read(path) for path in PATHS}
EVEN, WHOLE = "Fourteen weeks", "Fourteen weeks, with every chapter"
WEEKS = {EVEN: 14, WHOLE: 14, "Six weeks": 6}

each_plan = pytest.mark.parametrize("plan", WEEKS)


def tables(section):
    """Each table of a section, as rows that map its headings to their cells."""
    for table in re.findall(r"(?:^\|.*\n)+", SECTIONS[section], re.MULTILINE):
        headings, _, *rows = (line.split("|")[1:-1] for line in table.splitlines())
        yield [
            {name.strip(): cell.strip(" `") for name, cell in zip(headings, row, strict=True)}
            for row in rows
        ]


def rows_of(plan):
    """Each week's row of the teaching, joined to its row of the students' work."""
    teaching, work = tables(plan)
    assert [row["Week"] for row in teaching] == [row["Week"] for row in work]
    return [taught | done for taught, done in zip(teaching, work, strict=True)]


def numbers(text):
    """The numbers in a list such as "09 and 10", "16 to 18" or "1-10,12"."""
    spans = re.findall(r"(\d+)(?:(?: to |-)(\d+))?", text)
    return [n for first, last in spans for n in range(int(first), int(last or first) + 1)]


def ids(text):
    """The chapter and number of each item in a list such as "4.8, 5.1 to 5.8" or "P5.1"."""
    for item in filter(None, text.split(", ")):
        match = re.fullmatch(r"P?(\d+|[A-E])\.(\d+)(?: to \1\.(\d+))?", item)
        assert match, item
        yield from (
            (chapter_of(match[1]), n) for n in numbers(f"{match[2]}-{match[3] or match[2]}")
        )


def reading(week):
    """The chapters and appendices that a week reads, in whole or in part."""
    return [chapter_of(item.split()[-1]) for item in week["Reading"].split(", ")]


def weeks(plan):
    """Each week of a plan, with the chapters that have been read by its end."""
    taught = [0]  # Chapter 00 comes before the first class.
    for week in rows_of(plan):
        taught = taught + reading(week)
        yield week, taught


def chapters_of(assignment):
    return numbers(re.search(r"\*Chapters (.+?)\.", read(MASTERS[assignment]).cells[0].source)[1])


OPTIONAL, DEPENDENCIES = tables("What may be skipped")
NEEDS = {int(row["Chapter"][:2]): numbers(row["Needs"]) for row in DEPENDENCIES}


@each_plan
def test_the_weeks_are_numbered_in_order(plan):
    assert [int(week["Week"]) for week, _ in weeks(plan)] == list(range(1, WEEKS[plan] + 1))


def test_no_week_of_the_even_plan_is_far_from_4500_words():
    for week, _ in weeks(EVEN):
        shares = [0.5 if "half" in item else 1 for item in week["Reading"].split(", ")]
        words = [word_count(LESSONS[lesson]) for lesson in reading(week)]
        assert 3400 <= sum(x * y for x, y in zip(shares, words, strict=True)) <= 5400, week


@each_plan
def test_each_lecture_and_tutorial_exists_and_follows_its_chapter(plan):
    for week, taught in weeks(plan):
        for column, folder in [("Lectures", "lectures"), ("Tutorial", "tutorials")]:
            for number in numbers(week[column]):
                assert number in taught
                assert any(NOTEBOOKS.glob(f"{folder}/{number:02}_*.ipynb")), (folder, number)


@each_plan
def test_each_week_counts_the_sittings_of_its_lectures(plan):
    for week, _ in weeks(plan):
        decks = [
            read(path)
            for number in numbers(week["Lectures"])
            for path in NOTEBOOKS.glob(f"lectures/{number:02}_*.ipynb")
        ]
        tags = [tag for deck in decks for c in deck.cells for tag in c.metadata.get("tags", [])]
        assert int(week["Sittings"]) == len(decks) + tags.count("break"), week


@each_plan
def test_every_assignment_is_due_before_the_term_ends(plan):
    assert not rows_of(plan)[-1]["Assignment"]


def test_the_faster_plan_has_every_chapter_and_assignment_once():
    rows = rows_of(WHOLE)
    assert sorted([0, *(n for row in rows for n in numbers(row["Reading"]))]) == sorted(CHAPTERS)
    assert sorted(row["Assignment"] for row in rows if row["Assignment"]) == sorted(MASTERS)


@each_plan
def test_a_chapter_comes_after_those_that_it_needs(plan):
    _, order = list(weeks(plan))[-1]
    for position, number in enumerate(order):
        assert set(NEEDS.get(number, [])) <= set(order[:position]), number


@each_plan
@pytest.mark.parametrize(
    ("column", "heading"), [("Exercises", EXERCISE_HEADING), ("Problems", PROBLEM_HEADING)]
)
def test_each_exercise_and_problem_is_in_a_chapter_that_has_been_read(plan, column, heading):
    for week, taught in weeks(plan):
        for number, item in ids(week[column]):
            assert number in taught
            assert f"{number}.{item}" in heading.findall(prose(LESSONS[number]))


@each_plan
def test_no_assignment_comes_before_its_chapters(plan):
    for week, taught in weeks(plan):
        if week["Assignment"]:
            assert set(chapters_of(week["Assignment"])) <= set(taught), week["Assignment"]


@each_plan
def test_each_exam_has_a_command_and_covers_only_what_has_been_read(plan):
    covers = dict(re.findall(r"lmteach course exam (\w+) --chapters (\S+)", SECTIONS[plan]))
    sat = {week["Exam"]: taught for week, taught in weeks(plan) if week["Exam"]}
    assert covers.keys() == sat.keys()
    for exam, taught in sat.items():
        assert set(numbers(covers[exam])) <= set(taught), exam


def test_the_optional_sections_are_those_that_the_chapters_mark():
    marked = {
        (number, heading)
        for number, text in CHAPTERS.items()
        for heading in re.findall(r"^#+ (.+)\n+This section is optional", text, re.MULTILINE)
    }
    assert {(int(row["Chapter"]), row["Section"]) for row in OPTIONAL} == marked


def test_the_table_of_needs_has_every_chapter_with_its_assignment():
    assert NEEDS.keys() == CHAPTERS.keys()
    listed = {int(row["Chapter"][:2]): row["Assignment that uses it"] for row in DEPENDENCIES}
    used = {number: name for name in MASTERS for number in chapters_of(name)}
    assert listed == dict.fromkeys(CHAPTERS, "") | used


def test_what_the_prose_names_exists():
    assert set(re.findall(r"`(a\d+_\w+)`", PAGE)) == MASTERS.keys()
    assert set(numbers(" ".join(re.findall(r"[Cc]hapters?\s(\d+)", PAGE)))) <= CHAPTERS.keys()
