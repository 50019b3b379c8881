import numpy as np
import pandas as pd
import pytest

import lmteach as lt

YEARS = pd.DataFrame({"t": np.arange(1990.0, 2020), "g": ["a", "b"] * 15})
YEARS = YEARS.assign(y=np.sin(YEARS["t"]), stamp=1.7e9 + YEARS["t"])


@pytest.mark.parametrize(
    ("right", "rank"),
    [
        ("t + np.power(t, 2) + np.power(t, 3) + np.power(t, 4)", 5),
        ("t + np.square(t) + I(t**3) + I(t * t * t * t)", 5),
        ("poly(t, 4, raw = TRUE)", 5),
        ("I(t^4) + I(t^3) + I(t^2) + t", 5),
        ("g * (t + I(t^2) + I(t^3))", 8),
        ("stamp * g", 4),
        ("g / stamp", 4),
        ("t + I(2 * t) + I(t^2)", 3),
    ],
)
def test_rank_and_lm_give_one_answer(right, rank):
    fit = lt.lm(f"y ~ {right}", YEARS)
    assert (fit.rank, lt.rank(fit.model_matrix)) == (rank, rank)


@pytest.mark.parametrize(("decimals", "rank"), [(5, 3), (7, 2)])
def test_a_rounded_conversion_is_aliased_only_when_finely_rounded(decimals, rank):
    davis = lt.load("davis").assign(inches=lambda d: (d["height"] / 2.54).round(decimals))
    assert lt.lm("weight ~ height + inches", davis).rank == rank
