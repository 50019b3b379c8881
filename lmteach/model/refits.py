"""Refitting a model thousands of times at once.

The work is done in the fit's orthonormal basis Q. Refitting a new response is then one product,
Qᵀy, and a thousand of them are one matrix product. A refit comes back as one row: the coefficients,
then their standard errors, then σ.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from lmteach.arrays import Floats, dot_rows
from lmteach.errors import LmteachError, require_count
from lmteach.model.model import Model
from lmteach.model.solution import Solution
from lmteach.model.weights import Weights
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
            raise LmteachError(
                "Resampling needs a fit with coefficients and residual degrees of freedom."
            )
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
        resample = replace(model.rows, weights=Weights(len(weights), weights))
        with np.errstate(all="ignore"):
            refit = Solution.of_rows(resample, model.precision)
        if not np.array_equal(refit.kept, model.kept):
            return math.nan
        sigma = refit.residual_norm / math.sqrt(model.df_residual)
        return np.concatenate([refit.coef, sigma * refit.unscaled_errors, [sigma]])
