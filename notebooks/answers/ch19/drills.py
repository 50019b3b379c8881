"""Drawn questions on causes and design: adjustment, blocks, power and noisy measurements."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

# The treatment and response; a confounder; a hidden confounder and the variable through which it
# acts; a mediator; a collider; and a cause of the response alone.
_DIAGRAMS = [
    "tutoring mark income ambition reading confidence award sleep",
    "irrigation yield slope wealth fertiliser roots profit hail",
    "training sales experience drive hours skill bonus territory",
    "cycling pulse age upbringing diet weight referral caffeine",
]


def _diagram(rng: np.random.Generator) -> dict[str, object]:
    names = str(rng.choice(_DIAGRAMS)).split()
    x, y, confounder, hidden, gate, mediator, collider, bystander = names
    causes = [confounder, confounder, hidden, hidden, gate, x, mediator, x, y, bystander]
    effects = [x, y, x, gate, y, mediator, y, collider, collider, y]
    arrows = [f"{cause} → {effect}" for cause, effect in zip(causes, effects, strict=True)]
    listed = "; ".join(rng.permutation(arrows))
    harmless = [bystander] if rng.integers(2) else []
    return locals()


def _listed(*names: str) -> str:
    *most, last = sorted(names)
    return f"{', '.join(most)} and {last}"


@exercise.drawn(
    "D19.1",
    draw=_diagram,
    question="""
    An observational study wants the total effect of [[x]] on [[y]]. Suppose that these are all the
    arrows of the causal diagram:

    [[listed]].

    Everything but [[hidden]] was recorded. Which set of variables should the model adjust for?
    """,
    hints=[
        "Draw the diagram, and list the paths that begin with an arrow into the treatment.",
        "Block each of those somewhere, and adjust for nothing that the treatment affects.",
    ],
)
def adjustment_set(confounder: str, gate: str, harmless: list[str]) -> object:
    """One back-door path is [[x]] ← [[confounder]] → [[y]], which adjusting for [[confounder]]
    blocks.

    The other is [[x]] ← [[hidden]] → [[gate]] → [[y]]. One block anywhere is enough, so [[gate]]
    serves in place of the unrecorded [[hidden]].

    The treatment affects [[mediator]] and [[collider]], so both must stay out. Adjusting for
    [[bystander]] is harmless, but not needed.
    """
    return _listed(confounder, gate, *harmless)


adjustment_set.mistake(
    lambda confounder, gate, mediator: _listed(confounder, gate, mediator),
    "Part of the effect passes through [[mediator]]. Holding a mediator fixed hides that part.",
    reread="Open paths and blocked paths",
)
adjustment_set.mistake(
    lambda confounder, gate, collider: _listed(confounder, gate, collider),
    "Two arrowheads meet at [[collider]]. That path is blocked until you adjust for it.",
    reread="Open paths and blocked paths",
)
adjustment_set.mistake(
    lambda confounder, bystander: _listed(confounder, bystander),
    "That leaves the back-door path through [[hidden]] open. Being unrecorded does not block it.",
    reread="Open paths and blocked paths",
)
adjustment_set.mistake(
    lambda gate, bystander: _listed(gate, bystander),
    "That leaves a recorded common cause of [[x]] and [[y]] free to vary, so a back door is open.",
    reread="Open paths and blocked paths",
)
adjustment_set.mistake(
    lambda names, x, y, hidden: _listed(*set(names) - {x, y, hidden}),
    "Adjusting for all that was recorded is not safe. The treatment affects two of those.",
    reread="Open paths and blocked paths",
)

_BLOCKED_TRIALS = [
    ("clinic", "patients", "an exercise plan", "distance walked in a minute (m)", 60),
    ("school", "pupils", "a reading scheme", "test score", 55),
    ("orchard", "trees", "a new way of pruning", "crop (kg)", 45),
]


def _three_blocks(rng: np.random.Generator) -> dict[str, object]:
    block, cases, treatment, response, level = _BLOCKED_TRIALS[rng.integers(3)]
    designs = [[(10, 10), (20, 20)], [(5, 20), (10, 40), (4, 36)], [(30, 10), (24, 6), (45, 5)]]
    counts = rng.permutation([rng.choice(design) for design in designs])
    treated, controls = counts.T.tolist()
    control_means = rng.integers(level - 12, level + 13, 3)
    treated_means = (control_means + rng.choice(range(1, 11), 3, replace=False)).tolist()
    control_means = control_means.tolist()
    columns = {"Treated": treated, "Their mean": treated_means}
    columns |= {"Controls": controls, "Controls' mean": control_means}
    table = exhibits.table(columns, [f"{block} {letter}" for letter in "ABC"])
    return locals()


@exercise.drawn(
    "D19.2",
    draw=_three_blocks,
    question="""
    In each of three [[block]]s, a separate lottery chooses which [[cases]] get [[treatment]]. The
    table gives the numbers of [[cases]], and the mean [[response]].

    [[table]]

    The response is regressed on an indicator of treatment, with [[block]] as a factor and no
    interaction. Find the coefficient of treatment.
    """,
    labels=("coefficient of treatment",),
    hints=[
        "The coefficient is a weighted average of the gaps within the blocks.",
        "A block with $n_1$ treated and $n_0$ controls has the weight $n_1 n_0 / (n_1 + n_0)$.",
    ],
)
def blocked_effect(
    treated: list[int], controls: list[int], treated_means: list[int], control_means: list[int]
) -> object:
    r"""The fair comparisons are within blocks, where the gaps are [[g1]], [[g2]] and [[g3]].

    Least squares weights each by $n_1 n_0 / (n_1 + n_0)$, which gives [[w1]], [[w2]] and [[w3]].

    $$\frac{[[w1]] \times [[g1]] + [[w2]] \times [[g2]] + [[w3]] \times [[g3]]}{[[w1]] + [[w2]] +
    [[w3]]} = [[answer:.3f]]$$
    """
    g1, g2, g3 = gaps = np.subtract(treated_means, control_means)
    sizes = np.add(treated, controls)
    w1, w2, w3 = weights = np.multiply(treated, controls) / sizes
    return weights @ gaps / weights.sum()


blocked_effect.mistake(
    lambda treated, controls, treated_means, control_means: (
        np.average(treated_means, weights=treated) - np.average(control_means, weights=controls)
    ),
    "That pools the blocks. They differ in level and in the share treated, so the pooled gap is "
    "confounded.",
    reread="Blocks: analyse as you randomised",
)
blocked_effect.mistake(
    lambda gaps: gaps.mean(),
    "The gaps are not equally precise, so least squares does not count them equally.",
    reread="Blocks: analyse as you randomised",
)
blocked_effect.mistake(
    lambda gaps, sizes: np.average(gaps, weights=sizes),
    "Size is not all that counts. A block that is split unevenly has one poorly known mean.",
    reread="Blocks: analyse as you randomised",
)

_PLANS = [
    ("patients", "a new drug", "blood pressure", "mmHg", 14),
    ("lambs", "a new feed", "weight", "kg", 5),
    ("students", "weekly quizzes", "exam mark", "points", 12),
]


def _planned_trial(rng: np.random.Generator) -> dict[str, object] | None:
    cases, treatment, response, unit, spread = _PLANS[rng.integers(len(_PLANS))]
    sigma = round(spread * rng.uniform(0.8, 1.2), 1)
    effect = round(sigma * rng.uniform(0.25, 0.6), 1)
    power, quantile = [(80, 0.84), (90, 1.28)][rng.integers(2)]
    # Near a whole number, the rounding of a step on the way could change the answer.
    if not 0.15 < 2 * ((1.96 + quantile) * sigma / effect) ** 2 % 1 < 0.85:
        return None
    return locals()


@exercise.drawn(
    "D19.3",
    draw=_planned_trial,
    question=r"""
    A trial will assign [[cases]] at random to [[treatment]] or to a control, in two groups of equal
    size. Within a group, [[response]] has a standard deviation of [[sigma]] [[unit]]. A two-sided
    test at the 5% level should have [[power]]% power for a true difference of [[effect]] [[unit]].

    Use the normal approximation, in which 97.5% of values lie below 1.96, and [[power]]% below
    [[quantile]]. With $n$ in each group, the difference in means has standard error
    $\sigma \sqrt{2 / n}$. How many [[cases]] are needed in each group? Round up to a whole number.
    """,
    labels=("number in each group",),
    hints=[
        "How many standard errors from zero must the true difference be?",
        "The estimate must pass 1.96 of them, even when it falls [[quantile]] short of the truth.",
    ],
)
def size_of_each_group(sigma: float, effect: float, quantile: float) -> object:
    r"""The estimate must pass 1.96 standard errors, even when it falls [[quantile]] of them short
    of the truth. So the truth must be [[z:.2f]] standard errors.

    With $n$ in each group, the standard error is $[[sigma]] \times \sqrt{2 / n}$. Solving for $n$,

    $$n = 2 \times ([[z:.2f]] \times [[sigma]] / [[effect]])^2 = [[exact:.2f]]$$

    Rounding up gives [[answer]].
    """
    z = 1.96 + quantile
    exact = 2 * (z * sigma / effect) ** 2
    return math.ceil(exact)


size_of_each_group.mistake(
    lambda exact: math.ceil(exact / 2),
    "That would do for one mean. A difference has the noise of two, so twice the variance.",
    reread="Power: how large should a study be?",
)
size_of_each_group.mistake(
    lambda sigma, effect: math.ceil(2 * (1.96 * sigma / effect) ** 2),
    "That makes the true difference only just significant, so half of all such trials would fail.",
    reread="Power: how large should a study be?",
)
size_of_each_group.mistake(
    lambda exact: math.floor(exact),
    "Rounding down leaves the power just short of its target.",
    reread="Power: how large should a study be?",
)
size_of_each_group.mistake(
    lambda exact: exact,
    "That is the formula's value. A group has a whole number of cases, so round it up.",
    reread="Power: how large should a study be?",
    optional=True,
)

# The response, the predictor with its unit, and a typical standard deviation and slope.
_NOISY_PREDICTORS = [
    ("blood pressure (mmHg)", "daily salt intake", "g", 3.0, 1.2),
    ("reaction time (ms)", "nightly sleep", "hours", 1.3, -9.0),
    ("a plot's yield (kg)", "soil nitrogen", "mg/kg", 8.0, 0.6),
]


def _noisy_predictor(rng: np.random.Generator) -> dict[str, object]:
    response, predictor, unit, spread, typical = _NOISY_PREDICTORS[rng.integers(3)]
    recorded = round(spread * rng.uniform(0.8, 1.2), 1)
    noise = round(recorded * rng.uniform(0.4, 0.7), 1)
    slope, response_noise = round(typical * rng.uniform(0.7, 1.3), 2), int(rng.integers(2, 7))
    return locals()


@exercise.drawn(
    "D19.4",
    draw=_noisy_predictor,
    question="""
    A large study regresses [[response]] on recorded [[predictor]] ([[unit]]) alone, and finds a
    slope of [[slope]]. The predictor's recorded values have a standard deviation of [[recorded]].

    Both variables are measured with error. The errors have standard deviations of [[noise]] in the
    predictor and [[response_noise]] in the response, and are unrelated to everything else.

    Estimate the slope on the true [[predictor]].
    """,
    labels=("corrected slope",),
    hints=[
        "Only one of the two errors biases the slope.",
        "The slope is multiplied by the share of the recorded variance that is not error.",
    ],
)
def undo_attenuation(slope: float, recorded: float, noise: float) -> object:
    r"""Error in the response only adds to the scatter, so it can be ignored here.

    The predictor's recorded variance is its true variance plus the error's, so its reliability is

    $$\frac{[[recorded]]^2 - [[noise]]^2}{[[recorded]]^2} = [[reliability:.4f]]$$

    The noise has multiplied the slope by that, so we divide:
    $[[slope]] / [[reliability:.4f]] = [[answer:.4g]]$.
    """
    reliability = (recorded**2 - noise**2) / recorded**2
    return slope / reliability


undo_attenuation.mistake(
    lambda slope, reliability: slope * reliability,
    "That flattens the slope a second time. The fitted slope is the one that noise has flattened.",
    reread="Measurement error",
)
undo_attenuation.mistake(
    lambda slope, recorded, noise: slope / (1 - noise / recorded),
    "Reliability is a share of the variance. Standard deviations do not add or subtract.",
    reread="Measurement error",
)
undo_attenuation.mistake(
    lambda slope, recorded, noise: slope * (recorded**2 + noise**2) / recorded**2,
    "You took [[recorded]] for the spread of the true values. It already includes the error.",
    reread="Measurement error",
)
undo_attenuation.mistake(
    lambda slope: slope,
    "Error in a predictor does not average out. It spreads the points sideways, and flattens the "
    "line.",
    reread="Measurement error",
)
