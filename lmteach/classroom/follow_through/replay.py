"""Runs the master with a student's results carried in. This happens in a sandbox of its own."""

import ast
import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

from lmteach.classroom import author
from lmteach.classroom.author import Expectation, Sitting
from lmteach.classroom.follow_through.outline import Outline, Place, Statement
from lmteach.classroom.follow_through.stand_ins import (
    FOLLOWED_UNNAMED,
    SAME,
    Results,
    StandIn,
    fingerprint,
    is_trivial,
    same,
    vanishes,
)
from lmteach.classroom.runner.packing import AT_THE_END, answer_slot, call_fingerprint
from lmteach.fit import Fit
from lmteach.inference.covariance import Cluster

#: How many more of a student's tables or fits are tried at a place, besides the likeliest.
MOST_ALTERNATIVES = 2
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


def _copy(value: Any) -> Any:
    """A copy that the master's later statements cannot change. A fit never changes."""
    return value if isinstance(value, Fit) else copy.deepcopy(value)


class Replay:
    """The master, set up for one student. It looks only at what leads to the `wrong` slots.

    `listed` names the student's answers that are among the master's known mistakes.
    """

    def __init__(
        self,
        outline: Outline,
        results: Results,
        sitting: Sitting,
        wrong: set[str],
        listed: set[str],
    ) -> None:
        self._outline, self._results, self._sitting = outline, results, sitting
        self._wrong, self._listed = wrong, listed
        places = [place for slot, place in outline.answers.items() if slot in wrong]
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
                own = [
                    theirs for theirs in self._used(place, right) if theirs not in outcome.carried
                ]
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
        return sorted(used, key=lambda theirs: theirs.fingerprint in self._masters_own)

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
            wanted = fingerprint(like)
            return next((theirs for theirs in used if theirs.fingerprint == wanted), used[0])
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
        inputs, outputs = {str(given) for given, _ in calls}, {str(result) for _, result in calls}
        if len(inputs) > 1 and len(outputs) == 1:  # It returns the same whatever it is given.
            into.trivial.add(number)

        def repeated(*args: Any, **kwargs: Any) -> Any:
            asked = call_fingerprint([*args, *kwargs.values()])
            right = ours(*args, **kwargs)
            for arguments, packed in calls:
                if len(arguments) == len(asked) and np.allclose(arguments, asked, SAME, 0):
                    theirs = self._results.restore(packed, right)
                    if not same(theirs, right):
                        into.departures[origin] = None
                    if is_trivial(theirs, right, self._results.table) or vanishes(theirs, right):
                        into.trivial.add(number)
                    return theirs
            return right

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
