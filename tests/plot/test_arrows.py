import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text
from numpy.testing import assert_allclose

import lmteach as lt


def chains(ax):
    """For each box, its arrows as (coefficient, start, end)."""
    found = {}
    for arrow in ax.patches:
        (at, start), (_, end) = arrow._posA_posB
        found.setdefault(int(at + 0.1), []).append((arrow.get_gid(), start, end))
    return found


@pytest.mark.parametrize(
    ("terms", "contrasts"),
    [
        ("leg", {"leg": "sum"}),
        ("0 + leg", None),
        ("type + leg", None),
        ("type * leg", {"leg": "sum"}),
    ],
)
def test_arrows_join_up_and_end_at_the_fitted_values(drawn, terms, contrasts):
    fit = lt.lm(f"friction ~ {terms}", lt.load("spider"), contrasts=contrasts)
    ax = lt.plot.arrows(fit)
    fitted = drawn(ax, "fitted")[0][:, 1]
    assert_allclose(np.sort(fitted), np.unique(fit.fitted.round(10)))
    assert len(chains(ax)) == len(fitted)
    for box, chain in chains(ax).items():
        names, starts, ends = zip(*chain, strict=True)
        assert_allclose(starts[1:], ends[:-1])
        assert_allclose(ends[-1], fitted[box])
        assert_allclose(np.abs(np.subtract(ends, starts)), fit.coef[list(names)].abs())


def test_an_interaction_cell_has_three_arrows_and_highlight_picks_one():
    fit = lt.lm("friction ~ type * leg", lt.load("spider"))
    ax = lt.plot.arrows(fit, highlight="typepush:legL2")
    assert ax.get_xticklabels()[3].get_text() == "push\nL2"
    assert [name for name, *_ in chains(ax)[3]] == ["typepush", "legL2", "typepush:legL2"]
    coloured = {
        a.get_gid() for a in ax.patches if to_hex(a.get_edgecolor()).upper() in lt.plot.PALETTE
    }
    assert coloured == {"typepush:legL2"}
    assert len(lt.plot.arrows(fit, highlight="leg").get_legend().get_texts()) == 4
    with pytest.raises(lt.LmteachError, match="Did you mean 'legL2'"):
        lt.plot.arrows(fit, highlight=["legl2"])


def test_arrows_put_hats_on_estimates_and_keep_names_out_of_the_mathematics():
    ax = lt.plot.arrows(lt.lm("y ~ g", {"y": [1, 3, 5, 7], "g": ["$1", "$1", "$2^$", "$2^$"]}))
    assert [text.get_text() for text in ax.texts] == [r"$\hat\beta_{0}$", r"$\hat\beta_{1}$"]
    in_legend = {text.get_text() for text in ax.get_legend().findobj(Text)}
    assert in_legend >= {"(Intercept) = 2.00", r"g\$2^\$ = 4.00"}


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("wt", "wrap a number in factor"),
        ("1", "one or two"),
        ("factor(wt) + factor(qsec)", "32 groups"),
    ],
)
def test_arrows_refusals(terms, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.plot.arrows(lt.lm(f"mpg ~ {terms}", lt.load("mtcars")))
