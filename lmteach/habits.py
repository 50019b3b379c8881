"""R's and statsmodels' spellings, and ours for each. The phrasebook prints the same table."""

import functools
import inspect
from collections.abc import Callable
from typing import Literal, ParamSpec, TypeVar

from lmteach.errors import LmteachError, suggestion

Place = Literal["function", "attribute", "keyword", "formula"]
_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


FOR_GROUPED_ROWS = (
    "one of two models. If any predictor differs only between groups, as when each subject has one "
    'treatment, leave the group out of the formula and pass vcov=lt.cluster(data["group"]), or '
    "with few groups fit one mean for each. If they all vary within groups, add the group as a "
    "term, as in y ~ x + factor(group), and cluster too if their effects may differ by group. For "
    "a mixed model, see statsmodels' smf.mixedlm"
)
# smf.glm is not offered: it needs a family, and it models the first level of a text response.
_FOR_OTHER_RESPONSES = (
    'statsmodels, as lmteach fits by least squares only: smf.logit("y ~ x", data).fit() where y '
    "holds the numbers 0 and 1, or smf.poisson for counts"
)
_OTHER_ERRORS = 'vcov="HC3" for unequal variances, or vcov=lt.cluster(labels) for grouped rows'


def _new_column(method: str) -> str:
    return (
        f'a new column, from rows in time order: data["x"].{method}() for one series, or '
        f'data.groupby("id")["x"].{method}() for several'
    )


# For each place, the names that people bring from elsewhere, and what to type instead.
HABITS: dict[Place, dict[str, str]] = {
    "function": {
        "ols OLS aov": 'lt.lm("y ~ x", data)',
        "wls WLS": 'lt.lm("y ~ x", data, weights="w")',
        "summary": "fit.summary()",
        "tidy": "fit.tidy()",
        "coeftest": f"fit.tidy(), with {_OTHER_ERRORS}",
        "glance AIC BIC logLik": "fit.glance()",
        "coef coefficients": "fit.coef",
        "confint": "fit.confint()",
        "predict": "fit.predict(new)",
        "fitted": "fit.fitted",
        "resid residuals": "fit.residuals",
        "vcov": "fit.vcov",
        "vcovHC": 'fit.tidy(vcov="HC3")',
        "hatvalues rstandard rstudent cooks_distance dffits influence": "fit.influence()",
        "plot": "lt.plot.diagnostics(fit), or lt.plot.fit(fit)",
        "qqnorm qqplot": "lt.plot.qq(fit)",
        "avPlot avPlots": 'lt.plot.added_variable(fit, "x")',
        "Anova": "lt.anova(fit, type=2)",
        "anova_lm": "lt.anova(fit), with type= for typ=",
        "TukeyHSD tukeyhsd pairwise_tukeyhsd": 'lt.pairwise(fit, "group")',
        "pairs": 'lt.pairwise(fit, "group") for means, or pandas.plotting.scatter_matrix(data)',
        "emmeans lsmeans": 'lt.means(fit, "group")',
        "linearHypothesis": 'lt.f_test(fit, "a = b")',
        "bptest ncvTest het_breuschpagan": "lt.bp_test(fit)",
        "dwtest durbinWatsonTest durbin_watson": "lt.dw_test(fit)",
        "outlierTest": "lt.outlier_test(fit)",
        "dfbetas": "fit.dfbetas()",
        "vcovCL": 'fit.tidy(vcov=lt.cluster(data["group"]))',
        "NeweyWest": "fit.tidy(vcov=lt.newey_west(4))",
        "update": 'fit.update(". ~ . + z", data)',
        "add1": 'lt.anova(fit, fit.update(". ~ . + z", data))',
        "stepAIC": "lt.step(fit)",
        "regsubsets leaps": "lt.best_subsets(fit)",
        "cv_glm cross_val_score": "lt.cross_validate(fit)",
        "termplot crPlots": "lt.plot.terms(fit)",
        "bs ns poly": 'a term of the formula, as in "y ~ ns(x, df = 4)"',
        "modelsummary stargazer summary_col": "lt.compare(small, large)",
        "kable xtable": "result.to_latex(), .to_markdown() or .to_html()",
        "shapiro_test levene_test": "scipy.stats.shapiro(fit.residuals), or scipy.stats.levene",
        "t_test ttest": 'lt.lm("y ~ group", data).summary() for two independent groups, with '
        'vcov="HC2" if their variances differ. For pairs, fit "I(after - before) ~ 1"',
        "cor corr": "lt.cor_test(x, y)",
        "Boot boot": "lt.bootstrap(fit)",
        "read_csv read_excel": 'lt.read_table("file.csv")',
        "emtrends": 'lt.pairwise(fit, "x", at={"x": [0, 1]}, within="group") for the slopes of '
        "straight lines",
        "ridge lasso glmnet": "the code of chapter 18, or scikit-learn on standardised columns",
        "glm logit": _FOR_OTHER_RESPONSES,
        "lmer mixedlm": "statsmodels' smf.mixedlm, as lmteach fits by least squares only",
    },
    "attribute": {
        "params coefficients": "fit.coef",
        "coef_ intercept_": "fit.coef, which holds both the intercept and the slopes",
        "resid": "fit.residuals",
        "fittedvalues fitted_values": "fit.fitted",
        "bse": 'fit.tidy()["std_error"]',
        "tvalues": 'fit.tidy()["statistic"]',
        "pvalues": 'fit.tidy()["p_value"]',
        "conf_int": "fit.confint()",
        "cov_params": "fit.vcov",
        "rsquared r2": "fit.r_squared",
        "score": "fit.r_squared for the fitted rows, or lt.cross_validate(fit) for new ones",
        "rsquared_adj": "fit.adj_r_squared",
        "ssr deviance": "fit.rss",
        "scale mse_resid": "fit.sigma ** 2",
        "df_resid": "fit.df_residual",
        "aic bic llf fvalue f_pvalue": "fit.glance()",
        "get_influence hat": "fit.influence()",
        "get_prediction": 'fit.predict(new, interval="confidence")',
        "get_robustcov_results": f"fit.summary(), with {_OTHER_ERRORS}",
        "anova": "lt.anova(fit)",
        "t_test": 'lt.glht(fit, "a = b")',
        "f_test wald_test": 'lt.f_test(fit, "a = b")',
        "plot": "lt.plot.diagnostics(fit), or lt.plot.fit(fit)",
        "model exog": "fit.model_matrix, or fit.frame",
        "xlevels": "fit.levels",
        "fit": 'lt.lm("y ~ x", data), which is already the fit',
    },
    "keyword": {
        "subset": 'the rows themselves, as in lt.lm("y ~ x", data[data["x"] > 0])',
        "offset": 'a term of the formula, as in "y ~ x + offset(z)"',
        "na_action missing": "nothing, as rows with missing values are always dropped",
        "newdata exog": "new=, as in fit.predict(new=rows)",
        "conf_level": "level=, as in level=0.95",
        "alpha": "level=, which is 1 - alpha, as in level=0.95",
        "se_fit": "std_error=True",
        "scope": "the largest model as the fit, and keep= for the smallest",
        "k K": 'criterion="aic" or "bic" in lt.step, and folds= in lt.cross_validate',
        "nvmax": "max_size=",
        "delimiter": 'sep= in lt.read_table, as in sep=";"',
        "test trace": "nothing, as the table always shows its tests and steps",
        "typ": "type=, as in type=2",
        "cov_type robust white_adjust": _OTHER_ERRORS,
        "linfct": 'the hypotheses second, as in lt.glht(fit, "b - a = 0")',
        "family": _FOR_OTHER_RESPONSES,
    },
    "formula": {
        "cbind": "one response to a fit, and + between predictors. Counts of successes and "
        "failures need a binomial model, which statsmodels fits",
        "Q": "backticks, as in `body mass`",
        "Treatment": 'relevel(group, "control")',
        "Sum Helmert Poly": 'contrasts={"group": "sum"} as an argument of lt.lm',
        "center standardize": "scale(x, scale = FALSE), or scale(x)",
        "lag shift": _new_column("shift"),
        "diff": _new_column("diff"),
        "cumsum": _new_column("cumsum"),
        "cr s lo": "ns(x, df = 4)",
        "ln": "log(x)",
        "Error": FOR_GROUPED_ROWS,
    },
}


class UnknownNameError(LmteachError, AttributeError):
    """A name that lmteach spells in another way, or does not have."""


class WrongArgumentsError(LmteachError, TypeError):
    """A call with an unknown keyword, or with too few or too many arguments."""


def advice(name: str, place: Place = "attribute") -> str | None:
    """A sentence that gives our spelling for a name from elsewhere.

    >>> advice("params")
    'In its place, use fit.coef.'
    """
    for theirs, ours in HABITS[place].items():
        if name.replace(".", "_") in theirs.split():
            return f"In its place, use {ours}."
    return None


def phrasebook() -> str:
    """The whole table, as Markdown."""
    forms = {"function": "{}()", "attribute": "fit.{}", "keyword": "{}=", "formula": "y ~ {}()"}
    lines = ["| If you type | The reply is to use |", "|---|---|"]
    for place, habits in HABITS.items():
        for theirs, ours in habits.items():
            typed = ", ".join(f"`{forms[place].format(name)}`" for name in theirs.split())
            lines.append(f"| {typed} | `` {ours} `` |")
    return "\n".join(lines)


def with_advice(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """Make a public function reply to arguments that do not fit with what to write instead."""

    @functools.wraps(function)
    def advising(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Returned:
        try:
            return function(*args, **kwargs)
        except TypeError:
            if (reply := _reply_to_arguments(function, args, kwargs)) is None:
                raise
        raise WrongArgumentsError(reply)

    return advising


def _reply_to_arguments(
    function: Callable[..., object], args: tuple[object, ...], kwargs: dict[str, object]
) -> str | None:
    """Why a function cannot be called with these arguments, or None if it can."""
    signature, name = inspect.signature(function), function.__name__
    shown = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    usage = f"It is called as {name}{inspect.Signature(shown)}."
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        known = [each.name for each in shown if each.kind != each.VAR_POSITIONAL]
        unknown = next((keyword for keyword in kwargs if keyword not in known), None)
        if unknown is None:
            return f"{name} cannot take these arguments ({error}). {usage}"
        nearest = suggestion(unknown, known, "arguments") if known else usage
        return f"{name} has no argument {unknown}=. {advice(unknown, 'keyword') or nearest}"
    return None
