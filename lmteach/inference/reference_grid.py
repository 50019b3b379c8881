"""The grid of settings that marginal means average over. R's `emmeans::ref_grid`.

The grid holds every level of each factor, both values of a two-valued number, and the mean of any
other number. It is never built whole: each term is averaged over its own variables alone.
A nested factor, such as pupils within schools, enters only in the combinations that exist.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, Integers
from lmteach.errors import LmteachError, listing
from lmteach.formula.values import (
    Factor,
    Numbers,
    as_factor,
    entries,
    take_rows,
    with_levels,
)
from lmteach.inference.contrast import MAX_SETTINGS, conformed, read_setting
from lmteach.model import Model

MAX_MEANS = 2000
Points = dict[str, Integers]  # settings, as places among each predictor's values
Nesting = dict[str, list[str]]  # each nested factor, and all those that it lies within


class ReferenceGrid:
    """The settings of a model's predictors that marginal means are averaged over.

    `values` holds each predictor's settings, and `levels` the same as text. `fixed` names those
    that `at` chose, and `nesting` the factors that each nested factor lies within.
    """

    def __init__(self, model: Model, at: Mapping[str, Any] | None) -> None:
        self.model = model
        self.values = {name: _usual_values(model, name) for name in model.source.predictors}
        self.factors = [name for name in self.values if self._is_factor(name)]
        self.nesting = find_nesting(model, self.factors)
        chosen = read_setting(model, {} if at is None else at)
        self.fixed = list(chosen)
        for name, values in chosen.items():
            self.values[name] = conformed(model, name, pd.Series(values).drop_duplicates())
        factors = {name: as_factor(values) for name, values in self.values.items()}
        self.levels = {name: [x.levels[k] for k in x.codes.tolist()] for name, x in factors.items()}

    def _is_factor(self, name: str) -> bool:
        values = self.values[name]
        is_declared = isinstance(values, Factor) or name in self.model.source.formula.as_groups
        count = len(entries(values))
        return count == 2 or (is_declared and count > 2)

    def with_outer_factors(self, names: Sequence[str]) -> list[str]:
        """A level of a nested factor means nothing without the levels that it lies within."""
        outer = (factor for name in names for factor in self.nesting.get(name, ()))
        return list(dict.fromkeys([*names, *outer]))

    def averages(self, by: list[str]) -> tuple[list[tuple[str, ...]], Floats, Floats]:
        """Each combination of `by`, the first varying fastest, with its average row and offset."""
        source, design = self.model.source, self.model.design
        points = self._points(by)[0]
        firsts = np.unique(self._cells(points, by[::-1]), return_index=True)[1]
        if (count := len(firsts)) > MAX_MEANS:
            raise LmteachError(f"{listing(by)} gives too many means: the limit is {MAX_MEANS:,}.")
        wanted = {name: points[name][firsts] for name in by}
        matrix, offset = np.ones((count, len(design.names))), np.zeros(count)
        for term in design.terms + design.offsets:
            names = [name for variable in term.codings for name in source.columns_of(variable)]
            points, weights = self._points(names)
            columns = {name: take_rows(self.values[name], points[name]) for name in names}
            values = source.evaluate_new(term.codings, columns, pd.RangeIndex(len(weights)))[0]
            # A mean averages the points that agree with it on the predictors which they both have.
            shared = [name for name in by if name in points]
            cells, cell = np.unique(self._cells(points, shared), return_inverse=True)
            shares = weights / np.bincount(cell, weights)[cell]
            in_cells = np.array([np.bincount(cell, x * shares) for x in term.block(values)])
            average = in_cells.T[cells.searchsorted(self._cells(wanted, shared))]
            if term.label in source.formula.offsets:
                offset += average[:, 0]
            else:
                matrix[:, term.columns] = average
        labels = ([self.levels[name][k] for k in wanted[name]] for name in by)
        return list(zip(*labels, strict=True)), matrix, offset

    def _cells(self, points: Points, names: list[str]) -> Integers:
        """A number for each point's combination of some predictors. The last varies fastest."""
        cells = np.zeros(max(map(len, points.values()), default=1), dtype=np.int64)
        for name in names:
            cells = cells * len(self.levels[name]) + points[name]
        return cells

    def _points(self, names: Collection[str]) -> tuple[Points, Floats]:
        """Every setting of some predictors, and each one's weight.

        Nested factors come all together, in the combinations that exist. Each factor's levels
        share equally in the weight of the level that they lie within.
        """
        nested = self.with_outer_factors(list(self.nesting))
        if set(nested).isdisjoint(names):
            nested = []
        codes = {x: with_levels(_fitted(self.model, x), self.levels[x]).codes for x in nested}
        is_in_grid = np.all([places >= 0 for places in codes.values()], axis=0)
        if not is_in_grid.any():
            raise LmteachError(f"No row has these levels of {listing(nested)} together.")
        outermost_first = sorted(nested, key=lambda name: len(self.nesting.get(name, ())))
        points: Points = {}
        weights = np.ones(1)
        for name in dict.fromkeys([*outermost_first, *names]):
            size = len(self.levels[name])
            if name not in self.nesting and len(weights) * size > MAX_SETTINGS:
                raise LmteachError(f"{listing(names)} has over {MAX_SETTINGS:,} combinations.")
            parent, place = np.divmod(np.arange(len(weights) * size), size)
            points = {x: places[parent] for x, places in points.items()} | {name: place}
            if name in nested:
                linked = [x for x in (*self.nesting.get(name, ()), name) if x in points]
                seen = self._cells(codes, linked)[is_in_grid]
                exists = np.isin(self._cells(points, linked), seen)
                parent, points = parent[exists], {x: places[exists] for x, places in points.items()}
            weights = weights[parent] / np.bincount(parent)[parent]
        return points, weights


def _usual_values(model: Model, name: str) -> Numbers | Factor:
    source = model.source
    column = source.fitted_column(name)
    if isinstance(column, Factor):
        codes = column.codes
        return column._replace(codes=np.flatnonzero(np.bincount(codes[codes >= 0])))
    values = column.array[~np.isnan(column.array)]  # A term such as is.na(x) keeps such rows.
    factors = model.design.contrasts.keys() - source.logical
    distinct = np.unique(values)
    if name in source.formula.sources_of(factors) or len(distinct) <= 2:
        return column._replace(array=distinct)
    return column._replace(array=values.mean(keepdims=True), logical=False)


def find_nesting(model: Model, factors: list[str]) -> Nesting:
    """As emmeans does, go by the formula and by the data.

    A factor lies within another if every term that holds it holds the other too, as in `g / s`, or
    if each of its levels occurs with only one level of the other.
    """
    terms = [model.source.formula.sources_of(term.codings) for term in model.design.terms]
    terms_with = {name: {k for k, term in enumerate(terms) if name in term} for name in factors}
    # Nesting in the data leaves aliased columns, so a design of full rank need not be searched.
    codes = {name: _fitted(model, name).codes for name in factors} if len(model.aliased) else {}

    def lies_within(inner: str, outer: str) -> bool:
        if terms_with[inner] and terms_with[inner] < terms_with[outer]:
            return True
        return bool(codes) and _determines(codes[inner], codes[outer])

    within = [pair for pair in permutations(factors, 2) if lies_within(*pair)]
    nesting: Nesting = {}
    for inner, outer in within:
        if (outer, inner) not in within:  # Two names for one grouping are just confounded.
            nesting.setdefault(inner, []).append(outer)
    return nesting


def _fitted(model: Model, name: str) -> Factor:
    return as_factor(model.source.fitted_column(name))


def _determines(inner: Integers, outer: Integers) -> bool:
    seen = np.empty(inner.max() + 2, dtype=outer.dtype)
    seen[inner] = outer
    return bool((seen[inner] == outer).all())
