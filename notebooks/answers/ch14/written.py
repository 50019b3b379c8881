"""Drawn questions on robust standard errors, weights and clusters that are answered in words."""

import math

import numpy as np

from lmteach.practice import exercise, exhibits

from ..stories import SURVEYS, pick, whole


def _unequal_groups(rng: np.random.Generator) -> dict[str, object]:
    story, sizes = pick(rng, SURVEYS), [whole(rng, 15, 25), whole(rng, 90, 140)]
    sds = [round(story.y.sd * float(share), 1) for share in rng.permutation([0.4, 1.3])]
    pooled = sum((n - 1) * sd**2 for n, sd in zip(sizes, sds, strict=True)) / (sum(sizes) - 2)
    usual = math.sqrt(pooled * (1 / sizes[0] + 1 / sizes[1]))
    robust = math.sqrt(sum(sd**2 / (n - 1) for n, sd in zip(sizes, sds, strict=True)))
    gap = round(2 * math.sqrt(usual * robust), 2)
    usual, robust = round(usual, 2), round(robust, 2)
    table = exhibits.table({"Number": sizes, "SD": sds}, [story.first, story.second])
    return vars(story) | locals()


@exercise.drawn(
    "D14.21",
    draw=_unequal_groups,
    question="""
    A study compares [[y]] between two groups of independently sampled [[cases]].

    [[table]]

    The means differ by [[gap]]. The usual standard error of that difference is [[usual]], and the
    HC3 standard error is [[robust]].

    Use the table to explain why the two standard errors differ in this direction. Say which you
    would report, and what you conclude at the 5% level, taking the critical value of $t$ as 2. Name
    one fault in a study that HC3 would not correct.
    """,
    hints=[
        "Which group counts most in the pooled variance?",
        r"The difference has the variance $\sigma_1^2 / n_1 + \sigma_2^2 / n_2$.",
    ],
    scheme=[
        (1, "Says that the usual standard error pools the variances, and HC3 does not."),
        (
            2,
            "Says that the large group counts most in the pooled variance (1 point), and that "
            "the small group has the [[spread]] SD, so pooling misjudges its mean's variance "
            "(1 point).",
        ),
        (
            1,
            "Reports HC3, and finds the difference [[verdict]], with $t$ near [[t:.1f]]. Choosing "
            "a standard error because it is larger, or for its p-value, earns nothing.",
        ),
        (1, "Names dependent errors, confounding or a wrong mean. Unequal variance earns nothing."),
    ],
)
def two_standard_errors(gap: float, usual: float, robust: float) -> None:
    r"""The usual standard error gives both groups one pooled variance, which comes mostly from the
    large group. HC3 gives each group its own variance.

    The true variance of the difference is $\sigma_1^2 / n_1 + \sigma_2^2 / n_2$, in which the small
    group's variance has the larger multiplier. Here the small group has the [[spread]] SD, so
    pooling makes the usual standard error too [[fault]].

    The SDs are far from equal, so we report HC3. Then $t = [[gap]] / [[robust]] = [[t:.2f]]$, and
    the difference is [[verdict]]. The usual standard error would give the opposite conclusion.

    HC3 does not correct for dependent errors, such as those of [[cases]] sampled in clusters. Nor
    does it correct for confounding.
    """
    t = gap / robust
    spread, fault = ("larger", "small") if robust > usual else ("smaller", "large")
    verdict = "significant" if t > 2 else "not significant"


# The cases, their cluster in the singular and the plural, the treatment and the response.
_CLUSTERS = [
    ("pupils", "class", "classes", "teaching methods", "test score"),
    ("seedlings", "tray", "trays", "fertilisers", "height"),
    ("hens", "shed", "sheds", "feeds", "number of eggs"),
    ("patients", "clinic", "clinics", "exercise plans", "recovery time"),
]


def _clustered_trial(rng: np.random.Generator) -> dict[str, object]:
    cases, cluster, clusters, treatments, response = pick(rng, _CLUSTERS)
    count, size = 2 * whole(rng, 4, 7), 2 * whole(rng, 8, 15)
    n, is_whole = count * size, bool(rng.integers(2))
    design = f"Within each {cluster}, half of the {cases} are assigned at random to each."
    if is_whole:
        design = f"Half of the {clusters} are assigned at random to each."
    return locals()


@exercise.drawn(
    "D14.22",
    draw=_clustered_trial,
    question="""
    An experiment compares two [[treatments]] in [[count]] [[clusters]], each with [[size]]
    [[cases]]. [[design]] The response is [[response]], which differs greatly between [[clusters]],
    even under one treatment. The treatment's effect is thought to be the same in all of them.

    An analyst regresses the response on the treatment alone, for all [[n]] [[cases]], and writes:
    “I used HC3 standard errors, so the [[clusters]] do not matter.”

    Explain what is wrong with this argument. Is the analyst's interval likely to be too narrow or
    too wide, and why? Describe a better analysis, and give its residual degrees of freedom.
    """,
    hints=[
        "Which assumption does HC3 drop, and which does it keep?",
        "Does a cluster's shared error fall on one treatment, or on both equally?",
    ],
    scheme=[
        (1, "Says that HC3 allows for unequal variances, but assumes uncorrelated errors."),
        (
            2,
            "Says that the interval is too [[fault]] (1 point), because [[reason]] (1 point).",
        ),
        (1, "Proposes to [[remedy]]. A bootstrap or shuffle that ignores clusters earns nothing."),
        (1, "Gives [[df]] residual degrees of freedom."),
    ],
)
def clusters_and_hc3(count: int, n: int, is_whole: bool) -> None:
    """HC3 lets each observation have its own variance, but it still assumes uncorrelated errors.
    Here the [[cases]] in one [[cluster]] share a part of their error.

    The interval is likely to be too [[fault]], because [[reason]].

    It is better to [[remedy]]. That fit has [[units]] observations and [[p]] coefficients, which
    leaves [[df]] residual degrees of freedom. There are too few [[clusters]] to rely on
    cluster-robust standard errors.
    """
    if is_whole:
        fault, units, p = "narrow", count, 2
        reason = (
            "each shared error falls on one treatment, so there are far fewer independent units "
            "than the analyst counts"
        )
        remedy = "average each cluster, and regress those averages on the treatment"
    else:
        fault, units, p = "wide", n, count + 1
        reason = (
            "each shared error falls on both treatments and cancels from their difference, but "
            "the analyst counts it as noise"
        )
        remedy = "keep all the observations, and add the cluster to the model as a factor"
    df = units - p


_AVERAGES = [
    ("mean mark", "schools", "pupils"),
    ("mean milk yield", "herds", "cows"),
    ("mean rent", "districts", "flats"),
]


def _means_of_groups(rng: np.random.Generator) -> dict[str, object]:
    response, groups, members = pick(rng, _AVERAGES)
    small, ratio = whole(rng, 3, 9), whole(rng, 3, 12)
    large = small * ratio
    proposal, flaw = pick(
        rng,
        [
            ("$1 / m_i$", "give the most weight to the least precise means"),
            (r"$\sqrt{m_i}$", "are inverse standard deviations, and not inverse variances"),
            (
                "$1 / e_i^2$, from the residuals of an unweighted fit",
                "favour the points that lie near the first line by chance, which makes the "
                "standard errors far too small",
            ),
        ],
    )
    return locals()


@exercise.drawn(
    "D14.23",
    draw=_means_of_groups,
    question=r"""
    A line is fitted to the [[response]] of many [[groups]]. Mean $i$ comes from $m_i$ [[members]],
    whose own errors are independent, with the same variance $\sigma^2$. A colleague proposes the
    weights [[proposal]].

    Find the variance of mean $i$. Show how to rescale the model's equation so that its errors have
    a constant variance, and deduce the right weights. How many times as much weight does the mean
    of [[large]] [[members]] get as that of [[small]]? Say what is wrong with your colleague's
    weights.
    """,
    hints=[
        "Multiplying an error by $c$ multiplies its variance by $c^2$.",
        "Write down the sum of squares that least squares minimises after the rescaling.",
    ],
    scheme=[
        (1, r"Gives the variance $\sigma^2 / m_i$."),
        (1, r"Multiplies every term, including the intercept, by $\sqrt{m_i}$."),
        (1, r"Shows that the new error has the variance $\sigma^2$."),
        (1, "Gives the weights $m_i$, and the ratio [[ratio]]."),
        (1, "Says that the colleague's weights [[flaw]]."),
    ],
)
def derive_the_weights() -> None:
    r"""A mean of $m_i$ independent errors has the variance $\sigma^2 / m_i$. Multiply the whole
    equation by $\sqrt{m_i}$:

    $$\sqrt{m_i}\, y_i = \beta_0 \sqrt{m_i} + \beta_1 \sqrt{m_i}\, x_i + \sqrt{m_i}\,
    \varepsilon_i$$

    The new error has the variance $m_i \cdot \sigma^2 / m_i = \sigma^2$, and the coefficients are
    unchanged. Least squares on this equation minimises $\sum m_i e_i^2$, so the weights are $m_i$.
    The mean of [[large]] [[members]] gets [[ratio]] times as much weight as that of [[small]].

    The colleague's weights [[flaw]].
    """
