"""What a fit loses without each of its terms, and the criterion that weighs loss against size."""

import math

import numpy as np
import pandas as pd

from lmteach.display.digits import steady, zap_small
from lmteach.display.page import Page, Result
from lmteach.display.tables import variance_table
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import f_tail, selection_note
from lmteach.inference.nested_models import broken_formula
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import gain
from lmteach.progress_bar import each

NO_CHANGE = "<none>"
_HEADINGS = {"df": "Df", "sum_sq": "Sum of Sq", "rss": "RSS", "aic": "AIC"}
_HEADINGS |= {"statistic": "F value", "p_value": "Pr(>F)"}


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
        return pd.DataFrame({"term": self.terms, **self.columns})

    def page(self) -> Page:
        shown = {heading: self.columns[key] for key, heading in _HEADINGS.items()}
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
