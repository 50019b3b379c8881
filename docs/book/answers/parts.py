"""What can be typed for one part of an answer, sorted into classes that the tutor treats alike.

A part has landmarks: its right value, the known mistakes, and so on. Two entries are in one class
when they agree equally well with every landmark.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from lmteach.practice.rounding import Agreement, agreement, pieces

_LOWEST = -1e300


class Part:
    """The classes of one part. `examples` holds an entry from each, in the order of their ids."""

    def __init__(self) -> None:
        self.examples: list[Any] = []
        self.table: dict[str, Any] = {}
        self._ids: dict[tuple[Agreement, ...], int] = {}

    def agreeing(self, landmark: int, least: Agreement) -> frozenset[int]:
        """The classes that agree at least this well with the landmark at this position."""
        return frozenset(id for levels, id in self._ids.items() if levels[landmark] >= least)

    def _class_of(self, example: object, levels: Iterable[Agreement]) -> int:
        id = self._ids.setdefault(tuple(levels), len(self._ids))
        if id == len(self.examples):
            self.examples.append(example)
        return id


class Words(Part):
    """A part that is a letter, a name or a set of names, which either is a landmark or is not.

    The page checks only names that it knows: those in the landmarks, and `other_names`.
    """

    def __init__(self, landmarks: Sequence[Any], other_names: Iterable[str]) -> None:
        super().__init__()
        is_set = isinstance(landmarks[0], frozenset)

        def class_of(entry: Any) -> int:
            levels = (Agreement.EXACT if entry == mark else Agreement.WRONG for mark in landmarks)
            return self._class_of(entry, levels)

        known = {
            ",".join(sorted(mark)) if is_set else mark: class_of(mark)
            for mark in landmarks
            if isinstance(mark, type(landmarks[0]))
        }
        other = class_of(frozenset("?") if is_set else "?")
        names = {name for key in known for name in (key.split(",") if is_set else [key])}
        self.table = {
            "kind": "names" if is_set else "text",
            "known": known,
            "other": other,
            "names": sorted(names.union(other_names)),
        }


class Number(Part):
    """A part that is a number. Its table cuts the number line into ranges, each with a class."""

    def __init__(self, landmarks: Sequence[Any], tolerance: float) -> None:
        super().__init__()
        numbers = [*filter(is_number, landmarks)]

        def class_of(entry: float) -> int:
            levels = (
                agreement(entry, mark, tolerance) if is_number(mark) else Agreement.WRONG
                for mark in landmarks
            )
            return self._class_of(entry, levels)

        cut = pieces(numbers, tolerance)
        starts, classes = [_LOWEST], [class_of(_LOWEST)]
        for end, beyond in [*((x.low, x.middle) for x in cut), (cut[-1].high, -_LOWEST)]:
            # A range includes both of its ends, so an end may belong with either neighbour.
            for start, entry in [(end, end), (math.nextafter(end, math.inf), beyond)]:
                if (id := class_of(entry)) != classes[-1]:
                    starts.append(start)
                    classes.append(id)
        self.table = {"kind": "number", "starts": starts, "classes": classes}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
