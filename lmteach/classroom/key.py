"""One student's data and answer key, from running the master in the instructor's own process."""

import io
import re
import threading
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass

import matplotlib as mpl
import matplotlib.pyplot as plt

from lmteach.classroom import author
from lmteach.classroom.author import Expectation, Sitting
from lmteach.classroom.master import Master, cell_name, is_test
from lmteach.errors import LmteachError

_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Key:
    """The text of a student's data file, and the hidden tests of each question.

    `recipe_changed` says that the recipe no longer draws these data.
    """

    data: str
    tests: dict[str, list[Expectation]]
    recipe_changed: bool = False

    def confusions(self) -> list[str]:
        """The answers for which, on these data, a known mistake would pass as right."""
        return [test.name for tests in self.tests.values() for test in tests if test.confusions()]


def without_magics(source: str) -> str:
    """A cell as plain Python, less the lines for IPython and the shell."""
    return re.sub(r"^[%!].*", "", source, flags=re.MULTILINE)


def solve(master: Master, seed: int, given: str | None = None) -> Key:
    """Run the master on the `given` data file's text, or else on the data that `seed` draws."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        plt.switch_backend("Agg")
        author.sitting = Sitting(seed, given)
        try:
            with mpl.rc_context():
                tests = _run(master)
            drawn = author.sitting.drawn
        finally:
            author.sitting = Sitting()
            plt.close("all")
    if (data := given or drawn) is None:
        raise LmteachError(f"{master.path.name} has no function marked @recipe to draw its data.")
    return Key(data, tests, data != drawn)


def _run(master: Master) -> dict[str, list[Expectation]]:
    namespace: dict[str, object] = {"__name__": "__main__", "display": print}
    tests = {}
    for number, cell in enumerate(master.notebook.cells, 1):
        if cell.cell_type != "code":
            continue
        place = f"Cell {number} of {master.path.name}"
        stated = author.sitting.expectations = []
        try:
            exec(without_magics(cell.source), namespace)
        except Exception as error:
            raise LmteachError(f"{place} raised {type(error).__name__}: {error}") from None
        if is_test(cell) != bool(stated):
            raise LmteachError(
                f"{place}: every 'Autograder tests' cell, and no other, must call expect(). "
                "An assert earns no marks."
            )
        if stated:
            tests[cell_name(cell)] = stated
    return tests
