"""Analysis of variance of one fit's terms, and which two models each of its tests compares."""

import re

import numpy as np
import pandas as pd

from lmteach.display.page import Page, Result
from lmteach.display.tables import variance_table
from lmteach.errors import LmteachError, require_choice, warn
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import f_statistic, f_tail, selection_note
from lmteach.inference.nested_models import ModelComparison
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import Gain, directions_beyond, gain, sequential_gains
from lmteach.progress_bar import each

_TEST = {"statistic": "F value", "p_value": "Pr(>F)"}
_SEQUENTIAL = {"df": "Df", "sum_sq": "Sum Sq", "mean_sq": "Mean Sq", **_TEST}
_MARGINAL = {"sum_sq": "Sum Sq", "df": "Df", **_TEST}
_ROBUST = {"df": "Df", "statistic": "F", "p_value": "Pr(>F)"}


class AnovaTable(Result):
    """What `anova` returns for one fit: a row for each term, then one for the residuals.

    `gains` records the two sets of columns that each term's test compares. They are columns of
    `tested`, which is the model itself, or the same model under sum-to-zero coding.
    """

    def __init__(self, model: Model, type: int, vcov: Vcov = None) -> None:
        self.model, self.type = model, type
        self.tested, self.gains = _comparisons(model, type)
        self.errors = covariance(self.tested, vcov)
        self.terms = [*self.gains, "Residuals"]
        shares = [(found.df, found.sum_sq if found.df else np.nan) for found in self.gains.values()]
        df, sum_sq = np.array([*shares, (self.errors.df, model.rss)]).T
        with np.errstate(all="ignore"):
            mean_sq = sum_sq / df
            statistic = np.append(mean_sq[:-1] / mean_sq[-1], np.nan)
        self.columns = {"df": df, "sum_sq": sum_sq, "mean_sq": mean_sq, "statistic": statistic}
        self._notes: list[str] = []
        if vcov is not None:  # A robust F is no ratio of mean squares, so none are shown.
            robust = [self._robust_statistic(label) for label in each(list(self.gains), "terms")]
            self.columns = {"df": df, "statistic": np.array([*robust, np.nan])}
        self.columns["p_value"] = f_tail(self.columns["statistic"], df, self.errors.df)

    def _robust_statistic(self, label: str) -> float:
        if not (found := self.gains[label]).df:
            return np.nan
        # As in car, the term is tested given that the interactions which contain it are zero.
        own, interactions = directions_beyond(self.tested, found)
        rows = np.hstack([interactions, own]).T
        if reason := self.errors.why_no_joint_test(rows):
            self._notes.append(f"{label} has no F test, because {reason}.")
            warn(self._notes[-1])
        return f_statistic(rows, rows @ self.tested.effects, self.errors, interactions.shape[1])

    def tidy(self) -> pd.DataFrame:
        df = self.columns["df"].astype(int)
        return pd.DataFrame({"term": self.terms, **self.columns, "df": df})

    def page(self) -> Page:
        title, headings = "Analysis of Variance Table", _SEQUENTIAL
        if self.type != 1:
            title = f"Anova Table (Type {'II' if self.type == 2 else 'III'} tests)"
            headings = _MARGINAL if self.errors.option is None else _ROBUST
        shown = {heading: self.columns[key] for key, heading in headings.items()}
        untested = {len(self.terms) - 1, *np.flatnonzero(self.columns["df"] == 0)}
        response = re.sub(r"^`([^`]*)`$", r"\1", self.model.response)
        table = variance_table(self.terms, shown, untested)
        notes = [*self.errors.note, *self._notes, *selection_note(self.model)]
        return [title, "", f"Response: {response}", *table, *notes]


@with_advice
def anova(
    fit: Fitted, *others: Fitted, type: int = 1, vcov: Vcov = None
) -> AnovaTable | ModelComparison:
    """F tests of a fit's terms, or between nested fits. R's `anova` and `car::Anova`.

    Type 1 adds the terms in order. Type 2 tests each after all terms that do not contain it.
    Type 3 tests each after all others, under sum-to-zero coding whatever the fit's own.
    Types 2 and 3 take `vcov`.
    """
    model = model_of(fit)
    type = {"I": 1, "II": 2, "III": 3}.get(str(type), type)
    require_choice("type", type, (1, 2, 3))
    if others and type != 1:
        raise LmteachError("type applies to the terms of one fit, not to a comparison of fits.")
    if vcov is not None and type == 1:
        raise LmteachError(
            "Sums of squares assume equal, independent errors, so vcov needs type=2 or type=3 on "
            "one fit. To test several coefficients at once, use lt.f_test with vcov."
        )
    return ModelComparison([fit, *others]) if others else AnovaTable(model, type, vcov)


def _comparisons(model: Model, type: int) -> tuple[Model, dict[str, Gain]]:
    if type == 1:
        gains = zip(model.terms, sequential_gains(model), strict=True)
        return model, {label: found for label, found in gains if found.df}
    if type == 2:
        # With no intercept, the first factor's test would depend on the others' baselines.
        tested = model if model.design.intercept else _sum_coded(model) or model
        terms = each(tested.design.terms, "terms")
        return tested, {t.label: gain(tested, t, tested.design.containing(t)) for t in terms}
    tested = _coded_for_type_3(model)
    return tested, {term.label: gain(tested, term) for term in each(tested.design.terms, "terms")}


def _coded_for_type_3(model: Model) -> Model:
    if len(model.aliased):
        raise LmteachError(
            "Type III tests are not defined with empty cells or collinear columns, and "
            f"{model.aliased_names} is aliased. Use type=2, or drop the term."
        )
    if (recoded := _sum_coded(model)) is None:
        raise LmteachError(
            "Type III tests need sum-to-zero coding, which would change this model, because an "
            "interaction lacks one of its lower terms. Add that term, or use type=2."
        )
    return recoded


def _sum_coded(model: Model) -> Model | None:
    """The same model under sum-to-zero coding, or None where that would be another model."""
    design = model.design
    # Coding matters only without an intercept, or to a factor in an interaction.
    crossed = {name for term in design.terms if len(term.codings) > 1 for name in term.codings}
    treated = {name for name, kind in design.contrasts.items() if kind == "treatment"}
    if not (treated & crossed if design.intercept else treated):
        return model
    recoded = model.recoded(dict.fromkeys(design.contrasts, "sum"))
    change = abs(recoded.residual_norm - model.residual_norm)
    return recoded if model.is_perfect or change <= 1e-8 * model.residual_norm else None
