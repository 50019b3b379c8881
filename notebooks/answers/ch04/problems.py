"""Model answers to the written problems on the QR decomposition."""

import numpy as np
from scipy.linalg import solve_triangular

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P4.1",
    points=[
        "You showed that the new part of $x$ is $x$ minus its mean.",
        "Your $R$ has $\\sqrt{n}$ and $\\sqrt{n}\\,\\bar x$ on top, and $\\sqrt{S_{xx}}$ below.",
        "You explained why $\\sum (x_i - \\bar x) y_i$ equals $S_{xy}$.",
        "You solved the last row first, and reached the formulas for the slope and the intercept.",
    ],
)
def qr_for_any_line() -> None:
    r"""**The first column.** The ones have length $\sqrt{n}$. So $R_{11} = \sqrt{n}$, and every
    entry of $q_1$ is $1/\sqrt{n}$.

    **The second column.** $R_{12} = q_1^\top x = \sum x_i / \sqrt{n} = \sqrt{n}\,\bar x$. The
    projection $R_{12}\,q_1$ has $\bar x$ in every entry, so the new part has entries
    $x_i - \bar x$. Its length is $R_{22} = \sqrt{S_{xx}}$, and dividing by that gives $q_2$.

    **The effects.** The first is $q_1^\top y = \sqrt{n}\,\bar y$. The second is
    $\sum (x_i - \bar x) y_i / \sqrt{S_{xx}}$. Replacing $y_i$ by $y_i - \bar y$ does not change
    that sum, because the deviations of $x$ add up to zero. So it is $S_{xy}/\sqrt{S_{xx}}$.

    **Back-substitution.** The two rows of $R\hat\beta = Q^\top y$ are

    $$\sqrt{n}\,\hat\beta_0 + \sqrt{n}\,\bar x\,\hat\beta_1 = \sqrt{n}\,\bar y, \qquad
    \sqrt{S_{xx}}\,\hat\beta_1 = \frac{S_{xy}}{\sqrt{S_{xx}}}.$$

    The last gives $\hat\beta_1 = S_{xy}/S_{xx}$. Divide the first by $\sqrt{n}$, and it gives
    $\hat\beta_0 = \bar y - \hat\beta_1 \bar x$. So subtracting the means, as chapter 02 did, is the
    first step of Gram-Schmidt.
    """


@exercise.problem(
    "P4.2",
    points=[
        "You separated having an inverse on paper from having one after rounding.",
        "You said that the formula can be wrong with no error message.",
        "You said that `pinv` of the cross-product cannot restore what was rounded away.",
        "You separated rounding error, which QR reduces, from sampling error, which it does not.",
    ],
)
def a_reply_to_a_colleague() -> None:
    """A reply might run as follows.

    "Full rank guarantees an inverse on paper. But the computer keeps about 16 digits, and
    forming the cross-product doubles the number that are lost. If your columns are nearly
    combinations of each other, none may be left. There may be no error message: a cubic in the
    calendar year simply gives the wrong curve. When you do get one, `pinv` only hides it. It picks
    one of the many answers that fit the rounded equations, with no reason to pick the true one.
    QR never forms the cross-product, so use it, or a library that does.

    "It will not shrink your standard errors, though. They measure how much the coefficients would
    change with another sample, and would be just as large with perfect arithmetic. If a predictor
    is nearly a linear combination of the others, the data say little about its coefficient. For
    that you need more data, or data in which the predictors vary separately."
    """


@exercise.problem(
    "P4.3",
    points=[
        "You measured digits by the logarithm of the relative error, and allowed for no answer.",
        "You found that the normal equations lose about two digits for each power of ten in $c$.",
        "You found that QR loses about one at most, and that centring loses almost none.",
        "You linked $c$ to the condition number, and said why centring works here.",
    ],
)
def far_from_zero() -> None:
    r"""| c | κ | Normal equations | QR | Centred |
    |---|---|---|---|---|
    [[table]]

    As $c$ grows, the column $x$ points more and more nearly along the ones. Its new part stays
    the same size while its length grows with $c$, so $\kappa$ grows in proportion to $c$.

    Each row of the table adds two powers of ten to $\kappa$. The normal equations lose about four
    digits a row, until they have none. QR loses about two. That is the rule of thumb. Your counts
    may differ by a digit or so, because rounding differs between computers.

    Centring makes $x$ orthogonal to the ones. Then $\kappa$ is 1, and even the normal equations
    keep nearly everything. It works because distance from zero was the only difficulty.
    """

    def digits(slope: float) -> float:
        error = abs(slope - 2) / 2
        return float(-np.log10(np.clip(error, 1e-16, 1)))

    def normal_slope(X: exercise.Array, y: exercise.Array) -> float:
        try:
            return float(np.linalg.solve(X.T @ X, X.T @ y)[1])
        except np.linalg.LinAlgError:
            return 0  # no answer counts as no correct digits

    rng = np.random.default_rng(43)
    rows = []
    for c in [1e2, 1e4, 1e6, 1e8]:
        kept = np.zeros((100, 3))
        for attempt in range(100):
            x = rng.uniform(c, c + 1, size=50)
            y = 2 * (x - c)
            X = np.column_stack([np.ones(50), x])
            centred = np.column_stack([np.ones(50), x - x.mean()])
            Q, R = np.linalg.qr(X)
            kept[attempt, 0] = digits(normal_slope(X, y))
            kept[attempt, 1] = digits(solve_triangular(R, Q.T @ y)[1])
            kept[attempt, 2] = digits(normal_slope(centred, y))
        kappa = np.linalg.cond(X / np.linalg.norm(X, axis=0))
        normal, qr, centring = np.median(kept, axis=0)
        rows.append(f"| {c:.0e} | {kappa:.0e} | {normal:z.0f} | {qr:.0f} | {centring:.0f} |")
    table = "\n".join(rows)


@exercise.problem(
    "P4.4",
    points=[
        "You scaled the columns, and turned the condition number into digits lost.",
        "You judged each new part against its column's own spread, and noted that order matters.",
        "You found that the two methods agree to more digits than the data have.",
        "You judged the coefficient by its standard error or by refitting, not by its arithmetic.",
    ],
)
def longleys_own_test() -> None:
    """**The arithmetic is safe today.** The condition number is [[kappa:,.0f]], so the normal
    equations could lose about [[lost:.0f]] digits. With 16 to start from, they agree with QR to
    about [[agreed:.0f]] here. Many programs of the 1960s kept only about 8, which was too few.

    **The predictors are strongly correlated.** This is called multicollinearity. The table gives
    each new part's length as a share of the column's length about its mean. Each column is judged
    against those above it, so another order would give other shares.

    | Predictor | New part |
    |---|---|
    [[table]]

    Prices, output, population and the year all rose steadily together. Once one is in the model,
    the others add little.

    **The coefficient of GNP is unreliable.** It is [[estimate:.3f]], with a standard error
    of [[std_error:.3f]], so even its sign is in doubt. Leaving out one year at a time moves it
    between [[lowest:.3f]] and [[highest:.3f]]. No algorithm can change that: 16 consecutive years
    cannot separate six trends.
    """
    longley = lt.load("longley")
    fit = lt.lm("Employed ~ .", longley)  # the dot means every other column
    X = fit.model_matrix.to_numpy()
    y = longley["Employed"].to_numpy()
    kappa = np.linalg.cond(X / np.linalg.norm(X, axis=0))
    lost = 2 * np.log10(kappa)

    Q, R = np.linalg.qr(X)
    by_qr = solve_triangular(R, Q.T @ y)
    by_normal_equations = np.linalg.solve(X.T @ X, X.T @ y)
    agreed = -np.log10(np.max(np.abs(by_normal_equations / by_qr - 1)))

    rows = []
    for j in range(1, 7):
        spread = np.linalg.norm(X[:, j] - X[:, j].mean())
        rows.append(f"| {fit.coef.index[j]} | {abs(R[j, j]) / spread:.0%} |")
    table = "\n".join(rows)

    estimate = fit.coef["GNP"]
    std_error = fit.tidy().set_index("term").loc["GNP", "std_error"]
    refits = []
    for label in longley.index:
        refits.append(lt.lm("Employed ~ .", longley.drop(label)).coef["GNP"])
    lowest = min(refits)
    highest = max(refits)
