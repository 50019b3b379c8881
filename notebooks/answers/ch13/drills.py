"""Drawn questions on transforms: choosing one, reading its coefficients, and undoing it."""

import math
from typing import TYPE_CHECKING

import numpy as np

from lmteach.practice import exercise, exhibits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The cases, the response and predictor, an indicator with its two levels, and a typical fit.
_POWER_LAWS = [
    ("flat", "rent", "area", "central", "in the centre", "in the suburbs", 1.5, 0.7),
    ("fish", "weight", "length", "farmed", "from a farm", "from the wild", -1.9, 2.9),
    ("boat", "price", "length", "new", "that is new", "that is used", 2.4, 2.2),
]


def _power_law(rng: np.random.Generator) -> dict[str, object]:
    case, y, x, flag, yes, no, level, power = _POWER_LAWS[rng.integers(len(_POWER_LAWS))]
    slope, shift = round(power * rng.uniform(0.9, 1.1), 2), round(rng.uniform(0.06, 0.2), 2)
    more = 5 * int(rng.integers(4, 13))
    table = exhibits.table(
        {"Estimate": [round(level + rng.uniform(-0.1, 0.1), 2), slope, shift]},
        ["(Intercept)", f"log10({x})", flag],
    )
    return locals()


@exercise.drawn(
    "D13.1",
    draw=_power_law,
    question="""
    The response in this fit is `log10([[y]])`, a logarithm to base 10. The indicator `[[flag]]` is
    1 for a [[case]] [[yes]], and 0 for one [[no]].

    [[table]]

    The [[x]] of a [[case]] [[yes]] is [[more]]% greater than that of one [[no]]. How many times as
    large is its fitted [[y]]?
    """,
    labels=("ratio of fitted values",),
    hints=[
        "Subtract one fitted equation from the other. A difference of logs is the log of a ratio.",
        "Each term gives a factor, and the factors multiply.",
    ],
)
def ratio_from_logs(slope: float, shift: float, more: int) -> object:
    r"""The [[x]] is multiplied by [[k]], which multiplies the fitted [[y]] by
    $[[k]]^{[[slope]]} = [[by_size:.4f]]$.

    The indicator adds [[shift]] to a base-10 log, which is a factor of
    $10^{[[shift]]} = [[by_group:.4f]]$.

    Terms that add on the log scale multiply on the original one:
    $[[by_size:.4f]] \times [[by_group:.4f]] = [[answer:.3f]]$.
    """
    k = 1 + more / 100
    by_size, by_group = k**slope, 10**shift
    return by_size * by_group


ratio_from_logs.mistake(
    lambda by_size, shift: by_size * math.exp(shift),
    "The exponential undoes a natural log. These logs are to base 10.",
    reread="Reading log coefficients",
)
ratio_from_logs.mistake(
    lambda slope, more, by_group: (1 + slope * more / 100) * by_group,
    "Multiplying a percentage by the slope works only for small changes. For [[more]]%, raise the "
    "predictor's ratio to a power.",
    reread="Reading log coefficients",
)
ratio_from_logs.mistake(
    lambda by_size, by_group: by_size + by_group - 1,
    "You added two percentage rises. The second applies on top of the first, so they compound.",
    reread="Reading log coefficients",
)

_SKEWED_COSTS = [
    ("repair bill (euros)", "a car's age in years", "cars", 4.6, 0.08, 12),
    ("time to settle a claim (days)", "the number of parties", "claims", 2.5, 0.2, 7),
    ("water use (litres a day)", "the number of residents", "homes", 4.7, 0.18, 6),
]


def _log_line(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, cases, level, rise, largest = _SKEWED_COSTS[rng.integers(3)]
    intercept = round(level + rng.uniform(-0.2, 0.2), 2)
    slope, sigma = round(rise * rng.uniform(0.8, 1.2), 3), round(rng.uniform(0.4, 0.85), 2)
    x = int(rng.integers(2, largest))
    return locals()


@exercise.drawn(
    "D13.2",
    draw=_log_line,
    question=r"""
    With $y$ for the [[response]] and $x$ for [[predictor]], a large sample gives the fitted line
    $\log y = [[intercept]] + [[slope]] x$, in natural logs. On that scale the errors are normal,
    with one standard deviation, $\hat\sigma = [[sigma]]$.

    For [[cases]] with $x = [[x]]$, estimate the median of $y$, and then its mean.
    """,
    labels=("median", "mean"),
    hints=[
        "Undoing a log keeps values in order, but does not keep their average.",
        r"A normal error $\varepsilon$ gives $\exp(\varepsilon)$ a mean of $\exp(\sigma^2 / 2)$.",
    ],
)
def median_and_mean(intercept: float, slope: float, x: int, sigma: float) -> object:
    r"""The fitted log is $[[intercept]] + [[slope]] \times [[x]] = [[log_y:.3f]]$.

    The errors are symmetric, so that is the middle log, and the median is
    $\exp([[log_y:.3f]]) = [[median:.2f]]$.

    Undoing the log stretches the upper tail, which raises the mean by a factor of
    $\exp([[sigma]]^2 / 2) = [[factor:.4f]]$.
    So the mean is $[[median:.2f]] \times [[factor:.4f]] = [[mean:.1f]]$.
    """
    log_y = intercept + slope * x
    median, factor = math.exp(log_y), math.exp(sigma**2 / 2)
    mean = median * factor
    return median, mean


median_and_mean.mistake(
    lambda median: (median, median),
    "The mean and the median agree only in logs. Undoing the log stretches the upper tail.",
    reread="A common mistake: undoing the log and calling it the mean",
)
median_and_mean.mistake(
    lambda median, factor: (median / factor, median),
    "You took the back-transformed fit for the mean. It is a geometric mean, which lies below it.",
    reread="A common mistake: undoing the log and calling it the mean",
)
median_and_mean.mistake(
    lambda median, sigma: (median, median * math.exp(sigma / 2)),
    "The correction depends on the errors' variance, and you used their standard deviation.",
    reread="A common mistake: undoing the log and calling it the mean",
)

_GROUPS = [
    ("The time (s) that rats take to leave a maze", "doses of a sedative"),
    ("The weight (g) of weeds on a plot", "treatments"),
    ("The concentration (mg/l) of silt in a river", "sites"),
]
# The transform that evens out a standard deviation proportional to each power of the mean.
_EVENS_OUT = {
    0.0: ("Leave $y$ as it is.", "stays the same whatever the mean"),
    0.5: (r"Take the square root, $\sqrt{y}$.", "grows like the square root of the mean"),
    1.0: (r"Take the logarithm, $\log y$.", "grows in proportion to the mean"),
    2.0: ("Take the reciprocal, $1 / y$.", "grows like the square of the mean"),
}


def _growing_spreads(rng: np.random.Generator) -> dict[str, object]:
    response, groups = rng.choice(_GROUPS)
    power = rng.choice(list(_EVENS_OUT))
    centres = rng.uniform(20, 40) * np.array([1, 1.8, 3, 5]) * rng.uniform(0.92, 1.08, 4)
    spreads = 0.2 * centres[1] * (centres / centres[1]) ** power * rng.uniform(0.96, 1.04, 4)
    if power > 1:
        spreads /= 2  # This keeps the largest group well clear of zero.
    means, sds = centres.round(1).tolist(), spreads.round(1).tolist()
    table = exhibits.table({"Mean": means, "SD": sds}, list("ABCD"))
    return locals()


@exercise.drawn(
    "D13.3",
    draw=_growing_spreads,
    question="""
    [[response]] is compared among four [[groups]]. Here are each group's mean and standard
    deviation.

    [[table]]

    What should be done to the response $y$, to make the groups' spreads most alike?
    """,
    hints=[
        "From the first group to the last, by what factor does the mean grow? And the SD?",
        "The transform's slope must fall as fast as the standard deviation grows.",
    ],
)
def even_out_the_spread(means: list[float], sds: list[float]) -> object:
    """From A to D the mean is multiplied by [[mean_ratio:.2f]], and the standard deviation by
    [[sd_ratio:.2f]].

    The second factor is about the first to the power [[nearest]], so the standard deviation
    [[growth]].

    A transform multiplies a small spread by its own slope, so we need a slope that cancels any
    growth. The powers 0, 0.5, 1 and 2 call for no change, the root, the log and the reciprocal.
    """
    mean_ratio, sd_ratio = means[-1] / means[0], sds[-1] / sds[0]
    found = math.log(sd_ratio) / math.log(mean_ratio)
    nearest, *others = sorted(_EVENS_OUT, key=lambda power: abs(power - found))
    remedy, growth = _EVENS_OUT[nearest]
    first, second, third = (_EVENS_OUT[other][1] for other in others)
    return remedy


even_out_the_spread.mistake(
    lambda others: _EVENS_OUT[others[0]][0],
    "That suits a standard deviation that [[first]]. Compare the factors by which the two grow.",
    reread="Powers and logarithms",
)
even_out_the_spread.mistake(
    lambda others: _EVENS_OUT[others[1]][0],
    "That suits a standard deviation that [[second]]. Compare the factors by which the two grow.",
    reread="Powers and logarithms",
)
even_out_the_spread.mistake(
    lambda others: _EVENS_OUT[others[2]][0],
    "That suits a standard deviation that [[third]]. Compare the factors by which the two grow.",
    reread="Powers and logarithms",
)

_POSITIVE_RESPONSES = ["the life of a drill bit", "a seedling's weight", "the drying time of paint"]
_LADDER = {
    -1.0: "$1 / y$",
    -0.5: r"$1 / \sqrt{y}$",
    0.0: r"$\log y$",
    0.5: r"$\sqrt{y}$",
    1.0: "$y$ itself",
}


def _profile(rng: np.random.Generator) -> dict[str, object]:
    response = rng.choice(_POSITIVE_RESPONSES)
    power = float(rng.choice([-1, -0.5, 0, 0.5]))
    peak, reach = power + rng.uniform(-0.08, 0.08), rng.uniform(0.2, 0.28)
    low, high, top = peak - reach, peak + reach, rng.uniform(-90, -20)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        powers = np.linspace(-2, 2, 200)
        axes.plot(powers, top - 1.92 * ((powers - peak) / reach) ** 2)
        axes.axhline(top - 1.92, color="0.5", linewidth=1, linestyle="--")
        axes.set(xlabel="λ", ylabel="Log-likelihood", xlim=(-2, 2), ylim=(top - 12, top + 1))
        axes.set_xticks(np.linspace(-2, 2, 9))  # Each of the options has a tick.

    picture = exhibits.figure(draw, "A Box-Cox profile, with a dashed line below its peak.")
    return locals()


@exercise.drawn(
    "D13.4",
    draw=_profile,
    question="""
    This is the Box-Cox profile log-likelihood of a linear model for $y$, [[response]]. The dashed
    line is 1.92 below the peak.

    [[picture]]

    Which response does it support?
    """,
    hints=[
        "The 95% interval holds each power at which the curve is above the dashed line.",
        r"Apart from a shift and a scale, the transform is $y^\lambda$, with one special case.",
    ],
)
def read_a_profile(power: float) -> object:
    r"""The curve is above the dashed line from about [[low:z.1f]] to [[high:z.1f]], which is the
    95% interval for $\lambda$.

    Of the powers in the options, only [[power]] lies inside it.

    A power $\lambda$ stands for $y^\lambda$, except that 0 stands for the logarithm. So the plot
    supports [[answer]].
    """
    rival, other_rival = sorted({-1, -0.5, 0, 0.5} - {power}, key=lambda x: abs(x + power))[:2]
    return _LADDER[power]


read_a_profile.mistake(
    lambda: _LADDER[1],
    "Leaving the response alone is the power 1, and not 0. At 1 the curve is below the line.",
    reread="Letting the data choose: Box-Cox",
)
read_a_profile.mistake(
    lambda rival: _LADDER[rival],
    "That transform is the power [[rival]], where the curve is below the dashed line.",
    reread="Letting the data choose: Box-Cox",
)
read_a_profile.mistake(
    lambda other_rival: _LADDER[other_rival],
    "That transform is the power [[other_rival]], which lies outside the interval.",
    reread="Letting the data choose: Box-Cox",
)
