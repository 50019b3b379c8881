"""Model answers to the written problems on shrinkage."""

import numpy as np
import pandas as pd

import lmteach as lt
from lmteach.practice import exercise


@exercise.problem(
    "P18.1",
    points=[
        "You showed that the fitted values depend only on the sum of the two coefficients.",
        "You showed that ridge splits the sum equally.",
        "You showed that all splits that do not mix signs have the same lasso penalty.",
        "You found that entering the column twice halves its ridge penalty.",
    ],
)
def twin_columns() -> None:
    r"""Write $s = \beta_1 + \beta_2$. The fitted values are $\beta_1 z + \beta_2 z = s z$, so the
    RSS depends only on $s$. Least squares cannot choose a split, and the penalty must.

    For ridge, multiply out the right side to check that

    $$
    \beta_1^2 + \beta_2^2 = \frac{s^2 + (\beta_1 - \beta_2)^2}{2} .
    $$

    For a given $s$, this is smallest when the two are equal. For the lasso,
    $|\beta_1| + |\beta_2|$ equals $|s|$ whenever the two do not have opposite signs, and is larger
    otherwise. So all those splits tie, and the lasso has no unique answer. With nearly identical
    columns, small chance differences decide the split.

    With an equal split, the ridge criterion is

    $$
    \sum_i (y_i - s z_i)^2 + \frac{\lambda}{2} s^2 .
    $$

    Its derivative is $-2 z^\top y + 2ns + \lambda s$, since $z^\top z = n$. That is zero at
    $s = z^\top y / (n + \lambda/2)$, so each coefficient is $z^\top y / (2n + \lambda)$. Entered
    once, the column gets $z^\top y / (n + \lambda)$. The two together are shrunk less: ridge
    shrinks a direction less when many columns share it.
    """


@exercise.problem(
    "P18.2",
    points=[
        "You said that the method will be used on new samples, and should be judged on them.",
        "You compared the test errors, [[ridge_test:.1f]] and [[plain_test:.1f]] points of fat.",
        "You explained bias as being slightly wrong on average, to avoid being very wrong.",
        "You limited the claim to similar meat and the same instrument.",
    ],
)
def reply_to_a_manager() -> None:
    r"""To the manager:

    "You already know the fat in the laboratory's samples. What you need is the fat in the next
    one. Least squares does match the known samples more closely: its error on them is
    [[plain_train:.1f]] percentage points, against our [[ridge_train:.1f]]. But it does so by
    fitting their random noise. On samples that neither method had seen, its error was
    [[plain_test:.1f]] points, and ours was [[ridge_test:.1f]]. Those scores give most weight to
    large prediction errors, where we gain most. Its largest was [[plain_worst:.0f]] points, and
    ours was [[ridge_worst:.0f]].

    "Biased means that our formula deliberately gives little weight to weak patterns in the
    light. Some of those are real, so our predictions are slightly wrong on average. In return,
    they are very wrong much less often.

    "Do not trust it for another instrument, another kind of product, or fat outside the
    [[lowest:.0f]] to [[highest:.0f]] per cent that it was trained on. Where a point or two would
    matter, as near a legal limit, send the sample to the laboratory."
    """
    meats = lt.load("meats").drop_duplicates()
    shuffled = meats.iloc[np.random.default_rng(18).permutation(len(meats))]
    X = shuffled.filter(like="x_").to_numpy()
    fat = shuffled["fat"].to_numpy()
    lowest, highest = fat[:120].min(), fat[:120].max()
    Z = (X - X[:120].mean(axis=0)) / X[:120].std(axis=0)
    y = fat - fat[:120].mean()
    U, d, Vt = np.linalg.svd(Z[:120], full_matrices=False)

    results = []
    for lam in [0, 10**-5.5]:  # no penalty, and the λ that cross-validation chose
        gamma = d * (U.T @ y[:120]) / (d**2 + lam)
        beta = Vt.T @ gamma
        squares = (y - Z @ beta) ** 2
        results.append(np.sqrt([squares[:120].mean(), squares[120:].mean(), squares[120:].max()]))
    plain_train, plain_test, plain_worst = results[0]
    ridge_train, ridge_test, ridge_worst = results[1]


@exercise.problem(
    "P18.3",
    points=[
        "You chose each λ on observations that were not used for fitting.",
        "You found that both penalties beat least squares in both settings.",
        "You found that the lasso is best with few large effects, and ridge with many small ones.",
        "You explained this by how each penalty treats large and small slopes.",
    ],
)
def sparse_and_dense_worlds() -> None:
    r"""The table gives the sum of the squared estimation errors, averaged over the runs.

    | Setting | Least squares | Ridge | Lasso |
    |---|---|---|---|
    | Three large effects | [[few_plain:.1f]] | [[few_ridge:.1f]] | [[few_lasso:.1f]] |
    | Thirty small effects | [[many_plain:.1f]] | [[many_ridge:.1f]] | [[many_lasso:.1f]] |

    With three large effects, the lasso's threshold removes most of the 27 slopes that are pure
    noise, and takes only a little from the real ones. Ridge cannot suppress the noise without
    cutting the large slopes in the same proportion.

    With thirty small effects, every zero that the lasso sets is a mistake, and ridge's equal
    shrinkage is better. Least squares does equally badly in both settings, because its estimation
    errors do not depend on the true coefficients. With real data we do not know which setting
    applies, so we compare the methods by cross-validation.
    """
    rng = np.random.default_rng(18)
    worlds = {"few": np.repeat([np.sqrt(3), 0], [3, 27]), "many": np.full(30, np.sqrt(0.3))}
    thresholds = np.logspace(-2, 0, 9)
    runs = []
    for _ in range(20):
        X = rng.normal(size=(100, 30))
        noise = rng.normal(0, 2, size=100)
        spread = X[:50].std(axis=0)
        Z = (X - X[:50].mean(axis=0)) / spread
        cross = Z[:50].T @ Z[:50] / 50
        for world, truth in worlds.items():
            y = X @ truth + noise
            y = y - y[:50].mean()
            own_slopes = Z[:50].T @ y[:50] / 50

            # Each method's candidates are the columns of a matrix, one for each λ.
            plain = np.linalg.solve(cross, own_slopes).reshape(-1, 1)
            ridge = np.zeros((30, 9))
            for k, lam in enumerate(np.logspace(0, 2, 9)):
                ridge[:, k] = np.linalg.solve(cross + lam / 50 * np.eye(30), own_slopes)
            # This is the lesson's coordinate descent, for all nine values of λ at once. A partial
            # residual's slope is the column's own slope, less what the other columns explain.
            lasso = np.zeros((30, 9))
            for _sweep in range(100):
                for j in range(30):
                    slope = own_slopes[j] - cross[j] @ lasso + lasso[j]  # of the partial residual
                    lasso[j] = np.sign(slope) * np.maximum(np.abs(slope) - thresholds, 0)

            for method, candidates in [("plain", plain), ("ridge", ridge), ("lasso", lasso)]:
                errors = y[50:].reshape(-1, 1) - Z[50:] @ candidates
                chosen = candidates[:, (errors**2).sum(axis=0).argmin()]
                error = np.sum((chosen / spread - truth) ** 2)
                runs.append({"world": world, "method": method, "error": error})

    table = pd.DataFrame(runs).pivot_table("error", index="method", columns="world")
    few_plain, few_ridge, few_lasso = table["few"][["plain", "ridge", "lasso"]]
    many_plain, many_ridge, many_lasso = table["many"][["plain", "ridge", "lasso"]]


@exercise.problem(
    "P18.4",
    points=[
        "You found the means, scales and components afresh inside each fold.",
        "You chose the number of components without the test set.",
        "You compared the test error with those of least squares and of the mean.",
        "You checked the worst sample, and gave the error in percentage points of protein.",
    ],
)
def protein_from_light() -> None:
    r"""Ten-fold cross-validation, with the components found afresh in each fold, chooses [[best]]
    components. Another split into folds could choose a somewhat different number.

    | Method | Test root MSE | Without its worst sample |
    |---|---|---|
    | Guess the mean | [[mean_error:.2f]] | [[mean_rest:.2f]] |
    | Least squares | [[plain_error:.2f]] | [[plain_rest:.2f]] |
    | [[best]] components | [[chosen_error:.2f]] | [[chosen_rest:.2f]] |

    The components are best, with or without the worst sample. For chopped meat like this, on this
    instrument, the spectrum gives the protein to about [[chosen_error:.1f]] percentage points.
    Protein varies much less than fat, so that figure must be judged against the error of guessing
    the mean, and not against the error for fat.
    """
    meats = lt.load("meats").drop_duplicates()
    X = meats.filter(like="x_").to_numpy()
    y = meats["protein"].to_numpy()
    order = np.random.default_rng(18).permutation(len(meats))
    train, test = order[:120], order[120:]
    fold = np.random.default_rng(1).permutation(120) % 10

    # The ten folds come first, and the test set last.
    splits = [(train[fold != k], train[fold == k]) for k in range(10)] + [(train, test)]
    squares = []
    for old, new in splits:
        Z = (X - X[old].mean(axis=0)) / X[old].std(axis=0)
        U, d, Vt = np.linalg.svd(Z[old], full_matrices=False)
        slopes = U.T @ (y[old] - y[old].mean()) / d
        contributions = (Z[new] @ Vt.T) * slopes
        # Column k of the running total uses the first k + 1 components.
        predictions = y[old].mean() + contributions.cumsum(axis=1)
        squares.append((y[new].reshape(-1, 1) - predictions) ** 2)
    best = np.vstack(squares[:10]).mean(axis=0).argmin() + 1

    by_mean = np.sort((y[test] - y[train].mean()) ** 2)
    by_plain = np.sort(squares[10][:, -1])
    by_chosen = np.sort(squares[10][:, best - 1])
    mean_error, mean_rest = np.sqrt([by_mean.mean(), by_mean[:-1].mean()])
    plain_error, plain_rest = np.sqrt([by_plain.mean(), by_plain[:-1].mean()])
    chosen_error, chosen_rest = np.sqrt([by_chosen.mean(), by_chosen[:-1].mean()])
