"""Volumes known without our sampler. Each function returns rows, a margin and log V."""

import math
from fractions import Fraction

import mpmath
import numpy as np
from scipy.linalg import block_diag

import exactperc as ep

mp = mpmath.MPContext()
mp.dps = 25


def orthant(N):
    return np.eye(N), 0, -N * math.log(2)


def ordered(N):
    """w_1 < ... < w_N"""
    return np.diff(np.eye(N), axis=0), 0, -math.lgamma(N + 1)


def sixty_degrees(P):
    return np.column_stack([np.ones(P), np.eye(P)]), 0, -math.log(P + 1)


def blocks(count, random):
    """Separable sets of six Gaussian patterns in three dimensions each: the load is 2."""
    parts, logarithm = [], 0
    while len(parts) < count:
        if (part := ep.volume(rows := random.normal(size=(6, 3)), [1] * 6)).feasible:
            parts.append(rows)
            logarithm += part.log_value
    return block_diag(*parts), 0, logarithm


def orthogonal(P, N, kappa):
    """P coordinates are at least kappa.

    A Gaussian vector whose squared length is 1 is uniform on the sphere, so V is a ratio of two
    densities of that squared length. The upper one is an inverse Laplace transform.
    """
    k = mp.mpf(Fraction(kappa).numerator) / Fraction(kappa).denominator

    def log_term(s):
        return s + P * mp.log(mp.erfc(k * mp.sqrt(s)) / 2) - N * mp.log(s) / 2

    grid = (N / (1 - P * k**2) * mp.mpf(step) / 20 for step in range(5, 30))
    saddle = min(grid, key=log_term)
    width, peak = saddle / mp.sqrt(N), log_term(saddle)

    def along_parabola(t):
        s = saddle + width * (1j * t - t * t / (2 * mp.sqrt(N)))
        return (mp.exp(log_term(s) - peak) * width * (1 + 1j * t / mp.sqrt(N))).real

    density = mp.quad(along_parabola, [0, 2, 5, 12], method="gauss-legendre") / mp.pi
    return np.eye(N)[:P], Fraction(kappa), float(peak + mp.log(density) + mp.loggamma(N / 2))


def turned(rows, random):
    """The same rows in a random orthonormal basis."""
    return rows @ np.linalg.qr(random.normal(size=(rows.shape[1],) * 2))[0]
