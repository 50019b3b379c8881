"""Exercises on clustered rows, and on rows in time order."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

VARIANCE = "What dependence does to a standard error"
AVERAGING = "When averaging is right"
FIXED = "Fixed effects"
CLUSTERED = "Cluster-robust standard errors"
TIME = "Rows in time order"
NEWEY_WEST = "Newey-West standard errors"
GLS = "Generalised least squares"
INTRACLASS = "The intraclass correlation"
SPLIT_PLOTS = "Split plots and repeated measures"


@exercise.value(
    "20.1",
    hints=[
        "Find the design effect first. Its m is the size of one cluster.",
        "Divide the number of pupils by 1 + (m − 1)ρ.",
    ],
)
def effective_pupils() -> object:
    """The design effect is 1 + 24 × 0.2. Even a small correlation greatly reduces the effective
    sample size, because each pupil has so many classmates."""
    design_effect = 1 + (25 - 1) * 0.2
    return 20 * 25 / design_effect


effective_pupils.mistake(
    lambda design_effect: design_effect,
    "That is the design effect. Divide the number of pupils by it.",
    reread=VARIANCE,
)
effective_pupils.mistake(
    lambda: 500 / (1 + 19 * 0.2),
    "You took m as the number of classes. It is the number of pupils in one.",
    reread=VARIANCE,
)
effective_pupils.mistake(
    lambda: 500 / (1 + 25 * 0.2), "Each pupil has m − 1 classmates, not m.", reread=VARIANCE
)


@exercise.value(
    "20.2",
    hints=[
        'Group by `["school", "area"]`, with `observed=True`. Average, then `reset_index()`.',
        "Fit `read ~ area` to the 79 means. Inner-city is the baseline, so read off `arearural`.",
    ],
)
def school_means() -> object:
    """Area never changes within a school, so the schools' means lose nothing about it. The
    standard error then rests on 79 schools, and not on thousands of pupils."""
    pupils = lt.load("star")
    schools = pupils.groupby(["school", "area"], observed=True)["read"].mean().reset_index()
    areas = lt.lm("read ~ area", schools).tidy().set_index("term")
    return areas.loc["arearural", "std_error"]


school_means.mistake(
    lambda pupils: lt.lm("read ~ area", pupils).tidy()["std_error"][2],
    "That counts each pupil as independent. Fit to one mean for each school.",
    reread=AVERAGING,
)
school_means.mistake(
    lambda areas: areas.loc["arearural", "estimate"],
    "That is the difference itself. Give its standard error.",
    reread=AVERAGING,
)


def _confounded_clusters(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    group = rng.permutation(np.repeat(np.arange(4), [3, 4, 6, 7]))
    x = 2.0 * group + rng.normal(size=20)
    return x, 2 * x - 7 * group + rng.normal(size=20), group.astype(float)


@exercise.function(
    "20.3",
    inputs=_confounded_clusters,
    hints=[
        '`pd.Series(x).groupby(group).transform("mean")` gives each row the mean of its group.',
        "Centre x and y by those means. Divide the sum of products by the sum of squares of x.",
    ],
)
def within_slope(x: Array, y: Array, group: Array) -> object:
    """Centring within each group removes that group's intercept. What is left is a line through
    the origin, with the slope of the model that has the factor."""
    x_centred = x - pd.Series(x).groupby(group).transform("mean")
    y_centred = y - pd.Series(y).groupby(group).transform("mean")
    return (x_centred * y_centred).sum() / (x_centred**2).sum()


within_slope.mistake(
    lambda x, y, group: np.polyfit(x, y, 1)[0],
    "That is the slope of one line through all the rows. Centre on each group's own means.",
    reread=FIXED,
)
within_slope.mistake(
    lambda x, y, group: np.mean(
        [np.polyfit(x[group == label], y[group == label], 1)[0] for label in np.unique(group)]
    ),
    "That is the plain mean of the groups' slopes. Fixed effects give more weight to a group whose "
    "x varies more: fit one line to all the centred rows.",
    reread=FIXED,
)


@exercise.choice(
    "20.4",
    hints=[
        "Fixed effects compare each person only with themselves.",
        "What is left of the drug's column after you subtract each person's mean of it?",
    ],
)
def constant_within_people() -> str:
    """The drug's column is the sum of nine people's indicators, so it is aliased, and its
    coefficient is NA. If you write `drug` first, one person's column gets the NA instead. The
    number beside `drug` is then only the gap between two people. To estimate the drug's effect,
    compare the means of all 18."""
    return "c"


constant_within_people.option(
    "a", "Nobody was measured both with and without the drug. What is compared?", reread=FIXED
)
constant_within_people.option(
    "b", "That describes the model without `Subject`. With it, more is lost.", reread=FIXED
)


@exercise.value(
    "20.5",
    hints=[
        "Add within each cluster first. Then square the three subtotals, and add those.",
        "Here G = 3, n = 6 and p = 2. Finish with a square root.",
    ],
)
def clustered_by_hand() -> object:
    """The subtotals are 3, −4 and 1, whose squares sum to 26. Products of one sign reinforce each
    other within a cluster, and products of opposite signs cancel."""
    products = np.array([[1, 2], [-3, -1], [2, -1]])
    squared_subtotals = products.sum(axis=1) ** 2
    fractions = 3 / 2 * 5 / 4
    return np.sqrt(fractions * squared_subtotals.sum())


clustered_by_hand.mistake(
    lambda products, fractions: np.sqrt(fractions * (products**2).sum()),
    "You squared each row's product, which loses the covariances. Add within clusters first.",
    reread=CLUSTERED,
)
clustered_by_hand.mistake(
    lambda squared_subtotals: np.sqrt(squared_subtotals.sum()),
    "You left out the two fractions, G/(G − 1) and (n − 1)/(n − p).",
    reread=CLUSTERED,
)
clustered_by_hand.mistake(
    lambda answer: answer * np.sqrt(6 / 5),
    "The second fraction has n − 1 on top, not n.",
    reread=CLUSTERED,
)
clustered_by_hand.mistake(
    lambda answer: answer * np.sqrt(2 / 3),
    "The first fraction is G/(G − 1). You left it out, or divided by G.",
    reread=CLUSTERED,
)
clustered_by_hand.mistake(
    lambda answer: answer**2, "That is the variance. Take its square root.", reread=CLUSTERED
)


@exercise.value(
    "20.6",
    hints=[
        "The fit is the usual one. Only its standard errors change.",
        "Pass `vcov=lt.cluster(...)`, with the column of counties, to `tidy`.",
    ],
)
def districts_in_counties() -> object:
    """Districts in one county tend to have residuals of the same sign, so the clustered
    standard error is about a third larger than the usual one."""
    districts = lt.load("caschools")
    lunches = lt.lm("math ~ lunch", districts)
    return lunches.tidy(vcov=lt.cluster(districts["county"]))["std_error"][1]


districts_in_counties.mistake(
    lambda lunches: lunches.tidy()["std_error"][1],
    "That is the usual standard error, which takes the districts as independent.",
    reread=CLUSTERED,
)
districts_in_counties.mistake(
    lambda lunches: lunches.tidy(vcov="HC3")["std_error"][1],
    "HC3 allows unequal variances, but no covariances. Cluster by county.",
    reread=CLUSTERED,
)


@exercise.value(
    "20.7",
    hints=[
        "Six residuals have five steps between them.",
        "Divide the sum of the squared steps by the sum of the squared residuals.",
    ],
)
def durbin_watson_by_hand() -> object:
    """The steps are −1, 0, −2, −1 and 1, so d = 7/12. That is well below 2, as neighbouring
    residuals are alike."""
    residuals = np.array([2, 1, 1, -1, -2, -1])
    changes = np.diff(residuals)
    return (changes @ changes) / (residuals @ residuals)


durbin_watson_by_hand.mistake(
    lambda residuals: (residuals[1:] @ residuals[:-1]) / (residuals @ residuals),
    "That is the autocorrelation r. The statistic d uses the squared steps.",
    reread=TIME,
)
durbin_watson_by_hand.mistake(
    lambda residuals: 2 - 2 * (residuals[1:] @ residuals[:-1]) / (residuals @ residuals),
    "2 − 2r is only an approximation, and a poor one for six rows. Use the squared steps.",
    reread=TIME,
)


@exercise.value(
    "20.8",
    hints=[
        "The days are already in order, and neither column has a gap.",
        "Pass `vcov=lt.newey_west(4)` to `tidy`.",
    ],
)
def windy_days() -> object:
    """Warm days tend to follow warm days, and the same is partly true of windy days. So the terms
    of nearby days usually have the same sign, and the standard error grows."""
    weather = lt.lm("Temp ~ Wind", lt.load("airquality"))
    return weather.tidy(vcov=lt.newey_west(4))["std_error"][1]


windy_days.mistake(
    lambda weather: weather.tidy()["std_error"][1],
    "That is the usual standard error, which takes the days as independent.",
    reread=NEWEY_WEST,
)
windy_days.mistake(
    lambda weather: weather.tidy(vcov=lt.newey_west(4))["std_error"][0],
    "That belongs to the intercept. The slope is in the next row.",
    reread=NEWEY_WEST,
)


@exercise.value(
    "20.9",
    hints=[
        "From each value but the first, subtract ρ times the original value before it.",
        "Multiply the first value by √(1 − ρ²).",
    ],
)
def whiten_by_hand() -> object:
    """The first value is multiplied by √(1 − 0.36) = 0.8. Each of the others loses the part that
    was carried over from the value before."""
    series = np.array([10, 12, 11, 15])
    later = series[1:] - 0.6 * series[:-1]
    return np.append(np.sqrt(1 - 0.6**2) * series[0], later)


whiten_by_hand.mistake(
    lambda later: np.append(10, later),
    "The first value must be rescaled, or its error has too large a variance.",
    reread=GLS,
)
whiten_by_hand.mistake(
    lambda later: np.append(10 * (1 - 0.6**2), later),
    "The first value is multiplied by the square root of 1 − ρ².",
    reread=GLS,
)


@exercise.choice(
    "20.10",
    hints=[
        "How many independent units does each choice give?",
        "Try ρ = 0.1 in the design effect, and compare the effective sample sizes.",
    ],
)
def more_clusters() -> str:
    """However many patients are recorded, a hospital's random effect stays in its mean. Only more
    hospitals reduce that part of the variance, so doubling them nearly halves the variance."""
    return "b"


more_clusters.option(
    "a",
    "Doubling m doubles n, but it nearly doubles the design effect too.",
    reread=VARIANCE,
)
more_clusters.option(
    "c", "That interval would be narrower, but not valid: HC3 ignores clusters.", reread=VARIANCE
)


@exercise.value(
    "20.11",
    hints=[
        "The difference of the mean squares estimates m times the variance between clusters.",
        "Divide the variance between clusters by the sum of the two variance components.",
    ],
)
def intraclass_correlation() -> object:
    """The variance within clusters is 20, and the variance between them is (70 − 20) / 5 = 10. So
    a third of an observation's variance is shared with its cluster."""
    between = (70 - 20) / 5
    return between / (between + 20)


intraclass_correlation.mistake(
    lambda: 70 / (70 + 20),
    "The mean square between clusters is not their variance. Subtract 20, and divide by m.",
    reread=INTRACLASS,
)
intraclass_correlation.mistake(
    lambda: 50 / (50 + 20),
    "The difference of the mean squares is m times the variance between clusters. Divide by 5.",
    reread=INTRACLASS,
)
intraclass_correlation.mistake(
    lambda between: between / 20,
    "Divide by the total variance, which is the sum of both components.",
    reread=INTRACLASS,
)


@exercise.value(
    "20.12",
    hints=[
        "Which factor was assigned to whole ovens, and which varies within an oven?",
        "Divide a whole-plot term by the mean square for ovens, and the other by the residual one.",
    ],
)
def split_plot_tests() -> object:
    """The ovens are the whole plots, so temperature is tested against the variation between ovens.
    Recipes are compared within an oven, so they are tested against the residual mean square."""
    f_temperature = 120 / 30
    f_recipe = 45 / 5
    return f_temperature, f_recipe


split_plot_tests.mistake(
    lambda f_recipe: (120 / 5, f_recipe),
    "Temperature was assigned to whole ovens. Test it against the mean square for ovens.",
    reread=SPLIT_PLOTS,
)
split_plot_tests.mistake(
    lambda f_temperature: (f_temperature, 45 / 30),
    "Differences between ovens cancel when recipes are compared. Use the residual mean square.",
    reread=SPLIT_PLOTS,
)
