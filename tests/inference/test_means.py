import numpy as np
import pandas as pd
import pytest

import lmteach as lt


@pytest.fixture
def plots():
    """Synthetic: two, three and two subplots within three fields."""
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"s": np.repeat(list("abcdefg"), [3, 4, 5, 3, 4, 5, 6])})
    data["g"] = data["s"].map(dict(zip("abcdefg", "AABBBCC", strict=True)))
    data["number"] = data["s"].map(dict(zip("abcdefg", "pqpqrpq", strict=True)))
    return data.assign(y=rng.uniform(1, 9, 30), x=rng.normal(size=30), h=["u", "v"] * 15)


@pytest.mark.parametrize("right", ["g/s", "g + s", "s + g", "g/number", "number %in% g + g"])
def test_nested_levels_are_averaged_within_their_own_group(plots, right):
    cells = plots.groupby(["g", "s"])["y"].mean()
    fit = lt.lm(f"y ~ {right}", plots)
    result = lt.means(fit, "g")
    np.testing.assert_allclose(result.tidy()["estimate"], cells.groupby("g").mean())
    assert "is nested within g" in str(result)
    assert "interaction" not in str(result)
    inner = lt.means(fit, "number" if "number" in right else "s")
    np.testing.assert_allclose(inner.tidy()["estimate"], cells)
    assert inner.grid["g"].tolist() == list("AABBBCC")


def test_each_outer_level_counts_equally_for_a_third_factor(plots):
    fit = lt.lm("y ~ g/s + h + x", plots)
    by_g, by_h = (lt.means(fit, name).tidy()["estimate"].mean() for name in "gh")
    assert by_h == pytest.approx(by_g)


def test_an_empty_cell_of_crossed_factors_is_still_not_estimable(plots):
    with pytest.warns(lt.LmteachWarning, match="Not estimable: A, C"):
        lt.means(lt.lm("y ~ g * number", plots), "g")


def test_the_scale_and_the_interaction_are_named():
    fit = lt.lm("log(breaks) ~ wool * tension", lt.load("warpbreaks"))
    for result in (lt.means(fit, "tension"), lt.pairwise(fit, "tension")):
        assert "on the log(breaks) (not the response) scale" in str(result)
        assert "interaction wool:tension" in str(result)
    assert "interaction" not in str(lt.pairwise(fit, "tension", within="wool"))
    assert "interaction" not in str(lt.means(fit, "tension", at={"wool": "A"}))


TRANSFORMS = {
    "log(y)": np.exp,
    "np.log10(y)": lambda m: 10**m,
    "log(y, 3)": lambda m: 3**m,
    "log1p(y)": np.expm1,
    "log(y + 0.5)": lambda m: np.exp(m) - 0.5,
    "sqrt(y)": np.square,
    "I(1/y)": np.reciprocal,
    "-100/y": lambda m: -100 / m,
    "y^(1/3)": lambda m: m**3,
    "(y^0.5 - 1)/0.5": lambda m: (m / 2 + 1) ** 2,
    "asin(sqrt(y/10))": lambda m: 10 * np.sin(m) ** 2,
    "log(y/exp(x))": np.exp,
}


@pytest.mark.parametrize("left", TRANSFORMS)
def test_a_transform_is_undone(plots, left):
    fit, undo = lt.lm(f"{left} ~ g", plots), TRANSFORMS[left]
    given, undone = (lt.means(fit, "g", scale=scale).tidy() for scale in ("model", "response"))
    np.testing.assert_allclose(undone["estimate"], undo(given["estimate"]))
    limits = np.sort(undo(given[["conf_low", "conf_high"]]), axis=1)
    np.testing.assert_allclose(undone[["conf_low", "conf_high"]], limits)
    slope = (undo(given["estimate"] + 1e-7) - undo(given["estimate"] - 1e-7)) / 2e-7
    np.testing.assert_allclose(undone["std_error"], abs(slope) * given["std_error"], rtol=1e-5)


def test_ratios_do_not_depend_on_the_logarithms_base(plots):
    fits = (lt.lm(f"{left} ~ g", plots) for left in ("log(y)", "log2(1000 * y)"))
    natural, binary = (lt.pairwise(fit, "g", scale="response").tidy() for fit in fits)
    pd.testing.assert_frame_equal(natural, binary)
    assert natural["term"].tolist() == ["B / A", "C / A", "C / B"]


def test_a_number_can_be_compared_at_chosen_values(plots):
    fit = lt.lm("y ~ g * x", plots)
    table = lt.pairwise(fit, "x", at={"x": [0, 1]}, within="g").tidy()
    assert table["term"][1] == "x 1 - x 0 at B"
    assert table["estimate"][1] == pytest.approx(fit.coef["x"] + fit.coef["gB:x"])


def test_against_a_control_is_glht_on_the_same_differences():
    fit = lt.lm("weight ~ feed", lt.load("chickwts"))
    ours, theirs = lt.pairwise(fit, "feed", against="casein"), lt.glht(fit, np.eye(6)[1:])
    np.testing.assert_allclose(ours.tidy()["p_value"], theirs.tidy()["p_value"])
    np.testing.assert_allclose(ours.tidy()[["conf_low", "conf_high"]], theirs.confint())
    assert lt.pairwise(fit, "feed", against="soybean").tidy()["term"][0] == "casein - soybean"


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("sqrt(y) ~ g", {"scale": "response"}, "only a logarithm"),
        ("rank(y) ~ g", {"scale": "response"}, "cannot be undone"),
        ("I(x^2) ~ g", {"scale": "response"}, "cannot be undone"),
        ("y ~ g", {"against": "Z"}, "not a level of g"),
        ("y ~ g", {"against": "A", "adjust": "tukey"}, "all pairs"),
        ("y ~ g", {"within": "g"}, "both compared and held"),
        ("y ~ g + x", {"within": "x"}, "x is not a factor"),
        ("y ~ g + x", {"at": {"z": 1}}, "'z' is not a column"),
        ("y ~ g + x", {"at": {"x": None}}, "missing value"),
        ("y ~ g + h", {"at": {"h": "w"}}, "never saw: w"),
        ("y ~ g", {"at": {"g": "A"}}, "no two levels"),
    ],
)
def test_refusals(plots, formula, options, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.pairwise(lt.lm(formula, plots), "g", **options)


def test_a_very_long_table_of_pairs_prints_its_start(monkeypatch):
    monkeypatch.setattr("lmteach.inference.pairwise.MAX_PRINTED", 4)
    pairs = lt.pairwise(lt.lm("weight ~ feed", lt.load("chickwts")), "feed")
    assert (str(pairs).count(" - "), len(pairs.tidy())) == (4, 15)
    assert "The first 4 of 15 rows" in str(pairs)
