"""An exercise's verdicts as a table, which static/answers.js only has to look an answer up in.

A case gives the classes that each part may be in, and the first case that fits decides. Every
verdict is what the exercise itself said of an answer in that case.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import Any

import lmteach as lt
from lmteach.display.html import as_html
from lmteach.practice.checked import Choice, Exercise, Function
from lmteach.practice.compare import DISTORTIONS, Verdict
from lmteach.practice.plain import parts_of, plain_data
from lmteach.practice.rounding import Agreement
from lmteach.practice.tutor import OUTCOMES, paragraphs

from ..links import with_reread_link
from .parts import Number, Part, Words, is_number

Case = tuple[frozenset[int], ...]

MOST_PARTS = 6
WRONG, NEAR, COARSE, CLOSE, ROUNDED, EXACT = Agreement


def can_be_typed(exercise: Exercise) -> bool:
    """Whether the answer is a few numbers or words, and not a function, a fit or a table."""
    if isinstance(exercise, Function) or isinstance(plain_data(exercise.right_answer()), dict):
        return False
    right = parts_of(exercise.right_answer())
    return len(right) <= MOST_PARTS and all(is_number(x) or _is_words(x) for x in right)


def verdict_table(exercise: Exercise, labels: Sequence[str]) -> dict[str, Any]:
    """The parts' tables, the verdicts, and the cases that lead from the one to the other.

    The verdicts call the parts by their `labels`.
    """
    rule = exercise.rule
    right = parts_of(rule.expected)
    wrong = (parts_of(value) for value, _ in rule.mistakes)
    mistakes = [values for values in wrong if len(values) == len(right)]
    others = [*map(parts_of, rule.alternatives)]
    slips, orders = [], []
    if all(map(is_number, right)):
        slips = [[distort(float(x)) for x in right] for distort, _ in DISTORTIONS]
        orders = [[x] * len(right) for x in right]
    landmarks = zip(right, *mistakes, *others, *slips, *orders, strict=True)
    parts = [
        Number(marks, rule.tolerance) if is_number(marks[0]) else Words(marks, _names(exercise))
        for marks in landmarks
    ]

    def judge(values: list[Any]) -> Verdict:
        return exercise.judge(values if len(parts) > 1 else values[0])

    for place, part in enumerate(parts):
        alone = (judge([*right[:place], entry, *right[place + 1 :]]) for entry in part.examples)
        part.table["standing"] = [
            _standing(part, id, verdict, len(mistakes)) for id, verdict in enumerate(alone)
        ]
    cases: dict[Case, Verdict] = {}
    for case in dict.fromkeys(_cases(parts, len(mistakes), len(others), len(slips))):
        if (classes := _left_over(case, list(cases))) is not None:
            cases[case] = judge([p.examples[id] for p, id in zip(parts, classes, strict=True)])
    verdicts = list(dict.fromkeys(cases.values()))
    return {
        "parts": [part.table for part in parts],
        "verdicts": [_shown(verdict, labels) for verdict in verdicts],
        "cases": [[_listed(case, parts), verdicts.index(said)] for case, said in cases.items()],
    }


def _standing(part: Part, id: int, alone: Verdict, mistake_count: int) -> str:
    """What a class is in its own box. `alone` is its verdict when every other box is right."""
    if alone.status == "correct":
        return "right"
    if any(id in part.agreeing(1 + mistake, CLOSE) for mistake in range(mistake_count)):
        return "mistake"
    return "near" if id in part.agreeing(0, NEAR) else "wrong"


def _names(exercise: Exercise) -> Iterator[str]:
    """The names of the columns, rows and levels in the data sets that the solution loads."""
    if isinstance(exercise, Choice):
        return
    for name in re.findall(r'lt\.load\("(\w+)"\)', exercise.code):
        data = lt.load(name)
        texts = data.select_dtypes(exclude="number").to_numpy().ravel()
        read = map(plain_data, {*data.columns, *data.index, *texts})
        yield from (text for text in read if isinstance(text, str))


def _is_words(value: object) -> bool:
    members = value if isinstance(value, frozenset) else [value]
    return all(isinstance(member, str) for member in members)


def _cases(
    parts: Sequence[Part], mistake_count: int, other_count: int, slip_count: int
) -> Iterator[Case]:
    """Every kind of answer that `compare` tells apart, in the order in which it looks for them.

    The landmarks are the right answer, the mistakes, the other right answers, the general slips,
    and each part's value.
    """
    places = range(len(parts))
    first_other, first_slip = 1 + mistake_count, 1 + mistake_count + other_count
    first_value = first_slip + slip_count
    most_right_first = [
        right for count in range(len(parts), -1, -1) for right in combinations(places, count)
    ]

    def partly_right(right: Sequence[int], landmark: int, least: Agreement) -> Case:
        return tuple(
            part.agreeing(0, CLOSE) if place in right else part.agreeing(landmark, least)
            for place, part in enumerate(parts)
        )

    yield partly_right([], 0, EXACT)
    for least, mistake in product([EXACT, ROUNDED, CLOSE], range(1, first_other)):
        for also_right in (ROUNDED, CLOSE, COARSE, WRONG):
            yield tuple(p.agreeing(mistake, least) & p.agreeing(0, also_right) for p in parts)
    yield from (partly_right([], other, CLOSE) for other in range(first_other, first_slip))
    yield from (partly_right(right, 0, COARSE) for right in most_right_first)
    if slip_count:
        for order in permutations(places):
            pairs = zip(parts, order, strict=True)
            yield tuple(part.agreeing(first_value + place, CLOSE) for part, place in pairs)
    for right, slip in product(most_right_first, range(first_slip, first_value)):
        yield partly_right(right, slip, CLOSE)
    for least, right in product([NEAR, WRONG], most_right_first):
        yield partly_right(right, 0, least)


def _left_over(case: Case, earlier: Sequence[Case]) -> tuple[int, ...] | None:
    """A class for each part that fits this case and no earlier one, if there are such."""
    if not case:
        return None if earlier else ()
    for id in sorted(case[0]):
        rivals = [other[1:] for other in earlier if id in other[0]]
        if (rest := _left_over(case[1:], rivals)) is not None:
            return id, *rest
    return None


def _listed(case: Case, parts: Sequence[Part]) -> list[list[int] | None]:
    """A case for JSON, with None where any class will do."""
    pairs = zip(case, parts, strict=True)
    return [sorted(ids) if len(ids) < len(part.examples) else None for ids, part in pairs]


def _shown(verdict: Verdict, labels: Sequence[str]) -> dict[str, str]:
    title, colour = OUTCOMES[verdict.status]
    message = verdict.message
    if verdict.mistake is None:
        # The page marks the right boxes itself, and calls a box by its label.
        message = re.sub(r" Parts? [\d, and]+ (?:is|are) right\.$", "", message)
        message = re.sub(r"^Part (\d)", lambda m: f"“{labels[int(m[1]) - 1]}”", message)
    html = with_reread_link(as_html([*paragraphs(message, maths=False)]))
    return {"status": verdict.status, "title": title.capitalize(), "colour": colour, "html": html}
