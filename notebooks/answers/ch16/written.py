"""Drawn questions on choosing a model that are answered in words."""

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, pick, whole


def _two_sizes(rng: np.random.Generator) -> dict[str, object]:
    story, n = pick(rng, SURVEYS), 10 * whole(rng, 4, 12)
    small, extra = whole(rng, 3, 6), whole(rng, 6, 14)
    large, variance = small + extra, round(story.y.sd**2 / 2)
    bias = float(f"{pick(rng, [0.45, 1.9]) * extra * variance / n:.2g}")
    return vars(story) | locals()


@exercise.drawn(
    "D16.21",
    draw=_two_sizes,
    question=r"""
    Two models predict [[y]] for [[n]] [[cases]]. The errors are independent, with
    $\sigma^2 = [[variance]]$. Model 1 has [[small]] coefficients, and an average squared bias of
    $B = [[bias:g]]$. Model 2 contains it, has [[large]] coefficients, and has no bias.

    Write the expected test error, at the same values of the predictors, as a sum of three terms,
    and name each term. Which model should predict better? Find the sample size at which the two
    are equally good, if the bias stays the same. Explain why the training errors cannot be used to
    choose between them.
    """,
    hints=[
        r"Each coefficient adds $\sigma^2 / n$ to the variance of the fit.",
        "Set the squared bias of model 1 equal to the extra variance of model 2, and solve for "
        "$n$.",
    ],
    scheme=[
        (1, r"Writes $B + \sigma^2 + p \sigma^2 / n$."),
        (1, "Names the terms as squared bias, irreducible error (or noise) and variance."),
        (1, "Finds about [[error_a:.4g]] and [[error_b:.4g]], and chooses [[winner]]."),
        (1, "Finds that they are equally good at about $n = [[equal:.0f]]$."),
        (
            1,
            "Says that model 2 contains model 1, so it cannot have the higher training error. "
            "The word “overfitting” alone earns nothing.",
        ),
    ],
)
def bias_against_variance(n: int, small: int, large: int, variance: int, bias: float) -> None:
    r"""The expected test error is $B + \sigma^2 + p \sigma^2 / n$: the squared bias, the
    irreducible error, and the variance of the fit.

    For model 1 it is $[[bias:g]] + [[variance]] \times (1 + [[small]] / [[n]]) = [[error_a:.4g]]$.
    For model 2 it is $[[variance]] \times (1 + [[large]] / [[n]]) = [[error_b:.4g]]$. So [[winner]]
    should predict better.

    They are equally good when the first's squared bias equals the second's extra variance, which is
    at $n = [[extra]] \times [[variance]] / [[bias:g]]$, or about [[equal:.0f]]. With more
    observations than that, model 2 is better.

    Model 2 can copy any fit of model 1 by setting its extra coefficients to zero. So its training
    error is never higher, whichever model predicts better.
    """
    extra = large - small
    error_a, error_b = bias + variance * (1 + small / n), variance * (1 + large / n)
    winner = "model 1" if error_a < error_b else "model 2"
    equal = extra * variance / bias


_SCREENS = [
    ("patients", "genes", "blood pressure"),
    ("wines", "chemical measurements", "the judges' score"),
    ("shops", "local statistics", "yearly sales"),
]


def _screened_predictors(rng: np.random.Generator) -> dict[str, object]:
    cases, predictors, response = pick(rng, _SCREENS)
    n, candidates, kept = 10 * whole(rng, 6, 12), 100 * whole(rng, 2, 9), whole(rng, 5, 10)
    baseline = whole(rng, 40, 90)
    once = round(baseline * rng.uniform(0.35, 0.5))
    inside = round(baseline * (pick(rng, [0.65, 1.15]) + rng.uniform(0, 0.08)))
    rows = ["The mean alone", "Choose once, then validate", "Choose again in each fold"]
    table = exhibits.table({"10-fold MSE": [baseline, once, inside]}, rows)
    return locals()


@exercise.drawn(
    "D16.22",
    draw=_screened_predictors,
    question="""
    A team has [[n]] [[cases]] and [[candidates]] [[predictors]]. It keeps the [[kept]] that
    correlate most strongly with [[response]], and fits a regression on them. Here are three
    cross-validated scores, each with a standard error of about 3.

    [[table]]

    The team reports an MSE of [[once]], and adds that most of the [[kept]] p-values are below 0.05.

    Which score should it report, and what is wrong with its choice? Does the model predict
    usefully? Explain why the p-values are misleading, and how the team could get valid ones.
    """,
    hints=[
        "For each score, ask whether the held-out observations helped to choose the predictors.",
        "How many useless predictors would have a p-value below 0.05 by chance?",
    ],
    scheme=[
        (1, "Chooses [[inside]], the score with the choice repeated in each fold."),
        (1, "Says that for the team's score, the held-out observations helped to choose."),
        (1, "Compares [[inside]] with [[baseline]], and concludes that the model [[verdict]]."),
        (
            1,
            "Says that the predictors were kept because they looked strong, out of very many, so "
            "their p-values are too small. “The sample is small” earns nothing.",
        ),
        (1, "Proposes to fit the chosen formula, once, to observations not used in the choice."),
    ],
)
def leakage_in_a_screen(candidates: int, baseline: int, inside: int) -> None:
    """The team should report [[inside]]. For its own score, all the [[cases]] helped to choose the
    predictors, so the held-out ones were not new. This leakage makes the score too low.

    The mean alone scores [[baseline]]. Against that, the fair score of [[inside]] shows that the
    model [[verdict]].

    A p-value is valid for a test chosen in advance. Even if all [[candidates]] predictors were
    useless, about [[by_chance:.0f]] would be significant when tested singly, and the team kept the
    strongest. For valid p-values, it should choose on one random part of the data, and fit that
    formula once to the other part, or to new [[cases]].
    """
    by_chance = 0.05 * candidates
    verdict = "does not predict better than the mean"
    if inside < baseline:
        verdict = "predicts better than the mean, though by less than the team claims"
