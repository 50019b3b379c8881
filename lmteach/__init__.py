"""Linear models with R's answers, in R's words.

>>> import lmteach as lt
>>> fit = lt.lm("dist ~ speed", lt.load("cars"))
>>> round(fit.r_squared, 4)
0.6511
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lmteach import habits
from lmteach.errors import LmteachError, LmteachWarning, suggestion
from lmteach.fit import Fit, lm, model_matrix
from lmteach.formula.columns import relevel
from lmteach.inference.anova import anova
from lmteach.inference.boxcox import boxcox
from lmteach.inference.compare import compare
from lmteach.inference.contrast import contrast
from lmteach.inference.cor_test import cor_test
from lmteach.inference.covariance import cluster, newey_west
from lmteach.inference.diagnostics import bp_test, dw_test, outlier_test, vif
from lmteach.inference.glht import f_test, glht
from lmteach.inference.means import means
from lmteach.inference.pairwise import pairwise
from lmteach.inference.resampling import bootstrap, permutation_test, simulate
from lmteach.model.rank_rule import rank
from lmteach.tables.bundled import datasets, load

if TYPE_CHECKING:
    from lmteach import plot
    from lmteach.explanation import explain
    from lmteach.practice import check, hint, solution
    from lmteach.practice.drill import drill
    from lmteach.practice.record import progress
    from lmteach.selection.best_subsets import best_subsets
    from lmteach.selection.cross_validate import cross_validate
    from lmteach.selection.step import drop1, step
    from lmteach.tables.read import read_table

    __version__: str

__all__ = [
    "Fit",
    "LmteachError",
    "LmteachWarning",
    "anova",
    "best_subsets",
    "bootstrap",
    "boxcox",
    "bp_test",
    "check",
    "cluster",
    "compare",
    "contrast",
    "cor_test",
    "cross_validate",
    "datasets",
    "drill",
    "drop1",
    "dw_test",
    "explain",
    "f_test",
    "glht",
    "hint",
    "lm",
    "load",
    "means",
    "model_matrix",
    "newey_west",
    "outlier_test",
    "pairwise",
    "permutation_test",
    "plot",
    "progress",
    "rank",
    "read_table",
    "relevel",
    "simulate",
    "solution",
    "step",
    "vif",
]

# These load on first use, which keeps `import lmteach` quick.
_LATE = {"explain": "explanation", "read_table": "tables.read", "drill": "practice.drill"}
_LATE |= {"progress": "practice.record", "drop1": "selection.step"}
_LATE |= dict.fromkeys(["check", "hint", "solution"], "practice")
_LATE |= {name: f"selection.{name}" for name in ["step", "best_subsets", "cross_validate"]}

if not TYPE_CHECKING:  # a type checker would take this to mean that any name exists

    def __getattr__(name: str) -> Any:
        if name == "plot":
            return import_module("lmteach.plot")
        if name == "__version__":
            return import_module("importlib.metadata").version("lmteach")
        if name in _LATE:
            return getattr(import_module(f"lmteach.{_LATE[name]}"), name)
        instead = habits.advice(name, "function") or suggestion(name, __all__, "names")
        raise habits.UnknownNameError(f"lmteach has no {name!r}. {instead}")


def __dir__() -> list[str]:
    return __all__
