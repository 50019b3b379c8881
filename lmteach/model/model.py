"""A solved linear model and its numbers. `Fit` adds the tests and tables that are built on them."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from lmteach.arrays import EPSILON, Flags, Floats, Integers, Sizes, lengths, times_triangle
from lmteach.errors import LmteachError, listing, warn
from lmteach.formula.columns import Data, as_table
from lmteach.formula.design import Design
from lmteach.formula.frame import Frame, numeric_array
from lmteach.formula.matrices import matrices_in
from lmteach.formula.syntax import quote_name
from lmteach.formula.terms import require_formula_text
from lmteach.formula.values import Factor, Value, used_levels
from lmteach.model.rank_rule import ALIASING_TOLERANCE, Precision, Triangle
from lmteach.model.rows import Blocks, Rows
from lmteach.model.solution import Solution, needs_refinement, refine
from lmteach.model.weights import Weights
from lmteach.progress_bar import batches


class QR(NamedTuple):
    """The thin factors of the (weighted) design matrix, without its aliased columns."""

    Q: Floats
    R: Floats


class Selection(NamedTuple):
    """The search that chose a model: `search(largest)` gives the model again.

    `search` is None once the chosen model has been changed, as no search gives the changed one.
    """

    largest: "Model"
    search: "Callable[[Model], Model] | None"


class Model:
    """A linear model that has been fitted by least squares, with its numbers as plain arrays.

    An array about coefficients covers the `kept` columns of the design: those not `aliased`.
    An array about rows covers the complete rows of the data, those of weight 0 included.
    `data_weights` cover the incomplete rows too, for a refit that can use them. `selection` is set
    if a search chose the terms, on rows that the model is fitted to.
    """

    def __init__(
        self,
        source: Frame,
        design: Design,
        data_weights: Weights,
        selection: Selection | None = None,
        refines: bool = True,
    ) -> None:
        self.source, self.design, self.selection = source, design, selection
        self.formula, self.terms = source.formula.text, list(source.formula.labels)
        self.data_weights, self.was_selected = data_weights, selection is not None
        self.weights = weights = data_weights.take(source.complete)
        if source.formula.response is None:
            raise LmteachError(f"{source.formula.text} has no response. Name it before the ~.")
        self.response = source.formula.response
        if isinstance(values := source.variables[self.response], Factor):
            raise _categorical_response(source, self.response, values)
        self.y = numeric_array(values, f"The response {self.response}")
        if not weights.count:
            raise LmteachError("All the weights are zero, so no rows are left to fit.")
        self.offset = source.total_offset(source.variables)
        with np.errstate(all="ignore"):
            target = self.y - self.offset if source.formula.offsets else self.y
            self.rows = Rows(design, source.variables, target, weights)
            self.precision = Precision.of_design(design, source)
            R, shift = self.rows.folded()
            table = Triangle.from_folded(R, shift, weights.count, design.intercept, self.precision)
            self.solution = solution = Solution(table)
            self._refuse_extreme_scales()
            if refines and needs_refinement(solution):
                self.residuals = refine(self.rows, solution)
        self.kept, self.aliased, self.coef = solution.kept, solution.aliased, solution.coef
        self.effects = solution.effects  # Qᵀy
        self.root = solution.root  # a matrix F with FFᵀ = (XᵀWX)⁻¹
        self.unscaled_errors = solution.unscaled_errors  # the standard errors if σ were 1
        self.nobs, self.rank = weights.count, len(self.kept)
        self.df_residual = self.nobs - self.rank
        self.residual_norm = solution.residual_norm if self.df_residual else 0.0
        self.rss = self.residual_norm**2
        self.sigma = self.residual_norm / math.sqrt(self.df_residual or math.nan)

    @classmethod
    def from_data(
        cls, formula: str, data: Data, weights: Any, contrasts: Mapping[str, str] | None
    ) -> "Model":
        require_formula_text(formula)
        table = as_table(data)
        given = Weights.read(weights, table)
        source = Frame(formula, table, given.missing, matrices_in(data))
        return cls(source, Design(source, contrasts), given)

    def _refuse_extreme_scales(self) -> None:
        """Sums of squares and coefficients have to fit in a double."""
        size = math.hypot(*self.solution.triangle.R[:, -1].tolist()) or 1  # NaN after an overflow
        reach = self.solution.unscaled_errors * size
        if not (1e-140 < size < 1e150 and ((reach > 1e-290) & (reach < 1e290)).all()):
            raise LmteachError(
                f"{self.formula} has values that are too large or too small to compute with. "
                "Rescale the extreme columns or weights, as with other units."
            )

    # The coefficients

    @property
    def aliased_names(self) -> str:
        """The columns that got no coefficient, listed for a message."""
        return listing([self.design.names[j] for j in self.aliased])

    def with_aliased(self, values: Floats) -> Floats:
        """Values for the kept columns, spread over all of them with NaN for the aliased."""
        spread = np.full((len(self.design.names), *values.shape[1:]), np.nan)
        spread[self.kept] = values
        return spread

    def combine(self, L: Floats) -> "Combination":
        return Combination(self, L)

    # The rows

    @cached_property
    def _shifted_fit(self) -> Floats:
        coef, blocks = self.solution.shifted_coef, self.solution.blocks(self.rows)
        return np.concatenate([np.einsum("i,ij", coef, X) for _, X in blocks])

    @cached_property
    def fitted(self) -> Floats:
        return np.asarray(self._shifted_fit + self.solution.triangle.shift[-1] + self.offset)

    @cached_property
    def residuals(self) -> Floats:
        return np.asarray(self.rows.target - self.solution.triangle.shift[-1] - self._shifted_fit)

    @property
    def weighted_residuals(self) -> Floats:
        """√w × residual: these have one variance, and their squares sum to the RSS."""
        return self.weights.scale(self.residuals)

    def basis_blocks(self) -> Blocks:
        """Blocks of the orthonormal basis Q = √W X R⁻¹."""
        for stretch, X in self.solution.blocks(self.rows):
            yield stretch, self.weights.scale(times_triangle(X.T, self.solution.inverse).T, stretch)

    def scores(self, residuals: Floats) -> Blocks:
        """Blocks of the rows' scores: each row of Q, times its residual."""
        return ((stretch, Q * residuals[stretch]) for stretch, Q in self.basis_blocks())

    def basis(self, rows: Integers | None = None) -> Floats:
        """Q, an orthonormal basis of the weighted columns: all of its rows, or some."""
        if rows is None:
            return np.hstack([block for _, block in self.basis_blocks()]).T
        X = self.design.matrix(self.source.variables, len(rows), rows)
        return self.weights.scale(self.combine(X).whitened.T, rows).T

    @cached_property
    def hat(self) -> Floats:
        """The leverages: the squared lengths of the rows of Q."""
        hat = np.concatenate([np.einsum("ij,ij->j", Q, Q) for _, Q in self.basis_blocks()])
        return np.where(hat > 1 - self.hat_rounding, 1.0, hat)

    @property
    def hat_rounding(self) -> float:
        """A bound on the rounding error in a leverage."""
        return 100 * math.sqrt(self.rank) * EPSILON * self.solution.condition

    def means_at(
        self, variables: Mapping[str, Value], size: int, std_errors: Sizes | None = None
    ) -> tuple[Floats, Floats, Flags]:
        """The mean in each of `size` new rows, its standard error, and whether it is estimable.

        `std_errors` turns rows of XR⁻¹ into standard errors. Without it, they are left unset.
        """
        mean, std_error, estimable = np.empty(size), np.empty(size), np.empty(size, dtype=bool)
        for rows in batches(size, 4096, "rows"):
            found = self.combine(self.design.matrix(variables, rows.stop - rows.start, rows))
            mean[rows], estimable[rows] = found.estimate, found.estimable
            if std_errors:
                std_error[rows] = std_errors(found.whitened)
        return mean + self.source.total_offset(variables), std_error, estimable

    # The whole QR decomposition, with R's signs. A fit never needs it, but a user may ask.

    def _unshifted_table(self) -> tuple[Floats, Floats]:
        """The kept columns and y, weighted, on the rows of positive weight."""
        X = self.design.matrix(self.source.variables, self.rows.size)
        table = self.weights.scale(np.vstack([X.T[self.kept], self.rows.target]))
        return table[:-1, self.weights.used].T, table[-1, self.weights.used]

    def qr(self) -> QR:
        return QR(*np.linalg.qr(self._unshifted_table()[0]))

    def all_effects(self) -> Floats:
        """Qᵀy for the square Q, which has an entry for each row."""
        X, y = self._unshifted_table()
        if not self.rank:
            return y
        reflections, scales = lapack.dgeqrf(X)[:2]
        return np.ravel(lapack.dormqr("L", "T", reflections, scales, y[:, None], 64)[0])

    # How well it fits

    @cached_property
    def explained(self) -> float:
        """The sum of squares that the terms explain, beyond the intercept."""
        effects = self.effects[self.design.first_slope :]
        return float(effects @ effects)

    @property
    def r_squared(self) -> float:
        if self.rank == self.design.first_slope:
            return 0.0
        return self.explained / (self.explained + self.rss or math.nan)

    @property
    def adj_r_squared(self) -> float:
        spent = (self.nobs - self.design.first_slope) / (self.df_residual or math.nan)
        return 1 - (1 - self.r_squared) * spent

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        noise = self.solution.triangle.noise
        in_double = noise[self.kept] * (EPSILON / self.precision.rounding[self.kept])
        return bool(self.residual_norm <= noise[-1] + in_double @ np.abs(self.coef))

    @property
    def response_noise(self) -> float:
        """A bound on the length of the rounding error in the weighted fitted values."""
        triangle = self.solution.triangle
        return float(1e-11 * lengths(triangle.R[:, -1]) + 10 * triangle.noise[-1])

    @property
    def column_noise(self) -> Floats:
        """A bound on the rounding error in an entry of each column of X, and then of y."""
        return 1e-13 * lengths(self.solution.triangle.R) / math.sqrt(self.weights.array.sum())

    def warn_if_perfect(self) -> None:
        """Called before any test, since a test needs some residual variation."""
        if not self.df_residual:
            warn(
                f"The fit is perfect only because its {self.nobs} rows leave no residual degrees "
                "of freedom, so there are no standard errors or tests. "
                + (self.source.dropped_note() or "Use fewer terms or more rows.")
            )
        elif self.is_perfect:
            warn(
                "This is an essentially perfect fit: the residuals are only rounding error, so its "
                f"tests mean nothing. Is {self.response} constant, or computed from the predictors?"
            )


class Combination:
    """Linear combinations Lβ̂. Each row of L has an entry for every column, aliased or not."""

    def __init__(self, model: Model, L: Floats) -> None:
        self.model, shift = model, model.solution.triangle.shift
        constant = L[:, :1].sum(axis=1)
        shifted = L - constant[:, None] * shift[:-1]
        self._kept, self._aliased = shifted[:, model.kept], shifted[:, model.aliased]
        self.estimate = np.einsum("ij,j", self._kept, model.solution.shifted_coef)
        self.estimate += constant * shift[-1]

    @cached_property
    def whitened(self) -> Floats:
        """LR⁻¹, whose rows' lengths are the standard errors if σ is 1."""
        return times_triangle(self._kept, self.model.solution.inverse)

    @cached_property
    def estimable(self) -> Flags:
        """Which rows of L the data can answer.

        Each aliased column of X is a combination of the kept ones. A row of L is estimable when its
        aliased entries are the same combinations of its kept entries.
        """
        solution, aliased = self.model.solution, self.model.aliased
        if not len(aliased):
            return np.ones(len(self.estimate), dtype=bool)
        gaps = np.abs(self._aliased - self._kept @ solution.aliases)
        # X's own rows obey those combinations only this closely.
        weights = self.model.weights.array[self.model.weights.used]
        slack = np.abs(solution.reduced.diagonal()[aliased]) + solution.triangle.noise[aliased]
        slack *= 2 * np.sqrt(weights.sum() / weights.min())
        slack += ALIASING_TOLERANCE * lengths(solution.triangle.R[:, aliased])
        return np.asarray((gaps <= lengths(self.whitened, axis=1)[:, None] * slack).all(axis=1))


def _categorical_response(source: Frame, response: str, values: Factor) -> LmteachError:
    """The refusal of a response with levels. For two levels, it gives code that fits them."""
    levels, columns = used_levels(values), source.columns_of(response)
    message = f"The response {response} must be numeric, but it holds the levels {listing(levels)}."
    if len(levels) != 2:
        return LmteachError(message)
    message += " A yes-or-no response calls for logistic regression, which statsmodels fits."
    if source.formula.offsets or [response] != [quote_name(name) for name in columns]:
        return LmteachError(f"{message} Give its smf.logit a response of the numbers 0 and 1.")
    # The code compares with the data's own value, as the level "1" may stand for the number 1.
    is_second = values.codes == values.levels.index(levels[1])
    second = source.data()[columns[0]][is_second].tolist()[0]
    return LmteachError(
        f"{message} This models the probability of {levels[1]}, as R's glm does:\n"
        "    import statsmodels.api as sm\n"
        f"    X = lt.model_matrix({source.formula.written!r}, data)\n"
        f"    y = (data.loc[X.index, {columns[0]!r}] == {second!r}).astype(float)\n"
        "    print(sm.Logit(y, X).fit().summary())"
    )


class Fitted:
    """The base class of `Fit`. It holds the model, so that lower layers need not import `Fit`."""

    def __init__(self, model: Model) -> None:
        self._model = model


def model_of(fit: object) -> Model:
    """The model behind what a user passed as a fit."""
    if not isinstance(fit, Fitted):
        raise LmteachError(
            f"This needs a fit from lt.lm(), not a {type(fit).__name__}. A search holds its choice "
            "in .fit or .fit(size). Where several fits are taken, pass a list of them as *fits."
        )
    return fit._model
