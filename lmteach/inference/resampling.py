"""Simulation, the bootstrap and the permutation test."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, refuse_column, require_choice, require_level, warn
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import selection_note, warn_of_selection
from lmteach.model import Fitted, Model, model_of
from lmteach.model.refits import Sampler, Seed
from lmteach.model.submodels import directions_beyond, gain


class Refits(Result):
    """What `simulate` and `bootstrap` return.

    `.draws` has a row of coefficients for each refit, `.std_errors` and `.sigma` what each refit
    would report, and `.lost` counts the resamples that could not estimate every coefficient.
    """

    def __init__(self, model: Model, title: str, refits: Floats, asked: int) -> None:
        self.model, self.title, self.lost = model, title, asked - len(refits)
        self._coef, self._errors, self._sigma = np.hsplit(refits, [model.rank, -1])

    @cached_property
    def sigma(self) -> "pd.Series[float]":
        return pd.Series(self._sigma[:, 0], name="sigma")

    def _table(self, values: Floats) -> pd.DataFrame:
        names = self.model.design.names
        return pd.DataFrame(self.model.with_aliased(values.T).T, columns=names, copy=False)

    @cached_property
    def draws(self) -> pd.DataFrame:
        return self._table(self._coef)

    @cached_property
    def std_errors(self) -> pd.DataFrame:
        return self._table(self._errors)

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        """The fit's estimates, with the draws' standard deviation and percentile interval."""
        require_level(level)
        low, high = np.quantile(self._coef, [(1 - level) / 2, (1 + level) / 2], axis=0)
        spread = self._coef.std(axis=0, ddof=1) if len(self._coef) > 1 else low * np.nan
        columns = {"estimate": self.model.coef, "std_error": spread}
        columns |= {"conf_low": low, "conf_high": high}
        full = {name: self.model.with_aliased(values) for name, values in columns.items()}
        return pd.DataFrame({"term": self.model.design.names, **full})

    def page(self) -> Page:
        values = self.tidy().drop(columns="term").to_numpy().T
        columns = dict(zip(["Estimate", "Std. Error", "2.5 %", "97.5 %"], values, strict=True))
        title = f"{self.title}: {len(self._coef)} refits of {self.model.formula}"
        page: Page = [title, "", plain_table(self.model.design.names, columns, 4)]
        if self.lost:
            page.append(f"({self.lost} more lost a level or a coefficient, and are left out)")
        return [*page, *selection_note(self.model)]


@with_advice
def simulate(fit: Fitted, n: int = 1000, seed: Seed = None) -> Refits:
    """Refit the model to `n` responses that R's `simulate` would draw from it."""
    model = model_of(fit)
    sampler = Sampler(model, n, seed)
    refits = sampler.refits(lambda shape: sampler.random.normal(0, model.sigma, shape))
    return Refits(model, "Simulation", refits, n)


@with_advice
def bootstrap(fit: Fitted, n: int = 1000, kind: str = "cases", seed: Seed = None) -> Refits:
    """Refit the model to `n` resamples, of whole rows or of `"residuals"`. R's `car::Boot`.

    Residuals are centred, and scaled to have the variance σ². Levels, means and polynomials in the
    formula stay those of the original fit, so that the coefficients keep their meaning.
    """
    require_choice("kind", kind, ("cases", "residuals"))
    model = model_of(fit)
    sampler = Sampler(model, n, seed)
    if kind == "residuals":
        pool = sampler.residuals - sampler.residuals.mean()
        pool *= math.sqrt(model.nobs / model.df_residual)
        refits = sampler.refits(
            lambda shape: pool.take(sampler.random.integers(len(pool), size=shape))
        )
    else:
        refits = sampler.case_refits()
    if len(refits) < n:
        problem = f"{n - len(refits)} of {n} resamples lost a factor level or a coefficient"
        advice = 'Merge rare levels, or use kind="residuals" if the errors have one variance.'
        if not len(refits):
            raise LmteachError(f"{problem}. {advice}")
        warn(f"{problem}, and are left out. {advice}")
    return Refits(model, f"Bootstrap of {kind}", refits, n)


class PermutationTest(Result):
    """What `permutation_test` returns. `.draws` holds the F statistic of each shuffle."""

    def __init__(self, model: Model, term: str, df: int, statistic: float, draws: Floats) -> None:
        self.model, self.term, self.df, self.statistic = model, term, df, statistic
        self.draws = pd.Series(draws, name="statistic")
        # A shuffle that ties with the data counts, and so do the data themselves.
        as_large = np.count_nonzero(draws >= statistic - 1e-9 * max(statistic, 1e-6))
        self.p_value = float((1 + as_large) / (1 + len(draws)))

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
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
