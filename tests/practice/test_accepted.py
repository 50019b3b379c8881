"""A table of ranges is held to the rule itself, on short and long answers near the expected one."""

import math

import numpy as np
import pytest

from lmteach.practice.compare import Rule

RNG = np.random.default_rng(4)
DRAWN = (RNG.choice([-1, 1], 12) * 10 ** RNG.uniform(-6, 7, 12)).tolist()
AWKWARD = [0, 0.0, 1, 198, 198.0, -3.0, 250_001.0, 0.125, 2.5, 0.995, 99.96, 9.9951, 100.5, 1e-17]


def answers_near(value):
    leading = math.floor(math.log10(abs(value))) if value else 0
    for place in range(leading - 4, leading + 2):
        yield from (round(value + step * 10.0**place, -place) for step in range(-9, 10))
    yield from (value * (1 + step * math.pi * 1e-5) for step in range(-20, 21))


def looked_up(table, number):
    return next((verdict for piece, verdict in table if piece.holds(number)), None)


def passes(verdict):
    return verdict is not None and verdict.status == "correct"


@pytest.mark.parametrize("expected", [*AWKWARD, *DRAWN])
def test_the_ranges_hold_what_the_rule_accepts_and_nothing_else(expected):
    rule = Rule(expected)
    table = rule.verdict_ranges(0)
    for answer in [*answers_near(expected), -expected, 0]:
        assert passes(looked_up(table, answer)) == passes(rule.judge(answer)), answer


@pytest.mark.parametrize("gap", [0.00011, 0.0004, -0.003, 0.02])
@pytest.mark.parametrize("expected", [0.77001, 0.7711, *DRAWN[:4]])
def test_a_mistake_has_ranges_of_its_own(expected, gap):
    rule = Rule(expected, [(expected * (1 + gap), "A slip."), (math.nan, "Another.")])
    table = rule.verdict_ranges(0)
    assert looked_up(table, expected * (1 + gap)).mistake == 0
    for answer in answers_near(expected):
        found, verdict = looked_up(table, answer), rule.judge(answer)
        assert found == verdict if found else not passes(verdict) and verdict.mistake is None


@pytest.mark.parametrize("expected", [(0.7711, 12, -130.91), np.array([0.0123, 4.567, 8.91])])
def test_each_part_is_judged_as_it_is_beside_the_other_right_parts(expected):
    rule = Rule(expected, [((0.7672, 12, -130.91), "A"), ((0.5, 11, -131.2), "B"), (3.0, "C")])
    for place in range(3):
        table = rule.verdict_ranges(place)
        for number in answers_near(expected[place]):
            answer = (*expected[:place], number, *expected[place + 1 :])
            assert passes(looked_up(table, number)) == passes(rule.judge(answer)), answer
