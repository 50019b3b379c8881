"""Made-up surveys and experiments for drawn questions, with magnitudes that fit their units.

A draw returns `vars(story) | locals()`, so that its text can quote any field of the story.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    """One of the items, each as likely as any other."""
    return items[int(rng.integers(len(items)))]


def whole(rng: np.random.Generator, low: float, high: float) -> int:
    """A whole number between two limits, which are both included."""
    return int(rng.integers(round(low), round(high) + 1))


def near(rng: np.random.Generator, typical: float, decimals: int = 1, share: float = 0.15) -> float:
    """A rounded number that is within a share of the typical one."""
    return round(typical * rng.uniform(1 - share, 1 + share), decimals)


@dataclass(frozen=True)
class Measure:
    """Something that is measured, with its usual mean and standard deviation."""

    name: str
    unit: str
    mean: float
    sd: float

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})"


@dataclass(frozen=True)
class Survey:
    """Cases in two groups, with a response `y` and two predictors that tend to rise together.

    `sign` is the direction in which the response goes with either predictor.
    """

    cases: str
    case: str
    y: Measure
    x: Measure
    z: Measure
    sign: int
    factor: str
    first: str
    second: str

    @property
    def steepest(self) -> float:
        """The slope of y on x that a perfect correlation would give."""
        return self.sign * self.y.sd / self.x.sd


SURVEYS = (
    Survey(
        "flats", "flat", Measure("weekly rent", "euros", 240, 40),
        Measure("floor area", "m²", 70, 16), Measure("window area", "m²", 11, 2.5),
        1, "district", "north", "south",
    ),
    Survey(
        "pine trees", "tree", Measure("height", "m", 21, 3.5),
        Measure("diameter", "cm", 34, 7), Measure("age", "years", 55, 12),
        1, "site", "ridge", "valley",
    ),
    Survey(
        "used cars", "car", Measure("price", "hundreds of euros", 95, 22),
        Measure("age", "months", 84, 20), Measure("mileage", "thousands of miles", 70, 16),
        -1, "fuel", "diesel", "petrol",
    ),
    Survey(
        "students", "student", Measure("exam mark", "points", 60, 9),
        Measure("revision time", "hours", 28, 7), Measure("attendance", "days", 40, 6),
        1, "programme", "daytime", "evening",
    ),
    Survey(
        "runners", "runner", Measure("race time", "minutes", 54, 6),
        Measure("weekly distance", "km", 42, 10), Measure("experience", "years", 9, 2.2),
        -1, "club", "coastal", "inland",
    ),
    Survey(
        "lambs", "lamb", Measure("weight", "kg", 24, 4),
        Measure("age", "days", 70, 12), Measure("chest girth", "cm", 64, 5),
        1, "breed", "hill", "lowland",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Experiment:
    """Cases that are allotted to the levels of `factor`, and perhaps to the `settings` of `other`.

    The standard deviation of `y` is that within a group.
    """

    cases: str
    y: Measure
    factor: str
    levels: tuple[str, ...]
    other: str
    settings: tuple[str, ...]


EXPERIMENTS = (
    Experiment(
        "plots of barley", Measure("yield", "kg", 48, 4),
        "fertiliser", ("compost", "manure", "nitrate", "seaweed", "urea"),
        "watering", ("light", "moderate", "heavy"),
    ),
    Experiment(
        "loaves", Measure("height", "mm", 110, 7),
        "flour", ("barley", "oat", "rye", "spelt", "wheat"),
        "oven", ("electric", "gas", "wood"),
    ),
    Experiment(
        "glued joints", Measure("strength", "newtons", 180, 12),
        "glue", ("acrylic", "casein", "epoxy", "hide", "resin"),
        "timber", ("ash", "beech", "pine"),
    ),
    Experiment(
        "seedlings", Measure("height", "cm", 32, 3),
        "soil", ("chalk", "clay", "loam", "peat", "sand"),
        "light", ("dim", "dappled", "full"),
    ),
    Experiment(
        "volunteers", Measure("reading time", "seconds", 140, 10),
        "typeface", ("bold", "italic", "narrow", "plain", "script"),
        "device", ("laptop", "phone", "tablet"),
    ),
)  # fmt: skip


def group_means(rng: np.random.Generator, y: Measure, count: int) -> list[float]:
    """Means to one decimal, in a random order, that differ plainly from one another."""
    steps = rng.permutation(count) - (count - 1) / 2 + rng.uniform(-0.3, 0.3, count)
    centre = near(rng, y.mean)
    return [round(float(centre + 0.7 * y.sd * step), 1) for step in steps]
