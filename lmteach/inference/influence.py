"""How much each row pulls on the fit, without refitting."""

import numpy as np
import pandas as pd

from lmteach.frames import data_frame
from lmteach.inference.hypothesis import warn_if_perfect
from lmteach.model import Model


def influence(model: Model) -> pd.DataFrame:
    """Leverage, scaled residuals and Cook's distance. Rows of weight 0 are left out, as in R."""
    warn_if_perfect(model)
    hat, df = model.hat, model.df_residual
    # A row of leverage 1 has a residual of 0 whatever its response, so it cannot be scaled.
    room = np.where(hat < 1, 1 - hat, np.nan)
    with np.errstate(all="ignore"):
        standard = model.problem.weighted(model.residual_array) / (model.sigma * np.sqrt(room))
        rest = np.maximum(df - standard**2, 0)  # the RSS without this row, in units of σ²
        student = standard * np.sqrt((df - 1 if df > 1 else np.nan) / rest)
        cooks = standard**2 * hat / (room * model.rank)
    columns = {"fitted": model.fitted_array, "resid": model.residual_array, "hat": hat}
    columns |= {"std_resid": standard, "student_resid": student, "cooks_d": cooks}
    table = data_frame(columns, index=model.source.index)
    weights = model.source.weights
    return table if weights is None or weights.all() else table[weights > 0]
