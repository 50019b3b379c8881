"""Undoing the transform on a formula's left side, such as the log of `log(mass) ~ dose`."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from lmteach.arrays import Floats
from lmteach.errors import LmteachError
from lmteach.formula.frame import Frame, numeric_array
from lmteach.formula.syntax import Call, Chain, Constant, Name, Node, Prefix
from lmteach.formula.terms import bare
from lmteach.formula.values import Numbers

Function = Callable[[Floats], Floats]


class _Step(NamedTuple):
    """The inverse of one call or operator, and that inverse's slope."""

    undo: Function
    slope: Function
    code: str  # `undo` as numpy code, with {} for its argument
    log_base: float | None = None
    is_rescaling: bool = False


@dataclass(frozen=True)
class ResponseScale:
    """The way back from the formula's left side to `original`, the expression inside it."""

    transformed: str
    original: str
    steps: tuple[_Step, ...]

    @property
    def is_transformed(self) -> bool:
        return self.transformed != self.original

    @property
    def log_base(self) -> float | None:
        """The base, if a difference on this scale is the logarithm of a ratio on the original."""
        if self.steps and all(step.is_rescaling for step in self.steps[1:]):
            return self.steps[0].log_base
        return None

    @property
    def code(self) -> str:
        """`undo` as a numpy expression in x."""
        return functools.reduce(lambda inner, step: step.code.format(inner), self.steps, "x")

    def undo(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            for step in self.steps:
                values = step.undo(values)
        return values

    def undo_estimates(
        self, estimate: Floats, std_error: Floats, low: Floats, high: Floats
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The same four on the original scale. The standard errors are by the delta method."""
        ends, std_error = (self.undo(low), self.undo(high)), std_error * abs(self.slope(estimate))
        return self.undo(estimate), std_error, np.minimum(*ends), np.maximum(*ends)

    def slope(self, values: Floats) -> Floats:
        """The derivative of `undo`, which carries a standard error back to the original scale."""
        slope = np.ones_like(values)
        with np.errstate(all="ignore"):
            for step in self.steps:
                slope, values = slope * step.slope(values), step.undo(values)
        return slope


def response_scale(source: Frame) -> ResponseScale:
    """As much of the left side as can be undone: all of `log(y + 1)`, the log of `log(y / x)`."""
    response = source.formula.response
    assert response
    node, steps = bare(source.formula.variables[response]), []
    while peeled := _peel(node, source):
        node = bare(peeled[0])
        steps += peeled[1]
    return ResponseScale(response, node.text if steps else response, tuple(steps))


def reversible_scale(source: Frame) -> ResponseScale:
    """The response's scale, for a caller who has asked for results in the original units."""
    scale = response_scale(source)
    tree = source.formula.variables[scale.transformed]
    is_lost = not scale.steps and isinstance(bare(tree), Call)
    names = [node.name for node in tree.walk() if isinstance(node, Name)]
    is_one_column = len(names) == 1 and names[0] in source.columns
    column = source.fitted_column(names[0]) if is_one_column else None
    if scale.steps and isinstance(column, Numbers) and scale.original.strip("`") == names[0]:
        undone = scale.undo(numeric_array(source.variables[scale.transformed], "The response"))
        is_lost = not np.allclose(undone, column.array, 1e-6, 1e-6 * np.abs(column.array).max())
    if is_lost:
        raise LmteachError(
            f'{scale.transformed} cannot be undone on these data. Leave out scale="response".'
        )
    return scale


def _logarithm(base: float) -> _Step:
    code = "np.exp({})" if base == math.e else f"np.power({float(base)}, {{}})"
    return _Step(lambda x: base**x, lambda x: math.log(base) * base**x, code, log_base=base)


def _linear(factor: float, addend: float = 0) -> _Step:
    """The inverse of factor × y + addend."""
    return _Step(
        lambda x: (x - addend) / factor,
        lambda x: np.full_like(x, 1 / factor),
        f"(({{}} - {addend}) / {factor})",
        is_rescaling=not addend,
    )


def _power(p: float) -> _Step:
    """The inverse of a power of a positive number. A limit below zero stops at zero."""
    return _Step(
        lambda x: np.maximum(x, 0) ** (1 / p),
        lambda x: np.maximum(x, 0) ** (1 / p - 1) / p,
        f"np.power(np.maximum({{}}, 0), {1 / p})",
    )


_CALLS = {
    "log": [_logarithm(math.e)],
    "log2": [_logarithm(2)],
    "log10": [_logarithm(10)],
    "log1p": [_logarithm(math.e), _linear(1, 1)],
    "sqrt": [_power(0.5)],
    "square": [_power(2)],
    "exp": [_Step(np.log, np.reciprocal, "np.log({})")],
    "qlogis": [
        _Step(
            special.expit, lambda x: special.expit(x) * special.expit(-x), "(1 / (1 + np.exp(-{})))"
        )
    ],
    "asin": [
        _Step(
            lambda x: np.sin(np.clip(x, -np.pi / 2, np.pi / 2)),
            np.cos,
            "np.sin(np.clip({}, -np.pi / 2, np.pi / 2))",
        )
    ],
    "asinh": [_Step(np.sinh, np.cosh, "np.sinh({})")],
    "atanh": [_Step(np.tanh, lambda x: np.cosh(x) ** -2, "np.tanh({})")],
}
_CALLS["arcsin"] = _CALLS["asin"]


def _peel(node: Node, source: Frame) -> tuple[Node, list[_Step]] | None:
    """What is inside the outermost call or operator, and the steps that undo that."""
    if isinstance(node, Prefix) and node.operator == "-":
        return node.children[0], [_linear(-1)]
    if isinstance(node, Chain):
        return _peel_arithmetic(node)
    if not isinstance(node, Call):
        return None
    function, (inner, *options) = node.short_name, node.children
    if function == "scale":
        middle, spread = source.learnt[node.text]
        return inner, [_linear(1 / spread, -middle / spread)]
    if function in ("log", "power") and options and (number := _number(options[0])):
        return inner, [_logarithm(number) if function == "log" else _power(number)]
    return (inner, _CALLS[function]) if function in _CALLS and not options else None


def _peel_arithmetic(node: Chain) -> tuple[Node, list[_Step]] | None:
    numbers = [_number(child) for child in node.children]
    if numbers.count(None) != 1:
        return None
    place, signs = numbers.index(None), ["+", *node.operators]
    inner = node.children[place]
    others = [(sign, x) for sign, x in zip(signs, numbers, strict=True) if x is not None]
    if set(node.operators) <= {"+", "-"}:
        addend = sum(-x if sign == "-" else x for sign, x in others)
        return inner, [_linear(-1 if signs[place] == "-" else 1, addend)]
    if not all(x for _, x in others):
        return None
    if set(node.operators) <= {"*", "/"}:
        rescaling = _linear(math.prod(1 / x if sign == "/" else x for sign, x in others))
        return inner, [rescaling, _power(-1)] if signs[place] == "/" else [rescaling]
    return (inner, [_power(others[0][1])]) if node.operators == ("^",) and place == 0 else None


def _number(node: Node) -> float | None:
    """The value of a constant such as 2, -0.5 or (1/3)."""
    match bare(node):
        case Constant(value=float(value)):
            return value
        case Prefix(operator="-", children=(inner,)) if (found := _number(inner)) is not None:
            return -found
        case Chain(operators=("/",), children=(a, b)) if (x := _number(a)) and (y := _number(b)):
            return x / y
    return None
