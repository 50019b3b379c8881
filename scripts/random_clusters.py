"""Simulate how often clustered 95% intervals cover the truth, in lmteach and in R's sandwich.

    python scripts/random_clusters.py --draws 400 --seed 1

Both see the same synthetic data, in which every coefficient is 0 and each cluster has a random
level and slope. Rscript must be on the path.
"""

import argparse
import subprocess
import warnings

import numpy as np
import pandas as pd

import lmteach as lt

CLUSTERS = 30
# For each design: its formula, and the coefficient whose interval is judged.
DESIGNS = {
    "Treatment between clusters": ("y ~ x + half", "half"),
    "Slope, with a term for each cluster": ("y ~ x + factor(id)", "x"),
    "Treatment by time, with those terms": ("y ~ x + x:half + factor(id)", "x:half"),
    "Two treated clusters": ("y ~ x + two", "two"),
    "Slope, beside one treated cluster": ("y ~ x + one", "x"),
    "One treated cluster": ("y ~ x + one", "one"),
    "Treatment between clusters, with their terms": ("y ~ x + half + factor(id)", "half"),
}
IN_R = """
d <- read.csv(file("stdin")); args <- commandArgs(TRUE);
covers <- sapply(split(d, d$draw), function(one) {
  fit <- lm(as.formula(args[1]), one);
  error <- sqrt(sandwich::vcovCL(fit, one$id, type = "HC1")[args[2], args[2]]);
  abs(coef(fit)[[args[2]]]) <= qt(0.975, max(one$id)) * error
});
cat(mean(covers))
"""


def draw(random: np.random.Generator) -> pd.DataFrame:
    """Clusters of 3 to 10 rows."""
    cluster = np.repeat(np.arange(CLUSTERS), random.integers(3, 11, CLUSTERS))
    x, noise = random.normal(size=(2, len(cluster)))
    level, slope = random.normal(size=(2, CLUSTERS))[:, cluster]
    treated = {"half": cluster % 2, "two": 1 * (cluster < 2), "one": 1 * (cluster < 1)}
    return pd.DataFrame({"id": cluster, "x": x, **treated, "y": level + slope * x / 2 + noise})


def our_coverage(samples: list[pd.DataFrame], formula: str, name: str) -> str:
    tables = (lt.lm(formula, data).tidy(lt.cluster(data["id"])) for data in samples)
    printed = pd.Series([table.set_index("term")["p_value"][name] for table in tables]).dropna()
    return f"{len(printed)} | {(printed >= 0.05).mean():.3f}" if len(printed) else "0 | none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", lt.LmteachWarning)
    random = np.random.default_rng(arguments.seed)
    samples = [draw(random).assign(draw=k) for k in range(arguments.draws)]
    text = pd.concat(samples).to_csv(index=False)
    print("| Design | Intervals that lmteach gives | Their coverage | R's coverage |")
    print("|---|---|---|---|")
    for design, (formula, name) in DESIGNS.items():
        command = ["Rscript", "-e", " ".join(IN_R.split()), formula, name]
        in_r = float(subprocess.check_output(command, input=text, encoding="utf-8"))
        print(f"| {design} | {our_coverage(samples, formula, name)} | {in_r:.3f} |")


if __name__ == "__main__":
    main()
