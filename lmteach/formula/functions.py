"""The fixed list of functions that a formula may call, with R's names and arguments."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from scipy import special

from lmteach.arrays import Floats, lengths
from lmteach.errors import LmteachError
from lmteach.formula.curves import bs, follow_recipe, ns, orthogonalise
from lmteach.formula.operators import (
    Learn,
    Operand,
    Option,
    elementwise,
    level_names,
    logical,
    numeric,
    present,
    raised_to,
    scalar,
    single,
    whole,
)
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


def factor_of(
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
        factor = _labelled(factor, len(known), labels)
    is_ordered = factor.ordered if ordered is None else bool(scalar(ordered, "ordered"))
    return factor._replace(ordered=is_ordered, is_text=False)


def _labelled(factor: Factor, count: int, labels: Operand) -> Factor:
    """The first `count` levels renamed. Any later ones are new at prediction, and stay."""
    names = level_names(labels)
    if len(names) != count:
        raise LmteachError(f"there are {count} levels, but {len(names)} labels.")
    names += factor.levels[count:]
    return with_levels(factor._replace(levels=names), list(dict.fromkeys(names)))


def _relevel(learn: Learn, x: Operand, ref: Operand) -> Factor:
    factor = as_factor(single(x))

    def reordered() -> list[str]:
        if isinstance(ref, Numbers) and not ref.logical and isinstance(x, Factor):
            # R reads a number as a position. Where it is also a level, the two readings can clash.
            position = scalar(ref, "ref")
            by_position = [level for i, level in enumerate(factor.levels, 1) if i == position]
            by_name = level_names(ref)
            if by_position and by_position != by_name and by_name[0] in factor.levels:
                raise LmteachError("ref could be a level or a position. Put the level in quotes.")
            return with_baseline(factor, (by_position or by_name)[0])
        return with_baseline(factor, ", ".join(level_names(ref)))

    return extend_levels(factor, learn(reordered))._replace(is_text=False)


def cut(
    learn: Learn,
    x: Operand,
    breaks: Operand,
    labels: Operand | None = None,
    include_lowest: Option = 0,
    right: Option = 1,
) -> Factor:
    def edges() -> Floats:
        if isinstance(breaks, list):
            level_names(breaks)  # refuses a column among them
            return np.unique([numeric(edge).array for edge in breaks])
        bins, low, high = scalar(breaks, "breaks"), present(x).min(), present(x).max()
        even = np.linspace(low, high, int(bins) + 1 if 2 <= bins <= 1000 and low < high else 1)
        even[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
        return even

    points, closed_right = learn(edges), scalar(right, "right")
    if len(points) < 2 or np.isnan(points).any():
        raise LmteachError("breaks must be cut points, as c(0, 5, 10), or from 2 to 1000 bins.")
    for digits in range(3, 18):
        texts = [
            f"{point:.{digits}g}".replace("inf", "Inf" if point < 0 else " Inf") for point in points
        ]
        if len(set(texts)) == len(texts):
            break
    form = "({},{}]" if closed_right else "[{},{})"
    names = [form.format(*texts[i : i + 2]) for i in range(len(texts) - 1)]
    values = numeric(x).array
    codes = np.searchsorted(points, values, "left" if closed_right else "right") - 1
    if scalar(include_lowest, "include.lowest"):
        end = 0 if closed_right else -1
        codes = np.where(values == points[end], end % len(names), codes)
        names[end] = f"[{names[end][1:-1]}]"
    bins = Factor(np.where((codes < len(names)) & ~np.isnan(values), codes, -1), names)
    return bins if labels is None else _labelled(bins, len(names), labels)


def interaction(learn: Learn, x: Operand, *more: Operand, drop: Option = 1) -> Factor:
    scalar(drop, "drop")  # a fit drops unused levels in any case

    def crossed(a: Factor, b: Factor) -> Factor:
        width, missing = len(a.levels), is_missing(a) | is_missing(b)
        cells = as_factor(Numbers(np.where(missing, np.nan, a.codes + width * b.codes)))
        pairs = (divmod(int(cell), width) for cell in cells.levels)
        names = [f"{a.levels[i]}.{b.levels[j]}" for j, i in pairs]
        if len(set(names)) < len(names):
            raise LmteachError("two combinations would share a name. Write a:b instead.")
        return Factor(cells.codes, names)

    return reduce(crossed, (as_factor(single(part)) for part in (x, *more)))


MAX_DEGREE = 50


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
    return Numbers(np.array(learn(lambda: function(present(x)))))


def _quantile(learn: Learn, x: Operand, probs: Operand) -> Numbers:
    if not 0 <= (share := scalar(probs, "probs")) <= 1:
        raise LmteachError("probs must be from 0 to 1.")
    return _statistic(lambda values: np.quantile(values, share), learn, x)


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
        values = present(x)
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
    order, values = whole(degree, "degree", 1, MAX_DEGREE), np.atleast_1d(numeric(x).array)
    if scalar(raw, "raw"):
        return Basis(np.array([raised_to(values, power) for power in range(1, order + 1)]))

    def recipe() -> tuple[float, Floats]:
        known = present(x)
        if len(np.unique(known[:1000])) <= order and len(np.unique(known)) <= order:
            raise LmteachError(f"degree must be under the {len(np.unique(known))} distinct values.")
        return known.mean(), orthogonalise(known - known.mean(), order)[1]

    middle, steps = learn(recipe)
    return Basis(follow_recipe(values - middle, steps)[1:])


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


def _rank(learn: Learn, x: Operand) -> Numbers:
    known, values = learn(lambda: np.sort(present(x))), numeric(x).array
    middle = (np.searchsorted(known, values) + np.searchsorted(known, values, "right") + 1) / 2
    return Numbers(np.where(np.isnan(values), np.nan, middle))


_SAME_NAME = "log2 log10 log1p exp expm1 sqrt abs sin cos tan sinh cosh tanh floor sign trunc"
_UNARY = {name: getattr(np, name) for name in _SAME_NAME.split()}
_UNARY |= {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "ceiling": np.ceil}
_UNARY |= {"asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh}
_UNARY |= {"qlogis": special.logit, "plogis": special.expit}
_STATISTICS: dict[str, Callable[..., Any]] = {"sd": _sd, "var": lambda x: np.square(_sd(x))}
_STATISTICS |= {name: getattr(np, name) for name in ["mean", "median", "min", "max", "sum"]}

FUNCTIONS: dict[str, Callable[..., Operand]] = {
    "I": lambda learn, x: x,
    "offset": lambda learn, x: elementwise(np.positive, x),
    "log": _log,
    **{name: partial(_unary, function) for name, function in _UNARY.items()},
    **{name: partial(_statistic, function) for name, function in _STATISTICS.items()},
    "quantile": _quantile,
    "round": _round,
    "pmin": partial(_parallel, np.minimum),
    "pmax": partial(_parallel, np.maximum),
    "scale": _scale,
    "poly": _poly,
    "bs": bs,
    "ns": ns,
    "factor": factor_of,
    "as.factor": lambda learn, x: factor_of(learn, x),
    "C": lambda learn, x: factor_of(learn, x),
    "ordered": partial(factor_of, ordered=1),
    "as.ordered": lambda learn, x: factor_of(learn, x, ordered=1),
    "droplevels": lambda learn, x: factor_of(learn, x),
    "relevel": _relevel,
    "as.numeric": _as_numeric,
    "as.integer": lambda learn, x: elementwise(np.trunc, _as_numeric(learn, x)),
    "is.na": lambda learn, x: logical(is_missing(single(x)), False),
    "ifelse": _ifelse,
    "cut": cut,
    "interaction": interaction,
    "rank": _rank,
    "c": lambda learn, x, *more: [single(item) for item in (x, *more)],
}
_NUMPY = {name: name for name in [*_SAME_NAME.split(), "log", "mean", "median", "round"]}
_NUMPY |= {"minimum": "pmin", "maximum": "pmax", "where": "ifelse", "ceil": "ceiling"}
_NUMPY |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
FUNCTIONS |= {f"np.{name}": FUNCTIONS[same] for name, same in _NUMPY.items()}
FUNCTIONS["np.power"] = lambda learn, x, power: elementwise(raised_to, x, power)
FUNCTIONS["np.square"] = partial(_unary, np.square)
