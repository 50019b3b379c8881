"""F tests between fits, and the checks that make such a test mean something."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, are_close
from lmteach.display.page import Page, Result
from lmteach.display.tables import variance_table
from lmteach.errors import LmteachError, listing
from lmteach.inference.hypothesis import f_tail, selection_note
from lmteach.model import Fitted, Model, model_of
from lmteach.model.projection import is_nested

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
            if not self.models[0].weights.match(other.weights):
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
        _require_same_rows(first, other, pair)
        if not are_close(first.y, other.y):
            raise LmteachError(
                f"{pair} differ in the values of their response ({first.response} and "
                f"{other.response}), so their sums of squares cannot be compared."
            )


def _require_same_rows(first: Model, other: Model, pair: str) -> None:
    ours, theirs = first.source, other.source
    if ours.index.equals(theirs.index):
        return
    gaps = sorted(ours.gaps().keys() ^ theirs.gaps().keys())
    cause = f", as rows with missing values in {listing(gaps)} were dropped" if gaps else ""
    sizes = f"{len(ours.index)} and {len(theirs.index)} of them"
    if len(ours.index) == len(theirs.index):
        sizes = "as many, but with other labels or in another order"
    raise LmteachError(
        f"{pair} were fitted to different rows ({sizes}){cause}. "
        "Fit both to the same rows, in the same order; data.dropna(subset=[...]) can help."
    )
