"""What is timed for choosing a model, and for clustered errors. Each time includes the fit.

Code here sees the table `d`, whose response is `y`.
"""

from benchmarks.work import Work

FIT = "lt.lm('y ~ .', d)"
TEN = "y ~ " + " + ".join(f"x{j}" for j in range(10))
SEARCH_IN_EACH_FOLD = (
    "fold <- sample(nrow(d)) %% 10; for (k in 0:9) { train <- d[fold != k, ]; "
    "predict(step(lm(y ~ ., train), trace = 0), d[fold == k, ]) }"
)


def _step(name: str, table: str, target: float, direction: str = "backward") -> Work:
    in_r = f"step(lm(y ~ ., d), direction = '{direction}', trace = 0)"
    if direction == "forward":
        scope = "reformulate(setdiff(names(d), 'y'))"
        in_r = f"step(lm(y ~ 1, d), {scope}, direction = 'forward', trace = 0)"
    ours = f"lt.step({FIT}, direction='{direction}').fit"
    return Work(f"step, {direction}: {name}", ours, {"R": in_r}, (table,), target)


def _subsets(name: str, table: str, target: float, method: str = "exhaustive") -> Work:
    ours = f"lt.best_subsets({FIT}, method='{method}').tidy()"
    in_r = f"summary(leaps::regsubsets(y ~ ., d, nvmax = 999, method = '{method}'))"
    return Work(f"best_subsets, {method}: {name}", ours, {"R leaps": in_r}, (table,), target)


def _validate(name: str, table: str, target: float, formula: str, folds: int | None) -> Work:
    ours = f"lt.cross_validate(lt.lm('{formula}', d), folds={folds}).tidy()"
    model = f"glm({formula.replace('ns(', 'splines::ns(')}, data = d)"
    in_r = f"boot::cv.glm(d, {model}, K = {folds or 'nrow(d)'})$delta"
    kind = f"{folds} folds" if folds else "leave-one-out"
    return Work(f"cross_validate, {kind}: {name}", ours, {"R cv.glm": in_r}, (table,), target)


def _clustered(threads: int) -> str:
    return f"fixest::coeftable(fixest::feols({TEN}, d, cluster = ~g, nthreads = {threads}))"


SELECTION = [
    _step("5,000 × 40", "sparse 5000x40", 30),
    _step("5,000 × 40, correlated", "correlated 5000x40", 2, "both"),
    _step("5,000 × 40, noise", "noise 5000x40", 2, "forward"),
    _step("50 × 6", "correlated 50x6", 2),
    _validate("400 × 5", "sparse 400x5", 100, "y ~ .", None),
    _validate("400 rows, a spline", "sparse 400x5", 50, "y ~ ns(x0, 4)", None),
    Work(
        "cross_validate, 10 folds, a search in each: 5,000 × 40",
        f"lt.cross_validate(lt.step({FIT}).fit, folds=10).tidy()",
        {"R": SEARCH_IN_EACH_FOLD},
        ("sparse 5000x40",),
        target=50,
    ),
    _validate("50 × 6", "correlated 50x6", 2, "y ~ .", 10),
    _validate("100,000 × 20", "correlated 100000x20", 2, "y ~ .", 10),
    _subsets("600 × 36", "sparse 600x36", 3),
    _subsets("600 × 36, correlated", "correlated 600x36", 2),
    _subsets("600 × 36, noise", "noise 600x36", 2),
    _subsets("300 × 22", "correlated 300x22", 2),
    _subsets("50 × 6", "correlated 50x6", 2),
    _subsets("2,000 × 200", "correlated 2000x200", 2, "forward"),
    Work(
        "drop1: 5,000 × 40",
        f"lt.drop1({FIT}).tidy()",
        {"R": "drop1(lm(y ~ ., d), test = 'F')"},
        ("correlated 5000x40",),
        target=2,
    ),
    Work(
        "update: 50 × 6",
        f"{FIT}.update('. ~ . - x0')",
        {"R": "update(lm(y ~ ., d), . ~ . - x0)"},
        ("correlated 50x6",),
        target=2,
    ),
    Work(
        "Clustered errors: 200,000 × 10",
        f"lt.lm('{TEN}', d).tidy(vcov=lt.cluster(d['g']))",
        {"R fixest": _clustered(1), "R fixest on all cores": _clustered(0)},
        ("clustered",),
        target=2,
    ),
]
