"""Linear models with R's answers, in R's words.

>>> import lmteach as lt
>>> fit = lt.lm("dist ~ speed", lt.load("cars"))
>>> round(fit.r_squared, 4)
0.6511
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lmteach.baseline import relevel
from lmteach.errors import LmteachError, LmteachWarning
from lmteach.fit import Fit, lm, model_matrix
from lmteach.inference.anova import anova
from lmteach.inference.collinearity import vif
from lmteach.inference.contrasts import contrast
from lmteach.inference.correlation import cor_test
from lmteach.inference.linear_tests import f_test, glht
from lmteach.inference.marginal import means, pairwise
from lmteach.inference.power_transform import boxcox
from lmteach.inference.resampling import bootstrap, permutation_test, simulate
from lmteach.matrix_rank import rank
from lmteach.tables.bundled import datasets, load

if TYPE_CHECKING:
    from lmteach import plot
    from lmteach.explanation import explain
    from lmteach.practice import check, hint, solution
    from lmteach.tables.read import read_table

__all__ = [
    "Fit",
    "LmteachError",
    "LmteachWarning",
    "anova",
    "bootstrap",
    "boxcox",
    "check",
    "contrast",
    "cor_test",
    "datasets",
    "explain",
    "f_test",
    "glht",
    "hint",
    "lm",
    "load",
    "means",
    "model_matrix",
    "pairwise",
    "permutation_test",
    "plot",
    "rank",
    "read_table",
    "relevel",
    "simulate",
    "solution",
    "vif",
]

# These load on first use, which keeps `import lmteach` quick.
_LATE = {"explain": "explanation", "read_table": "tables.read"}
_LATE |= dict.fromkeys(["check", "hint", "solution"], "practice")

if not TYPE_CHECKING:  # a type checker would take this to mean that any name exists

    def __getattr__(name: str) -> Any:
        if name == "plot":
            return import_module("lmteach.plot")
        if name in _LATE:
            return getattr(import_module(f"lmteach.{_LATE[name]}"), name)
        raise AttributeError(f"module 'lmteach' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
