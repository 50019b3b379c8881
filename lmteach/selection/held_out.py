"""How far each row is from its prediction by a fit that left its fold out.

No refit is needed. If a fold has the residuals e and the rows Q of the fit's orthonormal basis, its
errors when held out are (I − QQᵀ)⁻¹e. For a fold of one row that is e / (1 − leverage).
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import Flags, Floats, Integers
from lmteach.errors import LmteachError, listing
from lmteach.formula.relearning import relearnt, shaped_by_the_rows
from lmteach.formula.values import Factor
from lmteach.model.model import Model
from lmteach.model.new_rows import means_at
from lmteach.model.update import design_like
from lmteach.progress_bar import batches

MAX_REFITTED_ROWS = 100_000_000
# A fold that holds all but this share of what is known of some direction is refitted in full.
_LEAST_LEFT = 1e-6


def held_out_errors(model: Model, folds: Integers) -> Floats:
    """Observed minus predicted, for each row of positive weight. `folds` numbers them from 0."""
    used, count = model.weights.used, int(folds.max()) + 1
    if learners := shaped_by_the_rows(model.source):
        _refuse_too_many_refits(model, count, learners)
        errors = np.full(model.nobs, np.nan)
    elif count == model.nobs:
        room = 1 - model.hat[used]
        errors = model.residuals[used] / np.where(room > _LEAST_LEFT, room, np.nan)
    else:
        errors = _by_folds(model, folds) / np.sqrt(model.weights.array[used])
    pending = np.unique(folds[np.isnan(errors)])
    for batch in batches(len(pending), 1, "folds"):
        held = np.zeros(model.weights.size, dtype=bool)
        held[used] = in_fold = folds == pending[batch.start]
        errors[in_fold] = _by_refitting(model, held, learners)
    return errors


def _by_folds(model: Model, folds: Integers) -> Floats:
    """The weighted errors, with NaN in any fold that has to be refitted."""
    errors = model.weighted_residuals[model.weights.used].copy()
    if not model.rank:
        return errors
    basis, sizes = model.basis()[model.weights.used], np.bincount(folds)
    members = np.split(np.argsort(folds, kind="stable"), sizes.cumsum()[:-1])
    for batch in batches(len(members), 1, "folds"):
        rows = members[batch.start]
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


def _by_refitting(model: Model, held: Flags, learners: list[str]) -> Floats:
    """The errors of the held rows, from a refit in which they have the weight 0."""
    source, design = model.source, model.design
    if learners:
        source = relearnt(source, learners, ~held)
        design = design_like(model, source)
    weights = model.data_weights.array.copy()
    complete = np.arange(len(weights)) if source.complete is None else source.complete.nonzero()[0]
    weights[complete[held]] = 0
    refit = Model(source, design, replace(model.data_weights, given=weights))
    fitted, _, estimable = means_at(refit, source.variables, len(held))
    if (lost := held & ~estimable).any():
        raise _cannot_predict(refit, lost)
    return np.asarray((model.y - fitted)[held])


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
                f"{start} No other fold has the level {levels} of {name}. Merge rare levels, leave "
                f"their rows out of the data, or choose folds that share out each level of {name}."
            )
    return LmteachError(
        f"{start} The other {refit.nobs} rows do not determine {refit.aliased_names}. Use fewer "
        "terms or smaller folds, or leave those rows out of the data."
    )


def _refuse_too_many_refits(model: Model, count: int, learners: list[str]) -> None:
    if count * model.nobs > MAX_REFITTED_ROWS:
        raise LmteachError(
            f"{listing(learners)} must learn afresh from each fold's training rows, which takes "
            f"{count:,} fits of {model.nobs:,} rows. The limit is {MAX_REFITTED_ROWS:,} rows in "
            "all. Use fewer folds, as with folds=10."
        )
