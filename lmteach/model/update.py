"""A model made from another one: with a changed formula, some of its terms, or other weights."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, suggestion, warn
from lmteach.formula.columns import Data, as_table
from lmteach.formula.design import Design
from lmteach.formula.evaluate import CONSTANTS
from lmteach.formula.frame import Frame
from lmteach.formula.matrices import matrices_in
from lmteach.formula.syntax import Chain, Name, Node, Prefix, formula_error, parse
from lmteach.formula.terms import Formula, Term, has_one_tilde, read_formula, require_formula_text
from lmteach.formula.values import Factor
from lmteach.model.model import Model, Selection
from lmteach.model.weights import Weights

_CHANCE_MATCHES = 0.1  # the share of fresh rows that may equal an old row by coincidence


def update(model: Model, change: str, data: Data | None) -> Model:
    """The model of a changed formula, with the same weights and contrasts. R's `update`."""
    text = updated(model.source.formula, change)
    if data is None:
        old, weights = model.source, model.data_weights
        named = {} if weights.column is None else {weights.column: weights.array}
        table, matrices = pd.DataFrame(named | old.originals, old.all_rows), old.matrices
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


def reweighted(model: Model, weights: Floats, source: Frame) -> Model:
    """A refit with these weights for the complete rows. Its last digits are not refined."""
    given = model.data_weights.array.copy()
    given[slice(None) if source.complete is None else source.complete] = weights
    design = model.design if source is model.source else design_like(model, source)
    return Model(source, design, replace(model.data_weights, given=given), refines=False)


def design_like(model: Model, source: Frame) -> Design:
    """The design of another frame, in which the model's factors keep their contrasts."""
    model.design.require_whole_terms()
    contrasts = {
        name: model.design.contrasts[name]
        for name in source.formula.predictors
        if name in model.design.contrasts and isinstance(source.variables[name], Factor)
    }
    return Design(source, contrasts)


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
    names = [name for name in new.originals if name in old.originals]
    if not names:
        return bool(new.index.isin(old.index).any())
    before, now = (pd.util.hash_pandas_object(x.data()[names], index=False) for x in (old, new))
    matches = max(np.isin(now, before).mean(), np.isin(before, now).mean())
    has_old_labels = new.index.isin(old.index).any()
    return bool(matches > (_CHANCE_MATCHES if has_old_labels else 1 - _CHANCE_MATCHES))


def updated(old: Formula, change: str) -> str:
    """The text of a changed formula, term by term. A dot stands for what was on that side.

    >>> updated(read_formula("y ~ a * b"), "log(.) ~ . - a:b + x")
    'log(y) ~ a + b + x'
    """
    require_formula_text(change)
    tree = parse(change)
    if not has_one_tilde(tree):
        problem = 'The change needs exactly one ~, with a dot for what was there: ". ~ . - x".'
        raise formula_error(problem, change, 0)
    *left, right = tree.children
    response = str(old.response)
    if left and left[0].text != ".":
        response = _with_dot_as(_bracketed(old.variables[response]), left[0])
    # The offsets stay outside the dot's brackets, as ". * a" must not cross them.
    terms = _with_dot_as(f"({_right_side(old, old.terms, ())})", right)
    has_dot = terms != right.text
    new = read_formula(f"{response} ~ {terms}")
    offsets = dict.fromkeys([*(old.offsets if has_dot else ()), *new.offsets])
    for before, removed in _removals(terms):
        _warn_if_absent(before, removed)
        offsets.pop(removed, None)
    if new.raised:  # Spelling out x^2 would hide the lost power, which the design refuses.
        return " + ".join([new.text, *offsets])
    return f"{new.response} ~ {_right_side(new, new.terms, list(offsets))}"


def with_terms(formula: Formula, terms: Iterable[Term]) -> str:
    """The text of a formula with these terms, and the same response, offsets and intercept."""
    return f"{formula.response} ~ {_right_side(formula, terms, formula.offsets)}"


def narrowed(source: Frame, terms: Iterable[Term]) -> Frame:
    """The frame of some of a formula's terms, on the same rows and with the same values.

    It keeps all the `columns`, as a gap in any of them may be why a row was dropped.
    """
    frame = copy.copy(source)
    frame.formula = formula = read_formula(with_terms(source.formula, terms), (), source.matrices)
    frame.variables = {name: source.variables[name] for name in formula.variables}
    read = (name for names in formula.sources.values() for name in names)
    frame.originals = {name: source.originals[name] for name in read if name in source.originals}
    frame.logical = source.logical & frame.variables.keys()
    frame.learnt = {c.text: source.learnt[c.text] for c in formula.calls if c.text in source.learnt}
    return frame


def _right_side(formula: Formula, terms: Iterable[Term], offsets: Sequence[str]) -> str:
    parts = [":".join(_bracketed(formula.variables[name]) for name in term) for term in terms]
    total = " + ".join([*parts, *offsets]) or "1"
    return total if formula.intercept else f"{total} - 1"


def _bracketed(variable: Node) -> str:
    return f"({variable.text})" if isinstance(variable, Chain | Prefix) else variable.text


def _with_dot_as(meaning: str, side: Node) -> str:
    nodes = parse(side.text).walk()  # Parsing again gives positions within this side's own text.
    dots = [node.position for node in nodes if isinstance(node, Name) and node.name == "."]
    edges = pairwise([-1, *dots, len(side.text)])
    return meaning.join(side.text[start + 1 : end] for start, end in edges)


def _removals(right: str) -> list[tuple[str, str]]:
    """The text before each minus sign of a right side, and the text that it removes."""
    tree = parse(right)
    if not isinstance(tree, Chain):
        return []
    pairs = zip(tree.operators, tree.children[1:], strict=True)
    return [(right[: x.position].removesuffix(" - "), x.text) for sign, x in pairs if sign == "-"]


def _warn_if_absent(before: str, removed: str) -> None:
    """Warn of a removal that removes nothing, as `- x` when the term is log(x). R is silent."""
    present, unwanted = read_formula(f"~ {before}"), read_formula(f"~ {removed}").terms
    if unwanted and set(map(frozenset, unwanted)).isdisjoint(map(frozenset, present.terms)):
        advice = suggestion(removed, present.labels, "terms")
        warn(f"{removed} is not a term of the fit, so nothing was removed. {advice}")
