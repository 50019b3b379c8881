"""Each adjustment for many tests: in words and symbols, and as code."""

RULES = {
    "none": (
        "No adjustment was asked for. Each p-value holds for its own test, but the chance of at "
        "least one false alarm grows with the number of tests, $m$.",
        "p_i",
    ),
    "bonferroni": (
        "Bonferroni's rule multiplies each p-value by the number of tests, $m$. That bounds the "
        "chance of any false alarm, however the tests are related.",
        r"\min(1, m \, p_i)",
    ),
    "holm": (
        "Holm's rule sorts the $m$ p-values, multiplies the smallest by $m$, the next by $m - 1$, "
        "and so on, and lets none fall below an earlier one. It bounds the chance of any false "
        "alarm, and is never stricter than Bonferroni's.",
        r"\min(1, \max_{k \le i} (m - k + 1) \, p_k)",
    ),
    "BH": (
        "Benjamini and Hochberg's rule sorts the $m$ p-values, multiplies the one in place $k$ by "
        "$m / k$, and lets none exceed a later one. For independent or positively related tests it "
        "bounds the expected share of false alarms among the rejections, not the chance of any.",
        r"\min_{k \ge i} \frac{m}{k} \, p_k",
    ),
    "single-step": (
        "The single-step rule asks how often the largest of all $m$ statistics would be this far "
        "from zero if every hypothesis were true. They follow a multivariate $t$ distribution with "
        "the estimates' own correlations, so tests that overlap are not charged twice.",
        r"P(\max_k |T_k| \ge |t_i|)",
    ),
}

PROGRAMS = {
    "none": "",
    "bonferroni": "p_value = np.minimum(m * unadjusted, 1)",
    "holm": """
        order = np.argsort(unadjusted)
        scaled = unadjusted[order] * np.arange(m, 0, -1)
        p_value[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    """,
    "BH": """
        order = np.argsort(unadjusted)[::-1]
        scaled = unadjusted[order] * m / np.arange(m, 0, -1)
        p_value[order] = np.minimum.accumulate(scaled)
    """,
    "single-step": """
        # P(largest |T| >= |t|), by simulation, so good to about three decimal places.
        # T = A u L: A gives T its correlations, u is a random direction, and L^2 / r follows F.
        values, vectors = np.linalg.eigh(C @ vcov @ C.T / np.outer(std_error, std_error))
        A = vectors[:, values > 1e-10] * np.sqrt(values[values > 1e-10])
        r, rng, reach = A.shape[1], np.random.default_rng(1), []
        for _ in range(20):
            u = rng.normal(size=(r, 10_000))
            reach.extend(np.abs(A @ u).max(axis=0) / np.linalg.norm(u, axis=0))
        reach = np.array(reach)
        p_value = np.array([stats.f.sf((t / reach) ** 2 / r, r, n - p).mean() for t in statistic])
        p_value = np.clip(p_value, unadjusted, m * unadjusted)  # the true value is in this range
    """,
}
