"""Every mistake that the bundled masters list is named, priced as listed, and charged only once."""

import pickle

import pytest

from ..slips import Desk, solved
from ..test_masters import NAMES

WRONG_FOR_THESE_ARGUMENTS = """\
def {name}(*args, right={name}):
    these, value = __import__("pickle").loads({pickled!r})
    return value if repr(args) == repr(these) else right(*args)"""


def making(test, mistake):
    """Code that turns the solution's result into the mistake's."""
    if test.args is None:
        return f"{test.name} = __import__('pickle').loads({pickle.dumps(mistake.value)!r})"
    pickled = pickle.dumps((test.args, mistake.value))
    return WRONG_FOR_THESE_ARGUMENTS.format(name=test.name, pickled=pickled)


@pytest.mark.parametrize("name", NAMES)
def test_each_mistake_costs_its_own_price_and_no_more(tmp_path, name):
    desk = Desk(tmp_path, name)
    charged_again = {}
    for question, tests in desk.key.tests.items():
        for position, test in enumerate(tests):
            for mistake in test.mistakes:
                graded = desk.grade(solved(desk.master, after={test.name: making(test, mistake)}))
                mark = graded.result.marks[question][position]
                assert (mark.mistake, mark.share) == (mistake.message, mistake.credit)
                assert not graded.result.concerns
                # A result of the wrong shape can crash the code after it, which leaves no answer.
                others = {n for n in graded.lost - {mark.name} if graded.marks[n].given}
                if others:
                    charged_again[test.name, mistake.message] = others
    assert charged_again == {}
