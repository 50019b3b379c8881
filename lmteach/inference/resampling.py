"""Refits in bulk: simulation, the bootstrap and permutation.

All work in the fit's orthonormal basis Q. Refitting a new response is then one product, Qᵀy, and
a thousand of them are one matrix product.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from numbers import Integral

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, require_choice, require_level, suggestion, warn
from lmteach.inference.anova import containing
from lmteach.inference.hypothesis import warn_if_perfect
from lmteach.model import Model, require_fit
from lmteach.progress import batches
from lmteach.report.page import Page, Result
from lmteach.report.tables import plain_table
from lmteach.solve import solve

MAX_DRAWS = 10_000_000
MAX_STORED = 200_000_000
_BATCH_CELLS = 2**17
Seed = int | np.random.Generator | None


class Refits(Result):
    """What `simulate` and `bootstrap` return.

    `.draws` has a row of coefficients for each refit, `.std_errors` and `.sigma` what each refit
    would report, and `.lost` counts the resamples that could not estimate every coefficient.
    """

    def __init__(self, fit: Model, title: str, refits: Floats, asked: int) -> None:
        self.fit, self.title, self.lost = fit, title, asked - len(refits)
        self._coef, self._errors = refits[:, : fit.rank], refits[:, fit.rank : -1]
        self.sigma = pd.Series(refits[:, -1], name="sigma")

    def _table(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(self.fit.with_aliased(values.T).T, columns=self.fit.design.names)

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
        columns = {"estimate": self.fit.solution.coef, "std_error": spread}
        columns |= {"conf_low": low, "conf_high": high}
        full = {name: self.fit.with_aliased(values) for name, values in columns.items()}
        return pd.DataFrame({"term": self.fit.design.names, **full})

    def page(self) -> Page:
        values = self.tidy().drop(columns="term").to_numpy().T
        columns = dict(zip(["Estimate", "Std. Error", "2.5 %", "97.5 %"], values, strict=True))
        title = f"{self.title}: {len(self._coef)} refits of {self.fit.formula}"
        lost = [f"({self.lost} more lost a level or a coefficient, and are left out)"] * bool(
            self.lost
        )
        return [title, "", plain_table(self.fit.design.names, columns, 4), *lost]


class PermutationTest(Result):
    """What `permutation_test` returns. `.draws` holds the F statistic of each shuffle."""

    def __init__(self, term: str, df: int, statistic: float, draws: Floats) -> None:
        self.term, self.df, self.statistic = term, df, statistic
        self.draws = pd.Series(draws, name="statistic")
        # A shuffle that ties with the data counts, and so do the data themselves.
        as_large = np.count_nonzero(draws >= statistic - 1e-9 * max(statistic, 1e-6))
        self.p_value = float((1 + as_large) / (1 + len(draws)))

    def tidy(self) -> pd.DataFrame:
        names = ("term", "df", "statistic", "p_value")
        return pd.DataFrame({name: [getattr(self, name)] for name in names})

    def page(self) -> Page:
        columns = {"Df": [self.df], "F value": [self.statistic], "Pr(>F)": [self.p_value]}
        title = f"Permutation test with {len(self.draws)} shuffles"
        return [title, "", plain_table([self.term], columns, 5)]


class _Sampler:
    """The fit's basis and residuals on its rows of positive weight, and a source of randomness."""

    def __init__(self, fit: Model, n: int, seed: Seed) -> None:
        require_fit(fit)
        most = min(MAX_DRAWS, MAX_STORED // (2 * fit.rank + 1))
        if isinstance(n, bool) or not (isinstance(n, Integral) and 1 <= n <= most):
            raise LmteachError(f"n must be a whole number from 1 to {most:,}, not {n!r}.")
        if not (fit.df_residual and fit.rank):
            raise LmteachError(
                "Resampling needs a fit with coefficients and residual degrees of freedom."
            )
        try:
            self.random = np.random.default_rng(seed)
        except (TypeError, ValueError):
            raise LmteachError(f"seed must be a whole number of 0 or more, not {seed!r}.") from None
        warn_if_perfect(fit)
        self.fit, self.n, self.size = fit, int(n), fit.nobs
        self.used = slice(None) if fit.source.weights is None else fit.source.weights > 0
        self.Qt = np.hstack([Qt for _, Qt in fit.basis_blocks()])[:, self.used]
        self.residuals = fit.problem.weighted(fit.residual_array)[self.used]

    def shapes(self, cells_each: int) -> Iterator[tuple[int, int]]:
        for batch in batches(self.n, max(1, _BATCH_CELLS // cells_each), "refits"):
            yield batch.stop - batch.start, self.size

    def refit_errors(
        self, draw: Callable[[tuple[int, int]], Floats]
    ) -> Iterator[tuple[Floats, Floats]]:
        """Qᵀe and the residual variance, for batches of drawn errors e."""
        for shape in self.shapes(max(1, self.size // 8)):
            errors = draw(shape)
            effects = errors @ self.Qt.T
            rss = np.einsum("ij,ij->i", errors, errors) - np.einsum("ij,ij->i", effects, effects)
            yield effects, np.maximum(rss, 0) / self.fit.df_residual

    def refits(self, draw: Callable[[tuple[int, int]], Floats]) -> Floats:
        """Rows of coefficients, standard errors and σ, for responses fitted + e."""
        solution, parts = self.fit.solution, []
        for effects, variance in self.refit_errors(draw):
            sigma = np.sqrt(variance)[:, None]
            parts.append(
                np.hstack(
                    [
                        solution.coef + effects @ solution.root.T,
                        sigma * solution.unscaled_errors,
                        sigma,
                    ]
                )
            )
        return np.vstack(parts)

    def case_refits(self) -> Floats:
        """A resample of rows is the same rows, weighted by how often each was drawn."""
        fit, table, parts = self.fit, np.vstack([self.Qt, self.residuals]), []
        unit = fit.solution.root / fit.solution.unscaled_errors[:, None]
        for shape in self.shapes(table.size):
            drawn = (
                self.random.integers(self.size, size=shape)
                + self.size * np.arange(shape[0])[:, None]
            )
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(shape).astype(float)
            # In the basis Q, cross-products stay near the identity, so using them costs no digits.
            products = (table * counts[:, None]) @ table.T
            inverse = np.linalg.inv(products[:, :-1, :-1] + 1e-14 * np.eye(fit.rank))
            effects = (inverse @ products[:, :-1, -1:])[..., 0]
            rss = products[:, -1, -1] - (effects * products[:, :-1, -1]).sum(axis=1)
            sigma = np.sqrt(np.maximum(rss, 0) / fit.df_residual)[:, None]
            errors = (
                np.sqrt(np.abs(((unit @ inverse) * unit).sum(axis=2)))
                * fit.solution.unscaled_errors
            )
            refits = np.hstack(
                [fit.solution.coef + effects @ fit.solution.root.T, sigma * errors, sigma]
            )
            for i in np.flatnonzero(~(np.abs(inverse).max(axis=(1, 2)) < 1e5)):
                refits[i] = self._refit_in_full(counts[i])
            parts.append(refits[~np.isnan(refits[:, 0])])
        return np.vstack(parts)

    def _refit_in_full(self, counts: Floats) -> Floats | float:
        """For a resample far from the original, the rank rule decides whether anything was lost."""
        fit = self.fit
        weights = (
            np.ones(fit.problem.size) if fit.source.weights is None else fit.source.weights.copy()
        )
        weights[self.used] *= counts
        with np.errstate(all="ignore"):
            refit = solve(replace(fit.problem, weights=weights).triangle())
        if not np.array_equal(refit.kept, fit.solution.kept):
            return math.nan
        sigma = refit.residual_norm / math.sqrt(fit.df_residual)
        return np.concatenate([refit.coef, sigma * refit.unscaled_errors, [sigma]])


def simulate(fit: Model, n: int = 1000, seed: Seed = None) -> Refits:
    """Refit the model to `n` responses drawn from it, with normal errors. R's `simulate`, refitted."""
    sampler = _Sampler(fit, n, seed)
    refits = sampler.refits(lambda shape: sampler.random.normal(0, fit.sigma, shape))
    return Refits(fit, "Simulation", refits, n)


def bootstrap(fit: Model, n: int = 1000, kind: str = "cases", seed: Seed = None) -> Refits:
    """Refit the model to `n` resamples, of whole rows or of `"residuals"`. R's `car::Boot`.

    Residuals are centred, and scaled to have the variance σ². Levels, means and polynomials in the
    formula stay those of the original fit, so that the coefficients keep their meaning.
    """
    require_choice("kind", kind, ("cases", "residuals"))
    sampler = _Sampler(fit, n, seed)
    if kind == "residuals":
        pool = (sampler.residuals - sampler.residuals.mean()) * math.sqrt(
            fit.nobs / fit.df_residual
        )
        refits = sampler.refits(
            lambda shape: pool.take(sampler.random.integers(len(pool), size=shape))
        )
    else:
        refits = sampler.case_refits()
    if len(refits) < n:
        problem = f"{n - len(refits)} of {n} resamples lost a factor level, or could not estimate every coefficient"
        advice = 'Merge rare levels, or use kind="residuals".'
        if not len(refits):
            raise LmteachError(f"{problem}. {advice}")
        warn(f"{problem}, and are left out. {advice}")
    return Refits(fit, f"Bootstrap of {kind}", refits, n)


def permutation_test(fit: Model, term: str, n: int = 1000, seed: Seed = None) -> PermutationTest:
    """Test a term by shuffling the residuals of the model without it (Freedman and Lane).

    With no other terms, that is the same as shuffling the response.
    """
    sampler = _Sampler(fit, n, seed)
    tested = next(
        (t for t in fit.design.terms if sorted(t.label.split(":")) == sorted(str(term).split(":"))),
        None,
    )
    if tested is None:
        raise LmteachError(
            f"{term!r} is not a term of the fit. {suggestion(term, fit.terms, 'terms')}"
        )
    if relatives := containing(fit, tested):
        raise LmteachError(
            f"{term} is part of {listing([other.label for other in relatives])}, so it has no single "
            "effect. Test the interaction, or fit the model without it."
        )
    solution, everything = fit.solution, range(len(fit.design.names))
    others = np.delete(everything, tested.columns)
    with np.errstate(all="ignore"):
        others = others[solve(solution.triangle.select(others.tolist())).kept]
    # The directions in the fit's space that only the term reaches.
    own = np.linalg.qr(solution.reduced[np.ix_(solution.kept, others)], "complete")[0][
        :, len(others) :
    ]
    if not (df := own.shape[1]):
        raise LmteachError(f"{term} is aliased with the other terms, so there is nothing to test.")
    coordinates = solution.effects @ own
    pool = sampler.residuals + own @ coordinates @ sampler.Qt
    shuffles = sampler.refit_errors(
        lambda shape: sampler.random.permuted(np.broadcast_to(pool, shape), axis=1)
    )
    with np.errstate(all="ignore"):
        draws = [
            np.square(effects @ own).sum(axis=1) / df / variance for effects, variance in shuffles
        ]
        statistic = float(coordinates @ coordinates / df / fit.sigma**2)
    return PermutationTest(tested.label, df, statistic, np.concatenate(draws))
