"""Multiplicity adjustments, against R's values and against independent integrals."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import lmteach as lt
from lmteach.inference.multiplicity import adjust_p, critical_t, max_t_tail, tukey_tail

T = np.array([0, 0.4, 1, 1.6, 2.2, 2.8, 3.5, 5, 8])


def repeat(value):
    return pytest.param(value, marks=pytest.mark.sweep)


def equicorrelated(k, rho):
    return np.linalg.cholesky((1 - rho) * np.eye(k) + rho)


def all_pairs(means):
    return np.array([a - b for a, b in combinations(np.eye(means), 2)]) / np.sqrt(2)


def dunnett_tail(t, k, rho, df):
    """Given their common part and the scale, equicorrelated statistics are independent."""
    z, s = np.arange(-12, 12, 0.05)[:, None], np.arange(0.005, 3, 0.01)
    outside = sum(special.ndtr((c * rho**0.5 * z - t * s) / (1 - rho) ** 0.5) for c in (-1, 1))
    some = -np.expm1(special.xlog1py(k, -np.minimum(outside, 1)))
    return (0.05 * stats.norm.pdf(z) * some).sum(0) @ (0.01 * stats.chi.pdf(s, df, 0, df**-0.5))


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("none", [0.04, 0.01, np.nan, 0.6, 0.03, 0.03]),
        ("bonferroni", [0.2, 0.05, np.nan, 1, 0.15, 0.15]),
        ("holm", [0.12, 0.05, np.nan, 0.6, 0.12, 0.12]),
        ("BH", [0.05, 0.05, np.nan, 0.6, 0.05, 0.05]),
    ],
)
def test_adjust_p(method, expected):
    p = np.array([0.04, 0.01, np.nan, 0.6, 0.03, 0.03])
    assert_allclose(adjust_p(p, method), expected)
    assert p[0] == 0.04


@pytest.mark.parametrize(
    ("count", "adjust", "words"), [(1, "sidak", "holm"), (501, "single-step", "limit .* is 500")]
)
def test_an_unknown_or_too_costly_adjustment_is_refused(toy, count, adjust, words):
    with pytest.raises(lt.LmteachError, match=words):
        lt.glht(lt.lm("y ~ x", toy), [[0, 1]] * count, adjust=adjust)


@pytest.mark.parametrize("k", [2, 3, 6, repeat(10), 20])
@pytest.mark.parametrize("rho", [repeat(0), 0.5, repeat(0.9)])
def test_max_t_matches_dunnetts_integral(k, rho):
    expected = [dunnett_tail(t, k, rho, 40) for t in T]
    found = max_t_tail(equicorrelated(k, rho), 40)(-T)
    assert_allclose(found, expected, rtol=0, atol=1e-7 if k == 2 else 2e-4)
    assert_allclose(found, expected, rtol=0.01)


@pytest.mark.parametrize(("means", "df"), [(3, 1), (4, 7), (8, 1000)])
def test_max_t_of_all_pairs_is_tukeys_range(means, df):
    found, expected = max_t_tail(all_pairs(means), df)(T), tukey_tail(means, df)(T)
    assert_allclose(found, expected, rtol=0, atol=2e-4)
    assert_allclose(found, expected, rtol=0.01)
    tails = max_t_tail(all_pairs(means), df), tukey_tail(means, df)
    critical, tukeys = (critical_t(tail, 0.95, len(all_pairs(means)), df) for tail in tails)
    assert critical == pytest.approx(tukeys, rel=1e-3)


def test_one_distinct_hypothesis_is_students_t():
    factor = np.array([[0.6, 0.8], [-0.6, -0.8], [0.6, 0.8]])
    assert_allclose(max_t_tail(factor, 9)(T), 2 * stats.t.sf(T, 9), rtol=1e-12)
    critical = critical_t(max_t_tail(factor, 9), 0.9, len(factor), 9)
    assert critical == pytest.approx(stats.t.ppf(0.95, 9), rel=1e-8)


@pytest.mark.parametrize("factor", [np.eye(4), all_pairs(3), all_pairs(5), equicorrelated(5, 0.5)])
def test_max_t_depends_on_the_correlation_alone(factor):
    rotation = stats.ortho_group.rvs(factor.shape[1], random_state=1)
    found = max_t_tail(factor, 12)(T)
    assert_array_equal(max_t_tail(factor, 12)(T), found)
    assert_allclose(max_t_tail(factor @ rotation, 12)(T), found, rtol=1e-9)
    assert_allclose(max_t_tail(np.vstack([factor, -factor]), 12)(T), found, rtol=1e-9)


def test_statistics_of_a_perfect_fit():
    t = np.array([np.inf, 1e200, np.nan])
    assert_allclose(max_t_tail(np.eye(3), 5)(t), [0, 0, np.nan], atol=1e-300)
    assert_allclose(tukey_tail(3, 5)(t), [0, 0, np.nan], atol=1e-300)


@pytest.mark.parametrize("means", [repeat(2), 5, 500])
@pytest.mark.parametrize("df", [1, repeat(3), 30, repeat(5000)])
def test_tukey_matches_scipy(means, df):
    q = np.array([0, 1, 3, 5, 6, 7, 12])
    expected = stats.studentized_range.sf(q, means, df)
    tail = tukey_tail(means, df)
    assert_allclose(tail(q / 2**0.5), expected, rtol=0, atol=1e-8)
    critical = critical_t(tail, 0.99, means * (means - 1) // 2, df)
    assert tail(critical) == pytest.approx(0.01, rel=1e-6)


def test_tukey_far_in_the_tail_is_bonferroni():
    assert_allclose(tukey_tail(10, 5e6)(30), 45 * 2 * stats.t.sf(30, 5e6), rtol=1e-6)
