"""Finds the earlier results that make a wrong answer right, and charges each mistake once.

A student may build on some of their slips and not on others, so each wrong answer is tried against
the combinations of those upstream of it. A slip in a marked answer has cost its own marks. One in
a table or a fit, which carries no marks, costs the first answer that it spoils.
"""

import functools
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import chain, combinations, islice
from typing import Any

from lmteach.classroom.author import Sitting
from lmteach.classroom.follow_through.outline import Outline, Place
from lmteach.classroom.follow_through.replay import Origin, Replay
from lmteach.classroom.follow_through.stand_ins import Results, is_undefined
from lmteach.classroom.grading.marking import Mark, judge
from lmteach.classroom.runner.packing import answer_slot

MOST_COMBINATIONS = 14


def follow_through(request: dict[str, Any]) -> dict[str, Any]:
    """The reply to a `Follower`: the marks with follow-through, of which none is lower."""
    with warnings.catch_warnings(action="ignore"):
        search = Search(request)
        if not request["answers"].keys() <= search.replay.right.tests.keys():
            return {}
        return {"marks": {q: [*map(asdict, marks)] for q, marks in search.follow().items()}}


class Search:
    """Goes over one student's wrong answers, in the order of the questions."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._marks = {q: [*map(Mark.from_json, marks)] for q, marks in request["marks"].items()}
        self._outline = outline = Outline(request["cells"], request["marked"])
        self._answers, self._typed = request["answers"], set(request["typed"])
        named = [
            (question, name, mark)
            for question, names in outline.marked.items()
            for name, mark in zip(names, self._marks[question], strict=True)
        ]
        self._listed = {name for _, name, mark in named if mark.mistake}
        # A right value or a known mistake came from the student's own data, however it got there.
        self._made_up = self._typed - self._listed - {n for _, n, mark in named if mark.share == 1}
        calls = [(name, mark) for _, name, mark in named if mark.name != name]
        self._passed = {name for name, _ in calls} - {n for n, mark in calls if mark.share < 1}
        #: The question that was charged for each unmarked result.
        self._charged: dict[Origin, str] = {}
        #: The place of each answer that lost its marks to one of those.
        self._spoiled: dict[str, Place] = {}

        wrong = [outline.answers.get((q, name)) for q, name, mark in named if mark.share < 1]
        relevant = {n for place in wrong if place for n in (place.number, *place.upstream)}
        last = next(question for question, _, mark in reversed(named) if mark.share < 1)
        while outline.statements[-1].cell["question"] != last:  # The rest can change no mark.
            outline.statements.pop()
        results = Results(request["results"], request["data"])
        sitting = Sitting(request["seed"], request["data"])
        self.replay = Replay(outline, results, sitting, relevant, self._listed)
        self._likely, self._others = self.replay.origins()
        self._carrying = functools.cache(self.replay.carrying)

    def follow(self) -> dict[str, list[Mark]]:
        return {
            question: [self._best(mark, question, position) for position, mark in enumerate(marks)]
            for question, marks in self._marks.items()
        }

    def _best(self, first: Mark, question: str, position: int) -> Mark:
        slot, name = answer_slot(question, position), self._outline.marked[question][position]
        place, best = self._outline.answers.get((question, name)), first
        if slot not in self._answers or place is None:
            return first
        is_typed = name in self._typed
        for carried in self._combinations(place):
            names = _names(carried)
            if is_typed and self._made_up.intersection(names):
                continue  # A classmate's numbers agree with each other too.
            found, mark = self._carrying(carried), self._judge(slot, carried)
            if mark is None:
                continue
            if place.upstream & found.trivial or (is_typed and place.number in found.trivial):
                if mark.share == 1 and not best.mistake:
                    best = replace(first, message=_too_easy(names), follows=names)
            elif mark.share == 1:
                if any(map(self._is_new, carried)) and self._found_more_charged():
                    return self._best(first, question, position)
                return self._charge(first, mark, place, slot, carried)
            elif mark.message == first.message and not best.mistake:
                best = first
            elif mark.share > best.share or (mark.mistake and not best.mistake):
                best = replace(mark, message=f"Going by your own {_spoken(names)}: {mark.message}")
        return best

    def _judge(self, slot: str, carried: tuple[Origin, ...]) -> Mark | None:
        """An answer's mark by the `carried` results, unless the master fails on those."""
        with suppress(Exception):
            test = self._carrying(carried).tests[slot]
            if not is_undefined(test.value, self.replay.right.tests[slot].value):
                return replace(judge(self._answers[slot], test), follows=_names(carried))
        return None

    def _found_more_charged(self) -> bool:
        """Count as charged each origin that explains an answer which has already lost its marks.

        A wrong table and the fit to it are two origins, but one slip.
        """
        before = len(self._charged)
        for slot, place in self._spoiled.items():
            for origin in filter(self._is_new, (*self._likely, *self._others)):
                mark = origin.place.number in place.upstream and self._judge(slot, (origin,))
                if mark and mark.share == 1:
                    self._charged[origin] = place.question
        return len(self._charged) > before

    def _combinations(self, place: Place) -> list[tuple[Origin, ...]]:
        """The sets of slips to try. Those that cost nothing more come first, and then the small."""
        likely, others = (
            sorted(
                (o for o in group if o.place.number in place.upstream), key=lambda o: o.place.number
            )
            for group in (self._likely, self._others)
        )
        charged = [origin for origin in others if origin in self._charged]
        known = [*charged, *likely]
        several = chain.from_iterable(combinations(known, size) for size in range(2, len(known)))
        found = [*((origin,) for origin in known), *islice(several, MOST_COMBINATIONS)]
        found += [tuple(known), *((origin,) for origin in others)]
        return sorted(filter(None, dict.fromkeys(found)), key=lambda c: any(map(self._is_new, c)))

    def _charge(
        self, first: Mark, mark: Mark, place: Place, slot: str, carried: tuple[Origin, ...]
    ) -> Mark:
        """The mark of an answer that is right by the `carried` results.

        It earns nothing more if one of those has not yet cost any marks. An answer is
        `still_listed` if it is one of the master's known mistakes even by those results. It then
        keeps that mistake's credit, unless the cause was charged in an earlier question, or is
        another answer's known mistake.
        """
        new, question = [origin for origin in carried if self._is_new(origin)], place.question
        still_listed = first.mistake in self._carrying(carried).tests[slot].confusions()
        charged_elsewhere = any(
            origin.place.name in self._listed or self._charged.get(origin, question) != question
            for origin in carried
        )
        self._charged |= dict.fromkeys(new, question)
        if new:
            self._spoiled[slot] = place
        if first.mistake and (new or (still_listed and not charged_elsewhere)):
            return first
        if new:
            names = _spoken(_names(new))
            message = f"The mistake is in your {names}. It costs marks here, and not again."
            return replace(first, message=message, follows=mark.follows)
        message = f"That is right given your own {_spoken(mark.follows)}"
        return replace(mark, message=f"{message}, so it earns follow-through marks.")

    def _is_new(self, origin: Origin) -> bool:
        """Whether a slip has cost nothing so far, as in a function that passed its own tests."""
        place = origin.place
        had_marks = self._outline.is_marked(place) and place.name not in self._passed
        return not had_marks and origin not in self._charged


def _names(origins: Iterable[Origin]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(origin.theirs.name for origin in origins))


def _too_easy(names: tuple[str, ...]) -> str:
    return (
        f"That is not the answer. Your {_spoken(names)} would make this question trivial, "
        "so it cannot be marked from there."
    )


def _spoken(names: tuple[str, ...]) -> str:
    *rest, last = (f"`{name}`" if name.isidentifier() else name for name in names)
    return f"{', '.join(rest)} and {last}" if rest else last
