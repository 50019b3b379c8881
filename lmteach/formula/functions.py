"""The fixed list of functions that a formula may call, with R's names and arguments."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from lmteach.arrays import Floats, lengths
from lmteach.errors import LmteachError
from lmteach.formula.operators import (
    Operand,
    elementwise,
    level_names,
    logical,
    numeric,
    scalar,
    single,
)
from lmteach.formula.polynomials import follow_recipe, orthogonalise
from lmteach.formula.values import (
    Basis,
    Factor,
    Numbers,
    alphabetical,
    as_factor,
    extend_levels,
    is_missing,
    used_levels,
    with_baseline,
    with_levels,
)

MAX_DEGREE = 50
# Every function is first handed `learn`. In a fit, `learn(compute)` runs `compute` and stores the
# result; in a prediction, it returns what the fit stored.
Learn = Callable[[Callable[[], Any]], Any]
Option = Operand | float


def _present(x: Operand) -> Floats:
    values = numeric(x).array
    values = values[~np.isnan(values)]
    if not values.size:
        raise LmteachError("every value is missing.")
    return values


def _sd(values: Floats) -> float:
    return float(lengths(values - values.mean()) / np.sqrt(len(values) - 1))


def _unary(function: Callable[..., Any], learn: Learn, x: Operand) -> Numbers:
    return elementwise(function, x)


def _parallel(function: Callable[..., Any], learn: Learn, x: Operand, *more: Operand) -> Numbers:
    return elementwise(lambda *columns: reduce(function, columns), x, *more)


def _statistic(
    function: Callable[..., Any], learn: Learn, x: Operand, na_rm: Option = 1
) -> Numbers:
    scalar(na_rm, "na.rm")
    return Numbers(np.array(learn(lambda: function(_present(x)))))


def _log(learn: Learn, x: Operand, base: Option = np.e) -> Numbers:
    base = scalar(base, "base")
    exact = {2: np.log2, 10: np.log10, np.e: np.log}
    return elementwise(exact.get(base, lambda values: np.log(values) / np.log(base)), x)


def _round(learn: Learn, x: Operand, digits: Option = 0) -> Numbers:
    unit = 10.0 ** int(np.clip(scalar(digits, "digits"), -300, 300))

    # R measures the distance to both candidates; numpy rounds the scaled value, and can differ.
    def nearer(values: Floats) -> Floats:
        steps = np.floor(values * unit)
        down, up = steps / unit, np.ceil(values * unit) / unit
        lean = (values - down) - (up - values)
        return np.where((lean < 0) | ((lean == 0) & (steps % 2 == 0)), down, up)

    return elementwise(nearer, x)


def _scale(learn: Learn, x: Operand, center: Option = 1, scale: Option = 1) -> Numbers:
    def chosen(option: Option, name: str, automatic: float, off: float) -> float:
        number = scalar(option, name)
        is_flag = not isinstance(option, Numbers) or option.logical
        return (automatic if number else off) if is_flag else number

    def moments() -> tuple[float, float]:
        values = _present(x)
        middle = chosen(center, "center", values.mean(), 0)
        spread = float(lengths(values - middle) / np.sqrt(len(values) - 1))
        if isinstance(center, int) and np.ptp(values) == 0:
            spread = 0
        return middle, chosen(scale, "scale", spread, 1)

    middle, spread = learn(moments)
    if not spread:
        raise LmteachError("a constant cannot be scaled.")
    return elementwise(lambda values: (values - middle) / spread, x)


def _poly(learn: Learn, x: Operand, degree: Option = 1, *, raw: Option = 0) -> Basis:
    order, values = scalar(degree, "degree"), np.atleast_1d(numeric(x).array)
    if order % 1 or not 1 <= order <= MAX_DEGREE:
        raise LmteachError(f"degree must be a whole number from 1 to {MAX_DEGREE}.")
    if scalar(raw, "raw"):
        return Basis(np.array([values**power for power in range(1, int(order) + 1)]))

    def recipe() -> tuple[float, Floats]:
        known = _present(x)
        if len(np.unique(known[:1000])) <= order and len(np.unique(known)) <= order:
            raise LmteachError(f"degree must be under the {len(np.unique(known))} distinct values.")
        return known.mean(), orthogonalise(known - known.mean(), int(order))[1]

    middle, steps = learn(recipe)
    return Basis(follow_recipe(values - middle, steps)[1:])


def _factor(
    learn: Learn,
    x: Operand,
    levels: Operand | None = None,
    labels: Operand | None = None,
    *,
    ordered: Option | None = None,
) -> Factor:
    factor = as_factor(single(x))
    if levels is None:
        known = learn(lambda: used_levels(factor))
        factor = extend_levels(factor, known)
    else:
        known = list(dict.fromkeys(level_names(levels)))
        factor = with_levels(factor, known)
    if labels is not None:
        names = level_names(labels)
        if len(names) != len(known):
            raise LmteachError(f"there are {len(known)} levels, but {len(names)} labels.")
        names += factor.levels[len(known) :]
        factor = with_levels(factor._replace(levels=names), list(dict.fromkeys(names)))
    is_ordered = factor.ordered if ordered is None else bool(scalar(ordered, "ordered"))
    return factor._replace(ordered=is_ordered, is_text=False)


def _relevel(learn: Learn, x: Operand, ref: Operand) -> Factor:
    factor = as_factor(single(x))

    def reordered() -> list[str]:
        if isinstance(ref, Numbers) and not ref.logical and isinstance(x, Factor):
            # R reads a number as a position. Where it is also a level, the two readings can clash.
            position = scalar(ref, "ref")
            by_position = [level for i, level in enumerate(factor.levels, 1) if i == position]
            if (
                by_position
                and by_position != level_names(ref)
                and level_names(ref)[0] in factor.levels
            ):
                raise LmteachError("ref could be a level or a position. Put the level in quotes.")
            return with_baseline(factor, (by_position or level_names(ref))[0])
        return with_baseline(factor, ", ".join(level_names(ref)))

    return extend_levels(factor, learn(reordered))._replace(is_text=False)


def _as_numeric(learn: Learn, x: Operand) -> Numbers:
    value = single(x)
    if isinstance(value, Numbers):
        return value._replace(logical=False)
    positions = [float(i + 1) for i in range(len(value.levels))]
    try:
        numbers = [float(level) for level in value.levels]
    except ValueError as error:
        if value.is_text:
            raise LmteachError(f"{error}.") from None
        numbers = positions
    if numbers != positions and not value.is_text:
        raise LmteachError(
            "R would use the levels' positions here, not the numbers that they show. "
            "Convert the column to the one you mean before fitting."
        )
    if len(positions) > learn(lambda: len(positions)) and not value.is_text:
        raise LmteachError(f"the fit never saw the level {value.levels[-1]!r}.")
    return Numbers(np.array([*numbers, np.nan])[value.codes])


def _ifelse(learn: Learn, test: Operand, yes: Operand, no: Operand) -> Numbers | Factor:
    condition, a, b = numeric(test).array, single(yes), single(no)
    if isinstance(a, Numbers) and isinstance(b, Numbers):
        chosen = np.where(np.isnan(condition), np.nan, np.where(condition, a.array, b.array))
        return Numbers(chosen, a.logical and b.logical, max(a.rounding, b.rounding))
    levels = sorted({*as_factor(a).levels, *as_factor(b).levels}, key=alphabetical)
    codes = [with_levels(as_factor(side), levels).codes for side in (a, b)]
    return Factor(
        np.where(np.isnan(condition), -1, np.where(condition, codes[0], codes[1])), levels
    )


def _cut(learn: Learn, x: Operand, breaks: Operand, *, right: Option = 1) -> Factor:
    def edges() -> Floats:
        if isinstance(breaks, list):
            return np.unique([numeric(edge).array for edge in breaks])
        bins, low, high = scalar(breaks, "breaks"), _present(x).min(), _present(x).max()
        even = np.linspace(low, high, int(bins) + 1 if 2 <= bins <= 1000 and low < high else 1)
        even[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
        return even

    points, closed_right = learn(edges), scalar(right, "right")
    if len(points) < 2 or np.isnan(points).any():
        raise LmteachError("breaks must be cut points, as c(0, 5, 10), or from 2 to 1000 bins.")
    for digits in range(3, 18):
        texts = [f"{point:.{digits}g}" for point in points]
        if len(set(texts)) == len(texts):
            break
    form = "({},{}]" if closed_right else "[{},{})"
    names = [form.format(*texts[i : i + 2]) for i in range(len(texts) - 1)]
    codes = np.searchsorted(points, numeric(x).array, "left" if closed_right else "right") - 1
    return Factor(np.where(codes < len(names), codes, -1), names)


def _interaction(learn: Learn, x: Operand, *more: Operand) -> Factor:
    def crossed(a: Factor, b: Factor) -> Factor:
        width, missing = len(a.levels), is_missing(a) | is_missing(b)
        cells = as_factor(Numbers(np.where(missing, np.nan, a.codes + width * b.codes)))
        pairs = (divmod(int(cell), width) for cell in cells.levels)
        names = [f"{a.levels[i]}.{b.levels[j]}" for j, i in pairs]
        if len(set(names)) < len(names):
            raise LmteachError("two combinations would share a name. Write a:b instead.")
        return Factor(cells.codes, names)

    return reduce(crossed, (as_factor(single(part)) for part in (x, *more)))


def _rank(learn: Learn, x: Operand) -> Numbers:
    known, values = learn(lambda: np.sort(_present(x))), numeric(x).array
    middle = (np.searchsorted(known, values) + np.searchsorted(known, values, "right") + 1) / 2
    return Numbers(np.where(np.isnan(values), np.nan, middle))


_SAME_NAME = "log2 log10 log1p exp expm1 sqrt abs sin cos tan sinh cosh tanh floor sign trunc"
_UNARY = {name: getattr(np, name) for name in _SAME_NAME.split()}
_UNARY |= {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "ceiling": np.ceil}
_STATISTICS: dict[str, Callable[..., Any]] = {"sd": _sd, "var": lambda x: np.square(_sd(x))}
_STATISTICS |= {name: getattr(np, name) for name in ["mean", "median", "min", "max", "sum"]}

FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "I": lambda learn, x: x,
    "offset": lambda learn, x: elementwise(np.positive, x),
    "log": _log,
    **{name: partial(_unary, function) for name, function in _UNARY.items()},
    **{name: partial(_statistic, function) for name, function in _STATISTICS.items()},
    "round": _round,
    "pmin": partial(_parallel, np.minimum),
    "pmax": partial(_parallel, np.maximum),
    "scale": _scale,
    "poly": _poly,
    "factor": _factor,
    "as.factor": lambda learn, x: _factor(learn, x),
    "C": lambda learn, x: _factor(learn, x),
    "ordered": partial(_factor, ordered=1),
    "relevel": _relevel,
    "as.numeric": _as_numeric,
    "as.integer": lambda learn, x: elementwise(np.trunc, _as_numeric(learn, x)),
    "is.na": lambda learn, x: logical(is_missing(single(x)), False),
    "ifelse": _ifelse,
    "cut": _cut,
    "interaction": _interaction,
    "rank": _rank,
    "c": lambda learn, x, *more: [single(item) for item in (x, *more)],
}
_NUMPY = {name: name for name in [*_SAME_NAME.split(), "log", "mean", "median", "round"]}
_NUMPY |= {"minimum": "pmin", "maximum": "pmax", "where": "ifelse", "ceil": "ceiling"}
_NUMPY |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTIONS |= {f"np.{name}": FUNCTIONS[same] for name, same in _NUMPY.items()}
