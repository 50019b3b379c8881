"""Drawn questions on diagnostics that are answered in words."""

import numpy as np
from matplotlib.figure import Figure
from scipy.special import stdtrit

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, near, pick, whole

# For each fault: the pattern, the assumption, the harm to a prediction interval, and a next step.
_FAULTS = {
    "bend": (
        "the residuals bend, with positive values at both ends and negative ones in the middle",
        "linearity",
        "it is centred too low, because the line underestimates the mean there",
        "change the model for the mean, for example with a squared term or a transformation",
    ),
    "fan": (
        "the residuals are level, but their spread grows with the fitted value",
        "constant variance",
        "it is too narrow, because the residual standard error is smaller than the spread there",
        "allow for unequal variance, for example by transforming the response",
    ),
    "funnel": (
        "the residuals are level, but their spread shrinks as the fitted value grows",
        "constant variance",
        "it is too wide, because the residual standard error is larger than the spread there",
        "allow for unequal variance, for example by estimating the spread at each fitted value",
    ),
}


def _faulty_residuals(rng: np.random.Generator) -> dict[str, object]:
    story, n, fault = pick(rng, SURVEYS), whole(rng, 90, 130), pick(rng, list(_FAULTS))
    pattern, assumption, harm, remedy = _FAULTS[fault]
    place, noise = rng.uniform(-1, 1, n), rng.normal(size=n)
    shapes = {"bend": noise + 6 * place**2, "fan": noise * (1.2 + place)}
    errors = shapes.get(fault, noise * (1.2 - place))
    errors -= np.polyval(np.polyfit(place, errors, 1), place)
    fitted, residuals = story.y.mean + 1.5 * story.y.sd * place, errors / errors.std()

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.scatter(fitted, 0.5 * story.y.sd * residuals, s=10)
        axes.set(xlabel=f"Fitted {story.y}", ylabel="Residual")

    picture = exhibits.figure(draw, "A plot of residuals against fitted values.", size=(5, 2.6))
    return vars(story) | locals()


@exercise.drawn(
    "D12.21",
    draw=_faulty_residuals,
    question="""
    A straight line predicts [[y]] from [[x]], for [[n]] [[cases]]. Here is its residual plot.

    [[picture]]

    Describe the pattern, and name the assumption that it calls into question. What is wrong with
    the usual 95% prediction interval for a new [[case]] at the far right of the plot? Suggest a
    next step. A colleague replies that the model must be right, since the residuals have zero
    correlation with the fitted values. Answer them.
    """,
    hints=[
        "Follow the middle of the band from left to right, and then follow its width.",
        "Which properties of the residuals does least squares guarantee, for any data?",
    ],
    scheme=[
        (1, "Says that [[pattern]]."),
        (1, "Names [[assumption]], in any words. A list of several assumptions earns nothing."),
        (1, "Says of the interval that [[harm]]. “It is unreliable” earns nothing."),
        (1, "Proposes to [[remedy]]. Deleting observations earns nothing."),
        (1, "Says that least squares with an intercept makes that correlation zero for any data."),
    ],
)
def read_a_residual_plot() -> None:
    """In this plot, [[pattern]]. That calls [[assumption]] into question. The prediction interval
    at the far right is misleading: [[harm]]. We should [[remedy]], and then draw the plot again.

    The colleague's check cannot fail. Least squares makes the residuals orthogonal to the fitted
    values, and with an intercept they sum to zero. So their correlation is zero for good models and
    for bad ones.
    """


def _three_observations(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), whole(rng, 25, 40)
    z_measure = story.z
    outlier, distant, influential = (str(letter) for letter in rng.permutation(list("ABC")))
    z, h = near(rng, 2.2, share=0.1) * pick(rng, [-1, 1]), near(rng, 0.36, 2, share=0.1)
    z_outlier, h_outlier = near(rng, 3.2, share=0.08), near(rng, 0.05, 2)
    z_distant, h_distant = near(rng, -0.3, share=0.3), near(rng, 0.45, 2, share=0.08)
    pairs = {influential: (z, h), outlier: (z_outlier, h_outlier), distant: (z_distant, h_distant)}
    sizes, leverages = zip(*(pairs[letter] for letter in "ABC"), strict=True)
    table = exhibits.table({"Standardised residual": sizes, "Leverage": leverages}, list("ABC"))
    record, action = pick(
        rng,
        [
            (
                "its values were recorded correctly",
                "keep it, and report the results both with it and without it",
            ),
            (
                "its response was copied wrongly, and gives the right value",
                "correct the value, refit, and report the correction",
            ),
        ],
    )
    return vars(story) | locals()


@exercise.drawn(
    "D12.22",
    draw=_three_observations,
    question=r"""
    A model with an intercept predicts [[y]] from [[x]] and [[z_measure]], for [[n]] [[cases]].
    Three observations stand out.

    [[table]]

    Say in words what a high leverage means. Use Cook's distance, $D = (z^2 / p) \, h / (1 - h)$, to
    find the most influential observation, and explain why each of the other two matters less. The
    original record of the most influential one shows that [[record]]. What should you do?
    """,
    hints=[
        "The intercept is one of the $p$ coefficients.",
        "Influence needs both a residual and leverage.",
    ],
    scheme=[
        (
            1,
            "Says that high leverage means unusual values of the predictors, or a large weight in "
            "the observation's own fitted value. “An unusual response” earns nothing.",
        ),
        (1, "Chooses [[influential]], with $D$ of about [[cook:.2f]]."),
        (
            2,
            "Says that [[outlier]] has a large residual but little leverage (1 point), and that "
            "[[distant]] has high leverage but agrees with the fit (1 point).",
        ),
        (1, "Says to [[action]]. Deleting it because $D$ is large earns nothing."),
    ],
)
def which_observation_matters(
    z: float, h: float, z_outlier: float, h_outlier: float, z_distant: float, h_distant: float
) -> None:
    """A high leverage means that the observation's predictors are unusual, so that its response has
    a large weight in its own fitted value. It is the potential to move the fit.

    With $p = 3$, Cook's distance is [[cook:.2f]] for [[influential]], [[cook_outlier:.2f]] for
    [[outlier]], and [[cook_distant:.2f]] for [[distant]]. So [[influential]] is the most
    influential. Observation [[outlier]] has the largest residual, but its predictors are ordinary,
    so it has little leverage. Observation [[distant]] has the most leverage, but lies close to the
    fit that the other observations give.

    Cook's distance says that an observation matters, and only the record can say whether it is
    wrong. Here we should [[action]].
    """
    cook = z**2 / 3 * h / (1 - h)
    cook_outlier = z_outlier**2 / 3 * h_outlier / (1 - h_outlier)
    cook_distant = z_distant**2 / 3 * h_distant / (1 - h_distant)


def _largest_residual(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), 10 * whole(rng, 15, 40)
    extreme = pick(rng, [True, False])
    p = whole(rng, 2, 9) / (1_000_000 if extreme else 10_000) + (0 if extreme else 0.001)
    p = round(p, 6)
    t = round(-float(stdtrit(n - 3, p / 2)), 2)
    verdict = (
        "is more extreme than normal errors with one variance would explain"
        if extreme
        else "is no more extreme than we expect of the largest in such a sample"
    )
    return vars(story) | locals()


@exercise.drawn(
    "D12.23",
    draw=_largest_residual,
    question=r"""
    A straight line predicts [[y]] from [[x]], for [[n]] [[cases]]. An analyst looks through the
    studentised residuals, and finds that the largest in size is [[t]]. Its two-sided p-value is
    [[p:.6f]]. The analyst writes: “This observation is significant, so it is a mistake. I deleted
    it, and all others beyond $\pm 2$, which improved the fit.”

    Explain why that p-value is misleading, correct it, and say what the corrected value shows.
    About how many observations would lie beyond $\pm 2$ if the model were right? What does deleting
    them do to the confidence intervals?
    """,
    hints=[
        "How many observations had the chance to be the largest?",
        r"What happens to $\hat\sigma$ when the largest residuals are removed?",
    ],
    scheme=[
        (1, "Says that the observation was chosen as the most extreme of [[n]]."),
        (1, "Multiplies by [[n]], to get about [[corrected:.2g]]."),
        (
            1,
            "Concludes that the residual [[verdict]]. A claim that the test shows a mistake in "
            "recording earns nothing.",
        ),
        (1, r"Expects about 5% of the observations, or [[expected:.0f]], beyond $\pm 2$."),
        (
            1,
            "Says that deleting them makes the intervals too narrow. Calling the narrower "
            "intervals an improvement earns nothing.",
        ),
    ],
)
def the_largest_of_many(n: int, p: float) -> None:
    r"""That p-value is for an observation named in advance. This one was chosen as the most extreme
    of [[n]], which is like making [[n]] tests. Bonferroni's correction gives
    $[[n]] \times [[p:.6f]] = [[corrected:.2g]]$. So the residual [[verdict]]. No such test can show
    that a value is a mistake. For that, we must check its source.

    If the model is right, about 5% of the residuals lie beyond $\pm 2$, which is about
    [[expected:.0f]] here. Deleting them removes real variation, so $\hat\sigma$ is too small. The
    fit only appears to improve, and the intervals are too narrow.
    """
    corrected, expected = n * p, 0.05 * n
