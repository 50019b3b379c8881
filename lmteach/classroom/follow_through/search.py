"""Finds the earlier results that make a wrong answer right, and charges each mistake once.

A student may build on some of their slips and not on others, so each wrong answer is tried against
the combinations of those upstream of it. A slip in a marked answer has cost its own marks. One in
a table or a fit, which carries no marks, costs the first answer that it spoils.
"""

import functools
import warnings
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, combinations, islice
from math import isfinite
from typing import Any

from lmteach.classroom.author import Sitting
from lmteach.classroom.follow_through.outline import CodeCell, Outline, Place
from lmteach.classroom.follow_through.replay import Origin, Replay
from lmteach.classroom.follow_through.stand_ins import Results, largest
from lmteach.classroom.grading.marking import Mark, judge

MOST_COMBINATIONS = 14


def follow_through(request: dict[str, Any]) -> dict[str, Any]:
    """The mark of each wrong answer, by `answer_slot`, with follow-through. None is lower."""
    with warnings.catch_warnings(action="ignore"):
        search, wrong = Search(request), request["answers"]
        if not wrong.keys() <= search.replay.right.tests.keys():
            return {}
        return {slot: search.best(slot) for slot in wrong}


class Search:
    """Goes over one student's wrong answers, which it must be given in the questions' order."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._marks = {slot: Mark(*fields) for slot, fields in request["marks"].items()}
        cells = [CodeCell(*fields) for fields in request["cells"]]
        self._outline = outline = Outline(cells, request["marked"])
        self._answers, self._typed = request["answers"], set(request["typed"])
        named = [(place.name, self._marks[slot]) for slot, place in outline.answers.items()]
        failed = {name for name, mark in named if mark.share < 1}
        self._listed = {name for name, mark in named if mark.mistake}
        # A right value or a known mistake came from the student's own data, however it got there.
        self._made_up = self._typed - self._listed - {n for n, mark in named if mark.share == 1}
        self._passed = {name for name, mark in named if mark.name != name} - failed
        #: The question that was charged for each unmarked result.
        self._charged: dict[Origin, str] = {}

        results = Results(request["results"], request["data"])
        sitting = Sitting(request["seed"], request["data"])
        self.replay = Replay(outline, results, sitting, set(self._answers), self._listed)
        self._likely, self._others = self.replay.origins()
        self._carrying = functools.cache(self.replay.carrying)

    def best(self, slot: str) -> Mark:
        """A wrong answer's mark by whichever of the student's earlier results explain it best."""
        first = best = self._marks[slot]
        place = self._outline.answers.get(slot)
        for carried in self._combinations(place) if place else ():
            mark = self._judge(slot, carried)
            if mark is None:
                continue
            if mark.share == 1:
                return self._charge(slot, mark, carried)
            if mark.message == first.message and not best.mistake:
                best = first
            elif mark.share > best.share or (mark.mistake and not best.mistake):
                best = mark._replace(message=f"Going by your own {mark.follows}: {mark.message}")
        return best

    def _judge(self, slot: str, carried: tuple[Origin, ...]) -> Mark | None:
        """An answer's mark by the `carried` results, unless nothing may follow from those."""
        place, outcome = self._outline.answers[slot], self._carrying(carried)
        if place.upstream & outcome.trivial:
            return None
        is_made_up = any(origin.theirs.name in self._made_up for origin in carried)
        if place.name in self._typed and (is_made_up or place.number in outcome.trivial):
            return None  # A classmate's numbers agree with each other too.
        with suppress(Exception):  # The master may fail on them.
            test, right = outcome.tests[slot], self.replay.right.tests[slot]
            # Any wrong code can match an answer that has become missing or infinite.
            if isfinite(largest(test.value)) or not isfinite(largest(right.value)):
                return judge(self._answers[slot], test)._replace(follows=_spoken(carried))
        return None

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

    def _charge(self, slot: str, mark: Mark, carried: tuple[Origin, ...]) -> Mark:
        """The mark of an answer that is right by the `carried` results.

        It earns nothing more if one of those has not yet cost any marks. An answer is
        `still_listed` if it is one of the master's known mistakes even by those results. It then
        keeps that mistake's credit, unless the cause was charged in an earlier question, or is
        another answer's known mistake.
        """
        first, place = self._marks[slot], self._outline.answers[slot]
        new, question = [origin for origin in carried if self._is_new(origin)], place.question
        still_listed = first.mistake in self._carrying(carried).tests[slot].confusions()
        charged_elsewhere = any(
            origin.place.name in self._listed or self._charged.get(origin, question) != question
            for origin in carried
        )
        self._charged |= dict.fromkeys(new, question)
        # A wrong table and the fit to it are two origins, but one slip.
        for origin in filter(self._is_new, (*self._likely, *self._others) if new else ()):
            alone = origin.place.number in place.upstream and self._judge(slot, (origin,))
            if alone and alone.share == 1:
                self._charged[origin] = question
        if first.mistake and (new or (still_listed and not charged_elsewhere)):
            return first
        if new:
            message = f"The mistake is in your {_spoken(new)}. It costs marks here, and not again."
            return first._replace(message=message, follows=mark.follows)
        message = f"That is right given your own {mark.follows}, so it earns follow-through marks."
        return mark._replace(message=message)

    def _is_new(self, origin: Origin) -> bool:
        """Whether a slip has cost nothing so far, as in a function that passed its own tests."""
        place = origin.place
        had_marks = self._outline.is_marked(place) and place.name not in self._passed
        return not had_marks and origin not in self._charged


def _spoken(origins: Iterable[Origin]) -> str:
    """The student's own names for these results, as a phrase."""
    names = dict.fromkeys(origin.theirs.name for origin in origins)
    return " and ".join(f"`{name}`" if name.isidentifier() else name for name in names)
