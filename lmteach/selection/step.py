"""Stepwise selection: drop or add the term that most improves a criterion, until none does."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.display.digits import format_numbers, steady, zap_small
from lmteach.display.page import Page, Result, Table
from lmteach.errors import LmteachError, refuse_column, require_choice, warn
from lmteach.fit import Fit
from lmteach.formula.terms import Term, read_formula
from lmteach.formula.update import with_terms
from lmteach.habits import with_advice
from lmteach.inference.nested_models import broken_formula
from lmteach.model import Model, model_of
from lmteach.model.model import Selection
from lmteach.model.update import with_some_terms
from lmteach.progress_bar import batches
from lmteach.selection.drop1 import NO_CHANGE, information_criterion
from lmteach.selection.term_changes import Submodel

_TIE = 1e-7  # Values of the criterion that are closer than this count as equal.


class Candidate(NamedTuple):
    """A change that was weighed, and the fit that it would give."""

    sign: str  # "-" drops the term, and "+" adds it
    term: Term
    rank: int
    rss: float
    value: float  # of the criterion

    @property
    def label(self) -> str:
        return f"{self.sign} {':'.join(self.term)}"


class Stage(NamedTuple):
    """A model on the path, the change that led to it, and the changes that were weighed next."""

    change: str
    terms: list[Term]
    rank: int
    rss: float
    value: float
    candidates: list[Candidate]


class _Search:
    """The walk from model to model. `penalty` is what the criterion charges for a coefficient."""

    def __init__(self, model: Model, direction: str, penalty: float, kept: list[Term]) -> None:
        self.model, self.direction, self.penalty, self.kept = model, direction, penalty, kept
        # An interaction needs its margins: those of the fit's terms that it contains.
        sets = {term: set(term) for term in model.source.formula.terms}
        self.margins = {
            term: {other for other in sets if sets[other] < sets[term]} if len(term) > 1 else set()
            for term in sets
        }

    def stages(self) -> Iterator[Stage]:
        current, change, visited = self._start(), NO_CHANGE, set()
        for _ in self._turns():
            visited.add(frozenset(current.terms))
            value = self._value(current.rss, current.rank)
            candidates = [] if current.is_perfect else self._candidates(current)
            yield Stage(change, current.terms, current.rank, current.rss, value, candidates)
            if current.is_perfect:
                warn(
                    "The search ended at a perfect fit, where the criterion means nothing. Use "
                    "fewer terms or more rows, or judge the models with lt.cross_validate."
                )
            if (chosen := _choose(candidates, current.rank, value)) is None:
                return
            # The term goes if it was there, and otherwise joins the last of those of its order.
            terms = [term for term in current.terms if term != chosen.term]
            if chosen.sign == "+":
                terms = sorted([*terms, chosen.term], key=len)
            current, change = Submodel(self.model, terms), chosen.label
            # Where the other terms are now coded differently, the gain may not have come.
            if self._value(current.rss, current.rank) > value + _TIE or frozenset(terms) in visited:
                return

    def _turns(self) -> Iterator[slice]:
        """Endless turns, with a progress bar. A path seldom has more steps than there are terms."""
        while True:
            yield from batches(len(self.margins) + 1, 1, "steps")

    def _start(self) -> Submodel:
        terms = list(self.margins)
        if self.direction == "forward":
            needed = set(self.kept).union(*(self.margins[term] for term in self.kept))
            return Submodel(self.model, [term for term in terms if term in needed])
        if self.model.is_perfect or not self.model.df_residual:
            raise LmteachError(
                f"The fit is perfect, with {self.model.rank} coefficients for {self.model.nobs} "
                "rows, so its criterion is minus infinity and no term can be dropped. Use fewer "
                'terms, or direction="forward".'
            )
        return Submodel(self.model, terms)

    def _value(self, rss: float, rank: int) -> float:
        return information_criterion(rss, rank, self.model.nobs, self.penalty)

    def _candidates(self, current: Submodel) -> list[Candidate]:
        present, found = set(current.terms), []
        if self.direction != "forward":
            needed = set(self.kept).union(*(self.margins[term] for term in present))
            terms = [term for term in current.terms if term not in needed]
            found += [("-", *pair) for pair in zip(terms, current.without_each(terms), strict=True)]
        if self.direction != "backward":
            absent = (term for term in self.margins if term not in present)
            terms = [term for term in absent if self.margins[term] <= present]
            found += [("+", *pair) for pair in zip(terms, current.with_each(terms), strict=True)]
        return [
            Candidate(sign, term, rank, rss, self._value(rss, rank))
            for sign, term, (rank, rss) in found
        ]


def _choose(candidates: list[Candidate], rank: int, value: float) -> Candidate | None:
    """As in R, the last term that is wholly aliased goes first. Otherwise the first best wins."""
    if idle := [c for c in candidates if c.sign == "-" and c.rank == rank]:
        return idle[-1]
    changes = [c for c in candidates if c.rank != rank and c.value < value - _TIE]
    lowest = min((c.value for c in changes), default=value)
    return next((c for c in changes if c.value <= lowest + _TIE), None)


class Stepwise(Result):
    """What `step` returns. `path` holds a `Stage` for each model visited, and `fit` is the last."""

    def __init__(self, largest: Model, direction: str, criterion: str, kept: list[Term]) -> None:
        largest.design.require_whole_terms()
        self.model = largest
        self.direction, self.criterion, self.kept = direction, criterion, kept
        self.penalty = 2.0 if criterion == "aic" else math.log(self.model.nobs)
        self.path = list(_Search(self.model, direction, self.penalty, kept).stages())

    @cached_property
    def fit(self) -> Fit:
        """The chosen model, fitted to the rows of the largest."""
        search = partial(_search_again, self.direction, self.criterion, self.kept)
        return Fit(with_some_terms(self.model, self.path[-1].terms, Selection(self.model, search)))

    def formula_at(self, stage: Stage) -> str:
        """The formula of a model on the path."""
        return with_terms(self.model.source.formula, stage.terms)

    def tidy(self) -> pd.DataFrame:
        rank, rss, value = np.array([(s.rank, s.rss, s.value) for s in self.path]).T
        df, sum_sq = np.abs(np.diff([rank, rss], prepend=np.nan))
        sum_sq[df == 0] = 0  # Anything else is rounding error.
        columns = {"term": [s.change for s in self.path], "df": df, "sum_sq": sum_sq}
        columns |= {"df_residual": self.model.nobs - rank.astype(int), "rss": rss}
        return pd.DataFrame(columns | {self.criterion: value})

    def page(self) -> Page:
        table, name = self.tidy(), self.criterion.upper()
        shown = {"df": "Df", "sum_sq": "Sum of Sq", "df_residual": "Res.Df", "rss": "RSS"}
        shown[self.criterion] = name
        cells = [format_numbers(zap_small(steady(table[key]), 6), 5, "") for key in shown]
        way = "in both directions" if self.direction == "both" else self.direction
        return [
            f"Stepwise selection by {name}, {way}",
            *("", "Start:", broken_formula(self.formula_at(self.path[0])), ""),
            Table(list(shown.values()), list(table["term"]), list(zip(*cells, strict=True))),
            *("", "Chosen:", broken_formula(self.formula_at(self.path[-1]))),
        ]


def _search_again(direction: str, criterion: str, kept: list[Term], largest: Model) -> Model:
    """The model that the same search chooses from another largest model."""
    wanted = [set(term) for term in kept]
    kept = [term for term in largest.source.formula.terms if set(term) in wanted]
    return with_some_terms(largest, Stepwise(largest, direction, criterion, kept).path[-1].terms)


@with_advice
def step(
    fit: Fit,
    *,
    direction: str = "backward",
    criterion: str = "aic",
    keep: str | Iterable[str] | None = None,
) -> Stepwise:
    """Choose among a fit's terms, one change at a time. R's `step`.

    `fit` is the largest model, and every candidate uses its rows. `"backward"` and `"both"` start
    from it, and `"forward"` from the terms in `keep`, which are never dropped. `criterion` is
    `"aic"` or `"bic"`. An interaction is only ever in a model with the terms that it contains.
    """
    model = model_of(fit)
    require_choice("direction", direction, ("backward", "forward", "both"))
    require_choice("criterion", criterion, ("aic", "bic"))
    return Stepwise(model, direction, criterion, _terms_named(model, keep))


def _terms_named(model: Model, keep: str | Iterable[str] | None) -> list[Term]:
    """Each entry is read as a formula's right side, so "a * b" names three terms."""
    if keep is None:
        return []
    refuse_column(keep, model.source.predictors)
    entries = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    if not all(isinstance(entry, str) for entry in entries):
        raise LmteachError('keep names terms of the fit, as in keep="x" or keep=["x", "group"].')
    labels = (label for x in entries for label in read_formula(f"~ {x.lstrip(' ~')}").labels)
    terms = dict(zip(model.terms, model.source.formula.terms, strict=True))
    return [terms[model.design.term_named(label).label] for label in labels]
