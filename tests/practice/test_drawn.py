"""What any author's drawn question gets from its solver alone."""

import math

import pytest

import lmteach as lt
from lmteach.practice import exercise
from lmteach.practice.catalogue import find


def _sums(rng):
    return {"rss": round(rng.uniform(100, 900), 1), "n": int(rng.choice([8, 9, 4000, 5000]))}


def spread_kind(**options):
    @exercise.drawn("D90.101", draw=_sums, question="[[rss]] and [[n]]", **options)
    def spread(rss, n):
        """Divide, and take the root."""
        variance = rss / (n - 1)
        return math.sqrt(variance)

    return spread


def test_the_band_is_as_wide_as_four_digits_need_and_no_wider():
    drawn = spread_kind().draw(1)
    right = drawn.right_answer()
    assert drawn.judge(right * 1.0009).status == drawn.judge(right * 0.9991).status == "correct"
    assert drawn.judge(right * 1.004).status == drawn.judge(right * 0.996).status == "incorrect"


def by_cancelling(rss, n):
    """Add a large number, and take it away again."""
    return (math.sqrt(rss / (n - 1)) + 100) - 100


def test_another_route_widens_the_band_up_to_a_limit_and_changes_no_draw():
    plain, kind = spread_kind(), spread_kind()
    kind.route(by_cancelling)
    draws = [kind.draw(seed) for seed in range(12)]
    assert {drawn.givens["n"] > 9 for drawn in draws} == {False, True}
    for drawn in draws:
        right, before = drawn.right_answer(), plain.draw(drawn.seed)
        assert drawn.givens == before.givens
        moved = right + min(0.05, 0.09 * right)
        assert (before.judge(moved).status, drawn.judge(moved).status) == ("incorrect", "correct")
        assert drawn.judge(right * 1.12).status == "incorrect"


def test_another_route_never_lets_a_mistake_pass():
    kind = spread_kind()
    kind.route(by_cancelling)
    kind.mistake(lambda answer: answer + 0.045, "A little more.")
    for drawn in map(kind.draw, range(6)):
        assert drawn.judge((drawn.right_answer() + 0.045) * 1.0005).mistake == 0


@pytest.mark.parametrize("optional", [False, True])
def test_a_mistake_within_the_band_is_drawn_again_or_if_optional_left_out(optional):
    kind = spread_kind()
    kind.mistake(lambda rss, n: math.sqrt(rss / n), "Divisor.", optional=optional)
    seen = {(drawn.givens["n"] > 9, len(drawn.mistakes)) for drawn in map(kind.draw, range(12))}
    assert seen == ({(False, 1), (True, 0)} if optional else {(False, 1)})


def test_a_kind_whose_band_is_always_wide_can_still_be_set():
    @exercise.drawn("D90.102", draw=_sums, question="[[rss]]")
    def cancelling(rss):
        """Subtract two large numbers."""
        return (rss / 7 + 10_000) - (rss / 7 + 9_990.5)

    cancelling.mistake(lambda answer: answer + 3, "Too large.")
    drawn = cancelling.draw(0)
    assert not drawn.suits_hand_working()
    assert drawn.judge(10).status == "correct"
    assert drawn.judge(12.5).mistake == 0


def test_sizing_the_band_leaves_the_givens_alone():
    @exercise.drawn("D90.103", draw=lambda rng: {"values": [1.5, 2.25]}, question="[[values]]")
    def grown(values):
        """Add one more, and average."""
        values.append(4.1)
        return sum(values) / len(values)

    drawn = grown.draw(0)
    assert drawn.givens["values"] == [1.5, 2.25, 4.1]
    assert drawn.judge(drawn.right_answer() * 1.01).status == "incorrect"


def test_labels_have_a_default_and_may_quote_the_givens():
    assert spread_kind().draw(1).labels == ("answer",)
    drawn = spread_kind(labels="SD of [[n]] values").draw(1)
    assert drawn.labels == (f"SD of {drawn.givens['n']} values",)
    assert find("D5.1-1").labels == ("lower limit", "upper limit")
    assert find("D5.4-1").labels == find("D5.21-1").labels == ()


def test_a_written_draw_has_its_scheme_with_its_own_numbers():
    drawn = spread_kind(scheme=[(2, "Finds [[variance:.1f]]."), (1, "Takes a root.")]).draw(1)
    variance = drawn.givens["rss"] / (drawn.givens["n"] - 1)
    assert drawn.scheme == ((2, f"Finds {variance:.1f}."), (1, "Takes a root."))
    assert drawn.points == 3


def test_a_chapter_and_a_seed_choose_the_kind_that_they_did_in_0_2_0():
    chosen = [lt.drill(5, seed=seed).id.partition("-")[0] for seed in range(6)]
    assert chosen == ["D5.5", "D5.3", "D5.5", "D5.5", "D5.4", "D5.4"]


@pytest.mark.parametrize(
    ("id", "answer"),
    [
        ("D1.1-14", "0.6629, 3.651"),
        ("D5.3-1", "25, 0.4417, 0.33"),
        ("D6.3-20", "11.45, 5.001"),
        ("D12.3-13", "0.3664, 63.81"),
        ("D16.1-11", "-11.32, -1.649"),
        ("D20.3-160", "2.244, 4"),
    ],
)
def test_a_released_id_keeps_its_draw(id, answer):
    assert find(id).shown_answer == answer
