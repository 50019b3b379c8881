"""Whatever happens in a term, no mark is lost, changed unannounced, or given to another student."""

import copy
import random

import nbformat
import pytest

from lmteach.classroom import grade
from lmteach.classroom.grading.assess import Assessor
from lmteach.cli import main

from .school import GRADE, cell
from .term import Term

EVENTS = {
    Term.resubmit: 3,
    Term.misfile: 1,
    Term.move_misfiled: 2,
    Term.swap_with_put_away: 1,
    Term.change_id: 1,
    Term.leave_or_return: 1,
    Term.give_way_to_a_namesake: 1,
    Term.confirm_newcomers: 2,
    Term.mark_in_formgrader: 5,
    Term.type_and_save: 5,
}
ASSESSED = {}


@pytest.fixture(autouse=True)
def quicker(quick, monkeypatch):
    """Assess each kind of answer only once."""
    assess = Assessor.assess

    def assess_once(self, student, folder):
        notebook = nbformat.read(folder / "small.ipynb", 4)
        code = cell(notebook, "centre_answer").source.partition("#")[0]
        if code not in ASSESSED:
            ASSESSED[code] = assess(self, student, folder)
        result = copy.deepcopy(ASSESSED[code])
        result.student, result.folder = student, folder
        for name in ("centre_answer", "essay"):
            cell(result.work.notebook, name).source = cell(notebook, name).source
        return result

    monkeypatch.setattr(Assessor, "assess", assess_once)


@pytest.mark.parametrize(
    ("seed", "runs"), [(0, 8), *(pytest.param(n, 20, marks=pytest.mark.sweep) for n in range(1, 6))]
)
def test_a_random_term(course, seed, runs, monkeypatch, capsys):
    rng, store, write_sheet = random.Random(seed), grade._store, grade.write_sheet
    term, interrupt_chance = Term(course, rng), 0

    def store_or_interrupt(result, *rest):
        if rng.random() < interrupt_chance:
            raise KeyboardInterrupt
        person = next(person for person in term.people if person.id == result.student.id)
        person.graded_work = None if person.in_question else person.work
        return store(result, *rest)

    def save_and_write(*arguments):
        if term.sheets and rng.random() < 0.3:
            term.type_and_save(rng.choice(term.people))
            term.read_sheet()
        return write_sheet(*arguments)

    def in_order(assessor, folders):
        yield from (assessor.assess(*pair) for pair in folders.items())

    monkeypatch.setattr(grade, "_store", store_or_interrupt)
    monkeypatch.setattr(grade, "_assess", in_order)
    monkeypatch.setattr(grade, "write_sheet", save_and_write)
    for person in term.people:
        term.resubmit(person)
    for _ in range(runs):
        term.start_grading()
        status, printed = main(GRADE), capsys.readouterr()
        assert status in (0, 130), printed.err
        if status == 0:
            term.check(printed.out)
        interrupt_chance = 0.08
        for event in rng.choices(list(EVENTS), list(EVENTS.values()), k=rng.randint(1, 5)):
            event(term, rng.choice(term.people))
    assert term.log
