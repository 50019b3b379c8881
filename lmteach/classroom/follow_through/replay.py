"""Runs the master with a student's results carried in. This happens in a sandbox of its own.

A student may build on some of their slips and not on others, so each wrong answer is tried against
the combinations of those upstream of it. A slip in a marked answer has cost its own marks. One in
a table or a fit, which carries no marks, costs the first answer that it spoils.
"""

import ast
import copy
import functools
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, islice
from math import isfinite
from typing import Any, NamedTuple
from unittest.mock import patch

import pandas as pd

from lmteach.classroom import author
from lmteach.classroom.author import Expectation, Sitting
from lmteach.classroom.follow_through.outline import CodeCell, Outline, Place, Statement
from lmteach.classroom.follow_through.stand_ins import (
    FOLLOWED_UNNAMED,
    Results,
    StandIn,
    fingerprint,
    is_trivial,
    largest,
    same,
    vanishes,
)
from lmteach.classroom.grading.marking import Mark, judge
from lmteach.classroom.runner.packing import AT_THE_END, answer_slot, call_fingerprint
from lmteach.fit import Fit
from lmteach.inference.covariance import Cluster

#: How many more of a student's tables or fits are tried at a place, besides the likeliest.
MOST_ALTERNATIVES = 2
MOST_COMBINATIONS = 14
#: These take the place of clusters, and are text, so no record is made of them.
ROBUST = [StandIn("choice of standard errors", kind) for kind in ("HC0", "HC1", "HC2", "HC3")]


class Origin(NamedTuple):
    """A place at which a mistake may begin, with the student's result there."""

    place: Place
    theirs: StandIn


@dataclass
class Outcome:
    """One run of the master. Places go by their numbers, and hidden tests by `answer_slot`."""

    values: dict[int, Any] = field(default_factory=dict)
    tests: dict[str, Expectation] = field(default_factory=dict)
    carried: set[StandIn] = field(default_factory=set)
    #: The carried results that were not what the master made of those before them.
    departures: dict[Origin, None] = field(default_factory=dict)
    trivial: set[int] = field(default_factory=set)


#: Gives the result to carry in at a place, if any, from the master's own value there.
Choice = Callable[[Place, Any], StandIn | None]


def follow_through(request: dict[str, Any]) -> dict[str, Any]:
    """The mark of each wrong answer, by `answer_slot`, with follow-through. None is lower."""
    with warnings.catch_warnings(action="ignore"):
        search, wrong = Search(request), request["answers"]
        if not wrong.keys() <= search.replay.right.tests.keys():
            return {}
        return {slot: search.best(slot) for slot in wrong}


def _copy(value: Any) -> Any:
    """A copy that the master's later statements cannot change. A fit never changes."""
    return value if isinstance(value, Fit) else copy.deepcopy(value)


class Replay:
    """The master, set up for one student. It looks only at what leads to their wrong answers.

    `listed` names the student's answers that are among the master's known mistakes.
    """

    def __init__(self, outline: Outline, request: dict[str, Any], listed: set[str]) -> None:
        self._outline, self._wrong, self._listed = outline, set(request["answers"]), listed
        self._results = Results(request["results"], request["data"])
        self._sitting = Sitting(request["seed"], request["data"])
        places = [place for slot, place in outline.answers.items() if slot in self._wrong]
        self._relevant = {number for place in places for number in (place.number, *place.upstream)}
        # The master's asserts check its own solution, and need not hold for a student's.
        self._code = [
            compile(ast.Module([statement.node], []), "master", "exec", optimize=1)
            for statement in outline.statements
        ]
        self.right = Outcome()
        # This notes every fit that the master makes, even inside a loop or a function.
        with patch.object(Fit, "__init__", autospec=True, side_effect=Fit.__init__) as made:
            self.right = self._run(lambda place, value: None)
        fits = [call.args[0] for call in made.call_args_list]
        self._masters_own = set(map(fingerprint, [*fits, *self.right.values.values()]))

    def origins(self) -> tuple[list[Origin], list[Origin]]:
        """Where the student's mistakes most likely begin, and where else they may.

        The others are tables and fits that the student used, and that match none of the master's.
        """
        outcome = self._run(self._likeliest)
        others = []
        for place in self._outline.places:
            if isinstance(right := self.right.values.get(place.number), FOLLOWED_UNNAMED):
                own = [used for used in self._used(place, right) if used not in outcome.carried]
                others += [Origin(place, theirs) for theirs in own[:MOST_ALTERNATIVES]]
            if isinstance(right, Cluster):
                others += [Origin(place, theirs) for theirs in ROBUST]
        return list(outcome.departures), others

    def carrying(self, origins: tuple[Origin, ...]) -> Outcome:
        """The master's results if the student's at these places are taken as given."""
        chosen = dict(origins)
        return self._run(lambda place, value: chosen.get(place))

    def _used(self, place: Place, like: Any) -> list[StandIn]:
        """What could stand at a place. Anything that the master also makes comes last."""
        used = [] if self._outline.is_marked(place) else self._results.used(place.question, like)
        return sorted(used, key=lambda theirs: fingerprint(theirs.value) in self._masters_own)

    def _likeliest(self, place: Place, value: Any) -> StandIn | None:
        """The student's result for a place, where the master has just made `value`.

        It may raise if the student has nothing of the kind.
        """
        right, name = self.right.values[place.number], place.name
        if callable(right):
            return StandIn(name, self._results.named(AT_THE_END, name)["calls"])
        like = right if value is None else value
        if isinstance(right, FOLLOWED_UNNAMED) and (used := self._used(place, like)):
            named = [theirs for theirs in used if theirs.name == name]
            if len(named) == 1 and isinstance(right, pd.DataFrame):
                return named[0]
            alike = (theirs for theirs in used if fingerprint(theirs.value) == fingerprint(like))
            return next(alike, used[0])
        if not place.by_name:
            return None
        packed = self._results.named(place.question, name)
        return StandIn(name, self._results.restore(packed, right))

    def _run(self, choose: Choice) -> Outcome:
        outcome = Outcome()
        namespace: dict[str, Any] = {"__name__": "__main__", "display": print}
        author.sitting = replace(self._sitting, expectations=[])
        for statement, code in zip(self._outline.statements, self._code, strict=True):
            if self._wrong <= outcome.tests.keys() and not statement.cell.is_test:
                break  # The rest can change no mark.
            for place in statement.before:
                self._visit(place, choose, namespace, outcome)
            try:
                exec(code, namespace)
            except Exception:  # What it should have set is unknown, and the rest goes on.
                for name in statement.writes:
                    namespace.pop(name, None)
            for place in statement.after:
                self._visit(place, choose, namespace, outcome)
            if statement.cell.is_test:
                self._take_tests(statement, namespace, outcome)
            else:
                author.sitting.expectations = []
        return outcome

    def _visit(
        self, place: Place, choose: Choice, namespace: dict[str, Any], into: Outcome
    ) -> None:
        """Carry in the student's result at a place, if one is chosen, and note what is there."""
        number, value = place.number, namespace.get(place.name)
        if number not in self._relevant:
            return
        with suppress(Exception):
            if not self.right.tests:  # This is the first run, which finds the right values.
                if place.by_name or isinstance(value, FOLLOWED_UNNAMED):
                    into.values[number] = _copy(value)
                return
            right, theirs = self.right.values[number], None
            with suppress(Exception):
                theirs = choose(place, value)
            if callable(right):
                if theirs and callable(value):
                    namespace[place.name] = self._their_function(Origin(place, theirs), value, into)
                return
            if theirs:
                into.carried.add(theirs)
                own = self._results.conform(theirs.value, right)
                if value is None:  # If the master failed on a trivial result, this is no new slip.
                    departs = not place.upstream & into.trivial
                else:
                    departs = not same(own, value)
                if departs:
                    into.departures[Origin(place, theirs)] = None
                    if vanishes(own, right) and place.name not in self._listed:
                        into.trivial.add(number)
                value = namespace[place.name] = _copy(own)
            changed = value is not None and not same(value, right)
            if changed and is_trivial(value, right, self._results.table):
                into.trivial.add(number)

    def _their_function(self, origin: Origin, ours: Callable[..., Any], into: Outcome) -> Any:
        """A stand-in for their function, which never runs here. It repeats the recorded calls."""
        number, calls = origin.place.number, origin.theirs.value
        if len(calls) > 1 and len(set(map(str, calls.values()))) == 1:
            into.trivial.add(number)  # It returns the same whatever it is given.

        def repeated(*args: Any, **kwargs: Any) -> Any:
            asked, right = call_fingerprint(*args, **kwargs), ours(*args, **kwargs)
            theirs = self._results.restore(calls[asked], right) if asked in calls else right
            if not same(theirs, right):
                into.departures[origin] = None
                if is_trivial(theirs, right, self._results.table) or vanishes(theirs, right):
                    into.trivial.add(number)
            return theirs

        return repeated

    def _take_tests(self, statement: Statement, namespace: dict[str, Any], into: Outcome) -> None:
        """Find the question's tests by name. One is absent if the code for its mistakes raised."""
        question, stated = statement.cell.question, list(author.sitting.expectations)
        for position, name in enumerate(self._outline.marked[question]):
            slot, right = answer_slot(question, position), self.right.tests
            if test := next((test for test in stated if test.name == name), None):
                into.tests[slot] = test
                stated = [other for other in stated if other is not test]
            elif slot in right and right[slot].args is None and name in namespace:
                into.tests[slot] = replace(right[slot], value=namespace[name], mistakes=())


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

        self.replay = Replay(outline, request, self._listed)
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
