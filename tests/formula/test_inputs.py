"""Data as learners really have it gives the right answer, or a refusal that names the cause."""

import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import lmteach as lt

FORMULA = "y ~ gappy + a * flag + I(code^9)"
FORMS = {
    "nullable": lambda d: d.convert_dtypes(),
    "arrow": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "object": lambda d: d.astype(object),
    "none for missing": lambda d: d.astype(object).where(d.notna(), None),
    "decimal": lambda d: d.assign(y=d["y"].map(str).map(Decimal)),
    "small integers": lambda d: d.astype({"code": "uint8"}),
    "sparse": lambda d: d.astype({"gappy": pd.SparseDtype(float)}),
    "row labels repeated": lambda d: d.set_axis([7] * len(d)),
    "two row labels": lambda d: d.set_index(["g", "b"]),
    "unused name repeated": lambda d: pd.concat([d, d["z"]], axis=1),
    "dict of arrays": lambda d: {name: column.to_numpy() for name, column in d.items()},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_the_data_gives_the_same_fit(toy, form):
    fit, plain = lt.lm(FORMULA, form(toy)), lt.lm(FORMULA, toy)
    assert str(fit.summary()) == str(plain.summary())
    np.testing.assert_allclose(fit.predict(form(toy)), plain.predict(toy))
    np.testing.assert_allclose(fit.influence(), plain.influence())
    assert str(lt.means(fit, "a")) == str(lt.means(plain, "a"))


@pytest.mark.parametrize(
    "form",
    [
        lambda t: t,
        lambda t: t.dt.tz_localize("Asia/Tokyo"),
        lambda t: t.astype("M8[s]"),
        lambda t: t.dt.date,
        lambda t: t - t.min(),
        lambda t: t.astype("timestamp[us][pyarrow]"),
        lambda t: t.dt.date.astype("date32[pyarrow]"),
        lambda t: t.dt.to_period("D"),
    ],
)
def test_dates_count_in_days(toy, form):
    days = pd.Series(np.arange(60.0)).mask(toy.index == 5)
    dates = datetime.datetime(2024, 1, 1) + pd.to_timedelta(days, "D")
    fit, plain = (lt.lm("y ~ t", toy.assign(t=t)) for t in (form(dates), days))
    assert fit.coef["t"] == pytest.approx(plain.coef["t"])
    assert fit.nobs == 59


def test_a_level_lost_with_missing_rows_is_dropped(toy):
    fit = lt.lm("y ~ a", toy.assign(y=toy["y"].mask(toy["a"] == "p")))
    assert fit.levels == {"a": ["q", "r"]}
    assert list(lt.means(fit, "a").tidy()["term"]) == ["q", "r"]
    with pytest.raises(lt.LmteachError, match="never saw: p"):
        fit.predict({"a": ["p"]})


def test_bins_from_pandas_are_unordered(toy):
    fit = lt.lm("y ~ bin", toy.assign(bin=pd.cut(toy["x"], [0, 5, 10])))
    assert list(fit.coef.index) == ["(Intercept)", "bin(5, 10]"]


@pytest.mark.parametrize(
    "values", [["1", "2", "3"], ["0", "1", "2+"], ["0.5", "1", "2", "4", "control"]]
)
def test_labels_that_look_like_numbers_stay_levels(toy, values):
    assert lt.lm("y ~ k", toy.assign(k=values * (60 // len(values)))).levels == {"k": values}


def test_later_edits_leave_the_fit_alone(toy):
    columns = {name: toy[name].to_numpy().copy() for name in ("x", "y", "a", "w")}
    fits = [lt.lm("y ~ x + a", data, weights=data["w"]) for data in (toy, columns)]
    expected = lt.lm("y ~ x + a", toy.copy(), weights="w").influence()
    for name in ("x", "y", "w"):
        toy.loc[:9, name] = columns[name][:10] = 99.0
    for fit in fits:
        for table in (fit.coef, fit.residuals, fit.fitted, fit.weights, fit.model_matrix):
            table.iloc[0] = -1.0
        pd.testing.assert_frame_equal(fit.influence(), expected)
        pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).influence(), expected)


def with_cell(column, value):
    return lambda d: d.assign(**{column: d[column].astype(object).mask(d.index == 4, value)})


@pytest.mark.parametrize(
    ("formula", "change", "message"),
    [
        ("y ~ x", with_cell("x", "n/a"), "x looks numeric, but row 4 holds 'n/a'"),
        ("y ~ code", with_cell("code", "1o"), "row 4 holds '1o'"),
        ("y ~ log(x)", with_cell("x", "?"), r"row 4 holds '\?'"),
        ("y ~ x", with_cell("y", "-"), "y looks numeric"),
        ("y ~ x", with_cell("x", np.inf), "x is infinite .* 4"),
        (
            "y ~ x",
            lambda d: d.assign(x=d["x"].map("{:.2f}".format).str.replace(".", ",")),
            "as text",
        ),
        ("y ~ x", lambda d: d.assign(x=d["x"] * 1j), "complex"),
        ("y ~ x", lambda d: d.assign(x=[[1]] * 60), "one number or word"),
        ("y ~ x", lambda d: d.assign(x=np.nan), "No rows are left .* x"),
        ("y ~ x", lambda d: pd.concat([d, d["x"]], axis=1), "'x' is repeated"),
        ("y ~ x", lambda d: {"x": [1, 2], "y": [1, 2, 3]}, "x has 2, y has 3"),
        ("y ~ x", lambda d: {"x": d["x"].head(9), "y": d["y"].tail(9)}, "index"),
        ("y ~ x", lambda d: d.to_numpy(), "data frame or a dict"),
        ("y ~ x", lambda d: d.assign(y=d["y"] * 1e200), "y ~ x has values that are too large"),
        ("y ~ x", lambda d: d.assign(y=d["y"] * 1e-200), "or too small"),
        ("y ~ x:z", lambda d: d.assign(x=d["x"] * 1e200, z=d["z"] * 1e200), "x:z has values that"),
        ("y ~ id", lambda d: {"y": range(9000), "id": [f"s{i}" for i in range(9000)]}, "id makes"),
        ("y ~ .^20", lambda d: d, "too many terms"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, lambda d: d, "nested too deeply"),
        ("y ~ x" + " + x" * 30_000, lambda d: d, "too long"),
        ("~ x", lambda d: d, "no response"),
        ("y = x", lambda d: d, "Write ~"),
        ("y ~ x + y", lambda d: d, "also a predictor"),
        ("y ~ x + (1 | a)", lambda d: d, "grouping"),
        ("y ~ 2 * x", lambda d: d, r"inside I\(\)"),
        ("y ~ body mass", lambda d: d, "backticks"),
        ("y ~ log(x)^2", lambda d: d, r"I\(log\(x\)\^2\)"),
        ("y ~ a:x^2", lambda d: d, r"I\(x\^2\)"),
        ("y ~ log(x, bass = 2)", lambda d: d, r"log\(x, base\)"),
        ("y ~ poly(code, 3)", lambda d: d, "3 distinct"),
        ("y ~ I(log(z - 5) > 0)", lambda d: d, "undefined"),
        ("y ~ cut(x, c(2, 5, 7))", lambda d: d, "undefined"),
        ("y ~ as.numeric(factor(code))", lambda d: d, "positions"),
        ("y ~ relevel(dose, 'mid')", lambda d: d, "ordered"),
        ("y ~ I(x - mean(log(z - 5)))", lambda d: d, r"log\(z - 5\) is infinite or undefined"),
        ("y ~ scale(log(w0))", lambda d: d, "in 2 of the rows"),
        ("y ~ cut(x, c(z, 3))", lambda d: d, "constants"),
        (
            "y ~ code",
            lambda d: d.assign(code=d["code"].astype(object).mask(d.index % 4 == 0, "?")),
            "row 0",
        ),
        ("y ~ x", lambda d: {"y": range(6), "x": [1.2, "lost", 4.1, "lost", 6.5, 7.7]}, "'lost'"),
        ("y ~ mean(x)", lambda d: d, "one value for each row"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(toy, formula, change, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.lm(formula, change(toy))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "ww"}, "no column 'ww' for the weights.*or the values"),
        ({"weights": [1, 2]}, "2 weights for 60 rows"),
        ({"weights": [0] * 60}, "weights are zero"),
        ({"weights": "a"}, "numeric"),
        ({"weights": pd.Series(1.0, index=range(1, 61))}, "index"),
        ({"contrasts": {"x": "sum"}}, "not a factor"),
        ({"contrasts": {"a": "deviation"}}, "helmert"),
        ({"contrasts": "sum"}, "dict"),
    ],
)
def test_bad_options_are_refused(toy, options, message):
    with pytest.raises(lt.LmteachError, match=message):
        lt.lm("y ~ x + a", toy, **options)


def test_a_long_sum_is_not_too_deep():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(5, 1500))).add_prefix("x").assign(y=rng.normal(size=5))
    fit = lt.lm("y ~ " + " + ".join(data.columns[:-1]), data)
    assert (len(pickle.loads(pickle.dumps(fit)).coef), fit.rank) == (1501, 5)


def test_relevel_keeps_values_labels_and_missing():
    series = pd.Series([4, 8, None, 6], index=list("abcd"), name="cyl")
    result = lt.relevel(series, 6)
    assert list(result.cat.categories) == [6, 4, 8]
    pd.testing.assert_series_equal(result.astype(float), series)
    with pytest.raises(lt.LmteachError, match="4, 6, 8"):
        lt.relevel(series, 5)


def test_text_that_the_formula_converts_or_leaves_out_is_not_refused(toy):
    data = toy[["y", "x"]].assign(id=[f"{row:03}" for row in range(60)])
    expected = list(lt.lm("y ~ x", toy).coef)
    assert list(lt.lm("y ~ . - id", data).coef) == expected
    assert list(lt.lm("y ~ .^2", toy[["y", "x"]]).coef) == expected
    assert list(lt.lm("y ~ as.numeric(x)", data.astype({"x": str})).coef) == expected


def test_dates_and_numbers_are_not_taken_for_each_other(toy):
    days = pd.date_range("2024-01-01", periods=60)
    fit = lt.lm('y ~ day + I(day >= "2024-01-21")', toy.assign(day=days))
    assert fit.model_matrix.iloc[:, 2].sum() == 40
    assert fit.predict({"day": "2024-01-05"})[0] == pytest.approx(fit.fitted[4])
    with pytest.raises(lt.LmteachError, match="day held dates in the fit"):
        fit.predict({"day": 2025})
    with pytest.raises(lt.LmteachError, match="x held numbers in the fit"):
        lt.lm("y ~ x", toy).predict({"x": days})
    by_day = lt.lm("y ~ factor(day)", toy.assign(day=days[:2].repeat(30)))
    assert by_day.levels == {"factor(day)": ["2024-01-01", "2024-01-02"]}


def test_a_long_column_of_python_strings_gives_the_same_levels():
    # Equal words that are different objects, and two kinds of gap.
    words = np.array(["ab", "".join(["a", "b"]), "cd", None, np.nan] * 2000, dtype=object)
    fit = lt.lm("y ~ k", pd.DataFrame({"k": pd.Series(words, dtype=object), "y": range(10_000)}))
    assert (fit.levels, fit.nobs) == ({"k": ["ab", "cd"]}, 6000)
    assert fit.coef["kcd"] == pytest.approx(1.5)
