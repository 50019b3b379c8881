"""Marginal means: the model's predictions, averaged over a grid of the other predictors."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.page import Page, Table
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, require_choice, warn
from lmteach.formula.response_scale import response_scale, reversible_scale
from lmteach.habits import with_advice
from lmteach.inference.contrast import source_column
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import HypothesisResult, LinearHypothesis, t_multiplier
from lmteach.inference.reference_grid import ReferenceGrid
from lmteach.model import Fitted, Model, model_of

Names = str | Sequence[str]
_HEADINGS = {"std_error": "SE", "df": "df", "conf_low": "lower.CL", "conf_high": "upper.CL"}
_HEADINGS |= {"statistic": "t.ratio", "p_value": "p.value"}


class MarginalMeans(HypothesisResult):
    """What `means` returns. `.grid` holds the levels of each row.

    `estimates` and `limits` are on the scale of the formula's left side, whatever `tidy` shows.
    `averaged` names the predictors that are averaged over, and `held` those that `at` fixed.
    """

    def __init__(
        self,
        model: Model,
        by: list[str],
        at: Mapping[str, Any] | None,
        scale: str,
        level: float,
        vcov: Vcov,
    ) -> None:
        require_choice("scale", scale, ("model", "response"))
        self.scale = (reversible_scale if scale == "response" else response_scale)(model.source)
        self.is_undone = scale == "response" and self.scale.is_transformed
        self.reference = grid = ReferenceGrid(model, at)
        if numeric := [name for name in by if name not in grid.factors + grid.fixed]:
            raise LmteachError(
                f"{numeric[0]} is not a factor in this model, so it has no levels to compare. "
                f'Choose its values, as in at={{"{numeric[0]}": [1, 2]}}, or write '
                f"factor({numeric[0]}) in the formula."
            )
        self.by, self.level = grid.with_outer_factors(by), level
        varying = [name for name, levels in grid.levels.items() if len(levels) > 1]
        self.averaged = [name for name in varying if name not in self.by]
        self.held = {x: grid.levels[x][0] for x in grid.fixed if x not in self.by + self.averaged}
        self.rows, matrix, offset = grid.averages(self.by)
        labels = [self.label(row, self.by) for row in self.rows]
        errors = covariance(model, vcov)
        super().__init__(LinearHypothesis(model, matrix, labels, errors, offset=offset))
        self.multiplier = t_multiplier(level, errors.df)

    @cached_property
    def limits(self) -> dict[str, Floats]:
        return self.estimates.interval(self.multiplier)

    def label(self, row: Sequence[str], names: Sequence[str]) -> str:
        """Some of a row's levels as text. A chosen number takes its column's name."""
        levels, factors = dict(zip(self.by, row, strict=True)), self.reference.factors
        return " ".join(levels[x] if x in factors else f"{x} {levels[x]}" for x in names)

    @property
    def grid(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.by)

    @property
    def interactions(self) -> list[str]:
        """The terms in which a factor of `by` interacts with something that was not held fixed."""
        grid, formula = self.reference, self.model.source.formula
        free = grid.values.keys() - {*self.by, *grid.nesting}
        free -= {name for name in grid.fixed if name not in self.averaged}
        found = []
        for term in self.model.design.terms:
            names = formula.sources_of(term.codings)
            if len(term.codings) > 1 and names & set(self.by) and names & free:
                found.append(term.label)
        return found

    def tidy(self) -> pd.DataFrame:
        means = self.estimates
        columns = {"estimate": means.estimate, "std_error": means.std_error, **self.limits}
        if self.is_undone:
            columns = dict(zip(columns, self.scale.undo_estimates(*columns.values()), strict=True))
        table = pd.DataFrame({"term": means.labels, **columns})
        table.insert(3, "df", means.df)
        return table

    def page(self) -> Page:
        table = emmeans_table(self.tidy(), "response" if self.is_undone else "emmean")
        return [table, "", *self.notes(), *self.footnotes]

    def notes(self) -> list[str]:
        """The lines under the table, which say what the numbers are."""
        grid, scale, lines = self.reference, self.scale.transformed, []
        if self.averaged:
            lines.append(f"Results are averaged over the levels of: {', '.join(self.averaged)}")
        if settings := [f"{name} = {value}" for name, value in self.held.items()]:
            lines.append(f"Results are at: {', '.join(settings)}")
        if self.scale.is_transformed and not self.is_undone:
            lines.append(f"Results are given on the {scale} (not the response) scale.")
        lines.append(f"Confidence level used: {self.level:g}")
        if self.is_undone:
            lines.append(f"Intervals are back-transformed from the {scale} scale")
        for inner, outer in grid.nesting.items():
            lines.append(f"NOTE: {inner} is nested within {', '.join(outer)}")
        if terms := self.interactions:
            lines.append(f"NOTE: Results may mislead, because of the interaction {listing(terms)}")
        return lines


def emmeans_table(tidy: pd.DataFrame, estimate_heading: str) -> Table:
    rounded = tidy.round({"statistic": 3})
    headings = {"estimate": estimate_heading, **_HEADINGS}
    columns = {heading: rounded[name] for name, heading in headings.items() if name in tidy}
    return plain_table(tidy["term"].tolist(), columns, 4)


def named_columns(model: Model, names: Names, option: str) -> list[str]:
    """The columns of the data that an option such as `by` names."""
    listed = names if isinstance(names, list | tuple) else [names]
    columns = [source_column(model, key) for key in listed]
    if not columns or len(set(columns)) < len(columns):
        raise LmteachError(f"{option} must name one or more factors, each once.")
    return columns


@with_advice
def means(
    fit: Fitted,
    by: Names,
    *,
    at: Mapping[str, Any] | None = None,
    scale: str = "model",
    level: float = 0.95,
    vcov: Vcov = None,
) -> MarginalMeans:
    """The mean response at each level of one or more factors. R's `emmeans`.

    Other factors and two-valued numbers are averaged equally, and other numbers are at their mean.
    `at` chooses a value, or a list of values, for any predictor. `scale="response"` undoes a
    transform such as the log on the formula's left side.
    """
    model = model_of(fit)
    result = MarginalMeans(model, named_columns(model, by, "by"), at, scale, level, vcov)
    if problem := result.hypothesis.inestimable():
        warn(f"{problem} Such a mean is NaN.")
    _ = result.estimates  # Any warning about the standard errors belongs to this call.
    return result
