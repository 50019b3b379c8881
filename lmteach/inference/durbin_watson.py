"""The exact distribution of Durbin and Watson's statistic, for normal errors.

The statistic is eᵀAe / eᵀe, where eᵀAe sums the squared differences of neighbouring residuals. It
is under d when the quadratic form eᵀ(A − d)e is negative, and that chance comes from integrating
the form's moment generating function M along a line in the complex plane.

A cosine transform makes A diagonal. M is then a product over that diagonal, corrected by one p × p
determinant for the columns that the residuals are orthogonal to, so nothing is n × n.
"""

import math
from collections.abc import Callable

import numpy as np

from lmteach.arrays import Floats

_STEP = 0.15  # The trapezoid rule then errs by about exp(−π² / (2 × step)).
_MOST_STEPS = 300


def durbin_watson_below(d: float, basis: Floats, report: Callable[[int], None]) -> float:
    """P(statistic ≤ d), for residuals from a design with this orthonormal basis.

    `report` is told of each evaluation of M.
    """
    from scipy import fft, optimize

    n = len(basis)
    diagonal = 4 * np.sin(np.arange(n) * np.pi / (2 * n)) ** 2 - d
    Q = fft.dct(basis, axis=0, norm="ortho") if basis.size else basis

    def log_mgf(s: complex) -> complex:
        report(1)
        real, imaginary = 1 - 2 * s.real * diagonal, -2 * s.imag * diagonal
        size = real**2 + imaginary**2
        log_product = complex(np.log(size).sum() / 2, np.arctan2(imaginary, real).sum())
        # The correction is the determinant of B − iC. With B = LLᵀ, that is det(L)² times a product
        # of terms 1 − iμ, whose logarithms never jump by 2π.
        scaled = Q.T * np.sqrt(real / size)
        L = np.linalg.cholesky(scaled @ scaled.T)
        log_correction = complex(2 * np.log(L.diagonal()).sum())
        if s.imag:
            inverse = np.linalg.inv(L)
            C = (Q.T * (imaginary / size)) @ Q
            log_correction += np.log(1 - 1j * np.linalg.eigvalsh(inverse @ C @ inverse.T)).sum()
        return complex(-(log_product + log_correction) / 2)

    # The line crosses the real axis where the integrand is least. Nothing then cancels, so a tiny
    # chance keeps its digits. M's first pole is at −1 / 2d.
    pole = 1 / (2 * d)
    least = optimize.minimize_scalar(
        lambda x: log_mgf(-math.exp(x)).real - x,
        bounds=(math.log(min(0.01 / math.sqrt(n), pole / 4)), math.log(0.98 * pole)),
        options={"xatol": 0.02},
    )
    crossing = -math.exp(least.x)
    height = least.fun + least.x
    if height < -750:  # The chance is at most M, which underflows.
        return 0.0
    spread = math.sqrt(2 * np.square(diagonal / (1 - 2 * crossing * diagonal)).sum())
    width = min(-crossing, pole + crossing, 1 / spread)
    total = width / -crossing / 2
    for step in range(1, _MOST_STEPS + 1):
        u = _STEP * step
        s = complex(crossing, width * math.sinh(u))
        term = np.exp(log_mgf(s) - height) / -s * width * math.cosh(u)
        total += term.real
        if abs(term) < 1e-12 * abs(total):
            break
    return float(np.clip(math.exp(height) * total * _STEP / math.pi, 0, 1))
