"""Dropping or adding one term at a time: `drop1` tries each once, and `step` repeats the best.

The largest model's triangle stands in for the rows, so their number does not affect the time.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, lengths
from lmteach.display.digits import format_numbers, steady, zap_small
from lmteach.display.page import Page, Result, Table
from lmteach.display.tables import variance_table
from lmteach.errors import LmteachError, refuse_column, require_choice, warn
from lmteach.fit import Fit
from lmteach.formula.terms import Term, read_formula
from lmteach.habits import with_advice
from lmteach.inference.anova import broken_formula
from lmteach.inference.hypothesis import f_tail, selection_note, warn_of_selection
from lmteach.model import Fitted, Model, Selection, model_of
from lmteach.model.folding import triangle_of
from lmteach.model.rank_rule import Triangle
from lmteach.model.solution import Solution
from lmteach.model.submodels import gain, wald
from lmteach.model.update import design_like, narrowed, with_some_terms, with_terms
from lmteach.progress_bar import batches, each

NO_CHANGE = "<none>"
_DROP1_HEADINGS = {"df": "Df", "sum_sq": "Sum of Sq", "rss": "RSS", "aic": "AIC"}
_DROP1_HEADINGS |= {"statistic": "F value", "p_value": "Pr(>F)"}


def information_criterion(rss: float, rank: int, nobs: int, penalty: float = 2) -> float:
    """n log(RSS / n), plus a penalty for each coefficient. R's `extractAIC`.

    The AIC in `glance` is larger by a constant, which is the same for all fits to the same rows.
    """
    return nobs * math.log(rss / nobs) + penalty * rank if rss else -math.inf


class Deletions(Result):
    """What `drop1` returns: a row for the fit itself, then one for each term that can go.

    `gains` records the two sets of columns that each term's row compares.
    """

    def __init__(self, model: Model) -> None:
        model.warn_if_perfect()
        self.model, design = model, model.design
        terms = each(design.terms, "terms")
        self.gains = {t.label: gain(model, t) for t in terms if not design.containing(t)}
        self.terms = [NO_CHANGE, *self.gains]
        losses = [(0, 0.0), *((found.df, found.sum_sq) for found in self.gains.values())]
        aic = [
            information_criterion(model.rss + loss, model.rank - df, model.nobs)
            for df, loss in losses
        ]
        df, sum_sq = np.array(losses).T
        rss = model.rss + sum_sq
        df[0] = sum_sq[0] = np.nan
        with np.errstate(all="ignore"):
            statistic = sum_sq / df / model.sigma**2
        self.columns = {"df": df, "sum_sq": sum_sq, "rss": rss, "aic": np.array(aic)}
        self.columns["statistic"] = statistic
        self.columns["p_value"] = f_tail(statistic, df, model.df_residual)

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return pd.DataFrame({"term": self.terms, **self.columns})

    def page(self) -> Page:
        shown = {heading: self.columns[key] for key, heading in _DROP1_HEADINGS.items()}
        shown["AIC"] = np.array(zap_small(steady(shown["AIC"]), 5))
        untested = {0, *np.flatnonzero(self.columns["df"] == 0)}
        formula = broken_formula(self.model.source.formula.expanded)
        table = variance_table(self.terms, shown, untested)
        return ["Single term deletions", "", "Model:", formula, *table, *selection_note(self.model)]


@with_advice
def drop1(fit: Fitted) -> Deletions:
    """The RSS, AIC and F test for dropping each term. R's `drop1(fit, test = "F")`.

    A term that is part of an interaction cannot be dropped before it, and gets no row.
    """
    return Deletions(model_of(fit))


class Change(NamedTuple):
    """The rank and the RSS after a term has been dropped or added."""

    rank: int
    rss: float


class Submodel:
    """Some of the largest model's terms, in the order given, solved on the same rows."""

    def __init__(self, largest: Model, terms: Sequence[Term]) -> None:
        self._largest, self.terms = largest, list(terms)
        self._triangle, self._columns = _locate(largest, terms)
        self._solution = _solve(self._triangle, self._chosen(self._columns))
        self.rank = len(self._solution.kept)
        self.rss = self._rss_at(self.rank, self._solution.residual_norm**2)

    @property
    def is_perfect(self) -> bool:
        return self._largest.is_perfect and self.rss <= self._largest.response_noise**2

    def _rss_at(self, rank: int, rss: float) -> float:
        return rss if rank < self._largest.nobs else 0.0

    def _chosen(self, columns: dict[Term, range], without: Term = ()) -> list[int]:
        slopes = (j for term in self.terms if term != without for j in columns[term])
        return [*range(self._largest.design.first_slope), *slopes]

    def without_each(self, terms: Sequence[Term]) -> list[Change]:
        """The fit without each term's columns."""
        solution, chosen = self._solution, np.array(self._chosen(self._columns))
        row_of = {j: row for row, j in enumerate(chosen[solution.kept].tolist())}
        tied = set(chosen[_in_an_aliasing(solution)].tolist())
        # The rise in RSS from dropping one column is its t², times σ².
        rises = np.square(solution.coef / solution.unscaled_errors).tolist()
        changes = []
        for term in terms:
            own = self._columns[term]
            if tied.isdisjoint(own):
                rows = slice(row_of[own[0]], row_of[own[-1]] + 1)
                rise = rises[rows.start]
                if len(own) > 1:
                    rise = wald(solution.root[rows], solution.coef[rows])
                changes.append(Change(self.rank - len(own), self.rss + rise))
            else:
                rest = _solve(self._triangle, self._chosen(self._columns, without=term))
                changes.append(Change(len(rest.kept), rest.residual_norm**2))
        return changes

    def with_each(self, terms: Sequence[Term]) -> list[Change]:
        """The fit with each term's columns too."""
        if not terms:
            return []
        triangle, columns = _locate(self._largest, sorted([*self.terms, *terms], key=len))
        chosen, solution = self._chosen(columns), self._solution
        if triangle is not self._triangle:
            solution = _solve(triangle, chosen)
        kept = [chosen[j] for j in solution.kept]
        left = _new_parts(triangle, solution, kept, [j for term in terms for j in columns[term]])
        is_new, sums = _one_at_a_time(left)
        changes, start = [], 0
        for term in terms:
            width = len(columns[term])
            gained, rss = is_new[start], sums[start]
            if width > 1:
                part = _solve(left, range(start, start + width))
                gained, rss = len(part.kept), part.residual_norm**2
            changes.append(Change(len(kept) + gained, self._rss_at(len(kept) + gained, rss)))
            start += width
        return changes


def _solve(triangle: Triangle, columns: Sequence[int]) -> Solution:
    with np.errstate(all="ignore"):
        return Solution.of(triangle.select(columns))


def _locate(largest: Model, terms: Sequence[Term]) -> tuple[Triangle, dict[Term, range]]:
    """A triangle that holds these terms' columns, and each term's places in it.

    It is the largest model's, unless the terms would be coded differently by themselves: in
    `y ~ a + b - 1`, b gains a column when a goes. Only then are the rows read again.
    """
    holder = largest
    coded = dict(zip(largest.source.formula.terms, largest.design.terms, strict=True))
    if largest.design.contrasts:
        source = narrowed(largest.source, terms)
        design = design_like(largest, source)
        own = dict(zip(terms, design.terms, strict=True))
        if any(own[term].kinds != coded[term].kinds for term in terms):
            holder, coded = Model(source, design, largest.data_weights), own
    places = range(len(holder.design.names))
    return holder.solution.triangle, {term: places[coded[term].columns] for term in terms}


def _in_an_aliasing(solution: Solution) -> list[int]:
    """The aliased columns, and the kept ones without which one of them might not be aliased."""
    aliased = solution.aliased
    if not len(aliased):
        return []
    freed = np.abs(solution.aliases) / lengths(solution.inverse, axis=1)[:, None]
    might_free = (freed > solution.triangle.floor[aliased] / 100).any(axis=1)
    return [*aliased.tolist(), *solution.kept[might_free].tolist()]


def _new_parts(
    triangle: Triangle, fitted: Solution, kept: list[int], others: list[int]
) -> Triangle:
    """The triangle of what the kept columns leave of the others, and of y."""
    rank, later = len(kept), [*others, -1]
    R = triangle_of(triangle.R[:, kept + later])
    # As in the rank rule, a column inherits rounding error from those that are taken out of it.
    noise = triangle.noise[later] + triangle.noise[kept] @ np.abs(fitted.inverse @ R[:rank, rank:])
    return replace(
        triangle,
        R=R[rank:, rank:],
        shift=np.zeros(len(later)),
        floor=np.maximum(triangle.floor[later], noise),
        noise=noise,
        row_count=triangle.row_count - rank,
    )


def _one_at_a_time(left: Triangle) -> tuple[list[int], list[float]]:
    """For each column by itself, 1 if it has a new part, and the RSS that it leaves."""
    columns, y = left.R[:, :-1], left.R[:, -1]
    sizes = lengths(columns)
    is_new = (sizes > left.floor[:-1]) & (left.row_count > 0)
    units: Floats = columns / np.where(is_new, sizes, np.inf)
    residuals = y[:, None] - units * (y @ units)
    return is_new.astype(int).tolist(), np.einsum("ij,ij->j", residuals, residuals).tolist()


_TIE = 1e-7  # Values of the criterion that are closer than this count as equal.


class Candidate(NamedTuple):
    """A change that was tried, and the fit that it would give."""

    sign: str  # "-" drops the term, and "+" adds it
    term: Term
    rank: int
    rss: float
    value: float  # of the criterion

    @property
    def label(self) -> str:
        return f"{self.sign} {':'.join(self.term)}"


class Stage(NamedTuple):
    """A model on the path, the change that led to it, and the changes that were tried next."""

    change: str
    terms: list[Term]
    rank: int
    rss: float
    value: float
    candidates: list[Candidate]


class _Search:
    """A stepwise search. `penalty` is what each coefficient adds to the criterion."""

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
            # If the other terms are now coded differently, the criterion may not have fallen.
            if self._value(current.rss, current.rank) > value + _TIE or frozenset(terms) in visited:
                return

    def _turns(self) -> Iterator[slice]:
        """An endless loop with a progress bar, whose length is a guess: a step for each term."""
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
    if aliased := [c for c in candidates if c.sign == "-" and c.rank == rank]:
        return aliased[-1]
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
