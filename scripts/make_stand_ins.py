"""Write the synthetic stand-ins data/spider.csv and data/mice.csv.

Each group has exactly the count, sum and sum of squares of the published data, which is all that a
linear model on these groups sees. No published row is used. The work is in whole hundredths, so
that the sums are exact.

    python scripts/make_stand_ins.py [FOLDER]
"""

import argparse
import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import stats

SEED = 2013

# For each group: the count, the sum of 100 y, and the sum of (100 y)².
SPIDER = {
    "L1,pull": (34, 3133, 312371),
    "L1,push": (34, 1385, 65611),
    "L2,pull": (15, 1718, 201206),
    "L2,push": (15, 791, 42015),
    "L3,pull": (52, 6624, 876350),
    "L3,push": (52, 1955, 74795),
    "L4,pull": (40, 5603, 793415),
    "L4,push": (40, 1963, 115671),
}
MICE = {"chow": (12, 28576, 69053914), "hf": (12, 32201, 88255641)}
STAND_INS = {"spider": ("leg,type,friction", SPIDER), "mice": ("Diet,Bodyweight", MICE)}


def draw_near(count: int, total: int, squares: int, rng: random.Random) -> NDArray[np.int64]:
    """Whole numbers with the exact sum and nearly the right spread, in random order.

    A gamma shape keeps them positive. One draw from each of `count` equally likely slices of its
    middle 96% keeps outliers away.
    """
    mean = total / count
    sd = np.sqrt(squares / count - mean**2)
    slices = sorted(range(count), key=lambda _: rng.random())
    chances = [0.02 + 0.96 * (place + rng.random()) / count for place in slices]
    shape = stats.gamma.ppf(chances, (mean / sd) ** 2)
    values: NDArray[np.int64] = np.rint(mean + sd * stats.zscore(shape)).astype(np.int64)
    shortfall = total - values.sum()
    values[: abs(shortfall)] += np.sign(shortfall)
    return values


def make_group(count: int, total: int, squares: int, rng: random.Random) -> NDArray[np.int64]:
    """Whole numbers with exactly this count, sum and sum of squares."""
    values = draw_near(count, total, squares, rng)
    while gap := squares - values @ values:
        # Moving one unit from b to a keeps the sum, and adds 2 (a - b + 1) to the squares.
        a, b = (int(rng.random() * count) for _ in range(2))
        change = 2 * (values[a] - values[b] + 1)
        # A rare step away from the target gets the search out of dead ends.
        if a != b and (abs(gap - change) < abs(gap) or rng.random() < 0.001):
            values[a] += 1
            values[b] -= 1
    return values


def write_stand_ins(folder: Path) -> None:
    # Python promises the same `random()` sequence in every version; numpy's generators do not.
    rng = random.Random(SEED)
    for name, (header, groups) in STAND_INS.items():
        rows = [
            f"{group},{value / 100:.2f}\n"
            for group, moments in groups.items()
            for value in make_group(*moments, rng)
        ]
        (folder / f"{name}.csv").write_text("".join([f"{header}\n", *rows]), newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the synthetic spider and mice data.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[1] / "data")
    write_stand_ins(parser.parse_args().folder)
