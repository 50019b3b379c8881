"""The course has its chapters, and each has the substance of one."""

from lmteach.practice.catalogue import exercises

from .notebook import PATHS, each, headings, images, numbered, questions, read, word_count

SYLLABUS = [
    "00_start",
    "01_correlation",
    "02_least_squares_line",
    "03_matrix_derivation",
    "04_qr",
    "05_lm",
    "06_factors",
    "07_several_variables",
    "08_contrasts",
    "09_interactions",
    "10_anova",
    "11_collinearity",
    "12_diagnostics",
    "13_transforms",
    "14_when_assumptions_fail",
    "15_capstone",
    "A_common_tests",
    "B_phrasebook",
]
LESSONS = numbered(1, 14)


def test_every_chapter_of_the_syllabus_exists():
    assert [path.stem for path in PATHS] == SYLLABUS


def test_the_course_has_enough_exercises():
    assert sum(len(exercises(chapter)) for chapter in range(16)) >= 112


@each(PATHS)
def test_opens_with_its_title(path):
    assert read(path).cells[0].source.startswith("# ")


@each(LESSONS)
def test_length(path):
    assert 1800 <= word_count(read(path)) <= 3500


@each(LESSONS)
def test_has_four_figures(path):
    assert sum(len(images(cell)) for cell in read(path).cells) >= 4


@each(LESSONS)
def test_has_eight_exercises(path):
    assert len(questions(read(path))) >= 8


@each(LESSONS)
def test_has_a_recap_and_a_glossary(path):
    assert {"Recap", "Glossary"} <= set(headings(read(path)))
