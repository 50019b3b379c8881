"""Box and Cox's choice of a power for the response."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from lmteach.arrays import Floats, lengths
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.errors import LmteachError, listing, require_level, warn
from lmteach.habits import with_advice
from lmteach.inference.hypothesis import selection_note
from lmteach.model import Fitted, Model, model_of
from lmteach.model.submodels import weighted_residuals_of
from lmteach.progress_bar import tally

LARGEST_POWER = 10.0
_GRID = np.array([-LARGEST_POWER, -5, -2, -1, 0, 1, 2, 5, LARGEST_POWER])


class BoxCox(Result):
    """What `boxcox` returns. The interval is where the profile lies above `cutoff`."""

    def __init__(self, model: Model, level: float, report: Callable[[int], None]) -> None:
        from scipy import optimize

        self.model, self.level = model, level
        y, used = model.y, model.weights.array > 0
        if (wrong := used & (y <= 0)).any():
            raise LmteachError(
                f"Box-Cox needs a positive response, but {model.response} is zero or negative in "
                f"these rows: {listing(model.source.index[wrong])}."
            )
        # Dividing by the geometric mean makes the sums of squares of all powers comparable.
        logs = np.log(y, where=used, out=np.zeros(len(used)))
        self._logs = np.where(used, logs - logs[used].mean(), 0)
        heights = self.log_likelihood(_GRID)

        def height(power: float) -> float:
            report(1)
            return float(self.log_likelihood(power)[0])

        top = int(heights.argmax())
        bounds = _GRID[max(top - 1, 0)], _GRID[min(top + 1, len(_GRID) - 1)]
        best = optimize.minimize_scalar(
            lambda power: -height(power), bounds=bounds, options={"xatol": 1e-7}
        )
        self.estimate = float(best.x)
        self.cutoff = float(-best.fun - special.chdtri(1, 1 - level) / 2)

        def edge(side: int) -> float:
            outside = _GRID[(side * (_GRID - best.x) > 0) & (heights < self.cutoff)][::side]
            if not len(outside):
                return side * np.inf
            return float(optimize.brentq(lambda x: height(x) - self.cutoff, best.x, outside[0]))

        self.conf_low, self.conf_high = edge(-1), edge(1)
        if np.isinf([self.conf_low, self.conf_high]).any():
            warn(
                f"The data hardly limit λ: its interval reaches past ±{LARGEST_POWER:g}, "
                "where the search ends."
            )

    def log_likelihood(self, lambdas: Any) -> Floats:
        """The profile log-likelihood at each λ, up to a constant, as `MASS::boxcox` draws it."""
        powers = np.atleast_1d(np.asarray(lambdas, dtype=float))[:, None]
        with np.errstate(all="ignore"):
            powers = np.where(np.abs(powers) < 1e-100, 1e-100, powers)  # the limit at 0 is the log
            residuals = weighted_residuals_of(np.expm1(powers * self._logs) / powers, self.model)
            heights: Floats = -self.model.nobs * np.log(lengths(residuals, axis=1))
        return np.minimum(np.fmax(heights, -1e300), 1e300)  # an overflow counts as a very poor fit

    def tidy(self) -> pd.DataFrame:
        return self._one_row("estimate", "conf_low", "conf_high", term="lambda")

    def page(self) -> Page:
        values = np.round([[self.estimate], [self.conf_low], [self.conf_high]], 4)
        columns = dict(zip(["Estimate", "Lower", "Upper"], values, strict=True))
        interval = f"{100 * self.level:g}% profile interval"
        title = f"Box-Cox power for {self.model.response}, with its {interval}"
        return [title, "", plain_table(["lambda"], columns), *selection_note(self.model)]


@with_advice
def boxcox(fit: Fitted, *, level: float = 0.95) -> BoxCox:
    """The best power λ of the response, with its interval. R's `MASS::boxcox`."""
    model = model_of(fit)
    require_level(level)
    if model.source.formula.offsets:
        raise LmteachError(
            "Box-Cox cannot be used with an offset, which is in the response's units: a power of "
            "the response has other units."
        )
    if not model.df_residual or model.is_perfect:
        raise LmteachError(
            "The fit is already perfect, so no power of the response can improve it."
        )
    with tally("powers tried", "About 40 are needed") as report:
        return BoxCox(model, level, report)
