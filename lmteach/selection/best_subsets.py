"""The best model of each size, chosen column by column from the fit's triangle."""

import math
from functools import partial
from itertools import accumulate

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from lmteach.arrays import Floats, lengths
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, require_choice, require_count
from lmteach.fit import Fit
from lmteach.formula.design import MAX_COLUMNS
from lmteach.habits import with_advice
from lmteach.model import Fitted, Model, Selection, model_of
from lmteach.model.rows import triangle_of
from lmteach.model.update import with_some_columns
from lmteach.progress_bar import each
from lmteach.selection.branch_and_bound import TIE, Best, branch_and_bound

MAX_BOUNDED_COLUMNS = 50
MAX_SUBSETS = 5_000_000


class ColumnPool:
    """The columns that may be chosen, scaled to length 1, in the coordinates of the fit's effects.

    The intercept has been taken out of them and of y. An RSS here leaves out the fit's own.
    """

    def __init__(self, model: Model) -> None:
        solution, start = model.solution, model.design.first_slope
        columns, floor = solution.reduced[model.kept[start:], :-1], solution.triangle.floor[:-1]
        sizes = lengths(columns)
        is_usable = sizes > floor
        is_usable[model.kept[start:]] = True
        places = np.flatnonzero(is_usable)
        self.places: list[int] = places.tolist()  # in the design
        self.columns, self.y = columns[:, places] / sizes[places], model.effects[start:]
        # A column with a shorter new part than its floor is aliased.
        self.floor = np.maximum(floor[places] / sizes[places], 1e-14)
        self.independent = places.searchsorted(model.kept[start:]).tolist()  # kept by the fit


def best_columns(model: Model, method: str, largest: int) -> tuple[list[list[int]], Floats]:
    """For each size up to `largest`, the chosen columns' places in the design, and their RSS."""
    candidates, best = ColumnPool(model), Best(largest)
    count = len(candidates.places)
    aliased, allowed = count - len(candidates.independent), _largest_size_to_try(count)
    # Bounds do not help if there are many more columns than rows: too many subsets fit perfectly.
    can_bound = count <= MAX_BOUNDED_COLUMNS and (model.df_residual > 0 or aliased < allowed)
    if method == "exhaustive" and not can_bound and largest > allowed:
        raise LmteachError(
            f"{count} columns on {model.nobs} rows make too many subsets to search. With over "
            f"{MAX_BOUNDED_COLUMNS} columns, or more columns than rows, the limit is "
            f'{MAX_SUBSETS:,} subsets. Pass max_size={allowed}, or method="forward".'
        )
    if method != "backward":
        _forward(candidates, best)
    if method == "backward" or (method == "exhaustive" and can_bound):
        _backward(candidates, best)
    if method == "exhaustive":
        (_bounded if can_bound else _try_all)(candidates, best)
    subsets = [sorted(chosen) for chosen in best.columns if chosen]
    rises = best.rss[1 : len(subsets) + 1]
    if method == "exhaustive":  # The search loses some digits, so each RSS is computed again.
        table = np.column_stack([candidates.columns, candidates.y])
        rises = [triangle_of(table[:, [*chosen, -1]])[-1, -1] ** 2 for chosen in subsets]
    rss = model.rss + np.array(rises)
    rss[len(candidates.independent) - 1 :] = model.rss
    return [[candidates.places[j] for j in chosen] for chosen in subsets], rss


def _largest_size_to_try(count: int) -> int:
    """The size up to which there are few enough subsets of `count` columns to try them all."""
    totals = accumulate(math.comb(count, size) for size in range(1, count + 1))
    return next((size for size, total in enumerate(totals) if total > MAX_SUBSETS), count)


def _falls(columns: Floats, y: Floats, floor: Floats) -> tuple[Floats, Floats]:
    """How far each column would lower the RSS (−1 if it is aliased), and its length."""
    sizes = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return np.where(sizes > floor, np.square(y @ columns / np.maximum(sizes, floor)), -1), sizes


def _first_largest(values: Floats) -> int:
    return int((values >= values.max() * (1 - TIE)).argmax())


def _take_out(unit: Floats, columns: Floats) -> Floats:
    """What is left of columns, or of one, at right angles to a direction."""
    return np.asarray(columns - np.multiply.outer(unit, unit @ columns))


def _forward(candidates: ColumnPool, best: Best) -> None:
    """Add the column that lowers the RSS most, and take it out of the others. Repeat."""
    columns, y, floor = candidates.columns, candidates.y, candidates.floor.copy()
    chosen: list[int] = []
    for _ in each(range(best.largest), "sizes"):
        falls, sizes = _falls(columns, y, floor)
        if falls.max() < 0:
            return
        chosen.append(j := _first_largest(falls))
        unit, floor[j] = columns[:, j] / sizes[j], np.inf
        columns, y = _take_out(unit, columns), _take_out(unit, y)
        best.offer(chosen, float(y @ y))


def _backward(candidates: ColumnPool, best: Best) -> None:
    """Drop the column that raises the RSS least. Repeat.

    Row j of R⁻¹ is the direction that only column j reaches, so this is `_forward` on those rows.
    """
    chosen, y, rss = list(candidates.independent), candidates.y, 0.0
    directions: Floats = lapack.dtrtri(candidates.columns[:, chosen])[0].T
    for _ in each(range(len(chosen)), "sizes"):
        best.offer(chosen, rss)
        rises, sizes = _falls(directions, y, np.zeros(len(chosen)))
        j = int(rises.argmin())
        unit, rss = directions[:, j] / sizes[j], rss + rises[j]
        directions, y = _take_out(unit, np.delete(directions, j, axis=1)), _take_out(unit, y)
        del chosen[j]


def _bounded(candidates: ColumnPool, best: Best) -> None:
    # Bounds need an inverse. Each aliased column gets a tiny new part, which explains none of y.
    count = len(candidates.places)
    new_parts = np.delete(np.eye(count, count + 1), candidates.independent, axis=0) * 1e-7
    R = triangle_of(np.vstack([np.column_stack([candidates.columns, candidates.y]), new_parts]))
    branch_and_bound(lapack.dtrtri(R[:-1, :-1])[0], R[:-1, -1], best)


def _try_all(candidates: ColumnPool, best: Best) -> None:
    """Every subset, each grown from the one without its last column."""

    def grow(chosen: list[int], columns: Floats, y: Floats) -> None:
        first = len(candidates.places) - columns.shape[1]
        falls, sizes = _falls(columns, y, candidates.floor[first:])
        if falls.max() >= 0:
            j = _first_largest(falls)
            best.offer([*chosen, first + j], float(y @ y - falls[j]))
        if len(chosen) + 1 == best.largest:
            return
        count = len(falls) - 1
        for j in range(count) if chosen else each(range(count), "columns"):
            if falls[j] >= 0:
                unit = columns[:, j] / sizes[j]
                grow([*chosen, first + j], _take_out(unit, columns[:, j + 1 :]), _take_out(unit, y))

    grow([], candidates.columns, candidates.y)


_HEADINGS = {"rss": "RSS", "r_squared": "R-squared", "adj_r_squared": "Adj. R-squared"}
_HEADINGS |= {"cp": "Cp", "bic": "BIC"}


class Subsets(Result):
    """What `best_subsets` returns. A model's size counts its columns, apart from any intercept.

    `chosen` maps each size to its columns' names, and `places` to their places in the design.
    """

    def __init__(self, model: Model, method: str, largest: int) -> None:
        model.warn_if_perfect()
        self.model, self.method = model, method
        subsets, rss = best_columns(model, method, largest)
        self.places = dict(enumerate(subsets, 1))
        names, n, start = model.design.names, model.nobs, model.design.first_slope
        self.chosen = {size: [names[j] for j in found] for size, found in self.places.items()}
        size = np.array(list(self.places))
        rank = size + start
        with np.errstate(all="ignore"):
            unexplained = rss / (model.explained + model.rss)
            self.columns = {"size": size, "rss": rss, "r_squared": 1 - unexplained}
            self.columns["adj_r_squared"] = 1 - unexplained * (n - start) / (n - rank)
            self.columns["cp"] = rss / model.sigma**2 - n + 2 * rank
            self.columns["bic"] = n * np.log(unexplained) + math.log(n) * rank

    @with_advice
    def coef(self, size: int) -> "pd.Series[float]":
        """The coefficients of the best model with `size` columns. R's `coef(subsets, size)`."""
        return self.fit(size).coef

    @with_advice
    def fit(self, size: int) -> Fit:
        """The best model with `size` columns, as a selected fit to the same rows."""
        require_count("size", size, 1, len(self.chosen))
        selection = Selection(self.model, partial(_search_again, self.method, size))
        return Fit(with_some_columns(self.model, self.places[size], selection))

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({key: x.copy() for key, x in self.columns.items()}, copy=False)

    def page(self) -> Page:
        shown = {heading: self.columns[key] for key, heading in _HEADINGS.items()}
        width = len(str(len(self.chosen)))
        return [
            f"Best model of each size, by {self.method} search",
            "",
            plain_table(list(map(str, self.chosen)), shown, digits=4),
            "",
            "Columns:",
            *(f"{size:{width}}: {', '.join(names)}" for size, names in self.chosen.items()),
        ]


def _search_again(method: str, size: int, largest: Model) -> Model:
    """The model of this size that the same search chooses from another largest model."""
    return model_of(best_subsets(Fit(largest), method=method, max_size=size).fit(size))


@with_advice
def best_subsets(
    fit: Fitted, *, method: str = "exhaustive", max_size: int | None = None
) -> Subsets:
    """For each size, the fit's columns with the smallest RSS. R's `leaps::regsubsets`.

    Each column of a factor or a spline is chosen by itself, and any intercept always stays.
    `"forward"` and `"backward"` change one column at a time, which is quick but can miss the best.
    """
    model = model_of(fit)
    require_choice("method", method, ("exhaustive", "forward", "backward"))
    largest = model.rank - model.design.first_slope
    if max_size is not None:
        require_count("max_size", max_size, 1, MAX_COLUMNS)
        largest = min(largest, int(max_size))
    if not largest:
        raise LmteachError(f"{model.formula} has no columns to choose from. Add some terms.")
    if method == "backward" and len(model.aliased) and not model.df_residual:
        raise LmteachError(
            f"A backward search starts from all {len(model.design.names)} columns, which "
            f'{model.nobs} rows cannot determine. Use method="forward".'
        )
    return Subsets(model, method, largest)
