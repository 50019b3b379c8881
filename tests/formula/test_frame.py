import re
import textwrap
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lmteach as lt


@pytest.mark.parametrize("form", ["{:.2f} €", "€{:.2f}", "{:.1f} %", "$ {:,.2f}"])
def test_prices_with_a_stray_word_are_refused(form):
    prices = [form.format(10.5 + k) for k in range(30)]
    with pytest.raises(lt.LmteachError, match="row 30 holds 'ask'"):
        lt.lm("y ~ price", {"y": np.arange(31.0) ** 2, "price": [*prices, "ask"]})


def test_dates_left_as_text_are_refused_only_if_used(toy):
    toy["day"] = [f"{k % 12 + 1:02}/{k // 12 + 1:02}/2024" for k in range(60)]
    assert lt.lm("y ~ x", toy).nobs == 60
    with pytest.raises(lt.LmteachError, match="dayfirst"):
        lt.lm("y ~ day", toy)


def test_a_column_of_gaps_is_blamed_and_not_the_factor(toy):
    toy["rare"] = toy["x"].where(toy.index == 0)
    with pytest.raises(lt.LmteachError, match="rare is missing in 59 of 60 rows"):
        lt.lm("y ~ a + rare", toy)
    with pytest.warns(lt.LmteachWarning, match="rare is missing in 59 of 60 rows"):
        lt.lm("y ~ rare", toy).summary()


@pytest.mark.parametrize("rows", [50, 102_650])
@pytest.mark.parametrize(
    "read",
    [
        lambda fit: fit.residuals,
        lambda fit: fit.fitted,
        lambda fit: fit.data,
        lambda fit: fit.frame,
        lambda fit: fit.model_matrix,
        lambda fit: fit.tidy("HC0")["std_error"],
    ],
)
def test_editing_the_array_behind_a_frame_never_changes_the_fit(rows, read):
    rng = np.random.default_rng(0)
    array = rng.normal(size=(rows, 2))
    expected = read(lt.lm("y ~ x", pd.DataFrame(array.copy(), columns=["x", "y"])))
    fit = lt.lm("y ~ x", pd.DataFrame(array, columns=["x", "y"], copy=False))
    array[:, 1] *= -1
    rng.shuffle(array)
    np.testing.assert_allclose(read(fit), expected, rtol=1e-13, atol=1e-14)


def test_a_fit_takes_one_copy_of_its_columns_and_little_more():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 22))).add_prefix("x")
    tracemalloc.start()
    lt.lm("x0 ~ " + " + ".join(data.columns[1:20]), data).tidy()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 1 < peak / (200_000 * 20 * 8) < 1.1


@pytest.mark.parametrize("formula", ["Wind ~ . - Ozone", "Wind ~ Solar.R + Ozone - Ozone"])
def test_a_removed_term_may_not_cost_rows(formula):
    air = lt.load("airquality")
    with pytest.raises(lt.LmteachError, match="cost 35 of the 153 rows") as refusal:
        lt.lm(formula, air)
    keep, leave = (
        eval(x, {"data": air}) for x in re.findall(r"data\.\w+\(.*?\)", str(refusal.value))
    )
    assert (lt.lm("Wind ~ .", keep).nobs, lt.lm(formula, leave).nobs) == (146, 111)


def test_a_removed_term_may_lack_values_in_rows_that_are_dropped_anyway():
    air = lt.load("airquality").assign(again=lambda d: d["Ozone"])
    assert lt.lm("Ozone ~ . - again - Temp", air).nobs == 111


def test_a_summary_names_the_columns_that_cost_rows():
    air = lt.load("airquality")
    assert "values in: Ozone (37), Solar.R (7)\n" in str(lt.lm("Ozone ~ Solar.R", air).summary())
    assert "values in: Ozone (37)\n" in str(lt.lm("Ozone ~ is.na(Solar.R)", air).summary())
    assert "missing" not in str(lt.lm("Wind ~ Temp", air).summary())


@pytest.mark.parametrize(
    "coded", [lambda x: x, lambda x: x.astype("string"), lambda x: x.cat.rename_categories([0, 1])]
)
def test_the_code_for_a_yes_or_no_response_gives_rs_coefficients(coded):
    data = lt.load("penguins").assign(sex=lambda d: coded(d["sex"]))
    with pytest.raises(lt.LmteachError, match="logistic") as refusal:
        lt.lm("sex ~ I(bill_len^2) + species", data)
    found = {"lt": lt, "data": data}
    exec(textwrap.dedent(str(refusal.value).partition("\n")[2]), found)
    coef = found["sm"].Logit(found["y"], found["X"]).fit().params
    np.testing.assert_allclose(coef, [-12.64183, 0.008379306, -7.532744, -6.157572], rtol=1e-5)


def test_a_polars_frame_goes_wherever_a_data_frame_does():
    ours = lt.load("penguins").assign(heavy=lambda d: d["body_mass"] > 4000)
    ours["species"] = lt.relevel(ours["species"], "Gentoo")
    theirs = pl.from_pandas(ours).with_columns(
        pl.col("species").cast(pl.String).cast(pl.Enum(["Gentoo", "Adelie", "Chinstrap"]))
    )
    formula = "bill_dep ~ bill_len + species + sex + heavy"
    a, b = (lt.lm(formula, data, weights=data["year"]) for data in (ours, theirs))
    pd.testing.assert_frame_equal(a.tidy(), b.tidy())
    pd.testing.assert_series_equal(a.predict(ours), b.predict(theirs))
    assert lt.rank(pl.from_pandas(a.model_matrix)) == a.rank
    tests = (lt.cor_test(data["bill_len"], data["bill_dep"]) for data in (ours, theirs))
    assert len(set(map(str, tests))) == 1
    with pytest.raises(lt.LmteachError, match="collect"):
        lt.lm(formula, theirs.lazy())
