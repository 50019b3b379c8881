"""`explain`: the derivation of a result, with its own numbers.

Each kind of result has one function that narrates what it recorded. That function writes the prose
and the matching numpy code to a `Working`, step by step. To explain a new kind, write such a
function and add it to `_TOPICS`.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lmteach.display.markup import prose
from lmteach.display.page import Document, Page
from lmteach.display.text import cell_text
from lmteach.errors import LmteachError
from lmteach.explanation import (
    anova,
    assumption_tests,
    combinations,
    correlation,
    least_squares,
    selection,
)
from lmteach.explanation.meanings import all_meanings
from lmteach.explanation.program import program
from lmteach.explanation.working import Working
from lmteach.inference.anova import AnovaTable, ModelComparison
from lmteach.inference.contrast import Contrast
from lmteach.inference.cor_test import CorrelationTest
from lmteach.inference.diagnostics import BreuschPagan, DurbinWatson, OutlierTest
from lmteach.inference.glht import JointTest, SimultaneousTests
from lmteach.inference.hypothesis import selection_note
from lmteach.inference.means import MarginalMeans
from lmteach.inference.pairwise import PairwiseDifferences
from lmteach.inference.summary import Summary
from lmteach.model import Fitted, Model, model_of
from lmteach.selection.best_subsets import Subsets
from lmteach.selection.cross_validate import CrossValidation
from lmteach.selection.step import Deletions, Stepwise

__all__ = ["Explanation", "explain"]

_TOPICS: dict[type, Callable[[Working, Any], None]] = {
    Model: least_squares.explain_fit,
    Summary: least_squares.explain_summary,
    AnovaTable: anova.explain_terms,
    ModelComparison: anova.explain_comparison,
    Contrast: combinations.explain_contrast,
    MarginalMeans: combinations.explain_means,
    PairwiseDifferences: combinations.explain_pairwise,
    SimultaneousTests: combinations.explain_glht,
    JointTest: combinations.explain_f_test,
    CorrelationTest: correlation.explain_correlation,
    BreuschPagan: assumption_tests.explain_breusch_pagan,
    DurbinWatson: assumption_tests.explain_durbin_watson,
    OutlierTest: assumption_tests.explain_outlier_test,
    Deletions: selection.explain_drop1,
    Stepwise: selection.explain_step,
    Subsets: selection.explain_best_subsets,
    CrossValidation: selection.explain_cross_validation,
}


class Explanation(Document):
    """What `explain` returns: a derivation to read, with `.code` and `.meanings`."""

    def __init__(self, result: object) -> None:
        self._result = result
        self._page = self._narrate().page()

    def _narrate(self) -> Working:
        work = Working()
        with np.errstate(all="ignore"):
            _TOPICS[type(self._result)](work, self._result)
        models = getattr(self._result, "models", [getattr(self._result, "model", None)])
        if not isinstance(self._result, CrossValidation) and all(models):
            work.more(*filter(None, [" ".join(selection_note(*models))]))
        return work

    def page(self) -> Page:
        return self._page

    def _repr_markdown_(self) -> str:
        # There is no HTML form, as a notebook would prefer it and might not typeset it.
        return self.to_markdown()

    @cached_property
    def code(self) -> str:
        """A numpy program that holds the data and reproduces the numbers. `print` it to read it."""
        work = self._narrate()
        return program(cell_text(prose(work.title)), work.parts)

    @property
    def meanings(self) -> dict[str, str]:
        """What each coefficient of the fit means, with none left out."""
        match self._result:
            case ModelComparison() as comparison:
                model: object = comparison.largest
            case Stepwise() as search:
                model = model_of(search.fit)
            case result:
                model = getattr(result, "model", result)
        return all_meanings(model) if isinstance(model, Model) else {}


def explain(result: object) -> Explanation:
    """Show how a result was worked out, step by step, with its own numbers. R has no equivalent.

    `result` comes from `lm`, `.summary()`, `anova`, `contrast`, `glht`, `f_test`, `means`,
    `pairwise`, `cor_test`, `bp_test`, `dw_test`, `outlier_test`, `drop1`, `step`, `best_subsets`
    or `cross_validate`. The explanation's `.code` is a numpy program, data included, that
    reproduces the numbers, and its `.meanings` says what each coefficient means.

    >>> import lmteach as lt
    >>> explanation = lt.explain(lt.lm("dist ~ speed", lt.load("cars")))
    >>> explanation.meanings["speed"]
    'The fitted mean of dist is 3.932 higher for each extra unit of speed.'
    """
    if isinstance(result, Fitted):
        result = model_of(result)
    if type(result) in _TOPICS:
        return Explanation(result)
    raise LmteachError(
        "explain takes the result of lm, .summary(), anova, contrast, glht, f_test, means, "
        "pairwise, cor_test, bp_test, dw_test, outlier_test, drop1, step, best_subsets or "
        f"cross_validate, not this {type(result).__name__}. Pass the result itself, as in "
        "lt.explain(fit) or lt.explain(fit.summary())."
    )
