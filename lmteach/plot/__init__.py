"""Figures of linear models.

A plot with one panel takes `ax=` and returns the axes, so `ax.set(xlabel="Height (cm)")` adds
units. A plot with several panels returns the figure. In a notebook, end the cell with `plt.show()`.

- The model on its data: `fit`, `residuals`, `interaction`, `terms`.
- Its groups: `means`, `pairwise`.
- Its coefficients: `design`, `arrows`, `coefficients`, `added_variable`.
- Its assumptions: `residuals_fitted`, `qq`, `scale_location` and `leverage`, or all four in
  `diagnostics`; `lineup` with `real_panel`; `boxcox`.
- The choice among models: `selection`.
- An idea in motion: `sliders`.
"""

import sys
from types import ModuleType
from typing import NoReturn

from lmteach.errors import LmteachError, suggestion
from lmteach.habits import UnknownNameError, advice
from lmteach.plot import sliders
from lmteach.plot.coding import arrows, design
from lmteach.plot.diagnostics import (
    boxcox,
    diagnostics,
    leverage,
    lineup,
    qq,
    real_panel,
    residuals_fitted,
    scale_location,
)
from lmteach.plot.fitted import fit, interaction, residuals
from lmteach.plot.intervals import coefficients, means, pairwise
from lmteach.plot.selection import selection
from lmteach.plot.style import PALETTE, use_style
from lmteach.plot.terms import added_variable, terms

__all__ = [
    "PALETTE",
    "added_variable",
    "arrows",
    "boxcox",
    "coefficients",
    "design",
    "diagnostics",
    "fit",
    "interaction",
    "leverage",
    "lineup",
    "means",
    "pairwise",
    "qq",
    "real_panel",
    "residuals",
    "residuals_fitted",
    "scale_location",
    "selection",
    "sliders",
    "terms",
    "use_style",
]


class _Plots(ModuleType):
    """This module, with replies to an unknown plot, and to a call like R's `plot(fit)`."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # Python and its tools probe for such names.
            raise AttributeError(name)
        instead = advice(name, "function") or suggestion(name, __all__, "plots")
        raise UnknownNameError(f"lt.plot has no {name!r}. {instead}")

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise LmteachError(f"lt.plot holds many plots. {advice('plot', 'function')}")


sys.modules[__name__].__class__ = _Plots
