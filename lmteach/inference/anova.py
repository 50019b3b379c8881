"""Analysis of variance: F tests between nested fits, and of one fit's terms."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, are_close
from lmteach.display.page import Page, Result
from lmteach.display.tables import variance_table
from lmteach.errors import LmteachError, listing, require_choice, warn
from lmteach.formula.design import Design
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov, covariance
from lmteach.inference.hypothesis import f_statistic, f_tail, selection_note, warn_of_selection
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import Gain, directions_beyond, gain, is_nested, sequential_gains
from lmteach.progress_bar import each

_HEADINGS = {"df_residual": "Res.Df", "rss": "RSS", "df": "Df", "sum_sq": "Sum of Sq"}
_HEADINGS |= {"statistic": "F", "p_value": "Pr(>F)"}
_LINE_LENGTH = 60


class ModelComparison(Result):
    """What `anova` returns for several fits: a test of each against the one before it.

    Every F divides by the largest model's variance.
    """

    def __init__(self, fits: Sequence[Fitted]) -> None:
        self.fits, self.models = list(fits), [model_of(fit) for fit in fits]
        require_same_observations(self.models)
        for number, other in enumerate(self.models[1:], 2):
            if not are_close(self.models[0].weights.array, other.weights.array):
                raise LmteachError(
                    f"Models 1 and {number} have different weights. Give both the same ones."
                )
        self.largest = max(self.models, key=lambda model: model.rank)
        _require_nested(self.models, self.models.index(self.largest))
        self.largest.warn_if_perfect()
        df_residual, rss = np.array([(model.df_residual, model.rss) for model in self.models]).T
        df, sum_sq = -np.diff([df_residual, rss], prepend=np.nan) + 0.0
        sum_sq = np.where(sum_sq * df <= 0, 0.0, sum_sq)  # any other sign is rounding error
        with np.errstate(all="ignore"):
            statistic = sum_sq / df / self.largest.sigma**2 + 0.0
        self.columns = {"df_residual": df_residual, "rss": rss, "df": df, "sum_sq": sum_sq}
        self.columns["statistic"] = statistic
        self.columns["p_value"] = f_tail(statistic, np.abs(df), self.largest.df_residual)

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(*self.models)
        return pd.DataFrame(self.columns | {"df_residual": self.columns["df_residual"].astype(int)})

    def page(self) -> Page:
        lines = numbered_models([model.source.formula.expanded for model in self.models])
        table = comparison_table(self.columns)
        return ["Analysis of Variance Table", "", *lines, *table, *selection_note(*self.models)]


def comparison_table(columns: Mapping[str, Floats]) -> Page:
    """R's table with a numbered row for each model."""
    numbers = [str(i + 1) for i in range(len(columns["df"]))]
    shown = {heading: columns[key] for key, heading in _HEADINGS.items() if key in columns}
    return variance_table(numbers, shown, {0, *np.flatnonzero(columns["df"] == 0)})


def numbered_models(formulas: Sequence[str]) -> list[str]:
    """The lines above a table that say which model each of its numbers stands for."""
    width = len(str(len(formulas)))
    return [f"Model {i:{width}}: {broken_formula(text)}" for i, text in enumerate(formulas, 1)]


def broken_formula(formula: str) -> str:
    """A long formula on several lines: R breaks after the first operator past 60 bytes."""
    text, length = "", 0
    for piece in re.findall(
        r"""(?:`[^`]*`|"[^"]*"|.)*?(?: (?:[-+*~&|<>]|[<>=!]=|%in%) |, |$)""", formula
    ):
        if piece and length > _LINE_LENGTH:
            text, length = text + "\n    ", 4
        text, length = text + piece, length + len(piece.encode())
    return text


def _require_nested(models: list[Model], largest: int) -> None:
    """Each model must be nested with its neighbours, and with the largest."""
    numbers = range(len(models))
    with_largest = {(min(i, largest), max(i, largest)) for i in numbers if i != largest}
    for i, j in sorted({*pairwise(numbers), *with_largest}):
        if not is_nested(*sorted((models[i], models[j]), key=lambda model: model.rank)):
            raise LmteachError(
                f"Models {i + 1} ({models[i].formula}) and {j + 1} ({models[j].formula}) are not "
                "nested: neither can produce every fit of the other, so no F test applies. "
                "Compare each with a model that holds both, or by the AIC in .glance()."
            )


def require_same_observations(models: Sequence[Model]) -> None:
    """Refuse models whose errors cannot be compared, as they are of other rows or responses."""
    first = models[0]
    for number, other in enumerate(models[1:], 2):
        pair = f"Models 1 and {number}"
        ours, theirs = first.source, other.source
        if not ours.index.equals(theirs.index):
            gaps = listing(sorted(ours.gaps().keys() ^ theirs.gaps().keys()))
            cause = f", as rows with missing values in {gaps} were dropped" if gaps else ""
            raise LmteachError(
                f"{pair} were fitted to different rows ({len(ours.index)} and {len(theirs.index)} "
                f"of them){cause}. Fit both to the same rows, in the same order; "
                "data.dropna(subset=[...]) can help."
            )
        if not are_close(first.y, other.y):
            raise LmteachError(
                f"{pair} differ in the values of their response ({first.response} and "
                f"{other.response}), so their sums of squares cannot be compared."
            )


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
        warn_of_selection(self.model)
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
        return model, {label: own for label, own in gains if own.df}
    if type == 3 and len(model.aliased):
        raise LmteachError(
            "Type III tests are not defined with empty cells or collinear columns, and "
            f"{model.aliased_names} is aliased. Use type=2, or drop the term."
        )
    # With no intercept, the first factor's type II test would depend on the others' baselines.
    recoded = model if type == 2 and model.design.intercept else _sum_coded(model)
    if type == 3 and recoded is None:
        raise LmteachError(
            "Type III tests need sum-to-zero coding, which would change this model, because an "
            "interaction lacks one of its lower terms. Add that term, or use type=2."
        )
    tested, found = recoded or model, {}
    for term in each(tested.design.terms, "terms"):
        found[term.label] = gain(tested, term, tested.design.containing(term) if type == 2 else ())
    return tested, found


def _sum_coded(model: Model) -> Model | None:
    """The same model under sum-to-zero coding, or None where that would be another model."""
    design = model.design
    # Coding matters only without an intercept, or to a factor in an interaction.
    crossed = {name for term in design.terms if len(term.codings) > 1 for name in term.codings}
    treated = {name for name, kind in design.contrasts.items() if kind == "treatment"}
    if not (treated & crossed if design.intercept else treated):
        return model
    design.require_whole_terms()
    summed = Design(model.source, dict.fromkeys(design.contrasts, "sum"))
    recoded = Model(model.source, summed, model.data_weights, model.selection)
    change = abs(recoded.residual_norm - model.residual_norm)
    return recoded if model.is_perfect or change <= 1e-8 * model.residual_norm else None
