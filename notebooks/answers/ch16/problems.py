"""Model answers to the written problems on choosing a model."""

import numpy as np
import pandas as pd
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P16.1",
    points=[
        "You reduced the comparison of AICs to one about the ratio of the two RSS.",
        "You wrote that ratio in terms of F, and used F = t².",
        "You found the limit t² > 2, which matches a p-value of [[aic_level:.3f]].",
        "You found that BIC's level is about [[bic_level:.3f]], and falls as n grows.",
    ],
)
def aic_as_a_test() -> None:
    r"""Write $R_1$ for the larger model's RSS, and $R_0$ for the smaller's. AIC prefers the larger
    when

    $$
    n \log(R_1 / n) + 2p < n \log(R_0 / n) + 2(p - 1) .
    $$

    Collect the logs on one side, to get $n \log(R_0 / R_1) > 2$. Divide by $n$ and undo the log:
    $R_0 / R_1 > \exp(2/n)$. The F statistic for one column is

    $$
    t^2 = F = \frac{R_0 - R_1}{R_1 / (n - p)} = (n - p) \left( \frac{R_0}{R_1} - 1 \right) .
    $$

    So the condition is $t^2 > (n - p)(\exp(2/n) - 1)$. For small $u$, $\exp(u) - 1$ is close to
    $u$. The threshold is then about $2(n - p)/n$, which tends to 2 if $p$ stays fixed. With many
    observations $t$ is nearly normal, and $|t| > \sqrt 2$ has probability [[aic_level:.3f]]. AIC
    keeps about one irrelevant column in six, however large the sample is.

    For BIC, put $\log n$ in place of 2. With 1,000 rows it needs about $|t| >$ [[bic_t:.2f]], or a
    p-value under [[bic_level:.3f]]. That level falls towards zero as $n$ grows.
    """
    aic_level = 2 * stats.norm.sf(np.sqrt(2))
    bic_t = np.sqrt(np.log(1000))
    bic_level = 2 * stats.norm.sf(bic_t)


@exercise.problem(
    "P16.2",
    points=[
        "You said that a dropped predictor has not been shown to have no effect.",
        "You showed that, with all the homes, larger lots do go with higher prices.",
        "You said that a p-value from the rows that were searched is too small.",
        "You separated predicting a price from changing it, and named a possible confounder.",
    ],
)
def reply_to_an_agent() -> None:
    r"""The search asked only whether the lot helps to guess a price, given 100 sales and the other
    columns. A real but modest effect can easily fail that test. With all the homes, and our six
    main predictors held fixed, an extra 10,000 square feet of land goes with a price that is
    [[lot_gain:.1%]] higher (95% interval [[lot_low:.1%]] to [[lot_high:.1%]]). A few huge lots
    reduce that figure: among lots under 30,000 square feet it is [[ordinary_gain:.1%]].

    The fireplace's p-value came from the same sales that chose the model, so it overstates the
    evidence. As it happens, the larger sample agrees that homes with one more fireplace sell for
    more, by about [[fire_gain:.0%]].

    But that compares different homes. Those with fireplaces may be better built, or in better
    streets, and the model holds neither fixed. Putting in a fireplace would not improve the
    building or the street. So a fireplace is a useful predictor of a home's price, but we have not
    learnt what adding one would earn.
    """
    homes = lt.load("ames").query("Gr_Liv_Area <= 4000")
    main = "Gr_Liv_Area + Year_Built + Total_Bsmt_SF + Garage_Cars + Fireplaces + Year_Remod_Add"
    fit = lt.lm(f"log(Sale_Price) ~ {main} + Lot_Area", homes)
    lot_gain = np.exp(10_000 * fit.coef["Lot_Area"]) - 1
    intervals = fit.confint().tidy().set_index("term")
    lot_low, lot_high = np.exp(10_000 * intervals.loc["Lot_Area", ["conf_low", "conf_high"]]) - 1
    fire_gain = np.exp(fit.coef["Fireplaces"]) - 1

    ordinary = fit.update(data=homes[homes["Lot_Area"] < 30_000])
    ordinary_gain = np.exp(10_000 * ordinary.coef["Lot_Area"]) - 1


@exercise.problem(
    "P16.3",
    points=[
        "You chose the predictor afresh in each repetition.",
        "You found a mean slope near [[same_slope:.1f]] on the rows that chose it.",
        "You found coverage far below 95% on those rows, and close to it on fresh ones.",
        "You explained that the chosen predictor has the largest estimation error.",
    ],
)
def winners_curse() -> None:
    r"""On the observations used to choose it, the predictor's slope averages [[same_slope:.2f]],
    and its interval covers the truth in [[same_cover:.0%]] of the runs. On new observations it
    averages [[fresh_slope:.2f]], and covers in [[fresh_cover:.0%]].

    Each of the 20 slopes is the same true value plus an estimation error. Any one of them, named in
    advance, is unbiased: the other predictors are independent of it, so leaving them out only adds
    noise. But taking the largest means taking the one with the largest estimation error. New
    observations have new errors, so the overestimate is not repeated. This is regression to the
    mean, and it is one reason why a striking finding often shrinks when the study is repeated.
    """
    rng = np.random.default_rng(16)
    runs = []
    for _ in range(500):
        X = rng.normal(size=(100, 20))
        y = X @ np.full(20, 0.2) + rng.normal(size=100)
        # Row 0 of the table holds y's correlation with itself, and then with each predictor.
        correlations = np.corrcoef(y[:50], X[:50].T)[0, 1:]
        both = pd.DataFrame({"x": X[:, correlations.argmax()], "y": y})
        for part, rows in [("same", both.iloc[:50]), ("fresh", both.iloc[50:])]:
            fit = lt.lm("y ~ x", rows)
            low, high = fit.confint().tidy()[["conf_low", "conf_high"]].to_numpy()[1]
            runs.append({"part": part, "slope": fit.coef["x"], "covers": low < 0.2 < high})

    averages = pd.DataFrame(runs).groupby("part").mean()
    same_slope, same_cover = averages.loc["same"]
    fresh_slope, fresh_cover = averages.loc["fresh"]


@exercise.problem(
    "P16.4",
    points=[
        "You set 2010 aside first, and used it only once.",
        "You dealt with the rare neighbourhoods without looking at their prices.",
        "You compared the candidates on the same held-out rows.",
        "You gave the final error as a factor or a percentage, and looked at the largest errors.",
        "You explained why more rows favour a larger model.",
    ],
)
def valuer_with_more_data() -> None:
    r"""Here is one good analysis. A neighbourhood with a single sale cannot be predicted once that
    sale is held out, so those with under 20 earlier sales are merged as "Other". The task is to
    predict a later year, so the candidates are fitted to 2006 to 2008 and compared on 2009.

    | Candidate | MSE on 2009 |
    |---|---|
    | The chapter's six predictors | [[small_mse:.4f]] |
    | With lot, bedrooms, building type and air conditioning | [[medium_mse:.4f]] |
    | With neighbourhood too | [[large_mse:.4f]] |

    The largest predicts best, though it has [[count]] coefficients. Each adds a variance of about
    $\sigma^2 / n$, and $n$ is now in the thousands.

    Refitted to all four years, it scores [[final_mse:.4f]] on 2010. Half of those homes are
    predicted to within a factor of [[median_factor:.2f]]. The largest prediction error, for a home
    that sold for [[worst_price:,]] dollars, supplies [[worst_share:.0%]] of the squared error. It
    stays in the score, since such sales will happen again, but it shows that an MSE is itself
    uncertain. None of this shows how the model would do in another town, or after a sudden change
    in the market.
    """
    homes = lt.load("ames").query("Gr_Liv_Area <= 4000").copy()
    homes["log_price"] = np.log(homes["Sale_Price"])
    year = homes["Year_Sold"]
    sales = homes.loc[year < 2010, "Neighborhood"].value_counts()
    is_common = homes["Neighborhood"].isin(sales.index[sales >= 20])
    homes["area"] = np.where(is_common, homes["Neighborhood"], "Other")

    six = "Gr_Liv_Area + Year_Built + Total_Bsmt_SF + Garage_Cars + Fireplaces + Year_Remod_Add"
    small = lt.lm("log_price ~ " + six, homes[year < 2009])
    more = "log(Lot_Area) + Bedroom_AbvGr + Bldg_Type + Central_Air"
    medium = small.update(". ~ . + " + more, homes[year < 2009])
    large = medium.update(". ~ . + area", homes[year < 2009])
    check = homes[year == 2009]
    small_mse = ((check["log_price"] - small.predict(check)) ** 2).mean()
    medium_mse = ((check["log_price"] - medium.predict(check)) ** 2).mean()
    large_mse = ((check["log_price"] - large.predict(check)) ** 2).mean()

    final = large.update(data=homes[year < 2010])
    count = len(final.coef)
    last = homes[year == 2010]
    errors = (last["log_price"] - final.predict(last)).abs()
    final_mse = (errors**2).mean()
    median_factor = np.exp(errors.median())
    worst_price = last["Sale_Price"].iloc[errors.argmax()]
    worst_share = errors.max() ** 2 / (errors**2).sum()
