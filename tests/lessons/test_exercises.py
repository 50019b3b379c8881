"""Each chapter's exercises work, and agree with its notebook."""

import re

import pytest

from lmteach.practice import check, solution
from lmteach.practice.catalogue import exercises
from lmteach.practice.checked import Choice

from .answers import feedback_with_solution, is_blank, overwritten, statements
from .notebook import ANSWERS, CHECK, PATHS, chapter, chapter_of, each, headings, questions, read

LABELS = sorted(folder.name.removeprefix("ch") for folder in ANSWERS.glob("ch*"))
each_module = pytest.mark.parametrize("label", LABELS)


def placed(path):
    """Each exercise, with its question and the position of its answer cell."""
    defined = {exercise.id: exercise for exercise in exercises(chapter(path))}
    return [(defined[id], text, position) for id, text, position in questions(read(path))]


@each_module
def test_ids_keep_their_meaning(label):
    """Learners' notebooks hold these ids. Add lines to the pins, but never change one."""
    defined = [f"{exercise.id} {exercise.name}" for exercise in exercises(chapter_of(label))]
    pins = ANSWERS / f"ch{label}" / "ids.txt"
    pinned = pins.read_text(encoding="utf-8").splitlines() if pins.exists() else []
    assert sorted(defined) == sorted(pinned), f"{pins} against:\n" + "\n".join(defined)
    ids = [line.split()[0] for line in defined]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch(rf"{chapter_of(label)}\.[1-9]\d?", id) for id in ids)


@each_module
def test_each_has_reasoning_hints_and_a_known_mistake(label):
    for exercise in exercises(chapter_of(label)):
        assert len(exercise.reasoning.split()) >= 10, exercise.id
        assert len(set(exercise.hints)) in (2, 3), exercise.id
        diagnoses = [mistake.diagnosis for mistake in exercise.mistakes]
        assert len(set(diagnoses)) == len(diagnoses) >= 1, exercise.id
        words = " ".join([exercise.reasoning, *exercise.hints, *diagnoses])
        assert not re.search(r"\$[^$ ]+\$|\\[a-z]{2}", words), f"{exercise.id}: TeX is not typeset."


@each_module
def test_most_know_two_mistakes(label):
    counts = [len(exercise.mistakes) for exercise in exercises(chapter_of(label))]
    assert 2 * sum(count >= 2 for count in counts) > len(counts)


@each_module
def test_each_solution_passes_as_shown(label):
    for exercise in exercises(chapter_of(label)):
        *work, last = solution(exercise.id).code.splitlines()
        variables = {}
        exec("\n".join(["import lmteach as lt", *work]), variables)
        feedback = eval(last, variables)
        assert feedback.status == "correct", feedback


@each_module
def test_each_known_mistake_fails_with_its_own_feedback(label):
    for exercise in exercises(chapter_of(label)):
        for mistake in exercise.mistakes:
            feedback = check(exercise.id, exercise.wrong_answer(mistake))
            assert (feedback.status, feedback.message) == ("incorrect", mistake.feedback), feedback


@each_module
def test_each_section_to_reread_is_a_heading(label):
    paths = {chapter(path): path for path in PATHS}
    missing = [
        (exercise.id, mistake.chapter, mistake.section)
        for exercise in exercises(chapter_of(label))
        for mistake in exercise.mistakes
        if mistake.chapter not in paths
        or mistake.section not in headings(read(paths[mistake.chapter]))
        or mistake.section.startswith("Exercise")
    ]
    assert not missing


@each(PATHS)
def test_notebook_and_library_have_the_same_ids(path):
    defined = [exercise.id for exercise in exercises(chapter(path))]
    assert sorted(id for id, _, _ in questions(read(path))) == sorted(defined)
    code = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "code")
    assert set(CHECK.findall(code)) == set(defined)


@each(PATHS)
def test_each_question_is_followed_by_a_blank_answer_cell(path):
    for id, _, position in questions(read(path)):
        cell = read(path).cells[position]
        assert cell.cell_type == "code", f"The answer cell comes right after question {id}."
        assert CHECK.findall(cell.source) == [id]
        assert any(map(is_blank, statements([cell]))), id
        assert cell.outputs[-1].data["text/plain"] == str(check(id, ...))


@each(PATHS)
def test_each_choice_answers_every_option_on_offer(path):
    for exercise, question, _ in placed(path):
        if isinstance(exercise, Choice):
            offered = re.findall(r"^- \(([a-z])\) ", question, re.MULTILINE)
            assert offered == exercise.letters, exercise.id


@each(PATHS)
def test_each_solution_passes_in_its_cell(path):
    for exercise, _, position in placed(path):
        feedback = feedback_with_solution(read(path).cells, position, exercise.code)
        assert feedback.status == "correct", feedback


@each(PATHS)
def test_pasting_a_solution_leaves_the_rest_of_the_lesson_alone(path):
    harm = {
        exercise.id: names
        for exercise, _, position in placed(path)
        if (names := overwritten(read(path).cells, position, exercise.code))
    }
    assert not harm, "Later cells use these variables: give the solution's other names."
