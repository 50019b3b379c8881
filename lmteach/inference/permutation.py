"""A test of one term that shuffles residuals, in place of assuming that errors are normal."""

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, refuse_column
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import selection_note
from lmteach.model import Fitted, Model, model_of
from lmteach.model.refits import Sampler, Seed
from lmteach.model.submodels import directions_beyond, gain


class PermutationTest(Result):
    """What `permutation_test` returns. `.draws` holds the F statistic of each shuffle."""

    def __init__(self, model: Model, term: str, df: int, statistic: float, draws: Floats) -> None:
        self.model, self.term, self.df, self.statistic = model, term, df, statistic
        self.draws = pd.Series(draws, name="statistic")
        # A shuffle that ties with the data counts, and so do the data themselves.
        as_large = np.count_nonzero(draws >= statistic - 1e-9 * max(statistic, 1e-6))
        self.p_value = float((1 + as_large) / (1 + len(draws)))

    def tidy(self) -> pd.DataFrame:
        return self._one_row("term", "df", "statistic", "p_value")

    def page(self) -> Page:
        columns = {"Df": [float(self.df)], "F value": [self.statistic], "Pr(>F)": [self.p_value]}
        title = f"Permutation test with {len(self.draws)} shuffles"
        return [title, "", plain_table([self.term], columns, 5), *selection_note(self.model)]


@with_advice
def permutation_test(fit: Fitted, term: str, n: int = 1000, seed: Seed = None) -> PermutationTest:
    """Test a term by shuffling the residuals of the model without it (Freedman and Lane).

    With no other terms, that is the same as shuffling the response.
    """
    model = model_of(fit)
    refuse_column(term, model.source.predictors)
    sampler, tested = Sampler(model, n, seed), model.design.term_named(term)
    if relatives := [other.label for other in model.design.containing(tested)]:
        raise LmteachError(
            f"{term} is part of {listing(relatives)}, so it has no single effect. "
            "Test the interaction, or fit the model without it."
        )
    own = directions_beyond(model, gain(model, tested))[0]
    if not (df := own.shape[1]):
        raise LmteachError(f"{term} is aliased with the other terms, so there is nothing to test.")
    coordinates = model.effects @ own
    pool = sampler.residuals + own @ coordinates @ sampler.Qt
    shuffles = sampler.refit_errors(
        lambda shape: sampler.random.permuted(np.broadcast_to(pool, shape), axis=1)
    )
    with np.errstate(all="ignore"):
        draws = [
            np.square(effects @ own).sum(axis=1) / df / variance for effects, variance in shuffles
        ]
        statistic = float(coordinates @ coordinates / df / model.sigma**2)
    return PermutationTest(model, tested.label, df, statistic, np.concatenate(draws))
