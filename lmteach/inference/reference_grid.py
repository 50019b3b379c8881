"""The grid of settings that marginal means average over. R's `emmeans::ref_grid`.

The grid holds every level of each factor, both values of a two-valued number, and the mean of any
other number. It is never built whole: each term is averaged over its own variables alone.
A nested factor, such as pupils within schools, enters only in the combinations that exist.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from lmteach.arrays import Floats, Integers
from lmteach.errors import LmteachError, listing
from lmteach.formula.values import (
    Factor,
    Numbers,
    as_factor,
    entries,
    is_missing,
    take_rows,
    with_levels,
)
from lmteach.inference.contrast import MAX_SETTINGS, as_list, source_column
from lmteach.model import Model

MAX_MEANS = 2000


class _Axis(NamedTuple):
    """One direction of the grid: a variable, or several that are nested in one another.

    Each point has a place among the values of each variable. Points come sorted into groups, one
    for each setting that was asked for, and the weights sum to 1 within a group.
    """

    places: Mapping[str, Integers]
    weights: Floats
    starts: Integers


class Averages(NamedTuple):
    """For each mean: its levels, the average row of the design matrix, and the average offset."""

    rows: list[tuple[str, ...]]
    matrix: Floats
    offset: Floats


class ReferenceGrid:
    """The settings of a model's predictors that marginal means are averaged over.

    `values` holds each predictor's settings, and `levels` the same as text. `fixed` names those
    that `at` chose, and `nesting` the factors that each nested factor lies within.
    """

    def __init__(self, model: Model, at: Mapping[str, Any] | None) -> None:
        if not isinstance(at, Mapping | None):
            raise LmteachError(f'at must be a dict, such as {{"dose": 2}}, not {at!r}.')
        self.model = model
        self.values = {name: _usual_values(model, name) for name in model.source.predictors}
        self.factors = [name for name in self.values if self._is_factor(name)]
        self.nesting = find_nesting(model, self.factors)
        chosen = {source_column(model, key): value for key, value in (at or {}).items()}
        self.fixed = list(chosen)
        self.values |= {name: _chosen_values(model, name, x) for name, x in chosen.items()}
        self.levels = {name: _labels(values) for name, values in self.values.items()}

    def _is_factor(self, name: str) -> bool:
        values = self.values[name]
        is_declared = isinstance(values, Factor) or name in self.model.source.formula.as_groups
        count = len(entries(values))
        return count == 2 or (is_declared and count > 2)

    def with_outer_factors(self, names: Sequence[str]) -> list[str]:
        """A level of a nested factor means nothing without the levels that it lies within."""
        outer = (factor for name in names for factor in self.nesting.get(name, ()))
        return list(dict.fromkeys([*names, *outer]))

    def averages(self, by: list[str]) -> Averages:
        """The average for each combination of `by`, with the first varying fastest."""
        axes = [self._axis(names, by) for names in self._linked()]
        shape = [len(axis.starts) for axis in axes if axis.places.keys() & set(by)]
        if math.prod(shape) > MAX_MEANS:
            raise LmteachError(f"{listing(by)} gives too many means: the limit is {MAX_MEANS:,}.")
        picks = iter(np.indices(shape).reshape(len(shape), -1))
        zeros = np.zeros(math.prod(shape), dtype=int)
        groups = [next(picks) if axis.places.keys() & set(by) else zeros for axis in axes]
        places = {
            name: axis.places[name][axis.starts[group]]
            for axis, group in zip(axes, groups, strict=True)
            for name in axis.places.keys() & set(by)
        }
        order = np.lexsort([places[name] for name in by])
        matrix, offset = self._average_rows(axes, [group[order] for group in groups])
        labels = ([self.levels[name][k] for k in places[name][order]] for name in by)
        return Averages(list(zip(*labels, strict=True)), matrix, offset)

    def _linked(self) -> list[list[str]]:
        """The predictors, with those that nesting ties together in one list."""
        linked = {name: {name} for name in self.values}
        for inner, outer in self.nesting.items():
            joined = set().union(*(linked[name] for name in (inner, *outer)))
            linked |= dict.fromkeys(joined, joined)
        return [sorted(names) for name, names in linked.items() if name == min(names)]

    def _axis(self, names: list[str], by: list[str]) -> _Axis:
        if len(names) == 1:
            size = len(self.levels[names[0]])
            places = {names[0]: np.arange(size)}
            if names[0] in by:
                return _Axis(places, np.ones(size), np.arange(size))
            return _Axis(places, np.full(size, 1 / size), np.zeros(1, dtype=int))
        levels = {name: self.levels[name] for name in names}
        table, weights = observed_combinations(self.model, levels, self.nesting)
        asked = [name for name in by if name in names]
        group = table.groupby(asked).ngroup().to_numpy() if asked else np.zeros(len(table), int)
        order = group.argsort(kind="stable")
        weights = weights / np.bincount(group, weights)[group]
        starts = np.unique(group[order], return_index=True)[1]
        places = {name: table[name].to_numpy()[order] for name in names}
        return _Axis(places, weights[order], starts)

    def _average_rows(self, axes: list[_Axis], groups: list[Integers]) -> tuple[Floats, Floats]:
        source, design, count = self.model.source, self.model.design, len(groups[0])
        axis_of = {name: k for k, axis in enumerate(axes) for name in axis.places}
        matrix, offset = np.ones((len(design.names), count)), np.zeros(count)
        for term in design.terms + design.offsets:
            names = [n for v in term.codings for n in source.formula.sources[v] if n in axis_of]
            used = list(dict.fromkeys(axis_of[name] for name in names))
            shape = [len(axes[k].weights) for k in used]
            if math.prod(shape) > MAX_SETTINGS:
                raise LmteachError(
                    f"{term.label} has over {MAX_SETTINGS:,} combinations to average."
                )
            points = dict(zip(used, np.indices(shape).reshape(len(used), -1), strict=True))
            columns = {
                name: take_rows(self.values[name], axes[k].places[name][points[k]])
                for name, k in ((name, axis_of[name]) for name in names)
            }
            values = source.evaluate_new(term.codings, columns, pd.RangeIndex(math.prod(shape)))[0]
            average = term.block(values).T.reshape(*shape, -1)
            for k in reversed(used):  # Each pass averages the last axis, and moves it to the front.
                weighted = np.moveaxis(average, -2, 0).T * axes[k].weights
                average = np.add.reduceat(weighted, axes[k].starts, axis=-1).T
            average = average[tuple(groups[k] for k in used)].T
            if term.label in source.formula.offsets:
                offset += average[0]
            else:
                matrix[term.columns] = average
        return matrix.T, offset


def _usual_values(model: Model, name: str) -> Numbers | Factor:
    source = model.source
    column = source.fitted_column(name)
    if isinstance(column, Factor):
        codes = column.codes
        return column._replace(codes=np.flatnonzero(np.bincount(codes[codes >= 0])))
    values = column.array
    if np.isnan(values).any():  # A term such as is.na(x) keeps these rows.
        values = values[~np.isnan(values)]
    factors = model.design.contrasts.keys() - source.logical
    is_grouping = name in source.formula.sources_of(factors)
    if is_grouping or len(np.unique(values[:20])) <= 2:
        distinct = np.unique(values)
        if is_grouping or len(distinct) <= 2:
            return column._replace(array=distinct)
    return column._replace(array=values.mean(keepdims=True), logical=False)


def _chosen_values(model: Model, name: str, given: Any) -> Numbers | Factor:
    listed = as_list(given)
    if not 0 < len(listed) <= MAX_MEANS or any(map(is_list_like, listed)):
        raise LmteachError(f"at needs from 1 to {MAX_MEANS:,} single values for {name}.")
    values = model.source.conform(name, pd.Series(listed).drop_duplicates())
    if is_missing(values).any():
        raise LmteachError(f"at has a missing value for {name}.")
    return values


def _labels(values: Numbers | Factor) -> list[str]:
    factor = as_factor(values)
    return [factor.levels[code] for code in factor.codes.tolist()]


Nesting = dict[str, list[str]]  # each nested factor, and all those that it lies within


def find_nesting(model: Model, factors: list[str]) -> Nesting:
    """As emmeans does, go by the formula and by the data.

    A factor lies within another if every term that holds it holds the other too, as in `g / s`, or
    if each of its levels occurs with only one level of the other.
    """
    if len(factors) < 2:
        return {}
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


def observed_combinations(
    model: Model, levels: Mapping[str, list[str]], nesting: Nesting
) -> tuple[pd.DataFrame, Floats]:
    """The combinations of some linked factors that exist, as places among `levels`, and weights.

    Each factor's levels share equally in the weight of the level that they lie within.
    """
    data = pd.DataFrame(
        {name: with_levels(_fitted(model, name), x).codes for name, x in levels.items()}
    )
    data = data[(data >= 0).all(axis=1)].drop_duplicates()
    if data.empty:
        raise LmteachError(f"No row has these levels of {listing(levels)} together.")
    names = sorted(levels, key=lambda name: len(nesting.get(name, ())))  # outermost first
    table = data[names[:1]].drop_duplicates()
    weights = np.ones(len(table))
    for name in names[1:]:
        outer = [factor for factor in nesting.get(name, ()) if factor in table]
        inner = data[[*outer, name]].drop_duplicates()
        wider = table.merge(inner, "inner" if outer else "cross", on=outer or None)
        # Each combination so far splits its weight among the levels that extend it.
        parent = pd.MultiIndex.from_frame(table).get_indexer(
            pd.MultiIndex.from_frame(wider[list(table)])
        )
        table, weights = wider, weights[parent] / np.bincount(parent)[parent]
    return table, weights
