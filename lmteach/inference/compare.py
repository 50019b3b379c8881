"""Several fits side by side, as a paper shows them."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from lmteach.display.digits import steady
from lmteach.display.page import Page, Result, Table
from lmteach.display.paper import STARS_NOTE, paper_label
from lmteach.display.tables import stars
from lmteach.errors import LmteachError, suggestion
from lmteach.formula.design import CodedTerm, Coding
from lmteach.formula.values import Basis
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import coefficient_estimates, selection_note, warn_of_selection
from lmteach.model import Fitted, Model, model_of

MAX_FITS = 20
_PAPER_LABELS = {
    "R-squared": "R²",
    "Adj. R-squared": "Adjusted R²",
    "Std. errors": "Standard errors",
}


class _Row(NamedTuple):
    """A coefficient: a name for each variable in its term, and two cells for each fit."""

    parts: list[str]
    estimates: list[str]
    std_errors: list[str]


class SideBySide(Result):
    """What `compare` returns: a column for each fit, and two rows for each coefficient."""

    def __init__(
        self,
        fits: Sequence[Fitted],
        vcovs: Sequence[Vcov],
        names: list[str] | None,
        omit: list[str],
    ) -> None:
        self.fits, self.models = list(fits), [model_of(fit) for fit in fits]
        self.names = names
        self.omitted = dict(_find_term(self.models, name) for name in omit)
        self.covariances = list(map(covariance, self.models, vcovs))
        self.estimates = list(map(coefficient_estimates, self.models, self.covariances))

    def tidy(self) -> pd.DataFrame:
        """Every coefficient, omitted or not. `model` is the fit's name, or else its number."""
        warn_of_selection(*self.models)
        keys = self.names or range(1, len(self.models) + 1)
        tables = dict(zip(keys, (part.table() for part in self.estimates), strict=True))
        return pd.concat(tables, names=["model"]).reset_index(0).reset_index(drop=True)

    def page(self) -> Page:
        return self._page(None, is_paper=False)

    def _paper_page(self, digits: int | None) -> Page:
        return self._page(digits, is_paper=True)

    def _page(self, digits: int | None, *, is_paper: bool) -> Page:
        headings = self.names or [f"({k})" for k in range(1, len(self.models) + 1)]
        lines = [("Response", [model.response for model in self.models])]
        rows, facts = self._rows(digits), self._facts(digits)
        for row in rows:
            label = paper_label(" × ".join(row.parts)) if is_paper else ":".join(row.parts)
            lines += [(label, row.estimates), ("", row.std_errors)]
        notes = [f"Standard errors in brackets. {STARS_NOTE}"]
        if any("(NA)" in row.std_errors for row in rows):
            notes.append("(NA): the data give no standard error of this kind for the estimate.")
        if any("NA" in row.estimates for row in rows):
            notes.append("NA: not estimated, because the other columns determine this one.")
        if is_paper:
            facts = [(_PAPER_LABELS.get(x, paper_label(x)), cells) for x, cells in facts]
            if any(x.option for x in self.covariances) and len(set(facts[-1][1])) == 1:
                notes.insert(0, f"Standard errors: {facts.pop()[1][0]}")
            lines[0] = ("Response", list(map(paper_label, lines[0][1])))
            if len(set(lines[0][1])) == 1:
                notes.insert(0, f"Response: {lines.pop(0)[1][0]}")
        if not all(model.source.index.equals(self.models[0].source.index) for model in self.models):
            notes.append("The models were fitted to different rows.")
        labels, cells = zip(*lines, *facts, strict=True)
        body = [list(map(_padded, row)) for row in cells]
        table = Table([f"{x}   " for x in headings], labels, body, rules=[len(lines)])
        return [table, "---", *notes, *selection_note(*self.models, names=headings)]

    def _rows(self, digits: int | None) -> list[_Row]:
        """The coefficients in order of first appearance. `a:b` in one fit is `b:a` in another."""
        rows: dict[object, _Row] = {}
        count = len(self.models)
        for k, (model, tests) in enumerate(zip(self.models, self.estimates, strict=True)):
            columns = [(0, [("(Intercept)", "")])] if model.design.intercept else []
            for term in model.design.terms:
                if frozenset(term.codings) not in self.omitted:
                    columns += enumerate(_column_parts(model, term), term.columns.start)
            repeats: Counter[object] = Counter()  # A matrix may give two columns one name.
            for j, parts in columns:
                repeats[key := frozenset(parts)] += 1
                blank = _Row(list(map("".join, parts)), [""] * count, [""] * count)
                row = rows.setdefault((key, repeats[key]), blank)
                estimate, error, p = steady(
                    [tests.estimate[j], tests.std_error[j], tests.p_value[j]]
                )
                row.estimates[k], row.std_errors[k] = _cells(estimate, error, p, digits)
        return list(rows.values())

    def _facts(self, digits: int | None) -> list[tuple[str, list[str]]]:
        """The rows under the coefficients, which describe each fit as a whole."""
        models = self.models
        share, scale = ("z.3f", ".4g") if digits is None else (f"z.{digits}f",) * 2
        terms = [{frozenset(term.codings) for term in model.design.terms} for model in models]
        facts = [
            (label, ["yes" if term in own else "no" for own in terms])
            for term, label in self.omitted.items()
        ]
        facts += [
            ("Observations", [str(model.nobs) for model in models]),
            ("R-squared", [f"{model.r_squared:{share}}" for model in models]),
            ("Adj. R-squared", [f"{model.adj_r_squared:{share}}" for model in models]),
            ("Residual SE", [f"{steady([model.sigma])[0]:{scale}}" for model in models]),
        ]
        if any(model.weights.are_given for model in models):
            facts.append(("Weighted", ["yes" if x.weights.are_given else "no" for x in models]))
        if any(errors.option for errors in self.covariances):
            facts.append(("Std. errors", [str(x.option or "usual") for x in self.covariances]))
        return [(label, ["NA" if x == "nan" else x for x in cells]) for label, cells in facts]


def _column_parts(model: Model, term: CodedTerm) -> list[list[tuple[str, str]]]:
    """For each column of a term, its variables and their levels. The first varies fastest."""
    choices = []
    for name, coding in term.codings.items():
        source = coding or model.source.variables[name]
        suffixes = source.suffixes if isinstance(source, Coding | Basis) else [""]
        choices.append([(name, suffix) for suffix in suffixes])
    columns = [list(parts[::-1]) for parts in product(*choices[::-1])]
    return columns if term.picked is None else [columns[j] for j in term.picked]


def _find_term(models: list[Model], name: str) -> tuple[frozenset[str], str]:
    """The variables and the label of the term that `omit` names."""
    for model in models:
        with suppress(LmteachError):
            term = model.design.term_named(name)
            return frozenset(term.codings), term.label
    labels = dict.fromkeys(term.label for model in models for term in model.design.terms)
    raise LmteachError(
        f"omit names {name!r}, which is not a term of any fit. {suggestion(name, labels, 'terms')}"
    )


def _cells(estimate: float, std_error: float, p: float, digits: int | None) -> tuple[str, str]:
    """Both numbers to `digits`, or else to three decimals or the standard error's second digit."""
    if math.isnan(estimate):
        return "NA", ""
    size = std_error if std_error > 0 else min(abs(estimate), 1) or 1
    decimals = int(np.clip(3 - math.floor(math.log10(size)), 0, 3))
    decimals = max(decimals, 1 - math.floor(math.log10(size)))
    form = ".2e" if decimals > 7 or size > 1e9 else f".{decimals}f"
    form = form if digits is None else f".{digits}f"
    below = "(NA)" if math.isnan(std_error) else f"({std_error:{form}})"
    return f"{estimate:z{form}}{stars(p).replace('.', '+')}", below


def _padded(cell: str) -> str:
    """A cell with room for three stars after its last digit, so that a column lines up."""
    return cell and cell + " " * (3 - len(cell) + len(cell.rstrip("*+)")))


def _texts(option: str, given: object) -> list[str]:
    texts = list(given) if is_list_like(given) else [given]  # type: ignore[call-overload]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise LmteachError(f"{option} must be a name in quotes, or a list of them, not {given!r}.")
    return list(map(str, texts))


@with_advice
def compare(
    *fits: Fitted,
    vcov: Vcov | list[Vcov] | tuple[Vcov, ...] = None,
    names: str | Sequence[str] | None = None,
    omit: str | Sequence[str] | None = None,
) -> SideBySide:
    """A table of several fits' coefficients, for a paper. R's `modelsummary::modelsummary`.

    `vcov` applies to every fit, or is a list with one for each. `names` heads the columns. `omit`
    names terms, such as "school", whose coefficients give way to one row that says which fits have
    the term. Export the table with `.to_latex()`, `.to_markdown()` or `.to_html()`.
    """
    if not 1 <= len(fits) <= MAX_FITS:
        raise LmteachError(f"Give from 1 to {MAX_FITS} fits, as in lt.compare(small, large).")
    vcovs = list(vcov) if isinstance(vcov, list | tuple) else [vcov] * len(fits)
    if len(vcovs) != len(fits):
        raise LmteachError(f"vcov has {len(vcovs)} entries, for {len(fits)} fits.")
    headings = None if names is None else _texts("names", names)
    if headings is not None and not len(set(headings)) == len(headings) == len(fits):
        raise LmteachError(f"names must hold {len(fits)} different names, one for each fit.")
    return SideBySide(fits, vcovs, headings, [] if omit is None else _texts("omit", omit))
