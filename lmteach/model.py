"""A solved linear model and its numbers. `Fit` adds the tests and tables built on them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import EPSILON, Floats, lengths, times_triangle
from lmteach.errors import LmteachError
from lmteach.formula.columns import to_categorical
from lmteach.formula.design import Design
from lmteach.formula.frame import Frame, numeric_array
from lmteach.formula.values import Basis, Factor, Value
from lmteach.frames import text_index
from lmteach.problem import SMALLEST_BLOCK, Problem
from lmteach.refine import needs_refinement, refine
from lmteach.reflections import QR, Reflections
from lmteach.solve import solve

# Sums of squares have to fit in a double.
_RESPONSE_RANGE = (1e-140, 1e150)


def total_offset(frame: Frame, variables: Mapping[str, Value]) -> Floats | float:
    return sum((numeric_array(variables[name], name) for name in frame.formula.offsets), 0.0)


class Model:
    """Series and data frames are built afresh each time, so editing one never alters the fit."""

    def __init__(self, source: Frame, design: Design) -> None:
        self.source, self.design = source, design
        if source.formula.response is None:
            raise LmteachError(f"{source.formula.text} has no response. Name it before the ~.")
        self.response = source.formula.response
        self.y = numeric_array(source.variables[self.response], f"The response {self.response}")
        if source.weights is not None and not source.weights.any():
            raise LmteachError("All the weights are zero, so no rows are left to fit.")
        self.offset = total_offset(source, source.variables)
        with np.errstate(all="ignore"):
            target = self.y - self.offset if source.formula.offsets else self.y
            self.problem = Problem(design, source.variables, target, source.weights)
            self.solution = solve(self.problem.triangle())
            self._refuse_extreme_scales()
            if needs_refinement(self.solution):
                self.solution, self.residual_array = refine(self.problem, self.solution)
        self.nobs = self.solution.triangle.rows
        self.rank = len(self.solution.kept)
        self.df_residual = self.nobs - self.rank
        self.residual_norm = self.solution.residual_norm if self.df_residual else 0.0

    def _refuse_extreme_scales(self) -> None:
        solution, (least, most) = self.solution, _RESPONSE_RANGE
        size = math.hypot(*solution.triangle.R[:, -1].tolist())
        if size and not least < size < most:
            raise LmteachError(
                f"The response {self.response} is too {'large' if size > 1 else 'small'} for its "
                "sums of squares to be computed. Rescale it or the weights, as with other units."
            )
        reach = solution.unscaled_errors * (size or 1)
        if not (in_range := (reach > 1e-290) & (reach < 1e290)).all():
            raise LmteachError(
                f"{self.design.names[solution.kept[in_range.argmin()]]} and the response differ "
                "too much in scale for the coefficient to be stored. Rescale one of them."
            )

    @property
    def formula(self) -> str:
        """The formula, as R writes it."""
        return self.source.formula.text

    @property
    def terms(self) -> list[str]:
        """The terms' labels, in the model's order."""
        return list(self.source.formula.labels)

    @property
    def term_columns(self) -> dict[str, list[str]]:
        """The names of each term's coefficients."""
        return {term.label: self.design.names[term.columns] for term in self.design.terms}

    @property
    def levels(self) -> dict[str, list[str]]:
        """Each factor's levels. R's `xlevels`."""
        values = {name: self.source.variables[name] for name in self.design.contrasts}
        return {name: list(x.levels) for name, x in values.items() if isinstance(x, Factor)}

    @property
    def predictors(self) -> list[str]:
        """The columns of the data that a prediction needs."""
        formula = self.source.formula
        names = (name for v in formula.predictors + formula.offsets for name in formula.sources[v])
        return [name for name in dict.fromkeys(names) if name in self.source.columns]

    @property
    def data(self) -> pd.DataFrame:
        """The columns that the formula reads, untransformed, on the fitted rows."""
        columns = {name: column.array for name, column in self.source.series.items()}
        table = pd.DataFrame(columns, index=self.source.all_rows)
        return table if self.source.complete is None else table[self.source.complete]

    @property
    def frame(self) -> pd.DataFrame:
        """The evaluated variables on the fitted rows. R's `model.frame`."""
        columns: dict[str, Any] = {}
        for name, value in self.source.variables.items():
            if isinstance(value, Basis):
                columns |= {f"{name}{k + 1}": column for k, column in enumerate(value.array)}
            else:
                columns[name] = to_categorical(value) if isinstance(value, Factor) else value.array
        return pd.DataFrame(columns, index=self.source.index)

    @property
    def model_matrix(self) -> pd.DataFrame:
        """The design matrix. R's `model.matrix`."""
        return design_table(self.source, self.design)

    def _by_row(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values, index=self.source.index, name=name, copy=True)

    @property
    def weights(self) -> "pd.Series[float] | None":
        """The weights of the fitted rows, if there are any."""
        weights = self.source.weights
        return None if weights is None else self._by_row(weights, "weights")

    def with_aliased(self, values: Floats) -> Floats:
        """Values for the kept columns, spread over all of them with NaN for the aliased."""
        spread = np.full((len(self.design.names), *values.shape[1:]), np.nan)
        spread[self.solution.kept] = values
        return spread

    @property
    def coef(self) -> "pd.Series[float]":
        """The coefficients, with NaN for an aliased column. R's `coef`."""
        coef = self.with_aliased(self.solution.coef)
        return pd.Series(coef, text_index(self.design.names), name="estimate", copy=False)

    @cached_property
    def _shifted_fit(self) -> Floats:
        return self.problem.times(self.solution)

    @cached_property
    def fitted_array(self) -> Floats:
        return np.asarray(self._shifted_fit + self.solution.triangle.shift[-1] + self.offset)

    @cached_property
    def residual_array(self) -> Floats:
        return np.asarray(
            self.problem.target - self.solution.triangle.shift[-1] - self._shifted_fit
        )

    @property
    def fitted(self) -> "pd.Series[float]":
        """The fitted values, under the data's row labels. R's `fitted`."""
        return self._by_row(self.fitted_array, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        """Observed minus fitted, under the data's row labels. R's `resid`."""
        return self._by_row(self.residual_array, "resid")

    @property
    def rss(self) -> float:
        """The (weighted) residual sum of squares. R's `deviance`."""
        return self.residual_norm**2

    @property
    def sigma(self) -> float:
        """The residual standard error. R's `sigma`."""
        return self.residual_norm / math.sqrt(self.df_residual) if self.df_residual else math.nan

    @cached_property
    def explained(self) -> float:
        """The sum of squares that the terms explain, beyond the intercept."""
        effects = self.solution.effects[self.design.intercept :]
        return float(effects @ effects)

    @property
    def r_squared(self) -> float:
        """The share of the variation explained: about the mean, or with no intercept about 0."""
        if self.rank == self.design.intercept:
            return 0.0
        return self.explained / (self.explained + self.rss or math.nan)

    @property
    def adj_r_squared(self) -> float:
        """R², adjusted for the degrees of freedom that the terms use."""
        spent = (self.nobs - self.design.intercept) / (self.df_residual or math.nan)
        return 1 - (1 - self.r_squared) * spent

    @cached_property
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        noise, kept = self.solution.triangle.noise, self.solution.kept
        in_double = EPSILON / np.take(self.design.rounding, kept)
        reach = noise[-1] + (noise[kept] * in_double) @ np.abs(self.solution.coef)
        return bool(self.residual_norm <= reach)

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients. R's `vcov`."""
        root = self.with_aliased(self.sigma * self.solution.root)
        with np.errstate(over="ignore"):
            return pd.DataFrame(root @ root.T, self.design.names, self.design.names)

    def basis_blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Q = √W X R⁻¹, transposed, a block of rows at a time."""
        for rows, block in self.problem.shifted_blocks(self.solution):
            yield (
                rows,
                self.problem.weighted(times_triangle(block.T, self.solution.inverse).T, rows),
            )

    @cached_property
    def hat(self) -> Floats:
        """The leverages: the squared lengths of the rows of Q."""
        hat = np.concatenate([np.einsum("ij,ij->j", Q, Q) for _, Q in self.basis_blocks()])
        condition = np.abs(lengths(self.solution.R)[:, None] * self.solution.inverse).max(initial=1)
        return np.where(hat > 1 - 100 * self.rank**0.5 * EPSILON * condition, 1.0, hat)

    @cached_property
    def _only_block(self) -> list[tuple[slice, Floats]]:
        return list(self.problem.shifted_blocks(self.solution))

    def _blocks(self) -> Iterable[tuple[slice, Floats]]:
        """A small design is built once, for callers that project again and again."""
        is_small = self.problem.size <= SMALLEST_BLOCK and len(self.design.names) <= 64
        return self._only_block if is_small else self.problem.shifted_blocks(self.solution)

    def project(self, columns: Floats) -> Floats:
        """The residuals from regressing each column of an n × k array on the design."""
        solution, problem = self.solution, self.problem
        left = np.array(columns, dtype=float).T
        if self.design.intercept:
            left -= left.mean(axis=-1, keepdims=True)
        scaled = left if problem.weights is None else left * problem.weights
        products = sum(scaled[..., rows] @ X.T for rows, X in self._blocks())
        coef = products @ solution.inverse @ solution.inverse.T
        for rows, X in self._blocks():
            left[..., rows] -= coef @ X
        return left.T

    @property
    def qr(self) -> QR:
        """`Q, R = fit.qr`, as R's `qr.Q(fit$qr)` and `qr.R(fit$qr)`."""
        return Reflections(self.problem, self.solution.kept).factors()

    @property
    def effects(self) -> "pd.Series[float]":
        """Qᵀy: an entry for each coefficient, then those of the residual. R's `effects`."""
        names = [self.design.names[j] for j in self.solution.kept] + [""] * self.df_residual
        return pd.Series(
            Reflections(self.problem, self.solution.kept).effects(), names, name="effects"
        )


def design_table(source: Frame, design: Design) -> pd.DataFrame:
    matrix = design.matrix(source.variables, len(source.index))
    return pd.DataFrame(matrix, source.index, text_index(design.names), copy=False)


def require_fit(fit: object) -> None:
    if not isinstance(fit, Model):
        raise LmteachError(f"This needs a fit from lt.lm(), not a {type(fit).__name__}.")
