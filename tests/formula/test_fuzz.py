"""Any text as a formula gives a sound fit or a refusal, and never a crash."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lmteach as lt
from lmteach.formula.functions import FUNCTIONS

seeded = settings(derandomize=True, deadline=None, database=None)
rng = np.random.default_rng(0)
SAMPLE = pd.DataFrame({name: rng.uniform(1, 9, 48) for name in "xyz"})
SAMPLE = SAMPLE.assign(a=list("pqr") * 16, b=list("uv") * 24)
SAMPLE.loc[3, "z"] = np.nan

ATOMS = ["x", "z", "a", "b", "y", ".", "0", "1", "2", "2.5", "1e400", '"p"', "TRUE", "pi", "`x`"]
OPERATORS = ["+", "-", "*", "/", ":", "^", "%in%", "%%", "==", "<", "&", "|", "~"]
KEYWORDS = ["", "", "", "base=", "levels=", "raw=", "ref=", "scale=", "labels=", "x=", "learn="]


def grow(parts):
    arguments = st.lists(st.tuples(st.sampled_from(KEYWORDS), parts).map("".join), max_size=3)
    return st.one_of(
        st.tuples(parts, st.sampled_from(OPERATORS), parts).map(" ".join),
        st.builds(str.format, st.sampled_from(["({})", "-{}", "!{}", "I({})"]), parts),
        st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), arguments.map(", ".join)),
    )


expressions = st.recursive(st.sampled_from(ATOMS), grow, max_leaves=7)
soup = st.lists(st.sampled_from([*ATOMS, *OPERATORS, *"()`'\",=\\ \n", "log(", "poly("])).map(
    "".join
)


def filled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates.split("; ")), *parts)


def grow_number(parts):
    one = filled(
        "log(abs({}) + 1); sqrt(abs({})); sin({}); -{}; ({})^2; scale({}); round({}, 1); "
        "rank({}); pmax({}, 3); np.tanh({}); ({} - mean(x)); ifelse(b == 'u', {}, 0)",
        parts,
    )
    return one | filled("({} + {}); ({} * {}); pmin({}, {}); ({} / (1 + abs({})))", parts, parts)


numbers = st.recursive(st.sampled_from(["x", "z"]), grow_number, max_leaves=3)
variables = st.one_of(
    st.sampled_from(["x", "z", "a", "b", "ordered(a)", "relevel(a, 'q')", "interaction(a, b)"]),
    filled("I({}); I({} > 4); poly({}, 2); ns({}, 3); bs({}, 4); cut({}, 3)", numbers),
)
terms = st.recursive(
    variables,
    lambda parts: filled(
        "{} + {}; {} + {}; {} * {}; {}:{}; ({})/{}; ({}) %in% {}; ({} + {})^2; {} - {}",
        parts,
        parts,
    ),
    max_leaves=4,
)
formulas = filled(
    "y ~ {}; y ~ {}; log(y) ~ {}; y ~ 0 + {}; y ~ {} + offset(x); sqrt(y) ~ . + {}", terms
)


def fits_soundly(formula):
    """True for a fit, and False for a refusal."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lt.LmteachWarning)
        try:
            fit = lt.lm(formula, SAMPLE)
        except lt.LmteachError as refusal:
            assert str(refusal)
            return False
        assert "Residual standard error" in str(fit.summary())
        assert "Residuals" in str(lt.anova(fit, type=2))
        np.testing.assert_allclose(fit.predict(), fit.fitted, atol=1e-6 * fit.fitted.abs().max())
        return True


@pytest.mark.parametrize("count", [120, pytest.param(1500, marks=pytest.mark.sweep)])
def test_any_text_gives_a_fit_or_a_refusal(count):
    of_formulas, of_nonsense = Counter(), Counter()
    nonsense = filled("y ~ {}; {} ~ x; {}", st.one_of(expressions, expressions, soup, st.text()))

    @settings(seeded, max_examples=count)
    @given(formulas, nonsense)
    def attempt(well_formed, ill_formed):
        of_formulas[fits_soundly(well_formed)] += 1
        of_nonsense[fits_soundly(ill_formed)] += 1

    attempt()
    assert of_formulas[True] > 2 * of_formulas[False]
    assert of_nonsense[False] > count / 4
