"""The best model of each size, chosen column by column."""

import math
from functools import partial

import numpy as np
import pandas as pd

from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, require_choice, require_count
from lmteach.fit import Fit
from lmteach.formula.design import MAX_COLUMNS
from lmteach.habits import with_advice
from lmteach.model import Fitted, Model, model_of
from lmteach.model.model import Selection
from lmteach.model.update import with_some_columns
from lmteach.selection.subsets import best_columns

_HEADINGS = {"rss": "RSS", "r_squared": "R-squared", "adj_r_squared": "Adj. R-squared"}
_HEADINGS |= {"cp": "Cp", "bic": "BIC"}
_LONGEST_LIST = 8  # Larger models are printed as their difference from the one before.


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
            *(f"{size:{width}}: {self._listed(size)}" for size in self.chosen),
        ]

    def _listed(self, size: int) -> str:
        now = self.chosen[size]
        if size <= _LONGEST_LIST:
            return ", ".join(now)
        before = self.chosen[size - 1]
        text = f"as {size - 1}, with {', '.join(name for name in now if name not in before)}"
        gone = [name for name in before if name not in now]
        return f"{text}, without {', '.join(gone)}" if gone else text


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
