"""Dropping or adding one term at a time: `drop1` tries each once, and `step` repeats the best.

The largest model's triangle stands in for the rows, so their number does not affect the time.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import lengths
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
from lmteach.model.rank_rule import Triangle
from lmteach.model.solution import Solution
from lmteach.model.submodels import gain, wald
from lmteach.model.update import design_like, narrowed, with_some_terms, with_terms
from lmteach.progress_bar import each, tally

NO_CHANGE = "<none>"
_TIE = 1e-7  # Values of the criterion that are closer than this count as equal.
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


class Submodel:
    """Some of the largest model's terms, in the order given, solved on the same rows."""

    def __init__(self, largest: Model, terms: Sequence[Term]) -> None:
        self._largest, self.terms = largest, list(terms)
        self._triangle, self._columns = _locate(largest, terms)
        self._solution = _solve(self._triangle, self._chosen(self._columns))
        self.rank, self.rss = _rank_and_rss(self._solution)
        self.is_perfect = largest.is_perfect and self.rss <= largest.response_noise**2

    def _chosen(self, columns: dict[Term, range], without: Term = ()) -> list[int]:
        slopes = [j for term in self.terms if term != without for j in columns[term]]
        return [*range(self._largest.design.first_slope), *slopes]

    def without_each(self, terms: Sequence[Term]) -> Iterator[tuple[int, float]]:
        """The rank and the RSS without each term's columns."""
        solution, chosen = self._solution, self._chosen(self._columns)
        # The rise in RSS from dropping one column is its t², times σ².
        rises = np.square(solution.coef / solution.unscaled_errors).tolist()
        for term in terms:
            own = self._columns[term]
            if self.rank < len(chosen):  # An aliased column may take the place of one that goes.
                yield _rank_and_rss(_solve(self._triangle, self._chosen(self._columns, term)))
                continue
            rows = slice(first := chosen.index(own[0]), first + len(own))
            rise = rises[first] if len(own) == 1 else wald(solution.root[rows], solution.coef[rows])
            yield self.rank - len(own), self.rss + rise

    def with_each(self, terms: Sequence[Term]) -> Iterator[tuple[int, float]]:
        """The rank and the RSS with each term's columns too."""
        triangle, columns = _locate(self._largest, sorted([*self.terms, *terms], key=len))
        chosen = self._chosen(columns)
        kept = [chosen[j] for j in _solve(triangle, chosen).kept]
        Q = np.linalg.qr(triangle.R[:, kept])[0]
        new_parts = triangle.R - Q @ (Q.T @ triangle.R)
        sizes, y = lengths(new_parts), new_parts[:, -1]
        # Adding one column takes its new part out of y. If rounding could matter, it is solved.
        is_clear = sizes > np.maximum(1e-4 * lengths(triangle.R), 1e3 * triangle.floor)
        units = new_parts / np.where(is_clear, sizes, np.inf)
        sums = np.square(lengths(y[:, None] - units * (y @ units))).tolist()
        for term in terms:
            own = columns[term]
            if len(own) == 1 and is_clear[own[0]] and len(kept) + 1 < triangle.row_count:
                yield len(kept) + 1, sums[own[0]]
            else:
                yield _rank_and_rss(_solve(triangle, [*chosen, *own]))


def _rank_and_rss(solution: Solution) -> tuple[int, float]:
    rank = len(solution.kept)
    return rank, solution.residual_norm**2 if rank < solution.triangle.row_count else 0.0


def _solve(triangle: Triangle, columns: Sequence[int]) -> Solution:
    with np.errstate(all="ignore"):
        return Solution(triangle.select(columns))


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


def _choose(candidates: list[Candidate], rank: int, value: float) -> Candidate | None:
    """As in R, the last term that is wholly aliased goes first. Otherwise the first best wins."""
    if aliased := [c for c in candidates if c.sign == "-" and c.rank == rank]:
        return aliased[-1]
    changes = [c for c in candidates if c.rank != rank and c.value < value - _TIE]
    lowest = min((c.value for c in changes), default=value)
    return next((c for c in changes if c.value <= lowest + _TIE), None)


class Stepwise(Result):
    """What `step` returns. `path` holds a `Stage` for each model visited, and `fit` is the last.

    `penalty` is what each coefficient adds to the criterion.
    """

    def __init__(self, largest: Model, direction: str, criterion: str, kept: list[Term]) -> None:
        largest.design.require_whole_terms()
        self.model, self.direction, self.criterion, self.kept = largest, direction, criterion, kept
        self.penalty = 2.0 if criterion == "aic" else math.log(largest.nobs)
        terms = list(largest.source.formula.terms)
        # An interaction needs its margins: those of the fit's terms that it contains.
        self._margins = {t: {x for x in terms if set(x) < set(t)} for t in terms if len(t) > 1}
        if direction == "forward":
            terms = [term for term in terms if term in self._needed_by(kept)]
        elif largest.is_perfect or not largest.df_residual:
            raise LmteachError(
                f"The fit is perfect, with {largest.rank} coefficients for {largest.nobs} "
                "rows, so its criterion is minus infinity and no term can be dropped. Use fewer "
                'terms, or direction="forward".'
            )
        self.path = [self._stage(NO_CHANGE, terms)]
        with tally("steps", "The search ends when no change helps") as report:
            while following := self._after(self.path[-1]):
                self.path.append(following)
                report(1)

    def _needed_by(self, terms: Iterable[Term]) -> set[Term]:
        """The terms that cannot be dropped while these are in the model."""
        return set(self.kept).union(*(self._margins[t] for t in terms if t in self._margins))

    def _stage(self, change: str, terms: list[Term]) -> Stage:
        current = Submodel(self.model, terms)
        value = information_criterion(current.rss, current.rank, self.model.nobs, self.penalty)
        stage = Stage(change, terms, current.rank, current.rss, value, [])
        if current.is_perfect:
            warn(
                "The search ended at a perfect fit, where the criterion means nothing. Use "
                "fewer terms or more rows, or judge the models with lt.cross_validate."
            )
        else:
            stage.candidates.extend(self._candidates(current))
        return stage

    def _candidates(self, current: Submodel) -> Iterator[Candidate]:
        present, trials = set(current.terms), []
        if self.direction != "forward":
            needed = self._needed_by(present)
            terms = [term for term in current.terms if term not in needed]
            trials.append(("-", terms, current.without_each(terms)))
        if self.direction != "backward":
            absent = (term for term in self.model.source.formula.terms if term not in present)
            terms = [term for term in absent if present.issuperset(self._margins.get(term, ()))]
            trials.append(("+", terms, current.with_each(terms)))
        for sign, terms, fits in trials:
            for term, (rank, rss) in zip(terms, fits, strict=True):
                value = information_criterion(rss, rank, self.model.nobs, self.penalty)
                yield Candidate(sign, term, rank, rss, value)

    def _after(self, stage: Stage) -> Stage | None:
        """The next model on the path, if there is one."""
        if (chosen := _choose(stage.candidates, stage.rank, stage.value)) is None:
            return None
        # The term goes if it was there, and otherwise joins the last of those of its order.
        terms = [term for term in stage.terms if term != chosen.term]
        if chosen.sign == "+":
            terms = sorted([*terms, chosen.term], key=len)
        following = self._stage(chosen.label, terms)
        # If the other terms are now coded differently, the criterion may not have fallen.
        is_visited = any(s.rank == following.rank and set(s.terms) == set(terms) for s in self.path)
        return None if is_visited or following.value > stage.value + _TIE else following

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
