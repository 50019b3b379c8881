"""Drawn questions on diagnostics: residual plots, leverage and influence."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from lmteach.practice import exercise, exhibits

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RESPONSES = ["crop yield", "delivery time", "fuel use", "blood pressure", "house price"]
# What each panel suggests, and how it looks.
_PATTERNS = {
    "that the mean has the wrong shape": "a band that bends, with an even width",
    "that the variance is not constant": "a level band whose width changes",
    "that one row may be misrecorded": "a level, even band, with one point far outside it",
    "nothing wrong with the model": "a level, even band, with no point far outside it",
}


def _four_residual_plots(rng: np.random.Generator) -> dict[str, object]:
    response = rng.choice(_RESPONSES)
    fitted = np.linspace(-1, 1, 70)
    # Each run of ten errors spans the distribution, so that chance makes no pattern of its own.
    slices = rng.permuted(np.tile(np.arange(10), (4, 7, 1)), axis=2).reshape(4, 70)
    bend, fan, stray, sound = special.ndtri((slices + rng.uniform(0.2, 0.8, (4, 70))) / 10)
    bend = 0.4 * bend + rng.choice([-3, 3]) * fitted**2
    fan *= 1 + rng.choice([-0.9, 0.9]) * fitted
    stray[rng.integers(15, 55)] = rng.choice([-7, 7])
    letters = dict(zip(_PATTERNS, rng.permutation(list("abcd")).tolist(), strict=True))
    residuals = dict(zip(letters.values(), [bend, fan, stray, sound], strict=True))
    wanted = str(rng.choice(list(_PATTERNS)))

    def draw(ax: "Axes", letter: str) -> None:
        trend = np.polyval(np.polyfit(fitted, residuals[letter], 1), fitted)
        ax.scatter(fitted, residuals[letter] - trend, s=7)
        ax.axhline(0, color="0.5", linewidth=0.8)
        ax.set(xticks=[], yticks=[])

    description = "Four plots of residuals against fitted values."
    picture = exhibits.panels(draw, description, x="Fitted", y="Residual")
    return locals()


@exercise.drawn(
    "D12.1",
    draw=_four_residual_plots,
    question="""
    Four studies each fit a linear model for [[response]], and plot its residuals against its fitted
    values. The grey line is at zero.

    [[picture]]

    Which plot suggests [[wanted]]?
    """,
    hints=[
        "Follow the middle of each band from left to right, and then follow its width.",
        "Ask of each plot: does it bend, does it fan out, and does any point stand alone?",
    ],
)
def pick_the_residual_plot(wanted: str, letters: dict[str, str]) -> object:
    """The middle of the band shows the mean, and its width shows the variance.

    Plot ([[answer]]) shows [[look]], which suggests [[wanted]].
    """
    look = _PATTERNS[wanted]
    others = [pattern for pattern in _PATTERNS if pattern != wanted]
    first, second, third = (f"{_PATTERNS[other]}. It suggests {other}" for other in others)
    return letters[wanted]


pick_the_residual_plot.mistake(
    lambda letters, others: letters[others[0]],
    "That plot shows [[first]].",
    reread="A gallery of violations",
)
pick_the_residual_plot.mistake(
    lambda letters, others: letters[others[1]],
    "That plot shows [[second]].",
    reread="A gallery of violations",
)
pick_the_residual_plot.mistake(
    lambda letters, others: letters[others[2]],
    "That plot shows [[third]].",
    reread="Residuals against fitted values",
)

_FITS = [
    ("farms", "milk yield (litres a day for each cow)", 26, 2.5),
    ("patients", "blood pressure (mmHg)", 135, 9.0),
    ("buses", "fuel use (litres per 100 km)", 38, 3.0),
]


def _suspect_row(rng: np.random.Generator) -> dict[str, object]:
    cases, response, mean, noise = _FITS[rng.integers(len(_FITS))]
    n, predictors = int(rng.integers(25, 60)), int(rng.integers(2, 6))
    sigma, leverage = round(noise * rng.uniform(0.8, 1.2), 1), round(rng.uniform(0.2, 0.55), 2)
    fitted = round(mean * rng.uniform(0.9, 1.1), 1)
    observed = round(fitted + sigma * float(rng.choice([-1, 1])) * rng.uniform(1.1, 2.2), 1)
    return locals()


@exercise.drawn(
    "D12.2",
    draw=_suspect_row,
    question=r"""
    A model for [[response]] has an intercept and [[predictors]] numerical predictors. Fitted to
    [[n]] [[cases]], it gives $\hat\sigma = [[sigma]]$. One row has a response of [[observed]], a
    fitted value of [[fitted]] and a leverage of [[leverage]].

    Give that row's standardised residual, and then its Cook's distance.
    """,
    labels=("standardised residual", "Cook's distance"),
    hints=[
        r"A residual has variance $\sigma^2 (1 - h)$.",
        "Cook's distance is $z^2 / p$ times a factor that grows with the leverage.",
    ],
)
def cooks_distance(
    observed: float, fitted: float, leverage: float, sigma: float, predictors: int
) -> object:
    r"""The residual is $[[observed]] - [[fitted]] = [[e:.1f]]$. Dividing by its standard deviation
    gives

    $$z = \frac{[[e:.1f]]}{[[sigma]] \times \sqrt{1 - [[leverage]]}} = [[z:.4f]]$$

    With the intercept there are $p = [[p]]$ coefficients, so

    $$D = \frac{[[z:().4f]]^2}{[[p]]} \times \frac{[[leverage]]}{1 - [[leverage]]} = [[cook:.4g]]$$
    """
    e, p = observed - fitted, predictors + 1
    z = e / (sigma * math.sqrt(1 - leverage))
    cook = z**2 / p * leverage / (1 - leverage)
    return z, cook


cooks_distance.mistake(
    lambda e, sigma, cook, leverage: (e / sigma, cook * (1 - leverage)),
    "A row with leverage pulls the fit towards itself, so its residual varies less than an error "
    "does. Dividing by σ̂ alone does not allow for that.",
    reread="Is the variance constant?",
)
cooks_distance.mistake(
    lambda z, cook, p: (z, cook * p / (p - 1)),
    "In Cook's distance, p counts all the coefficients, and the intercept is one of them.",
    reread="Leverage and influence",
)
cooks_distance.mistake(
    lambda z, cook, leverage: (z / math.sqrt(1 - leverage), cook / (1 - leverage)),
    "The factor 1 − h belongs to the residual's variance. Its standard deviation takes the root.",
    reread="Is the variance constant?",
)

_LINES = [
    ("shops", "daily sales (hundreds of euros)", "floor area (m²)", 120, 25, 60),
    ("pines", "height (m)", "girth (cm)", 90, 15, 24),
    ("journeys", "time (minutes)", "distance (km)", 40, 9, 75),
]


def _far_row(rng: np.random.Generator) -> dict[str, object]:
    cases, response, predictor, centre, spread, level = _LINES[rng.integers(len(_LINES))]
    n = int(rng.integers(12, 25))
    mean, sd = round(centre * rng.uniform(0.9, 1.1)), round(spread * rng.uniform(0.8, 1.2))
    x = round(mean + sd * rng.uniform(1.8, 2.6))
    fitted = round(level * rng.uniform(0.9, 1.1), 1)
    observed = round(fitted * (1 + float(rng.choice([-1, 1])) * rng.uniform(0.12, 0.25)), 1)
    return locals()


@exercise.drawn(
    "D12.3",
    draw=_far_row,
    question="""
    A straight line for [[response]] against [[predictor]] is fitted to [[n]] [[cases]]. The
    predictor has mean [[mean]] and standard deviation [[sd]] (with the divisor $n - 1$). One of the
    [[cases]] has $x = [[x]]$ and $y = [[observed]]$, and its fitted value is [[fitted]].

    Give its leverage, and then what the line would predict for it if it were left out of the fit.
    """,
    labels=("leverage", "leave-one-out prediction"),
    hints=[
        "Leverage is $1 / n$, plus the row's share of the predictor's squared deviations.",
        "The leave-one-out prediction error is $e / (1 - h)$.",
    ],
)
def left_out_prediction(
    n: int, mean: int, sd: int, x: int, observed: float, fitted: float
) -> object:
    r"""The predictor's squared deviations add up to $([[n]] - 1) \times [[sd]]^2 = [[sxx]]$, so

    $$h = \frac{1}{[[n]]} + \frac{([[x]] - [[mean]])^2}{[[sxx]]} = [[h:.4f]]$$

    The residual is [[e:.1f]]. The leave-one-out prediction error is
    $[[e:.1f]] / (1 - [[h:.4f]]) = [[miss:.3f]]$.

    The prediction is the response minus that error:
    $[[observed]] - [[miss:().3f]] = [[without:.2f]]$.
    """
    sxx = (n - 1) * sd**2
    h = 1 / n + (x - mean) ** 2 / sxx
    e = observed - fitted
    miss = e / (1 - h)
    without = observed - miss
    return h, without


left_out_prediction.mistake(
    lambda h, n, observed, e: (h - 1 / n, observed - e / (1 - h + 1 / n)),
    "That counts only the row's pull on the slope. Each row also pulls on the mean, by 1/n.",
    reread="Leverage and influence",
)
left_out_prediction.mistake(
    lambda h, observed, e: (h, observed - e * (1 - h)),
    "You moved the line towards the row. The row was pulling it, so without the row it moves away.",
    reread="Leverage and influence",
)
left_out_prediction.mistake(
    lambda h, miss: (h, miss),
    "Your second number is the leave-one-out prediction error, and not the prediction.",
    reread="Leverage and influence",
)
left_out_prediction.mistake(
    lambda n, x, mean, sd, observed, e: (
        leverage := (1 + ((x - mean) / sd) ** 2) / n,
        observed - e / (1 - leverage),
    ),
    "You multiplied the variance by n. The sum of squared deviations is n − 1 times it.",
    reread="Leverage and influence",
    optional=True,
)

# Each shape of the errors, and where it puts the two ends of a Q-Q plot.
_SHAPES = {
    "They are skewed to the right.": "above the line at both ends",
    "They are skewed to the left.": "below the line at both ends",
    "They have heavy tails.": "below the line on the left, and above it on the right",
    "They have light tails.": "above the line on the left, and below it on the right",
}


def _bent_quantiles(rng: np.random.Generator) -> dict[str, object]:
    response, n = rng.choice(_RESPONSES), int(rng.integers(70, 130))
    shares = (np.arange(n) + 0.5) / n
    scores = special.ndtri(shares)
    # One error from each slice of the distribution keeps the shape plain in every draw.
    z = special.ndtri(shares + rng.uniform(-0.4, 0.4, n) / n)
    errors = [np.exp(0.6 * z), -np.exp(-0.6 * z), np.sinh(1.1 * z), special.ndtr(z)]
    which = rng.integers(len(errors))
    shape = list(_SHAPES)[which]
    values = (errors[which] - errors[which].mean()) / errors[which].std()

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.scatter(scores, values, s=10)
        low, high = np.quantile([scores, values], [0.25, 0.75], axis=1)
        axes.axline(tuple(low), tuple(high), color="0.5", linewidth=1)
        axes.set(xlabel="Normal quantile", ylabel="Standardised residual")

    picture = exhibits.figure(draw, "A normal Q-Q plot, with its line.", (4, 3))
    return locals()


@exercise.drawn(
    "D12.4",
    draw=_bent_quantiles,
    question="""
    A model for [[response]] is fitted to [[n]] rows. Against the fitted values, its residuals show
    no bend and no fan. Here is their normal Q-Q plot.

    [[picture]]

    What does it suggest about the errors, compared with normal ones?
    """,
    hints=[
        "At each end, are the residuals further from zero than the line, or nearer?",
        "A long tail lies further out than the line, and a short tail stops before it.",
    ],
)
def read_a_qq_plot(shape: str) -> object:
    """The points lie [[look]].

    On the right, points above the line mean a long tail, and points below it a short one. On the
    left it is the other way round, because lower there means further from zero.
    """
    look = _SHAPES[shape]
    others = [other for other in _SHAPES if other != shape]
    first, second, third = (_SHAPES[other] for other in others)
    return shape


read_a_qq_plot.mistake(
    lambda others: others[0],
    "Such errors would put the points [[first]].",
    reread="The normal Q-Q plot",
)
read_a_qq_plot.mistake(
    lambda others: others[1],
    "Such errors would put the points [[second]].",
    reread="The normal Q-Q plot",
)
read_a_qq_plot.mistake(
    lambda others: others[2],
    "Such errors would put the points [[third]].",
    reread="A gallery of violations",
)
