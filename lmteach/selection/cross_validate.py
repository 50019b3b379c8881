"""How well fits predict rows that they have not seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Integers, lengths
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, require_count
from lmteach.formula.relearning import shaped_by_the_rows
from lmteach.habits import with_advice
from lmteach.inference.covariance import group_numbers
from lmteach.inference.nested_models import numbered_models, require_same_observations
from lmteach.model import Fitted, Model, model_of
from lmteach.model.refits import Seed, generator
from lmteach.selection.held_out import held_out_errors


class CrossValidation(Result):
    """What `cross_validate` returns: a row for each fit.

    `folds` numbers the fold of each row of positive weight, from 0. For each model, `errors` holds
    those rows' observed minus predicted values, `fold_mse` each fold's mean squared error, and
    `relearnt` the variables that had to learn afresh from each fold's training rows.
    """

    def __init__(self, models: Sequence[Model], folds: Integers) -> None:
        self.models, self.folds, self.fold_sizes = list(models), folds, np.bincount(folds)
        self.relearnt = [shaped_by_the_rows(model.source) for model in models]
        self.errors = np.array([held_out_errors(model, folds) for model in models])
        self.fold_mse = np.array([np.bincount(folds, e**2) for e in self.errors]) / self.fold_sizes
        shares, count = self.fold_sizes / len(folds), len(self.fold_sizes)
        self.mse = self.fold_mse @ shares
        # With folds of one size, this is the standard deviation of their errors over √count.
        spread = lengths(shares * (self.fold_mse - self.mse[:, None]), axis=1)
        self.std_error = spread * np.sqrt(count / (count - 1))

    @property
    def scheme(self) -> str:
        """How the rows were split, as a title says it."""
        count = len(self.fold_sizes)
        return "Leave-one-out" if count == len(self.folds) else f"{count}-fold"

    def tidy(self) -> pd.DataFrame:
        terms = [model.formula for model in self.models]
        return pd.DataFrame({"term": terms, "mse": self.mse, "std_error": self.std_error})

    def page(self) -> Page:
        numbers = [str(i + 1) for i in range(len(self.models))]
        lines = numbered_models([model.formula for model in self.models])
        table = plain_table(numbers, {"MSE": self.mse, "Std. Error": self.std_error}, digits=5)
        title = f"{self.scheme} cross-validation on {len(self.folds)} rows"
        page: Page = [title, "", *lines, table]
        if any(model.weights.vary for model in self.models):
            page.append("The weights shape each fit, but every row's error counts equally.")
        page += [
            f"Model {number} was selected, so the search was run again in each fold."
            for number, model in zip(numbers, self.models, strict=True)
            if model.was_selected
        ]
        return page


@with_advice
def cross_validate(*fits: Fitted, folds: Any = None, seed: Seed = None) -> CrossValidation:
    """Each fit's mean squared error on rows that are held out of it. R's `boot::cv.glm`.

    `folds` is a number of folds, drawn at random from `seed`, or a label for each row of the data.
    By default each row is left out by itself. All the fits are judged on the same folds. A term
    that learns from the data, as `ns` places its knots, learns from the training rows alone. For
    a fit that `step` or `best_subsets` chose, the search too is run again on those rows.
    """
    if not fits or not all(isinstance(fit, Fitted) for fit in fits):
        raise LmteachError(
            "cross_validate takes fits from lt.lm(), and then options by name, as in "
            "lt.cross_validate(fit1, fit2, folds=10). Pass a list of fits as *fits."
        )
    models = [model_of(fit) for fit in fits]
    _require_comparable(models)
    return CrossValidation(models, _fold_numbers(models[0], folds, generator(seed)))


def _require_comparable(models: Sequence[Model]) -> None:
    require_same_observations(models)
    first = models[0]
    for number, other in enumerate(models[1:], 2):
        if not np.array_equal(first.weights.array > 0, other.weights.array > 0):
            raise LmteachError(
                f"Models 1 and {number} use different rows, as one gives some the weight 0. "
                "Leave those rows out of the data."
            )


def _fold_numbers(model: Model, folds: Any, random: np.random.Generator) -> Integers:
    if model.nobs < 2:
        raise LmteachError("Cross-validation needs at least 2 rows, and the fit has 1.")
    if folds is None:
        return np.arange(model.nobs)
    if isinstance(folds, str):
        raise LmteachError(
            f"folds is a number, or a label for each row, as in folds=data[{folds!r}]. "
            "Without it, each row is left out by itself."
        )
    if isinstance(folds, int | float | np.number):
        require_count("folds", folds, 2, model.nobs)
        return random.permutation(model.nobs) % int(folds)
    numbers = group_numbers(model, folds, "fold labels")[model.weights.used]
    if not numbers.any():
        raise LmteachError("All the rows are in one fold, which leaves none to fit.")
    return numbers
