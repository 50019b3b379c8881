"""A rule as a table of ranges and verdicts, for a marker that can only look a number up."""

import math
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from lmteach.practice.compare import Rule, Verdict
from lmteach.practice.plain import plain_data
from lmteach.practice.rounding import Agreement, Range, ranges


def parts_of(answer: Any) -> list[Any]:
    """The values of an answer, as a rule reads them."""
    value = plain_data(answer)
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value]


def pieces(values: Iterable[float], tolerance: float = 0.0) -> list[Range]:
    """The number line, cut wherever the agreement with one of the values changes."""
    finite = filter(math.isfinite, values)
    ends = {end for x in finite for low, high, _ in ranges(x, tolerance) for end in (low, high)}
    # A range can be one number, as when a tiny value is rounded to 0.
    ends |= {-1e-300, 1e-300} if 0 in ends else set()
    return [Range(*pair) for pair in pairwise(sorted(ends - {0}))]


def verdict_ranges(rule: Rule, place: int) -> list[tuple[Range, Verdict]]:
    """The ranges in one box that are right or a known mistake, when each box is marked alone."""
    right = parts_of(rule.expected)
    wrong = [(parts_of(value), feedback) for value, feedback in rule.mistakes]
    slips = [(parts[place], feedback) for parts, feedback in wrong if len(parts) == len(right)]
    alone = Rule(right[place], [x for x in slips if x[0] != right[place]], rule.tolerance)
    values = [x for x in (right[place], *(value for value, _ in slips)) if math.isfinite(x)]
    found = pieces(values, rule.tolerance)
    middles = np.mean(found, axis=1, keepdims=True)
    tables = (np.array(list(ranges(value, rule.tolerance))).T for value in values)
    levels = [(level * (low <= middles) * (middles <= high)).max(1) for low, high, level in tables]
    # Numbers that agree equally well with every value get the same verdict.
    keys = dict(zip(found, map(tuple, np.transpose(levels).tolist()), strict=True))
    verdicts: dict[tuple[float, ...], Verdict] = {}
    for piece, key in keys.items():
        if key not in verdicts and max(key) >= Agreement.CLOSE:
            whole = rule.judge([*right[:place], piece.middle, *right[place + 1 :]])
            is_settled = whole.status == "correct" or len(right) == 1
            verdicts[key] = whole if is_settled else alone.judge(piece.middle)
    runs = [(said, list(run)) for said, run in groupby(found, lambda x: verdicts.get(keys[x]))]
    return [(Range(run[0].low, run[-1].high), said) for said, run in runs if said]
