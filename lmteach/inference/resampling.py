"""Simulation, the bootstrap and the permutation test.

The work is done in the fit's orthonormal basis Q. Refitting a new response is then one product,
Qᵀy, and a thousand of them are one matrix product. A refit comes back as one row: the coefficients,
then their standard errors, then σ.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, dot_rows
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import (
    LmteachError,
    listing,
    refuse_column,
    require_choice,
    require_count,
    require_level,
    warn,
)
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import selection_note, warn_of_selection
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import directions_beyond, gain
from lmteach.model.update import reweighted
from lmteach.progress_bar import batches

MAX_DRAWS = 10_000_000
MAX_STORED = 200_000_000
_BATCH_CELLS = 2**17
Seed = int | np.random.Generator | None
Draw = Callable[[tuple[int, int]], Floats]  # gives errors of a shape: refits by rows


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise LmteachError(f"seed must be a whole number of 0 or more, not {seed!r}.") from None


class Sampler:
    """The fit's basis and residuals on its rows of positive weight, and a source of randomness."""

    def __init__(self, model: Model, n: int, seed: Seed) -> None:
        require_count("n", n, 1, min(MAX_DRAWS, MAX_STORED // (2 * model.rank + 1)))
        if not (model.df_residual and model.rank):
            raise LmteachError("Resampling needs coefficients, and residual degrees of freedom.")
        self.random = generator(seed)
        model.warn_if_perfect()
        self.model, self.n, self.size = model, int(n), model.nobs
        self.Qt = model.basis().T[:, model.weights.used]
        self.residuals = model.weighted_residuals[model.weights.used]

    def _shapes(self, cells_each: int) -> Iterator[tuple[int, int]]:
        for batch in batches(self.n, max(1, _BATCH_CELLS // cells_each), "refits"):
            yield batch.stop - batch.start, self.size

    def refit_errors(self, draw: Draw) -> Iterator[tuple[Floats, Floats]]:
        """Qᵀe and the residual variance, for batches of drawn errors e."""
        for shape in self._shapes(max(1, self.size // 8)):
            errors = draw(shape)
            effects = dot_rows(errors, self.Qt)
            rss = np.einsum("ij,ij->i", errors, errors) - np.einsum("ij,ij->i", effects, effects)
            yield effects, np.maximum(rss, 0) / self.model.df_residual

    def refits(self, draw: Draw) -> Floats:
        """The refits to the responses fitted + e."""
        model, parts = self.model, []
        for effects, variance in self.refit_errors(draw):
            coef, sigma = model.coef + dot_rows(effects, model.root), np.sqrt(variance)[:, None]
            parts.append(np.hstack([coef, sigma * model.unscaled_errors, sigma]))
        return np.vstack(parts)

    def case_refits(self) -> Floats:
        """The refits to resamples of rows. Each row is weighted by how often it was drawn."""
        model, table, parts = self.model, np.vstack([self.Qt, self.residuals]), []
        unit = model.root / model.unscaled_errors[:, None]
        for shape in self._shapes(table.size):
            drawn = self.random.integers(self.size, size=shape)
            drawn += self.size * np.arange(shape[0])[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(shape).astype(float)
            # In the basis Q, cross-products stay near the identity, so using them loses no digits.
            products = (table * counts[:, None]) @ table.T
            inverse = np.linalg.inv(products[:, :-1, :-1] + 1e-14 * np.eye(model.rank))
            effects = (inverse @ products[:, :-1, -1:])[..., 0]
            rss = products[:, -1, -1] - (effects * products[:, :-1, -1]).sum(axis=1)
            sigma = np.sqrt(np.maximum(rss, 0) / model.df_residual)[:, None]
            errors = np.sqrt(np.abs(((unit @ inverse) * unit).sum(axis=2))) * model.unscaled_errors
            refits = np.hstack([model.coef + effects @ model.root.T, sigma * errors, sigma])
            for i in np.flatnonzero(~(np.abs(inverse).max(axis=(1, 2)) < 1e5)):
                refits[i] = self._refit_in_full(counts[i])
            parts.append(refits[~np.isnan(refits[:, 0])])
        return np.vstack(parts)

    def _refit_in_full(self, counts: Floats) -> Floats | float:
        """One refit from the rows themselves, or NaN if the rank rule drops a column from it."""
        model, weights = self.model, self.model.weights.array.copy()
        weights[model.weights.used] *= counts
        refit = reweighted(model, weights, model.source)
        if not np.array_equal(refit.kept, model.kept):
            return math.nan
        sigma = refit.residual_norm / math.sqrt(model.df_residual)
        return np.concatenate([refit.coef, sigma * refit.unscaled_errors, [sigma]])


class Refits(Result):
    """What `simulate` and `bootstrap` return.

    `.draws` has a row of coefficients for each refit, `.std_errors` and `.sigma` what each refit
    would report, and `.lost` counts the resamples that could not estimate every coefficient.
    """

    def __init__(self, model: Model, title: str, refits: Floats, asked: int) -> None:
        self.model, self.title, self.lost = model, title, asked - len(refits)
        self._coef, errors, sigma = np.hsplit(refits, [model.rank, -1])
        self.draws, self.std_errors = self._table(self._coef), self._table(errors)
        self.sigma = pd.Series(sigma[:, 0], name="sigma")

    def _table(self, values: Floats) -> pd.DataFrame:
        names = self.model.design.names
        return pd.DataFrame(self.model.with_aliased(values.T).T, columns=names, copy=False)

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
