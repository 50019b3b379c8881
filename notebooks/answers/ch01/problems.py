"""Model answers to the written problems on correlation."""

import numpy as np
from scipy import stats

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P1.1",
    points=[
        "You found the new mean, and showed that $a$ cancels from every deviation.",
        "You showed that $S_{xy}$ is multiplied by $b$, and $S_{xx}$ by $b^2$.",
        "You wrote $\\sqrt{b^2} = |b|$, which is where the sign comes from.",
        "You said that $r$ is undefined when $b = 0$, not that it is zero.",
    ],
)
def change_of_units() -> None:
    r"""**The deviations.** The new mean is $\bar x' = a + b \bar x$. So $a$ cancels:

    $$x_i' - \bar x' = (a + b x_i) - (a + b \bar x) = b\,(x_i - \bar x).$$

    **The sums.** Each term of $S_{xy}$ holds one deviation of $x$, and each term of $S_{xx}$
    holds two. So $S_{x'y} = b\,S_{xy}$ and $S_{x'x'} = b^2 S_{xx}$, while $S_{yy}$ is unchanged.

    **The correlation.** A square root is never negative, so $\sqrt{b^2} = |b|$, and

    $$r' = \frac{b\,S_{xy}}{\sqrt{b^2 S_{xx} S_{yy}}} = \frac{b}{|b|}\, r.$$

    The factor $b/|b|$ is $1$ when $b > 0$, and $-1$ when $b < 0$.

    When $b = 0$, every $x_i'$ equals $a$. The formula gives $0/0$: something that does not vary
    has no correlation with anything.
    """


@exercise.problem(
    "P1.2",
    points=[
        "You said that $r$ is not a percentage, or a rate of right predictions.",
        "You said that the p-value assumes no relationship, and so is not the chance of none.",
        "You used the women's own correlation, [[women_r:.2f]], for the claim about women.",
        "Your own sentences name the students, and allow for sex.",
    ],
)
def a_headline() -> None:
    """**"60% accuracy."** The correlation, [[pooled_r:.2f]], says how closely the points follow
    a line. It is not the share of anything that is predicted correctly.

    **"Almost no chance that the two are unrelated."** The p-value is the chance of so large a
    correlation *if* they were unrelated. It is not the chance that they are unrelated. The
    evidence is indeed strong, but the newspaper has swapped what is assumed with what is
    found.

    **"Of two women."** Much of the pooled correlation comes from the difference between the sexes.
    Among women the correlation is only [[women_r:.2f]]. We can also count: in pairs of women who
    differ in both measurements, the one with bigger hands is the taller [[share:.0%]] of the time.
    A random guess would be right half of the time.

    A fair report: "Among these Adelaide students, those with bigger hands tended to be taller (r =
    [[pooled_r:.2f]]). Much of that is because men are larger in both ways, and the association was
    weaker among women ([[women_r:.2f]]) and among men ([[men_r:.2f]])."
    """
    students = lt.load("survey").dropna(subset=["Wr.Hnd", "Height"])
    women = students[students["Sex"] == "Female"]
    men = students[students["Sex"] == "Male"]
    pooled_r = students["Wr.Hnd"].corr(students["Height"])
    women_r = women["Wr.Hnd"].corr(women["Height"])
    men_r = men["Wr.Hnd"].corr(men["Height"])

    spans = women["Wr.Hnd"].to_numpy()
    heights = women["Height"].to_numpy()
    concordant, discordant = 0, 0
    for i in range(len(women)):
        products = (spans[i] - spans[:i]) * (heights[i] - heights[:i])  # with each earlier woman
        concordant += np.sum(products > 0)
        discordant += np.sum(products < 0)
    share = concordant / (concordant + discordant)


@exercise.problem(
    "P1.3",
    points=[
        "You drew $x$ and $y$ independently, so that every rejection is a false positive.",
        "Your rates for (a) and (b) are both near 5%.",
        "Your rate for (c) is near 10%, and you explained it by the two tails.",
        "You allowed for the random variation of the simulation.",
    ],
)
def choosing_the_side_afterwards() -> None:
    """The true correlation is zero, so every p-value below 0.05 is a false positive (a type I
    error).

    | Test | False positives |
    |---|---|
    | (a) Two-sided | [[two_sided:.1%]] |
    | (b) One-sided, chosen beforehand | [[planned:.1%]] |
    | (c) One-sided, chosen afterwards | [[afterwards:.1%]] |

    Test (a) rejects in the outer 2.5% of each tail, and test (b) in the outer 5% of one. So both
    have a rate of 5%. Test (c) rejects in the outer 5% of *either* tail, which makes 10%. It is a
    two-sided test that reports half of its true p-value.

    With another seed, a rate near 5% would usually stay within [[margin:.1%]] of it, which is two
    standard errors. The excess in (c) is far beyond that.
    """
    rng = np.random.default_rng(13)
    n, studies = 20, 4000
    r = np.zeros(studies)
    for k in range(studies):
        x = rng.normal(size=n)
        y = rng.normal(size=n)
        r[k] = np.corrcoef(x, y)[0, 1]

    t = r * np.sqrt(n - 2) / np.sqrt(1 - r**2)
    upper_tail = stats.t.sf(t, n - 2)
    smaller_tail = stats.t.sf(np.abs(t), n - 2)
    two_sided = np.mean(2 * smaller_tail < 0.05)
    planned = np.mean(upper_tail < 0.05)
    afterwards = np.mean(smaller_tail < 0.05)
    margin = 2 * np.sqrt(0.05 * 0.95 / studies)


@exercise.problem(
    "P1.4",
    points=[
        "You plotted the data by species before choosing a number.",
        "You found a negative pooled correlation, and a positive one within every species.",
        "You explained the reversal by where the species lie.",
        "You gave intervals, and claimed no cause.",
        "You asked whether another grouping, such as sex, also matters.",
    ],
)
def penguins_bills() -> None:
    """Start with `sns.scatterplot(birds, x="bill_len", y="bill_dep", hue="species")`. It shows
    three groups of points, each of which rises.

    | Birds | r, with its 95% interval |
    |---|---|
    | All | [[pooled]] |
    | Adélie | [[adelie]] |
    | Chinstrap | [[chinstrap]] |
    | Gentoo | [[gentoo]] |

    "Within each species, birds with longer bills tend to have deeper ones. Pooling the species
    reverses the sign, because Gentoos have long, shallow bills and Adélies have short, deep ones.
    The pooled correlation describes this mixture of species, and not any kind of penguin. Much of
    the association within a species reflects the larger size of males: among birds of the same
    species and sex, the correlation is only [[within_r:.2f]]."
    """
    birds = lt.load("penguins").dropna(subset=["bill_len", "bill_dep"])

    def with_interval(species: list[str]) -> str:
        chosen = birds[birds["species"].isin(species)]
        test = lt.cor_test("~ bill_len + bill_dep", data=chosen)
        row = test.tidy().iloc[0]  # the report's numbers, as one row of a table
        return f"{row.estimate:.2f} ({row.conf_low:.2f} to {row.conf_high:.2f})"

    pooled = with_interval(["Adelie", "Chinstrap", "Gentoo"])
    adelie = with_interval(["Adelie"])
    chinstrap = with_interval(["Chinstrap"])
    gentoo = with_interval(["Gentoo"])

    sexed = birds.dropna(subset=["sex"])
    groups = sexed.groupby(["species", "sex"], observed=True)
    length = sexed["bill_len"] - groups["bill_len"].transform("mean")
    depth = sexed["bill_dep"] - groups["bill_dep"].transform("mean")
    within_r = length.corr(depth)
