"""Standard errors that allow each row its own variance. R's `sandwich::vcovHC`."""

import math

import numpy as np

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, listing, require_choice, warn
from lmteach.model import Model
from lmteach.solve import fold

KINDS = ("HC0", "HC1", "HC2", "HC3")


def sandwich_root(model: Model, kind: str) -> Floats:
    """A square root of Qᵀ diag(ω) Q, where ω is each row's estimated variance."""
    require_choice("vcov", kind, KINDS)
    if not (model.df_residual and model.rank):
        return np.full((model.rank, model.rank), math.nan)
    residuals = model.problem.weighted(model.residual_array)
    if (is_exact := model.hat == 1).any():
        problem = (
            f"The fit passes exactly through these rows (leverage 1): "
            f"{listing(model.source.index[is_exact])}. "
            "Their residuals say nothing of their variance"
        )
        if kind in ("HC2", "HC3"):
            raise LmteachError(f"{problem}, so {kind} is undefined. Is each alone in its level?")
        warn(f"{problem}, so {kind} understates the standard errors that depend on them.")
    if kind == "HC1":
        residuals = residuals * math.sqrt(model.nobs / model.df_residual)
    elif kind != "HC0":
        residuals = residuals / (1 - model.hat) ** (0.5 if kind == "HC2" else 1)
    root = np.zeros((model.rank, model.rank), order="F")
    for rows, Q in model.basis_blocks():
        root = fold(root, (Q * residuals[rows]).T)
    return root.T
