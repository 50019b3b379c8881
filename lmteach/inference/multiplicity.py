"""Allowing for the number of tests in a family, in their p-values and in their intervals."""

import numpy as np
from numpy.typing import ArrayLike

from lmteach.arrays import Floats
from lmteach.errors import LmteachError, require_choice, require_level
from lmteach.inference.distributions.max_t import critical_t, max_t_tail
from lmteach.inference.hypothesis import Estimates, t_multiplier

STEPWISE = ("none", "bonferroni", "holm", "BH")
MAX_SINGLE_STEP = 500


def adjust_p(p: ArrayLike, method: str) -> Floats:
    """Adjust p-values for their number, as R's `p.adjust`. Missing ones do not count.

    >>> adjust_p([0.01, 0.04, 0.03], "holm")
    array([0.03, 0.06, 0.06])
    """
    require_choice("adjust", method, STEPWISE)
    adjusted = np.array(p, dtype=float)
    k = np.count_nonzero(~np.isnan(adjusted))
    order, place = np.argsort(adjusted)[:k], np.arange(k)
    if method == "bonferroni":
        adjusted *= k
    elif method == "holm":
        adjusted[order] = np.maximum.accumulate(adjusted[order] * (k - place))
    elif method == "BH":
        adjusted[order[::-1]] = np.minimum.accumulate(adjusted[order[::-1]] * k / (k - place))
    return adjusted.clip(max=1)


def require_single_step_size(count: int, instead: str) -> None:
    if count > MAX_SINGLE_STEP:
        raise LmteachError(
            f"There are {count:,} hypotheses, and the limit for the single-step adjustment is "
            f"{MAX_SINGLE_STEP}. Use {instead}."
        )


class Family:
    """Tests that are adjusted together.

    The single-step method needs `factor`, a square root of the estimates' covariance.
    """

    def __init__(self, tests: Estimates, adjust: str, factor: Floats | None = None) -> None:
        self.tests, self.adjust = tests, adjust
        self._tail, tested = None, tests.std_error > 0  # A test that is NaN does not count.
        if adjust == "single-step" and factor is not None and tested.any():
            self._tail = max_t_tail(factor[tested] / tests.std_error[tested, None], tests.df)

    def p_values(self) -> Floats:
        tests = self.tests
        if self._tail:
            return self._tail(tests.statistic)
        return adjust_p(tests.p_value, "none" if self.adjust == "single-step" else self.adjust)

    def multiplier(self, level: float) -> float:
        """How many standard errors each interval reaches. Holm and BH fall back on Bonferroni."""
        require_level(level)
        if self._tail:
            return critical_t(self._tail, level, len(self.tests.labels), self.tests.df)
        count = 1 if self.adjust == "none" else len(self.tests.labels)
        return t_multiplier(1 - (1 - level) / count, self.tests.df)
