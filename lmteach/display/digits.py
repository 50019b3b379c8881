"""R's rules for turning numbers into text."""

import math
from collections.abc import Iterable, Sequence

from lmteach.arrays import EPSILON


class PrintedNumber(str):
    """A number's text, which keeps the number so that an export can show other digits."""

    value: float


def with_values(texts: Iterable[str], values: Iterable[float]) -> list[str]:
    """Each text as a `PrintedNumber`."""
    numbers = list(map(PrintedNumber, texts))
    for number, value in zip(numbers, values, strict=True):
        number.value = float(value)
    return [*numbers]


def steady(values: Iterable[float]) -> list[float]:
    """Drop the last bits, so that a tie such as 0.41375 rounds the same way on every machine."""
    return [float(f"{value:.11e}") + 0.0 for value in values]


def format_numbers(values: Iterable[float], digits: int, nan: str = "NaN") -> list[str]:
    """R's `format` of a vector: one width and one notation, whichever is narrower.

    Every number keeps `digits` significant digits, unless the last of them are zeros.

    >>> format_numbers([1.5, 22.25, 0.001234], 3)
    [' 1.50000', '22.25000', ' 0.00123']
    >>> format_numbers([100000, 2e-7], 3)
    ['1e+05', '2e-07']
    """
    numbers = list(values)
    significant, decimals, left, exponent_width, sign = 1, 0, 1, 4, 0
    rounded = f".{digits - 1}e"
    for number in numbers:
        if number and math.isfinite(number):
            mantissa, _, exponent = format(abs(number), rounded).partition("e")
            power, used, negative = int(exponent), len(mantissa.rstrip("0")) - 1 or 1, number < 0
            if used > significant:
                significant = used
            if used - power - 1 > decimals:
                decimals = used - power - 1
            if negative:
                sign = 1
            if (width := (power + 1 if power > 0 else 1) + negative) > left:
                left = width
            if len(exponent) > 3:
                exponent_width = 5
    fixed_width = left + 1 + decimals if decimals else left
    scientific_width = sign + significant + (significant > 1) + exponent_width
    notation = f".{decimals}f" if fixed_width <= scientific_width else f".{significant - 1}e"
    texts = [
        format(x + 0.0, notation) if math.isfinite(x) else _not_finite(x, nan) for x in numbers
    ]
    width = max(map(len, texts), default=0)
    if fixed_width > scientific_width:
        width = max(width, scientific_width)
    return [text.rjust(width) for text in texts]


def _not_finite(number: float, nan: str = "NaN") -> str:
    return nan if math.isnan(number) else "Inf" if number > 0 else "-Inf"


def format_number(value: float, digits: int) -> str:
    """R's `format` of one number."""
    return format_numbers([value], digits)[0]


def format_general(value: float, digits: int) -> str:
    """R's `formatC`, which pads words such as NaN."""
    return f"{value:.{digits}g}" if math.isfinite(value) else _not_finite(value).rjust(digits + 1)


def zap_small(values: Sequence[float], digits: int) -> list[float]:
    """R's `zapsmall`: round to about `digits` digits of the largest value."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    decimals = max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest else digits
    return [round(value, decimals) for value in values]


def p_value_clause(p_value: float) -> str:
    """How R's `print.htest` ends its line of numbers.

    >>> p_value_clause(0.051937), p_value_clause(0.0)
    ('p-value = 0.05194', 'p-value < 2.2e-16')
    """
    text = format_p_values(steady([p_value]), 4)[0]
    return f"p-value {text}" if "<" in text else f"p-value = {text}"


def format_p_values(values: Sequence[float], digits: int) -> list[str]:
    """R's `format.pval`. Values under 2.2e-16 are shown as a bound, never as zero.

    >>> format_p_values([0.0519, 3.2e-07, 0.0], 3)
    ['0.0519', '3.2e-07', '< 2e-16']
    """
    texts = ["NA"] * len(values)
    smallest_fixed = 1e-4 if digits > 1 else 1e-3
    fixed = [i for i, p in enumerate(values) if p >= smallest_fixed]
    small = [i for i, p in enumerate(values) if EPSILON <= p < smallest_fixed]
    tiny = [i for i, p in enumerate(values) if p < EPSILON]
    for group in filter(None, (fixed, small)):
        for i, text in zip(group, format_numbers([values[i] for i in group], digits), strict=True):
            texts[i] = text
    if tiny:
        width = max((len(texts[i]) for i in fixed + small), default=0)
        bound_digits = max(1, digits - 2)
        if width and bound_digits + 6 > width:
            bound_digits = max(1, width - 7)
        gap = "" if bound_digits == 1 and width <= 6 else " "
        for i in tiny:
            texts[i] = f"<{gap}{EPSILON:.{bound_digits}g}"
    return texts
