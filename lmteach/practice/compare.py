"""The one rule that judges an answer, for the tutor, the book, exams and the grader."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from lmteach.practice.plain import Plain, UnansweredError, UnreadableError, parts_of, plain_data
from lmteach.practice.rounding import Agreement, Range, agreement, pieces

Status = Literal["correct", "incorrect", "unanswered"]

TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Verdict:
    """What became of an answer. `mistake` is the position of the known mistake that it fits."""

    status: Status
    message: str
    mistake: int | None = None


CORRECT = Verdict("correct", "That is right.")
UNANSWERED = Verdict("unanswered", "Put your answer in place of the ... and run the cell again.")
WRONG = Verdict("incorrect", "That is not the answer.")
NEAR = Verdict(
    "incorrect",
    "That is close, but the gap is more than rounding. "
    "Keep four or more digits at each step, and check each divisor.",
)
COARSE = Verdict("incorrect", "That is rounded too far to judge. Give more significant digits.")
AMBIGUOUS = Verdict(
    "incorrect",
    "Rounded like this, the right answer and a common mistake look the same. Give more digits.",
)
NOT_A_NUMBER = (
    "That gives NaN, which means “not a number”. Look for a missing value in the data, 0 / 0, "
    "the root or logarithm of a negative number, or two Series whose row labels differ."
)
WRONG_ORDER = "The numbers are right, but not their order. Give them as the question asks for them."
# Slips that any exercise invites: what each does to the right number, and what to say of it.
DISTORTIONS: list[tuple[Callable[[float], float], str]] = [
    (lambda x: -x, "has the right size but the wrong sign. Check which is taken from which."),
    (
        lambda x: x * x,
        "is the square of what is asked for, as a variance is of a standard deviation.",
    ),
    (
        lambda x: math.sqrt(x) if x > 0 else math.nan,
        "is the square root of what is asked for, as a standard deviation is of a variance.",
    ),
    (lambda x: 100 * x, "is 100 times too large. Check the units, and share against percentage."),
    (lambda x: x / 100, "is 100 times too small. Check the units, and share against percentage."),
    (lambda x: 1 / x if x else math.nan, "is upside down. Check which is divided by which."),
]


def compare(
    answer: object,
    expected: object,
    mistakes: Sequence[tuple[object, str]] = (),
    *,
    tolerance: float = 0.0,
) -> Verdict:
    """Judge `answer`, whatever it is, by the rule that the other arguments make.

    >>> compare([0.77], 0.7711).status
    'correct'
    >>> compare(0.767, 0.7711, [(0.7672, "You divided by n.")]).message
    'You divided by n.'
    >>> compare(0.08, 0.0806, [(0.0801, "You divided by n.")]) is AMBIGUOUS
    True
    >>> compare((1.15, 130), (1.1501, -130.91)).message
    'That is not the answer. Part 1 is right.'
    """
    return Rule(expected, mistakes, tolerance).judge(answer)


class Rule:
    """What one question accepts, and what it says of anything else.

    `mistakes` pairs each known wrong value with its feedback. `tolerance` is a relative error to
    allow besides rounding. `alternatives` are the results of other right methods.
    """

    def __init__(
        self,
        expected: object,
        mistakes: Sequence[tuple[object, str]] = (),
        tolerance: float = 0.0,
        alternatives: Sequence[object] = (),
    ) -> None:
        self.expected, self.tolerance = plain_data(expected), tolerance
        self.mistakes = [(plain_data(value), feedback) for value, feedback in mistakes]
        self.alternatives = [plain_data(value) for value in alternatives]
        self.has_parts = isinstance(expected, tuple) and len(expected) > 1

    def judge(self, answer: object) -> Verdict:
        """The verdict on an answer, which never gives the expected value away."""
        try:
            given = plain_data(answer)
        except UnansweredError:
            return UNANSWERED
        except UnreadableError as error:
            return _wrong_kind(self.expected, str(error))
        except Exception:  # An object's own methods can raise anything.
            kind = type(answer).__name__
            return _wrong_kind(self.expected, f"a {kind} that cannot be read as that")

        right = _agreement(given, self.expected, self.tolerance)
        if right is Agreement.EXACT:
            return CORRECT
        if known := self._known_mistake(given, right or Agreement.WRONG):
            return known
        if answer is None:
            return _wrong_kind(self.expected, "None, which is what print and a missing return give")
        if right is None:
            return _wrong_kind(self.expected, _describe(given))
        if right >= Agreement.CLOSE or any(self._passes(given, x) for x in self.alternatives):
            return CORRECT
        if right is not Agreement.COARSE and (slip := self._general_slip(given)):
            return Verdict("incorrect", slip)
        verdict = {Agreement.COARSE: COARSE, Agreement.NEAR: NEAR}.get(right, WRONG)
        return replace(verdict, message=verdict.message + self._right_parts(given))

    def verdict_ranges(self, place: int) -> list[tuple[Range, Verdict]]:
        """The ranges in one box that are right or a known mistake, when it is marked alone."""
        right = parts_of(self.expected)
        wrong = [(parts_of(value), feedback) for value, feedback in self.mistakes]
        slips = [(parts[place], feedback) for parts, feedback in wrong if len(parts) == len(right)]
        alone = Rule(right[place], [x for x in slips if x[0] != right[place]], self.tolerance)
        values = [right[place], *(value for value, _ in slips)]

        def levels(piece: Range) -> tuple[Agreement, ...]:
            middle = piece.middle
            return tuple(agreement(middle, value, self.tolerance) for value in values)

        def judge(number: float) -> Verdict:
            whole = self.judge([*right[:place], number, *right[place + 1 :]])
            return whole if whole.status == "correct" or len(right) == 1 else alone.judge(number)

        found: list[tuple[Range, Verdict]] = []
        # Numbers that agree equally well with every value get the same verdict.
        verdicts: dict[tuple[Agreement, ...], Verdict] = {}
        for level, (first, *rest) in groupby(pieces(values, self.tolerance), levels):
            if max(level) >= Agreement.CLOSE:
                verdict = verdicts[level] = verdicts.get(level) or judge(first.middle)
                is_joined = found and (found[-1][0].high, found[-1][1]) == (first.low, verdict)
                low = found.pop()[0].low if is_joined else first.low
                found.append((Range(low, [first, *rest][-1].high), verdict))
        return found

    def _passes(self, given: Plain, value: Plain) -> bool:
        return (_agreement(given, value, self.tolerance) or 0) >= Agreement.CLOSE

    def _known_mistake(self, given: Plain, right: Agreement) -> Verdict | None:
        """The verdict, if a known mistake explains the answer better than the solution does."""
        fits = [_agreement(given, value, self.tolerance) or 0 for value, _ in self.mistakes]
        best = max(fits, default=Agreement.WRONG)
        if best < Agreement.CLOSE or best == Agreement.CLOSE <= right:
            return None
        if right is Agreement.ROUNDED or (right is Agreement.COARSE and best < Agreement.EXACT):
            return AMBIGUOUS
        return Verdict("incorrect", self.mistakes[fits.index(best)][1], fits.index(best))

    def _general_slip(self, answer: Plain) -> str | None:
        """What to say, if one slip that any exercise invites accounts for all that is wrong."""
        given, expected = _numbers(answer), _numbers(self.expected)
        if len(given) != len(expected) or isinstance(self.expected, frozenset):
            return None
        wrong = [k for k, x in enumerate(given) if not self._passes(x, expected[k])]
        if not wrong:
            return None
        if any(math.isnan(given[k]) for k in wrong):
            return NOT_A_NUMBER
        if all(map(self._passes, sorted(given), sorted(expected))):
            return WRONG_ORDER
        for distort, words in DISTORTIONS:
            if all(self._passes(given[k], distort(float(expected[k]))) for k in wrong):
                if len(wrong) == 1:
                    return f"{'That' if len(given) == 1 else f'Part {wrong[0] + 1}'} {words}"
                return f"Each {'number' if len(wrong) == len(given) else 'wrong number'} {words}"
        return None

    def _right_parts(self, given: Plain) -> str:
        """For an answer in several parts, a sentence on which of them can be left alone."""
        pairs = enumerate(zip(_values(given), _values(self.expected), strict=False), 1)
        right = [str(place) for place, pair in pairs if self.has_parts and self._passes(*pair)]
        if len(right) > 1:
            return f" Parts {', '.join(right[:-1])} and {right[-1]} are right."
        return f" Part {right[0]} is right." if right else ""


def _numbers(value: Plain) -> list[float]:
    parts = [_unwrapped(part) for part in _values(_unwrapped(value))]
    numbers = [x for x in parts if isinstance(x, int | float) and not isinstance(x, bool)]
    return numbers if len(numbers) == len(parts) else []


def is_unanswered(answer: object) -> bool:
    """Whether there is a `...` in the answer, which can be told without running a solution."""
    return compare(answer, 0) is UNANSWERED


def _agreement(given: Plain, expected: Plain, tolerance: float) -> Agreement | None:
    """How the answer agrees as it stands, or failing that, if it is a result, by its estimates."""
    found = _worst_agreement(given, expected, tolerance)
    if found is not None or not isinstance(given, dict):
        return found
    estimates = _columns(given).get("estimate")
    return _worst_agreement(estimates, expected, tolerance) if estimates else None


def _worst_agreement(given: Plain, expected: Plain, tolerance: float) -> Agreement | None:
    """The worst agreement among the paired values, or None if they cannot be paired."""
    if isinstance(expected, frozenset):
        return _set_agreement(given, expected, tolerance)
    given, expected = _unwrapped(given), _unwrapped(expected)
    if isinstance(given, str) and isinstance(expected, str):
        return Agreement.EXACT if given == expected else Agreement.WRONG
    if isinstance(given, str) and isinstance(expected, bool):
        given = TRUTHS.get(given, given)
    if isinstance(given, int | float) and isinstance(expected, int | float):
        return agreement(given, expected, tolerance)
    if (pairs := _pairs(given, expected)) is None:
        return None
    worst = Agreement.EXACT
    for mine, theirs in pairs:
        part = _agreement(mine, theirs, tolerance)
        if part is None or part is Agreement.WRONG:
            return part
        worst = min(worst, part)
    return worst


def _set_agreement(given: Plain, expected: frozenset[Plain], tolerance: float) -> Agreement:
    """A set's size is part of the answer, so the wrong size is merely wrong."""
    members = _values(given)
    if len(members) != len(expected) or not all(isinstance(m, str | int | float) for m in members):
        return Agreement.WRONG
    mine, theirs = (sorted(s, key=lambda m: (isinstance(m, str), m)) for s in (members, expected))
    return _agreement(mine, theirs, tolerance) or Agreement.WRONG


def _pairs(given: Plain, expected: Plain) -> list[tuple[Plain, Plain]] | None:
    """Pair values by label where the labels agree, and otherwise by position, if that can be."""
    if isinstance(given, dict) and isinstance(expected, dict):
        if given.keys() == expected.keys():
            return [(given[name], value) for name, value in expected.items()]
        columns = _columns(expected)
        if columns and given.keys() == columns.keys():
            return _pairs(given, columns)
        for mine, theirs in zip(given, expected, strict=False):
            if mine != theirs and mine in expected and not mine.isdigit():
                return None
    if not isinstance(given, list | dict) or len(given) != len(_values(expected)):
        return None
    return list(zip(_values(given), _values(expected), strict=True))


def _columns(table: dict[str, Plain]) -> dict[str, Plain]:
    """A table by its columns, or nothing if it is not a table."""
    columns: dict[str, dict[str, Plain]] = {}
    for row_name, row in table.items():
        if not isinstance(row, dict):
            return {}
        for name, value in row.items():
            columns.setdefault(name, {})[row_name] = value
    return dict(columns)


def _values(value: Plain) -> list[Plain]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | frozenset) else [value]


def _unwrapped(value: Plain) -> Plain:
    """A list of one is its item, so a column vector is a vector."""
    while isinstance(value, list | dict | frozenset) and len(value) == 1:
        value = _values(value)[0]
    return value


def _wrong_kind(expected: Plain, given: str) -> Verdict:
    wanted = _describe(expected)
    if wanted == given:
        return Verdict("incorrect", f"Expected {wanted}, but with other labels or contents.")
    return Verdict("incorrect", f"Expected {wanted}, but got {given}.")


def _describe(value: Plain) -> str:
    """A value's kind and shape, and nothing of its contents."""
    if isinstance(value, frozenset):
        return "a set"
    value = _unwrapped(value)
    if isinstance(value, str):
        return "text"
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, int | float):
        return "a single number"
    items = [_unwrapped(item) for item in _values(value)]
    shape = [len(item) if isinstance(item, list | dict) else math.nan for item in items]
    if shape and all(width == shape[0] for width in shape):
        return f"{len(items)} rows of {shape[0]} values"
    if all(isinstance(item, int | float) and not isinstance(item, bool) for item in items):
        return f"{len(items)} numbers"
    return f"{len(items)} values"
