"""The ranges of numbers that count as one expected number, and how well each agrees with it.

A number is accepted if it is a fair rounding of the expected one, or lies in a narrow band about
it, however many digits it has. Whatever marks a number looks it up in `ranges`.

>>> [agreement(x, 0.77107).name for x in (0.77107, 0.77, 0.7712345, 0.8, 0.7692, 0.5)]
['EXACT', 'ROUNDED', 'CLOSE', 'COARSE', 'NEAR', 'WRONG']
"""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

SAME = 1e-6  # This share is a little more than the error of single precision.
BAND = 3e-4  # A sum of a table's printed figures can be off by this share.
NEARLY = 0.01
ZERO = 1e-8
LARGEST_COUNT = 100_000


class Agreement(IntEnum):
    """How well an answer agrees with a value, from worst to best. CLOSE is enough to pass."""

    WRONG = 0
    NEAR = 1
    COARSE = 2
    CLOSE = 3
    ROUNDED = 4
    EXACT = 5


class Range(NamedTuple):
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high


class Entry(float):
    """An expected number with its context.

    In an array, the `typical` and `largest` sizes show what is small and what is noise. In a drawn
    question, `margin` is how far working by hand can move the number.
    """

    typical = largest = margin = 0.0


Graded = tuple[float, float, Agreement]
_ALONE = Entry()


def agreement(given: float, expected: float, tolerance: float = 0.0) -> Agreement:
    """How well `given` agrees with `expected`, which it may miss by a relative `tolerance`."""
    if not (math.isfinite(given) and math.isfinite(expected)):
        same = given == expected or (math.isnan(given) and math.isnan(expected))
        return Agreement.EXACT if same else Agreement.WRONG
    for low, high, level in ranges(expected, tolerance):
        if low <= given <= high:
            return level
    return Agreement.WRONG


def ranges(expected: float, tolerance: float = 0.0) -> list[Graded]:
    """The ends and the agreement of each range, best first. The first to hold a number decides."""
    size, entry = abs(expected), expected if isinstance(expected, Entry) else _ALONE
    if size <= min(1e-12 * entry.largest, ZERO) or size < entry.margin * SAME:
        return [(-ZERO, ZERO, Agreement.EXACT), (-entry.margin, entry.margin, Agreement.CLOSE)]
    is_count = isinstance(expected, int)
    slack = max(SAME, tolerance * size) if is_count else max(SAME, tolerance) * size
    exact = (expected - slack, expected + slack, Agreement.EXACT)
    if is_count:
        return [exact]
    reach = max(BAND * size, entry.margin, slack)
    if not entry.margin and 0.5 < size < LARGEST_COUNT and abs(size - round(size)) < 1e-10:
        # Degrees of freedom may come as a float, so no other whole number passes: 200 is not 198.
        return [exact, (expected - min(reach, 0.49), expected + min(reach, 0.49), Agreement.CLOSE)]
    return [exact, *_inexact(float(expected), reach, entry.typical)]


def pieces(values: Iterable[float], tolerance: float = 0.0) -> list[Range]:
    """The number line, cut wherever the agreement with one of the values changes."""
    finite = filter(math.isfinite, values)
    ends = {end for x in finite for low, high, _ in ranges(x, tolerance) for end in (low, high)}
    # A range can be one number, as when a tiny value is rounded to 0.
    ends |= {-1e-300, 1e-300} if 0 in ends else set()
    return [Range(*pair) for pair in itertools.pairwise(sorted(ends - {0}))]


@functools.lru_cache(1024)
def _inexact(expected: float, reach: float, typical: float) -> list[Graded]:
    """The roundings, the band with the roundings of its ends, and then what only comes near."""
    size, band = abs(expected), (expected - reach, expected + reach)
    leading, scale = (math.floor(math.log10(x)) for x in (size, max(size, typical)))
    # A rounding must keep two significant digits, or three from 100 upwards.
    coarsest = scale - (1 if scale < 2 else 2)
    return [
        *_roundings([expected], range(coarsest, leading - 7, -1), Agreement.ROUNDED),
        (*band, Agreement.CLOSE),
        *_roundings(band, range(leading - 2, leading - 6, -1), Agreement.CLOSE),
        *_roundings([expected], range(coarsest + 1, max(leading, 0) + 1), Agreement.COARSE),
        *_roundings(band, [coarsest], Agreement.COARSE),
        (expected - NEARLY * size, expected + NEARLY * size, Agreement.NEAR),
    ]


def _roundings(
    numbers: Iterable[float], places: Iterable[int], level: Agreement
) -> Iterator[Graded]:
    """Each number rounded at each power of ten. One that is halfway may go either way."""
    for number, place in itertools.product(numbers, places):
        if abs(place) < 300 and math.isfinite(number):
            unit = 10.0**place
            steps = number / unit
            for whole in range(math.ceil(steps - 0.500001), math.floor(steps + 0.500001) + 1):
                slack = min(1e-7 * abs(whole), 1e-4)  # A decimal may come in single precision.
                yield (whole - slack) * unit, (whole + slack) * unit, level
