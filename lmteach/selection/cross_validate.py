"""How well fits predict rows that they have not seen.

Usually no refit is needed. If a fold has the residuals e and the rows Q of the fit's orthonormal
basis, its errors when held out are (I − QQᵀ)⁻¹e. For a fold of one row that is e / (1 − leverage).
For a larger one, the same holds along each singular vector of Q, whose leverage is its value².

A held-out row must play no part in the fit that predicts it, so it must not place a knot either.
Variables that learn from the data, such as splines, therefore learn again in each fold.
"""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Flags, Floats, Integers, lengths
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, LmteachWarning, listing, require_count
from lmteach.formula.evaluate import evaluate
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Call, Node
from lmteach.formula.terms import Formula
from lmteach.formula.values import Factor, Numbers, as_factor, entries, not_finite, take_rows
from lmteach.habits import with_advice
from lmteach.inference.anova import numbered_models, require_same_observations
from lmteach.inference.covariance import group_numbers
from lmteach.inference.resampling import Seed, generator
from lmteach.model import Fitted, Model, model_of
from lmteach.model.update import design_like, reweighted
from lmteach.progress_bar import each


class CrossValidation(Result):
    """What `cross_validate` returns: a row for each fit.

    `folds` numbers the fold of each row of positive weight, from 0. For each model, `errors` holds
    those rows' observed minus predicted values, `fold_mse` each fold's mean squared error, and
    `relearnt` the variables that had to learn afresh from each fold's training rows.
    """

    def __init__(self, models: Sequence[Model], folds: Integers) -> None:
        self.models, self.folds, self.fold_sizes = list(models), folds, np.bincount(folds)
        self.relearnt = [variables_that_learn(model.source) for model in models]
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
    require_same_observations(models)
    for number, other in enumerate(models[1:], 2):
        if not np.array_equal(models[0].weights.array > 0, other.weights.array > 0):
            raise LmteachError(
                f"Models 1 and {number} use different rows, as one gives some the weight 0. "
                "Leave those rows out of the data."
            )
    numbers = _fold_numbers(models[0], folds, generator(seed))
    if not numbers.any():
        raise LmteachError("All the rows are in one fold, which leaves none to fit.")
    return CrossValidation(models, numbers)


def _fold_numbers(model: Model, folds: Any, random: np.random.Generator) -> Integers:
    if folds is None or model.nobs == 1:
        return np.arange(model.nobs)
    if isinstance(folds, str):
        raise LmteachError(
            f"folds is a number, or a label for each row, as in folds=data[{folds!r}]. "
            "Without it, each row is left out by itself."
        )
    if isinstance(folds, int | float | np.number):
        require_count("folds", folds, 2, model.nobs)
        return random.permutation(model.nobs) % int(folds)
    return group_numbers(model, folds, "fold labels")[model.weights.used]


MAX_REFITTED_ROWS = 100_000_000
# A fold is refitted in full if 1 − leverage is under this, as dividing would then lose digits.
_LEAST_LEFT = 1e-6


def held_out_errors(model: Model, folds: Integers) -> Floats:
    """Observed minus predicted, for each row of positive weight. `folds` numbers them from 0."""
    used, count = model.weights.used, int(folds.max()) + 1
    largest, searches = _searches_behind(model)
    learners = variables_that_learn(largest.source, is_searched=model.was_selected)
    errors = np.full(model.nobs, np.nan)
    if model.was_selected or (learners and count < model.nobs):
        _refuse_too_many_refits(model, count)
    elif learners:
        errors = _by_shared_fits(model, learners)
    elif count == model.nobs:
        errors = _one_row_out(model.residuals, model.hat)[used]
    else:
        errors = _by_folds(model, folds) / np.sqrt(model.weights.array[used])
    for fold in each(np.unique(folds[np.isnan(errors)]).tolist(), "folds"):
        held = np.zeros(model.weights.size, dtype=bool)
        held[used] = in_fold = folds == fold
        refit = _without_rows(largest, held, learners)
        try:
            for search in searches:
                refit = search(refit)
        except LmteachError as error:
            raise LmteachError(f"The search fails when a fold is held out. {error}") from None
        fitted, _, estimable = refit.means_at(refit.source.variables, len(held))
        if (lost := held & ~estimable).any():
            raise LmteachError(
                f"{refit.formula} cannot predict these rows once they are held out: "
                f"{listing(refit.source.index[lost])}. {_why_unpredictable(refit, lost)}"
            )
        errors[in_fold] = (model.y - fitted)[held]
    return errors


def _why_unpredictable(refit: Model, lost: Flags) -> str:
    """A level is named where possible: if the baseline is lost, another's column is aliased."""
    for name in refit.design.contrasts:
        factor = refit.source.variables[name]
        assert isinstance(factor, Factor)
        if len(unseen := np.setdiff1d(factor.codes[lost], factor.codes[refit.weights.used])):
            levels = listing([repr(factor.levels[code]) for code in unseen])
            return (
                f"No other fold has the level {levels} of {name}. To judge predictions for new "
                f"levels, take {name} out of the formula. Otherwise merge rare levels, or choose "
                "folds so that each level is in several."
            )
    return (
        f"The other {refit.nobs} rows do not determine {refit.aliased_names}. "
        "Use fewer terms or smaller folds."
    )


def _searches_behind(model: Model) -> tuple[Model, list[Callable[[Model], Model]]]:
    """The model that the first search started from, and the searches that led to this one."""
    if model.selection is None:
        return model, []
    if model.selection.search is None:
        raise LmteachError(
            f"A search chose the terms of {model.formula} on these rows, and the fit was then "
            "updated, so the search cannot be repeated in each fold. Without that, the error would "
            "be too low. Cross-validate the search's own fit, or test this one on new rows."
        )
    largest, earlier = _searches_behind(model.selection.largest)
    return largest, [*earlier, model.selection.search]


def _one_row_out(residuals: Floats, hat: Floats) -> Floats:
    """The errors, with NaN for any row that has to be refitted."""
    return residuals / np.where(1 - hat > _LEAST_LEFT, 1 - hat, np.nan)


def _by_shared_fits(model: Model, learners: list[str]) -> Floats:
    """Leave-one-out errors, from one fit for each set of rows that leave the same knots behind."""
    groups, errors = rows_that_share_a_fit(model.source, learners), np.empty(model.weights.size)
    needed = np.unique(groups[model.weights.used]).tolist()
    _refuse_too_many_refits(model, len(needed))
    for group in each(needed, "fits"):
        rows = np.flatnonzero(groups == group)
        source = relearnt(model.source, learners, np.arange(len(groups)) != rows[0])
        shared = Model(source, design_like(model, source), model.data_weights)
        errors[rows] = _one_row_out(shared.residuals[rows], shared.hat[rows])
    return errors[model.weights.used]


def _by_folds(model: Model, folds: Integers) -> Floats:
    """The weighted errors, with NaN in any fold that has to be refitted."""
    errors = model.weighted_residuals[model.weights.used].copy()
    basis, sizes = model.basis()[model.weights.used], np.bincount(folds)
    for rows in each(np.split(np.argsort(folds), sizes.cumsum()[:-1]), "folds"):
        U, values, _ = np.linalg.svd(basis[rows], full_matrices=False)
        along = errors[rows] @ U
        errors[rows] += U @ (_one_row_out(along, values**2) - along)
    return errors


def _without_rows(model: Model, held: Flags, learners: list[str]) -> Model:
    """A refit in which the held rows have the weight 0. Its last digits do not matter."""
    source = relearnt(model.source, learners, ~held) if learners else model.source
    return reweighted(model, np.where(held, 0, model.weights.array), source)


def _refuse_too_many_refits(model: Model, count: int) -> None:
    if count * model.nobs > MAX_REFITTED_ROWS:
        raise LmteachError(
            f"{model.formula} must be found again from each fold's training rows, which takes "
            f"{count:,} fits of {model.nobs:,} rows. The limit is {MAX_REFITTED_ROWS:,} rows in "
            "all. Use fewer folds, as with folds=10."
        )


_LEARN_ONLY_LEVELS = {"factor", "as.factor", "C", "ordered", "as.ordered", "droplevels", "relevel"}
_LEARN_ONLY_LEVELS |= {"as.numeric", "as.integer"}
_SHIFT_AND_RESCALE = {"poly", "scale"}
_LEARN_FROM_ORDER = {"ns", "bs", "cut", "median", "quantile", "min", "max"}


def variables_that_learn(source: Frame, is_searched: bool = False) -> list[str]:
    """The variables that would give other predictions, had they learnt from other rows.

    Centring and scaling usually change no prediction, but they can change what a search chooses.
    """
    formula = source.formula

    def matters(call: Call, name: str) -> bool:
        is_shift = call.function in _SHIFT_AND_RESCALE and call.text == name
        return is_searched or not (is_shift and _has_its_margins(formula, name))

    return [
        name
        for name in formula.inputs
        if any(matters(call, name) for call in _learning_calls(source, formula.variables[name]))
    ]


def _learning_calls(source: Frame, tree: Node) -> list[Call]:
    """The calls in an expression that learn numbers from the rows."""
    calls = [node for node in tree.walk() if isinstance(node, Call) and node.text in source.learnt]
    return [
        call
        for call in calls
        if call.function not in _LEARN_ONLY_LEVELS
        # Breaks that are listed, as in c(0, 5, 10), are not learnt.
        and not (call.function == "cut" and any(x.text[:2] == "c(" for x in call.children[1:2]))
    ]


def rows_that_share_a_fit(source: Frame, names: list[str]) -> Integers:
    """A group for each row. Whichever row of a group is left out, the variables learn the same.

    Rows with equal values are always alike. A knot or a quantile depends only on which side of it
    the left-out value lies, unless that value is next to it.
    """
    size = len(source.index)
    groups = np.zeros(size, dtype=np.intp)
    if source.complete is not None:  # The fit's own knots were placed by the dropped rows too.
        source = relearnt(source, names, np.ones(size, dtype=bool))
    columns = {name: source.fitted_column(name) for name in source.columns}
    for call in (c for x in names for c in _learning_calls(source, source.formula.variables[x])):
        if call.keywords[0] or len(_learning_calls(source, call)) > 1:
            return np.arange(size)
        with np.errstate(all="ignore"):
            x = entries(evaluate(source.formula, call.children[0], columns, {}, source.index))
        marks = np.unique(x)
        if call.short_name in _LEARN_FROM_ORDER:
            learnt = source.learnt[call.text]
            points: Any = getattr(learnt, "t", learnt)  # A spline keeps its knots in t.
            beside = np.append(marks.searchsorted(points), marks.searchsorted(points, "right") - 1)
            marks = np.unique(marks.take(beside, mode="clip"))
        key = np.where(np.isnan(x), -1, marks.searchsorted(x) + marks.searchsorted(x, "right"))
        groups = np.unique(groups * (2 * size + 2) + key, return_inverse=True)[1]
    return groups


def _has_its_margins(formula: Formula, name: str) -> bool:
    """Whether each term that holds a variable is also there without it, to absorb a shift in it."""
    terms = {frozenset(term) for term in formula.terms}
    if formula.intercept:
        terms.add(frozenset())
    return all(term - {name} in terms for term in terms)


def relearnt(source: Frame, names: list[str], training: Flags) -> Frame:
    """The same frame, in which the named variables have learnt from the training rows alone."""
    frame = copy.copy(source)
    frame.variables, frame.learnt = dict(source.variables), {}
    columns = {name: source.fitted_column(name) for name in source.columns}
    seen = {name: take_rows(column, training) for name, column in columns.items()}
    labels = source.index.take(training.nonzero()[0])
    # The row with the largest value always lies outside the knots that the others place.
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", LmteachWarning)
        for name in names:
            tree = source.formula.variables[name]
            evaluate(source.formula, tree, seen, frame.learnt, labels)
            value = evaluate(source.formula, tree, columns, frame.learnt, source.index)
            if (undefined := not_finite(value)).any():
                raise LmteachError(
                    f"{name} learns from the data. With some rows held out, it is undefined in "
                    f"these: {listing(source.index[undefined])}. Write out its breaks or "
                    "constants in the formula, as in cut(x, c(-Inf, 10, 20, Inf))."
                )
            if isinstance(value, Numbers) and value.logical:
                value = as_factor(value)
            frame.variables[name] = value
    return frame
