"""Confidence intervals, for coefficients or for hypotheses about them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Floats
from lmteach.display.page import Page, Result
from lmteach.display.tables import plain_table
from lmteach.inference.hypothesis import Estimates, selection_note
from lmteach.model import Model


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(Result):
    """What `confint` returns: each estimate, plus and minus `multiplier` standard errors."""

    model: Model
    estimates: Estimates
    level: float
    multiplier: float

    @property
    def limits(self) -> dict[str, Floats]:
        return self.estimates.interval(self.multiplier)

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame({"term": self.estimates.labels, **self.limits})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        """The two columns of limits, as R's matrix."""
        return np.array(list(self.limits.values()), dtype).T

    def page(self) -> Page:
        tails = [f"{percent:.6g} %" for percent in (50 - 50 * self.level, 50 + 50 * self.level)]
        columns = dict(zip(tails, self.limits.values(), strict=True))
        return [plain_table(self.estimates.labels, columns), *selection_note(self.model)]
