"""How far each row is from its prediction by a fit that left its fold out.

Usually no refit is needed. If a fold has the residuals e and the rows Q of the fit's orthonormal
basis, its errors when held out are (I − QQᵀ)⁻¹e. For a fold of one row that is e / (1 − leverage).
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import Flags, Floats, Integers
from lmteach.errors import LmteachError, listing
from lmteach.formula.relearning import relearnt, rows_that_teach_alike, shaped_by_the_rows
from lmteach.formula.values import Factor
from lmteach.model.model import Model
from lmteach.model.new_rows import means_at
from lmteach.model.update import design_like
from lmteach.progress_bar import each

MAX_REFITTED_ROWS = 100_000_000
# A fold that holds all but this share of what is known of some direction is refitted in full.
_LEAST_LEFT = 1e-6


def held_out_errors(model: Model, folds: Integers) -> Floats:
    """Observed minus predicted, for each row of positive weight. `folds` numbers them from 0."""
    used, count = model.weights.used, int(folds.max()) + 1
    largest = _largest_model(model)
    learners = shaped_by_the_rows(largest.source, is_searched=model.was_selected)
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
        refit = _searched_again(model, _without_rows(largest, held, learners))
        fitted, _, estimable = means_at(refit, refit.source.variables, len(held))
        if (lost := held & ~estimable).any():
            raise _cannot_predict(refit, lost)
        errors[in_fold] = (model.y - fitted)[held]
    return errors


def _largest_model(model: Model) -> Model:
    """The model that the first search started from, or this one if no search chose it."""
    if model.selection is None:
        return model
    if model.selection.search is None:
        raise LmteachError(
            f"A search chose the terms of {model.formula} on these rows, and the fit was then "
            "updated, so the search cannot be repeated in each fold. Without that, the error would "
            "be too low. Cross-validate the search's own fit, or test this one on new rows."
        )
    return _largest_model(model.selection.largest)


def _searched_again(model: Model, largest: Model) -> Model:
    """What the searches that chose a model choose from a refit of their largest model."""
    if model.selection is None or model.selection.search is None:
        return largest
    start = _searched_again(model.selection.largest, largest)
    try:
        return model.selection.search(start)
    except LmteachError as error:
        raise LmteachError(f"The search fails when a fold is held out. {error}") from None


def _one_row_out(residuals: Floats, hat: Floats) -> Floats:
    """The errors, with NaN for any row that has to be refitted."""
    return residuals / np.where(1 - hat > _LEAST_LEFT, 1 - hat, np.nan)


def _by_shared_fits(model: Model, learners: list[str]) -> Floats:
    """Leave-one-out errors, from one fit for each set of rows that leave the same knots behind."""
    groups, errors = rows_that_teach_alike(model.source, learners), np.empty(model.weights.size)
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
    if not model.rank:
        return errors
    basis, sizes = model.basis()[model.weights.used], np.bincount(folds)
    members = np.split(np.argsort(folds, kind="stable"), sizes.cumsum()[:-1])
    for rows in each(members, "folds"):
        Q, e = basis[rows], errors[rows]
        # The second form is the same, and has the smaller matrix when rows outnumber columns.
        if len(rows) <= model.rank:
            errors[rows] = _solve_remainder(Q @ Q.T, e)
        else:
            errors[rows] = e + Q @ _solve_remainder(Q.T @ Q, e @ Q)
    return errors


def _solve_remainder(share: Floats, vector: Floats) -> Floats:
    """(I − share)⁻¹ times a vector, or NaN if that is nearly singular."""
    factor, solved, failed = lapack.dposv(np.eye(len(share)) - share, vector)
    if failed or lapack.dpocon(factor, 1.0)[0] < _LEAST_LEFT:
        return np.full(len(vector), np.nan)
    return np.asarray(solved)


def _without_rows(model: Model, held: Flags, learners: list[str]) -> Model:
    """A refit in which the held rows have the weight 0."""
    source, design = model.source, model.design
    if learners:
        source = relearnt(source, learners, ~held)
        design = design_like(model, source)
    weights = model.data_weights.array.copy()
    complete = np.arange(len(weights)) if source.complete is None else source.complete.nonzero()[0]
    weights[complete[held]] = 0
    return Model(source, design, replace(model.data_weights, given=weights))


def _cannot_predict(refit: Model, lost: Flags) -> LmteachError:
    source, training = refit.source, refit.weights.array > 0
    start = f"{refit.formula} cannot predict these rows once they are held out: "
    start += f"{listing(source.index[lost])}."
    for name in refit.design.contrasts:
        factor = source.variables[name]
        assert isinstance(factor, Factor)
        if len(unseen := np.setdiff1d(factor.codes[lost], factor.codes[training])):
            levels = listing([repr(factor.levels[code]) for code in unseen])
            return LmteachError(
                f"{start} No other fold has the level {levels} of {name}. To judge predictions for "
                f"new levels, take {name} out of the formula. Otherwise merge rare levels, or "
                "choose folds so that each level is in several."
            )
    return LmteachError(
        f"{start} The other {refit.nobs} rows do not determine {refit.aliased_names}. Use fewer "
        "terms or smaller folds."
    )


def _refuse_too_many_refits(model: Model, count: int) -> None:
    if count * model.nobs > MAX_REFITTED_ROWS:
        raise LmteachError(
            f"{model.formula} must be found again from each fold's training rows, which takes "
            f"{count:,} fits of {model.nobs:,} rows. The limit is {MAX_REFITTED_ROWS:,} rows in "
            "all. Use fewer folds, as with folds=10."
        )
