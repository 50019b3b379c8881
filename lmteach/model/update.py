"""A model made from another one: with a changed formula, or with some of its terms."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError, listing, suggestion
from lmteach.formula.columns import Data, as_table
from lmteach.formula.design import Design
from lmteach.formula.evaluate import CONSTANTS
from lmteach.formula.frame import Frame
from lmteach.formula.matrices import matrices_in
from lmteach.formula.terms import Term, read_formula
from lmteach.formula.update import narrowed, updated
from lmteach.formula.values import Factor
from lmteach.model.model import Model, Selection
from lmteach.model.weights import Weights

_CHANCE_MATCHES = 0.1  # the share of fresh rows that may equal an old row by coincidence


def update(model: Model, change: str, data: Data | None) -> Model:
    """The model of a changed formula, with the same weights and contrasts. R's `update`."""
    text = updated(model.source.formula, change)
    if data is None:
        table, matrices, weights = _own_table(model), model.source.matrices, model.data_weights
        _require_columns(model, text, table)
    else:
        table, matrices = as_table(data), matrices_in(data)
        weights = _weights_for(model, table)
    source = Frame(text, table, weights.missing, matrices)
    selection = None
    if model.selection and (data is None or _shares_rows(model.source, source)):
        selection = model.selection._replace(search=None)
    return Model(source, design_like(model, source), weights, selection)


def with_some_terms(
    model: Model, terms: Iterable[Term], selection: Selection | None = None
) -> Model:
    """The model of some of a model's terms, on the same rows."""
    source = narrowed(model.source, terms)
    return Model(source, design_like(model, source), model.data_weights, selection)


def with_some_columns(model: Model, places: list[int], selection: Selection) -> Model:
    """The model of any intercept and the design's columns at these places, on the same rows."""
    picks = [[j - t.columns.start for j in places if t.holds(j)] for t in model.design.terms]
    terms = zip(model.source.formula.terms, picks, strict=True)
    source = narrowed(model.source, [term for term, picked in terms if picked])
    return Model(source, model.design.cut_down(picks, source), model.data_weights, selection)


def design_like(model: Model, source: Frame) -> Design:
    """The design of another frame, in which the model's factors keep their contrasts."""
    model.design.require_whole_terms()
    contrasts = {
        name: model.design.contrasts[name]
        for name in source.formula.predictors
        if name in model.design.contrasts and isinstance(source.variables[name], Factor)
    }
    return Design(source, contrasts)


def _own_table(model: Model) -> pd.DataFrame:
    """The columns that the fit read, on all the data's rows."""
    source, weights = model.source, model.data_weights
    columns = {name: column.array for name, column in source.series.items()}
    named = {} if weights.column is None else {weights.column: weights.array}
    return pd.DataFrame(named | columns, source.all_rows, copy=False)


def _require_columns(model: Model, text: str, table: pd.DataFrame) -> None:
    sources = read_formula(text, (), model.source.matrices).sources.values()
    needed = dict.fromkeys(name for names in sources for name in names)
    if absent := [name for name in needed if name not in table and name not in CONSTANTS]:
        raise LmteachError(
            f"The fit kept only the columns that it read, and not {listing(absent)}. Pass the data "
            f"too, as in fit.update(formula, data=data). {suggestion(absent[0], table, 'columns')}"
        )


def _weights_for(model: Model, table: pd.DataFrame) -> Weights:
    weights = model.data_weights
    if weights.column is not None or not weights.are_given:
        return Weights.read(weights.column, table)
    if not table.index.equals(model.source.all_rows):
        raise LmteachError(
            "The fit's weights were given row by row, and this data has other rows. Call lt.lm "
            'with the new weights, or keep them in a column and name it, as in weights="w".'
        )
    return weights


def _shares_rows(old: Frame, new: Frame) -> bool:
    """Whether some of the rows on which a search was run are also in the new data.

    Fresh rows can equal old ones by chance. So a tenth of them must match if the two tables share
    row labels, and nine tenths if they do not.
    """
    names = [name for name in new.series if name in old.series]
    if not names:
        return bool(new.index.isin(old.index).any())
    before, now = (pd.util.hash_pandas_object(x.data()[names], index=False) for x in (old, new))
    matches = max(np.isin(now, before).mean(), np.isin(before, now).mean())
    has_old_labels = new.index.isin(old.index).any()
    return bool(matches > (_CHANCE_MATCHES if has_old_labels else 1 - _CHANCE_MATCHES))
