"""Tests of a fit's assumptions: Breusch and Pagan's, Durbin and Watson's, and the outlier test."""

from lmteach.display.blocks import Equation
from lmteach.display.markup import name
from lmteach.explanation.exact_zeros import zap
from lmteach.explanation.least_squares import fitting_code
from lmteach.explanation.program import root_weights
from lmteach.explanation.working import Working, equals_p, fraction, freedom, number, root
from lmteach.inference.diagnostics import BreuschPagan, DurbinWatson, OutlierTest
from lmteach.model import Model

# For each alternative: its words, and its p-value in terms of the chance of a smaller statistic.
_ALTERNATIVES = {
    "greater": ("a $DW$ this small or smaller", "below"),
    "less": ("a $DW$ this large or larger", "1 - below"),
    "two.sided": ("the nearer tail of $DW$, doubled", "2 * min(below, 1 - below)"),
}


def _residuals(work: Working, model: Model, test: str) -> str:
    """Set the title, and start a program that finds the residuals. Gives their words."""
    work.title = f"{test} of {name(model.formula)}"
    fitting_code(work, model)
    scaled = ", each times the root of its weight" if model.weights.are_given else ""
    return f"Take the $n = {model.nobs}$ residuals $e_i${scaled}."


def explain_breusch_pagan(work: Working, test: BreuschPagan) -> None:
    residuals = _residuals(work, test.model, "The Breusch-Pagan test")
    r_squared = float(zap(test.r_squared, 1e-20))
    statistic = number(test.statistic if r_squared else 0)
    work.step(
        "Regress the squared residuals",
        f"{residuals} A squared residual is a rough estimate of its row's variance. Regress the "
        "squares on the model's columns and a constant. If the variance is the same everywhere, "
        "that regression explains little.",
        Equation(rf"BP = n R^2 = {test.model.nobs} \times {number(r_squared)} = {statistic}"),
    )
    work.step(
        "The test",
        f"With equal variance, $BP$ is nearly chi-squared on {freedom(test.df)}, one for each of "
        "that regression's slopes. The test detects only a variance that rises or falls along "
        "those columns, so look at the residual plot too.",
        Equation(rf"P(\chi^2_{{{test.df}}} \ge {statistic}) {equals_p(test.p_value)}"),
    )
    work.code(f"""
        # The columns have no weights here. Centring both sides stands in for the constant.
        squares, A = e**2 - np.mean(e**2), X / {root_weights(test.model)}[:, None]
        A = A[:, np.ptp(A, axis=0) > 1e-14 * np.abs(A).max(axis=0)]
        A = (A - A.mean(axis=0)) / A.std(axis=0)
        explained = A @ np.linalg.lstsq(A, squares, rcond=1e-10)[0]
        statistic = n * (explained @ explained) / (squares @ squares)
        p_value = stats.chi2.sf(statistic, {test.df})
    """)


def explain_durbin_watson(work: Working, test: DurbinWatson) -> None:
    residuals, rss = _residuals(work, test.model, "The Durbin-Watson test"), test.model.rss
    event, tail = _ALTERNATIVES[test.alternative]
    autocorrelation = number(float(zap(test.autocorrelation, 1e-12)))
    work.step(
        "Compare neighbours",
        f"{residuals} They must be in time order. If each resembles the one before it, their "
        "differences are small. $DW$ runs from 0 to 4, and is near $2(1 - r)$, where "
        f"$r = {autocorrelation}$ is the correlation of each residual with the one before.",
        Equation(
            r"DW = \frac{\sum (e_i - e_{i-1})^2}{\sum e_i^2} = "
            f"{fraction(test.statistic * rss, rss)} = {number(test.statistic)}"
        ),
    )
    work.step(
        "The test",
        "Residuals are slightly correlated even when the errors are not, so the distribution of "
        f"$DW$ depends on $X$. For independent normal errors, the p-value is the chance of "
        f"{event}.",
        Equation(rf"\text{{p-value}} {equals_p(test.p_value)}"),
    )
    work.code(f"""
        def durbin_watson(r):
            return np.sum(np.diff(r) ** 2) / (r @ r)

        statistic, autocorrelation = durbin_watson(e), e[1:] @ e[:-1] / (e @ e)
        # The residuals of pure noise give the p-value by simulation, to about two decimal places.
        rng = np.random.default_rng(1)
        draws = (rng.normal(size=n) for _ in range(20_000))
        below = np.mean([durbin_watson(z - Q @ (Q.T @ z)) <= statistic for z in draws])
        p_value = {tail}
    """)


def explain_outlier_test(work: Working, test: OutlierTest) -> None:
    model, i, t = test.model, test.position, test.statistic
    residuals = _residuals(work, model, "The outlier test")
    e, hat = model.weighted_residuals, model.hat
    sigma = e[i] / t / (1 - hat[i]) ** 0.5
    working = fraction(e[i], f"{number(sigma)} {root(f'1 - {number(hat[i])}')}")
    work.step(
        "Studentise the residuals",
        f"{residuals} Divide each by its standard error, which depends on its leverage $h_i$. An "
        r"outlier would inflate $\hat\sigma$, so $\hat\sigma_{(i)}$ comes from the fit without "
        f"row $i$. The largest in size is that of row {name(str(test.row))}.",
        Equation(
            rf"t = \frac{{e_i}}{{\hat\sigma_{{(i)}} \sqrt{{1 - h_i}}}} = {working} = {number(t)}"
        ),
    )
    work.step(
        "The test",
        "For a row chosen in advance, $t$ follows Student's $t$ on "
        f"{freedom(model.df_residual - 1)}. This row was picked as the most extreme of "
        f"{test.count:,}, so Bonferroni's rule multiplies its p-value by that number. A small "
        "result is a reason to check the row, not to delete it.",
        Equation(
            rf"p = P(|T| \ge {number(abs(t))}) {equals_p(test.p_unadjusted)} \qquad "
            rf"\min(1, {test.count} \times p) {equals_p(test.p_value)}"
        ),
    )
    work.code("""
        leverage = np.sum(Q**2, axis=1)
        r, leverage = e[leverage < 1 - 1e-12], leverage[leverage < 1 - 1e-12]
        sigma_without = np.sqrt(np.maximum(rss - r**2 / (1 - leverage), 0) / (n - p - 1))
        student = r / (sigma_without * np.sqrt(1 - leverage))
        statistic = student[np.abs(student).argmax()]
        p_unadjusted = 2 * stats.t.sf(abs(statistic), n - p - 1)
        p_value = min(1, len(r) * p_unadjusted)
    """)
