"""Exercises on causes and the design of studies."""

from itertools import combinations

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.exercise import Array

EFFECT = "What an effect is"
PATHS = "Open paths and blocked paths"
BLOCKS = "Blocks: analyse as you randomised"
TEACHER = "Pupils share a teacher"
AFTERWARDS = "A common mistake: adjusting for what came afterwards"
POWER = "Power: how large should a study be?"
NOISE = "Measurement error"
MISSING = "What dropping missing rows assumes"


@exercise.value(
    "19.1",
    hints=[
        "A study sees y(1) for the pupils in small classes, and y(0) for the others.",
        "For the selection bias, compare the two groups in the y(0) column alone.",
    ],
)
def four_pupils() -> object:
    """The study compares y(1) in the small class with y(0) in the regular one. The selection bias
    compares y(0) in both. The rest of the gap is the small class's average effect."""
    treated_seen = (444 + 458) / 2
    treated_anyway = (440 + 450) / 2
    untreated_seen = (420 + 436) / 2
    observed_gap = treated_seen - untreated_seen
    selection_bias = treated_anyway - untreated_seen
    return observed_gap, selection_bias


four_pupils.mistake(
    lambda observed_gap, selection_bias: (observed_gap, observed_gap - selection_bias),
    "Your second number is the effect. The bias is the gap that there would have been without it.",
    reread=EFFECT,
)
four_pupils.mistake(
    lambda treated_seen, selection_bias: (treated_seen - (423 + 437) / 2, selection_bias),
    "You used y(1) for the regular class too, but no study can see that.",
    reread=EFFECT,
)


@exercise.value(
    "19.2",
    hints=[
        "Draw the diagram, and list the paths that start with an arrow into exercise.",
        "One block anywhere on a path is enough. It need not be at the common cause.",
    ],
)
def blocking_two_back_doors() -> object:
    """One back-door path runs through age. The other runs through job and then diet, so diet can
    block it. Weight is a mediator and checkup is a collider, so both stay out."""
    return {"age", "diet"}


def _diagnose_adjustment(names: set[str]) -> None:
    """Recognise a wrong set of names, and say each thing that is wrong with it."""
    faults = {
        "Exercise works through weight, so holding it fixed removes the effect that you want.": (
            "weight" in names
        ),
        "Two arrowheads meet at checkup. Adjusting for it opens a path that was blocked.": (
            "checkup" in names
        ),
        "Nobody recorded job, so you cannot adjust for it.": "job" in names,
        "What else lies on its path?": "job" in names and "diet" not in names,
        "The path exercise ← job → diet → pressure is still open, and you can block it.": (
            not names & {"job", "diet"}
        ),
        "The path exercise ← age → pressure is still open.": "age" not in names,
    }
    if diagnosis := " ".join(text for text, applies in faults.items() if applies):
        blocking_two_back_doors.mistake(lambda: names, diagnosis, reread=PATHS)


for _size in range(1, 6):
    for _names in combinations(["age", "diet", "job", "weight", "checkup"], _size):
        _diagnose_adjustment(set(_names))


@exercise.choice(
    "19.3",
    hints=["There is one back-door path. Is it open?", "Look at the arrowheads that touch z."],
)
def an_early_collider() -> str:
    """Two arrowheads meet at z, so the only back-door path is blocked already. Adjusting for z
    would open it. In observational data, even a variable that came first can be a collider."""
    return "b"


an_early_collider.option(
    "a", "z is correlated with both, but it causes neither. It is a collider.", reread=PATHS
)
an_early_collider.option(
    "c", "An unrecorded variable does no harm if its path is blocked somewhere.", reread=PATHS
)


@exercise.function(
    "19.4",
    inputs=lambda rng: (rng.normal(6, 13, 8), rng.integers(5, 40, 8), rng.integers(5, 80, 8)),
    hints=[
        "The coefficient is a weighted average of the gaps.",
        "A block's weight is the product of its two counts, divided by their sum.",
    ],
)
def blocked_estimate(gap: Array, treated: Array, untreated: Array) -> object:
    """Each block's weight is its sum of squares of the centred treatment, which is n₁n₀/n."""
    weight = treated * untreated / (treated + untreated)
    return np.sum(weight * gap) / np.sum(weight)


blocked_estimate.mistake(
    lambda gap, treated, untreated: np.mean(gap),
    "That counts every block equally. Least squares gives more weight to the more precise gaps.",
    reread=BLOCKS,
)
blocked_estimate.mistake(
    lambda gap, treated, untreated: np.average(gap, weights=treated + untreated),
    "You weighted by size alone. A large block says little if hardly any of it was treated.",
    reread=BLOCKS,
)


@exercise.value(
    "19.5",
    hints=["Fit `yield ~ N`, and then add `block`.", "Read `std_error` in the row `N1`."],
)
def blocks_of_peas() -> object:
    """Every block is half treated, so both models give the same estimate. The blocks take
    differences in the soil out of the residuals, which makes it more precise."""
    peas = lt.load("npk")
    unblocked = lt.lm("yield ~ N", peas)
    blocked = lt.lm("yield ~ N + block", peas)
    without_blocks = unblocked.tidy().set_index("term").std_error["N1"]
    with_blocks = blocked.tidy().set_index("term").std_error["N1"]
    return without_blocks, with_blocks


blocks_of_peas.mistake(
    lambda unblocked, blocked: (unblocked.coef["N1"], blocked.coef["N1"]),
    "Those are the estimates, equal as each block is half treated. Give the standard errors.",
    reread=BLOCKS,
)
blocks_of_peas.mistake(
    lambda unblocked, blocked: (unblocked.sigma, blocked.sigma),
    "Those are the residual standard deviations. Give the standard errors of the row `N1`.",
    reread=BLOCKS,
)


@exercise.value(
    "19.6",
    hints=[
        "The schools are blocks, so they go in the formula.",
        "They are also the clusters: pass `vcov=lt.cluster(...)` to `lt.contrast`.",
    ],
)
def small_classes_and_maths() -> object:
    """School enters twice. In the formula, it keeps each comparison within one lottery. As the
    cluster, it allows for pupils who share a teacher. The standard error of the mean of the
    schools' gaps allows for that too, and is also accepted."""
    pupils = lt.load("star").dropna(subset="math")
    pupils["small"] = np.where(pupils["class"] == "small", 1, 0)
    math_fit = lt.lm("math ~ small + school", pupils)
    math_gap = lt.contrast(math_fit, {"small": 1}, {"small": 0}, vcov=lt.cluster(pupils.school))
    math_effect, math_error = math_gap.tidy().loc[0, ["estimate", "std_error"]]
    return math_effect, math_error


small_classes_and_maths.mistake(
    lambda math_effect, math_fit: (math_effect, math_fit.tidy().std_error[1]),
    "That is the usual standard error, which takes classmates to be independent.",
    reread=TEACHER,
)
small_classes_and_maths.mistake(
    lambda pupils: tuple(
        lt.lm("math ~ small", pupils).tidy(vcov=lt.cluster(pupils.school)).iloc[1, 1:3]
    ),
    "Clustering changes only the standard error. The schools must be in the formula too.",
    reread=BLOCKS,
)


def _from_the_gaps(pupils: pd.DataFrame) -> tuple[float, float]:
    """The plain mean of the schools' gaps, and its standard error."""
    means = pupils.groupby(["school", "small"], observed=True)["math"].mean().unstack()
    gaps = (means[1] - means[0]).dropna()
    return gaps.mean(), gaps.std() / np.sqrt(len(gaps))


small_classes_and_maths.accept(lambda pupils: _from_the_gaps(pupils))
small_classes_and_maths.accept(lambda math_effect, pupils: (math_effect, _from_the_gaps(pupils)[1]))


@exercise.choice(
    "19.7",
    hints=["Put the events in order of time.", "Which of them could the lottery have changed?"],
)
def safe_in_a_trial() -> str:
    """Earlier earnings cannot depend on the lottery, and they predict later ones. So adjusting
    for them keeps the comparison fair, and makes it more precise."""
    return "b"


safe_in_a_trial.option(
    "a", "Finding a job is one way in which the course raises earnings.", reread=AFTERWARDS
)
safe_in_a_trial.option(
    "c",
    "Giving up came after the lottery. You would remove such people from one group only.",
    reread=AFTERWARDS,
)


@exercise.value(
    "19.8",
    hints=["The effect must be 2.8 standard errors.", "Solve 4 = 2.8 × 15 / √G for G."],
)
def schools_needed() -> object:
    """The standard error falls as the square root of the number of schools, so the ratio of the
    spread to the effect is squared."""
    root_of_schools = 2.8 * 15 / 4
    return int(np.ceil(root_of_schools**2))


schools_needed.mistake(
    lambda root_of_schools: int(np.ceil(root_of_schools)),
    "That is the square root of the number of schools.",
    reread=POWER,
)
schools_needed.mistake(
    lambda: int(np.ceil((1.96 * 15 / 4) ** 2)),
    "With 1.96, the true effect is only just significant, so half of the studies would miss it.",
    reread=POWER,
)
schools_needed.mistake(
    lambda answer: answer - 1, "Round up: rounding down falls short of the target.", reread=POWER
)
schools_needed.mistake(
    lambda root_of_schools: root_of_schools**2,
    "That is the formula's value. A study has a whole number of schools, so round it up.",
    reread=POWER,
)
schools_needed.mistake(
    lambda: ((1.96 + 0.8416) * 15 / 4) ** 2,
    "Your quantiles are right. Now round up, as a study has a whole number of schools.",
    reread=POWER,
)


@exercise.value(
    "19.9",
    hints=[
        "How much of the reports' variance belongs to true intake?",
        "The observed slope is the true one times the reliability.",
    ],
)
def undoing_attenuation() -> object:
    """The reliability is the true variance over the variance of the reports. The noise multiplied
    the slope by it, so we divide."""
    reliability = (20 - 8) / 20
    return 3 / reliability


undoing_attenuation.mistake(
    lambda reliability: 3 * reliability,
    "You shrank the slope again. The observed slope is the one that has been shrunk.",
    reread=NOISE,
)
undoing_attenuation.mistake(
    lambda: 3 / (20 / 28), "The variance of 20 already includes the error.", reread=NOISE
)
undoing_attenuation.mistake(
    lambda reliability: 3 / (1 - reliability),
    "The reliability is the share of the variance that is not error.",
    reread=NOISE,
)


@exercise.choice(
    "19.10",
    hints=[
        "Think of people who all have one age and one education.",
        "Among them, do those who remain have the same mean income as those who are lost?",
    ],
)
def harmful_loss() -> str:
    """Here the loss depends on the response itself. At each age and education, the people who
    remain earn less, on average, than the whole group."""
    return "c"


harmful_loss.option(
    "a",
    "That biases the survey's mean income. But age is in the model, so the coefficients are safe.",
    reread=MISSING,
)
harmful_loss.option("b", "Loss by pure chance only widens the intervals.", reread=MISSING)
