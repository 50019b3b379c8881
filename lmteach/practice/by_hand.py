"""How far an answer can move when it is worked by hand, with four significant digits at each step.

A step is an operation or a call in the solver. The solver is run once for each step whose result
has more digits, with that result moved as far as rounding could move it. The effects are added.
"""

import ast
import functools
import math
from collections.abc import Container, Mapping, Sequence
from types import CodeType
from typing import Any

import numpy as np

from lmteach.practice.checked import Solver, as_body, quietly
from lmteach.practice.plain import parts_of
from lmteach.practice.rounding import Agreement, Entry, ranges

DIGITS = 4
MOST_STEPS = 100  # Nobody works more steps than this, or a longer array, by hand.
OTHER_ROUTES = 1e-3  # This share allows for another order of steps, and for those inside a call.
WIDEST = 0.1  # A band that is wider than this share of its number tests too little.


def margins(solver: Solver, givens: Mapping[str, Any], answer: object) -> list[float]:
    """For each number of the solver's answer, the most that working by hand can move it."""
    steps: list[float] = []

    def run(moved: Container[int], direction: int = 1) -> Any:
        def step(value: Any) -> Any:
            if isinstance(value, np.ndarray) and value.size <= MOST_STEPS:
                return np.reshape([step(x) for x in value.flat], value.shape)
            if not (error := _rounding_error(value)):
                return value
            steps.append(value)
            return value + direction * error if len(steps) - 1 in moved else value

        steps.clear()
        # A solver may change a list or an array in place.
        fresh = {name: x.copy() for name, x in givens.items() if isinstance(x, list | np.ndarray)}
        variables = {**solver.__globals__, **givens, **fresh, "_step": step}
        try:
            exec(_stepwise(solver), variables)
            return np.array(parts_of(variables["answer"]), float)
        except Exception:  # The solver cannot take a moved result there, so the step is left out.
            return np.full(len(parts_of(answer)), np.nan)

    with quietly():
        right = run(())
        places = range(min(len(steps), MOST_STEPS))
        fractions = [k for k in places if isinstance(steps[k], float)]
        added = np.nansum([0 * right, *(abs(run([k]) - right) for k in places)], axis=0)
        # Rounding up to a count may be tipped by all the steps together, though by none alone.
        together = np.fmax(abs(run(fractions) - right), abs(run(fractions, -1) - right))
    worst = np.where([isinstance(x, int) for x in parts_of(answer)], together, added)
    return [float(x) for x in np.where(worst > 0, worst + OTHER_ROUTES * np.abs(right), 0)]


def widest(answer: object, own: Sequence[float], others: Sequence[Sequence[float]]) -> list[float]:
    """The solver's own margins, widened for those of other routes as far as `WIDEST` allows."""
    allowed = np.minimum(np.max(others, axis=0), WIDEST * np.abs(parts_of(answer)))
    return [float(x) for x in np.maximum(own, allowed)]


def with_margins(answer: object, right: object, margins: Sequence[float]) -> object:
    """The right answer or a mistake, with each number allowed the same share as the right one."""
    parts, sizes = parts_of(answer), np.abs(parts_of(right))
    if len(parts) != len(margins) or not any(margins) or hasattr(answer, "keys"):
        return answer
    for place, (part, size, margin) in enumerate(zip(parts, sizes, margins, strict=True)):
        if margin and isinstance(part, float):
            parts[place] = entry = Entry(part)
            entry.margin = float(margin * (abs(part) / size if margin < WIDEST * size else 1))
    return tuple(parts)


def is_narrow(answer: object, margins: Sequence[float]) -> bool:
    """Whether working by hand changes no count, and leaves the first digit of any other number."""
    pairs = zip(parts_of(answer), margins, strict=True)
    return all(m <= (0 if isinstance(x, int) else WIDEST * abs(x)) for x, m in pairs if x)


def stay_apart(right: object, wrong: object) -> bool:
    """Whether in some part, nothing that passes for the mistake could be honest working."""
    rights, wrongs = parts_of(right), parts_of(wrong)
    if len(rights) != len(wrongs):
        return True
    for ours, theirs in zip(rights, wrongs, strict=True):
        if not (math.isfinite(ours) and math.isfinite(theirs)):
            return False
        honest = [x for x in ranges(ours) if x[2] in (Agreement.EXACT, Agreement.CLOSE)]
        low, high = min(x[0] for x in honest), max(x[1] for x in honest)
        if all(b < low or high < a for a, b, level in ranges(theirs) if level >= Agreement.CLOSE):
            return True
    return False


def _rounding_error(value: Any) -> float:
    """Half a unit in the last digit that is carried, or 0 if there is nothing to round."""
    size = abs(float(value)) if isinstance(value, float | int | np.integer) else 0.0
    if not 0 < size < math.inf or math.isclose(size, float(f"{size:.{DIGITS}g}"), rel_tol=1e-12):
        return 0
    half_unit: float = 5 * 10 ** (math.floor(math.log10(size)) - DIGITS)
    return half_unit


class _MarkSteps(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.BinOp | ast.Call):
            return ast.Call(ast.Name("_step", ast.Load()), [node], [])
        return node


@functools.cache
def _stepwise(solver: Solver) -> CodeType:
    """The solver's body, with the result of each step passed through `_step`."""
    _MarkSteps().visit(body := as_body(solver))
    return compile(ast.fix_missing_locations(body), "<by hand>", "exec")
