"""Every mistake that the bundled masters list is named, priced as listed, and charged only once."""

import pickle
from itertools import cycle

import pytest

from lmteach.classroom.follow_through.outline import Outline

from ..slips import solved, sweep_after
from ..test_masters import NAMES

WAYS = [
    "mine = {value}\n{name} = mine",
    "spare = {name}\nspare = {value}\n{name} = spare",
    "{name} = {value}",
]
WRONG_FOR_THESE_ARGUMENTS = """\
def {name}(*args, right={name}):
    these, value = __import__("pickle").loads({pickled!r})
    return value if repr(args) == repr(these) else right(*args)"""


def making(test, mistake, way):
    """Code that turns the solution's result into the mistake's."""
    if test.args is not None:
        pickled = pickle.dumps((test.args, mistake.value))
        return WRONG_FOR_THESE_ARGUMENTS.format(name=test.name, pickled=pickled)
    value = f"__import__('pickle').loads({pickle.dumps(mistake.value)!r})"
    return way.format(name=test.name, value=value)


@pytest.mark.parametrize("name", sweep_after(0, NAMES))
def test_each_mistake_costs_its_own_price_and_no_more(desks, name):
    """An answer that nothing depends on can cost no more, and `test_masters` checks its price."""
    desk, ways, charged_again = desks(name), cycle(WAYS), {}
    wanted = Outline(desk.assessor._code_cells, desk.key.names).wanted()
    for question, tests in desk.key.tests.items():
        for position, test in enumerate(tests):
            for mistake in test.mistakes if test.name in wanted.get(question, ()) else ():
                code = making(test, mistake, next(ways))
                graded = desk.grade(solved(desk.master, after={test.name: code}))
                mark = graded.result.marks[question][position]
                assert (mark.mistake, mark.share) == (mistake.message, mistake.credit)
                assert not graded.result.concerns
                # A result of the wrong shape can crash the code after it, which leaves no answer.
                others = {n for n in graded.lost - {mark.name} if graded.marks[n].given}
                if others:
                    charged_again[test.name, mistake.message] = others
    assert charged_again == {}
