"""An answer that is worked from printed digits passes.

Each solution is run again on a library whose numbers are only those on the page: the fit's own
printed ones, those of its summary, or the roughest that the lesson shows.
"""

import ast
import re
import warnings

import numpy as np
import pytest
from scipy import stats

import lmteach as lt
from lmteach.practice.catalogue import exercises
from lmteach.practice.checked import Choice, Function
from lmteach.practice.plain import parts_of
from lmteach.verify.notebook import printed

from ..practice.by_hand import to_digits, working
from .notebook import PATHS, chapter, read

DECIMAL = re.compile(r"\d+\.\d+(?:e[-+]\d+)?")
SCALARS = ("sigma", "rss", "r_squared")
WORKED_FROM_A_FIT = [
    pytest.param(exercise, path, id=exercise.id)
    for path in PATHS
    for exercise in exercises(chapter(path))
    if not isinstance(exercise, Choice | Function) and "lt.lm(" in exercise.code
    if "real_panel" not in exercise.code  # That one is answered by eye.
]
WORKED_BY_HAND = [
    exercise
    for path in PATHS
    for exercise in exercises(chapter(path))
    if not isinstance(exercise, Choice | Function) and not re.search(r"\blt\.", exercise.code)
    if "{" not in exercise.code  # A set of names has no working.
]


def figures(text):
    """The decimals of three or more significant digits, each with half of its last place."""
    found = {}
    for figure in DECIMAL.findall(text):
        digits, _, power = figure.partition("e")
        if len(digits.replace(".", "").lstrip("0")) >= 3:
            found[float(figure)] = 0.5 * 10 ** (int(power or 0) - len(digits.partition(".")[2]))
    return found


def as_shown(values, shown):
    """Each value as the roughest figure that is a rounding of it, if there is one."""

    def rounded(value):
        fitting = [x for x, half in shown.items() if abs(abs(value) - x) <= half]
        return np.copysign(max(fitting, key=shown.get), value) if fitting else value

    return rounded(values) if np.isscalar(values) else values.map(rounded)


class PrintedFit:
    """A fit as someone knows it who has only read it. `text_of` gives the page that they read."""

    def __init__(self, fit, text_of):
        self._fit, self._text_of = fit, text_of

    def __getattr__(self, name):
        value = getattr(self._fit, name)
        if name in ("coef", *SCALARS):
            return as_shown(value, figures(self._text_of(self._fit, None)))
        return value

    def tidy(self, vcov=None):
        table, shown = self._fit.tidy(vcov), figures(self._text_of(self._fit, vcov))
        return table.assign(**{x: as_shown(table[x], shown) for x in ("estimate", "std_error")})

    def confint(self, level=0.95, vcov=None):
        """The estimate, plus and minus t standard errors."""
        intervals, table = self._fit.confint(level, vcov), self.tidy(vcov)
        margin = stats.t.ppf((1 + level) / 2, intervals.estimates.df) * table["std_error"]
        limits = {"conf_low": table["estimate"] - margin, "conf_high": table["estimate"] + margin}
        return type("Intervals", (), {"tidy": lambda _: table[["term"]].assign(**limits)})()


class PrintedLibrary:
    def __init__(self, text_of):
        self._text_of = text_of

    def lm(self, *arguments, **options):
        return PrintedFit(lt.lm(*arguments, **options), self._text_of)

    def __getattr__(self, name):
        found = getattr(lt, name)
        if name == "plot" or not callable(found):
            return found
        return lambda *x, **options: found(*(getattr(y, "_fit", y) for y in x), **options)


def answer_from(exercise, text_of):
    names = {"lt": PrintedLibrary(text_of)}
    with warnings.catch_warnings(action="ignore"):
        exec(exercise.code.replace("import lmteach as lt\n", ""), names)
    answer = names["answer"]
    return answer.coef if isinstance(answer, PrintedFit) else answer


@pytest.mark.parametrize(("exercise", "path"), WORKED_FROM_A_FIT)
def test_an_answer_from_printed_digits_passes(exercise, path):
    lesson = "\n".join(printed(cell.get("outputs", [])) for cell in read(path).cells)
    pages = {
        "the fit": lambda fit, vcov: str(fit),
        "its summary": lambda fit, vcov: str(fit.summary(vcov)),
        "the lesson": lambda fit, vcov: lesson,
    }
    for name, text_of in pages.items():
        answer = answer_from(exercise, text_of)
        rounded = answer if isinstance(answer, set) else [to_digits(x, 3) for x in parts_of(answer)]
        for given in (answer, rounded):
            verdict = exercise.judge(given)
            assert verdict.status == "correct", (name, given, exercise.right_answer(), verdict)


@pytest.mark.parametrize("exercise", WORKED_BY_HAND, ids=lambda exercise: exercise.id)
def test_an_answer_worked_with_four_digits_passes(exercise):
    for answer in working(ast.parse(exercise.code))({}):
        verdict = exercise.judge(answer)
        assert verdict.status == "correct", (answer, exercise.right_answer(), verdict)


def test_the_printed_library_does_lose_digits():
    fit = PrintedLibrary(lambda fit, vcov: str(fit)).lm("dist ~ speed", lt.load("cars"))
    assert fit.coef.tolist() == [-17.579, 3.932]
