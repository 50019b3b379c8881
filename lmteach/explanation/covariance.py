"""How the coefficients' covariance matrix is estimated, for each choice of `vcov=`."""

import numpy as np

from lmteach.arrays import Flags
from lmteach.display.blocks import Equation
from lmteach.explanation.least_squares import transposed
from lmteach.explanation.program import array, positions
from lmteach.explanation.working import Working
from lmteach.inference.covariance import Covariance, NeweyWest
from lmteach.model import Model

# Each of these multiplies a row's squared residual by a factor, given in TeX and in Python.
_CORRECTIONS = {
    "HC0": ("", "np.ones(len(Q))"),
    "HC1": (r"\frac{n}{n - p}", "np.full(len(Q), n / (n - p))"),
    "HC2": (r"\frac{1}{1 - h_i}", "1 / (1 - leverage)"),
    "HC3": (r"\frac{1}{(1 - h_i)^2}", "1 / (1 - leverage) ** 2"),
}


def covariance_step(work: Working, model: Model, errors: Covariance, title: str, then: str) -> None:
    """Start a step that defines V and goes on with `then`. Its code sets `root` and `vcov`."""
    inverse, is_weighted = f"({transposed(model)} X)^{{-1}}", model.weights.are_given
    work.program.add("R_inv, df_residual = np.linalg.inv(R), n - p")
    if errors.option is None:
        spread = r"variances $\sigma^2 / w_i$" if is_weighted else "one variance"
        work.step(
            title,
            rf"If the errors are independent, with {spread}, the covariance matrix of $\hat\beta$ "
            rf"is estimated by $\hat V = \hat\sigma^2 {inverse}$. {then}",
        )
        work.program.add("root = sigma * R_inv  # R_inv @ R_inv.T is the inverse of X'X.")
    else:
        residuals = "(np.sqrt(w) * e)" if is_weighted else "e"
        work.program.add(f"scores = Q * {residuals}[:, None]  # Q stands in for X, to keep digits.")
        text, filling = _filling(work, model, errors)
        work.step(
            title,
            f"{text} A row's score $s_i$ is its row of $X$ times "
            f"${'w_i e_i' if is_weighted else 'e_i'}$. The scores give the filling $M$ of a "
            r"sandwich, $\hat V$, which estimates the covariance matrix of $\hat\beta$.",
            Equation(rf"\hat V = {inverse} M {inverse} \qquad M = {filling}"),
            then,
        )
        work.program.add("root = R_inv @ np.linalg.qr(S, mode='r').T  # S'S is the filling.")
        if (model.hat == 1).any():
            work.program.add("""
                # A row that is fitted exactly can leave a standard error of 0: no test there.
                root[np.linalg.norm(root, axis=1) == 0] = np.nan
            """)
    work.program.add("vcov = root @ root.T")


def unknown_errors(work: Working, is_unknown: Flags) -> None:
    """Say which standard errors the clusters cannot give, and take them out of the program."""
    if rows := np.flatnonzero(is_unknown).tolist():
        work.more(
            "An estimate that cannot be made with one of the clusters left out has no clustered "
            "standard error (NA), because one cluster cannot show how clusters vary."
        )
        work.program.add(f"std_error[{positions(rows)}] = np.nan  # Each rests on one cluster.")


def _filling(work: Working, model: Model, errors: Covariance) -> tuple[str, str]:
    """What a sandwich allows for, and its filling in TeX. Its code sets S."""
    if (clusters := errors.clusters) is not None:
        work.program.add(
            lambda: f"cluster = {array(clusters)}",
            """
            G = int(cluster.max()) + 1
            sums = np.zeros((G, p))
            np.add.at(sums, cluster, scores)
            S = sums * np.sqrt(G / (G - 1) * (n - 1) / (n - p))
            df_residual = G - 1
            """,
        )
        text = (
            f"Errors may be dependent within each of the $G = {errors.df + 1}$ clusters, but not "
            "between them. So $u_g$ sums the scores of cluster $g$, and tests have $G - 1$ degrees "
            "of freedom."
        )
        return text, r"\frac{G}{G - 1} \times \frac{n - 1}{n - p} \sum u_g u_g^\top"
    if isinstance(errors.option, NeweyWest):
        used = "scores[w > 0]" if model.weights.are_given else "scores"
        work.program.add(f"""
            # Two rows k apart share lag + 1 - k of the windows of lag + 1 rows.
            lag = {errors.option.lag}
            windows = np.column_stack([np.convolve(s, np.ones(lag + 1)) for s in {used}.T])
            S = windows * np.sqrt(n / (n - p) / (lag + 1))
        """)
        text = (
            f"Newey and West's estimate lets errors up to $L = {errors.option.lag}$ rows apart be "
            "dependent. It gives rows $i$ and $j$ the weight $k_{ij} = 1 - |i - j| / (L + 1)$, "
            "or 0 if they are further apart."
        )
        return text, r"\frac{n}{n - p} \sum k_{ij} \, s_i s_j^\top"
    correction, code = _CORRECTIONS[str(errors.option)]
    evidence = "its residual"
    if "leverage" in code:
        evidence += " and its leverage $h_i$"
        work.program.add("leverage = np.sum(Q**2, axis=1)")
    work.program.add(f"S = scores * np.sqrt({code})[:, None]  # by {errors.option}")
    text = (
        f"The {errors.option} sandwich lets each row have its own variance, judged from {evidence}."
    )
    return text, rf"\sum {correction} s_i s_i^\top"
