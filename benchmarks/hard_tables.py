"""Tables that defeat a plain floating-point guess. Each family takes a generator and gives X."""

import numpy as np
from scipy.ndimage import gaussian_filter


def proportions(random, P, N):
    X = random.random((P, N))
    return X / X.sum(axis=1, keepdims=True)


def with_total(random, P, N):
    X = random.standard_normal((P, N - 1))
    return np.c_[X, X.sum(axis=1)]


def low_rank(random, P, N):
    return random.standard_normal((P, N // 10)) @ random.standard_normal((N // 10, N))


def blurred(random, P, N):
    """Square images of a few bright spots near the middle, so that the borders are dark."""
    side = round(N**0.5)
    images = np.zeros((P, side, side))
    for _ in range(6):
        spots = random.normal(side / 2 - 0.5, side / 9, (2, P)).round().clip(0, side - 1)
        images[np.arange(P), *spots.astype(int)] += random.random(P)
    return gaussian_filter(images, (0, 0.8, 0.8)).reshape(P, -1)


def pixels(random, P, N):
    return (blurred(random, P, N) * 400).round().clip(0, 255)


def indicators(random, P, N):
    """Every level of some factors with ten levels each, a few of them rare."""
    chances = 0.55 ** np.arange(10)
    codes = random.choice(10, (P, N // 10), p=chances / chances.sum())
    return np.eye(10)[codes].reshape(P, -1)


def standardised_indicators(random, P, N):
    X = indicators(random, P, N)
    X = X[:, X.std(axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def unit_conversions(random, P, N):
    X = random.normal(20, 5, (P, N // 3)).round(1)
    return np.c_[X, X * 2.54, X * 1.8 + 32]


def powers(random, P, N):
    return random.random((P, 1)) ** np.arange(1, N + 1)


def powers_of_years(random, P, N):
    return random.uniform(1950, 2025, (P, 1)) ** np.arange(1, N + 1)


def uneven_rows(random, P, N):
    return random.standard_normal((P, N)) * 10 ** random.uniform(-7, 7, (P, 1))


def very_uneven_rows(random, P, N):
    return random.standard_normal((P, N)) * 10 ** random.uniform(-40, 40, (P, 1))


SIZES = {
    proportions: [(1000, 100), (1000, 200)],
    with_total: [(1000, 100)],
    low_rank: [(400, 100)],
    pixels: [(1500, 196)],
    blurred: [(1500, 196)],
    indicators: [(1000, 100)],
    standardised_indicators: [(1000, 100)],
    unit_conversions: [(1000, 12), (1000, 90)],
    powers: [(1000, 20), (1000, 50)],
    powers_of_years: [(1000, 12)],
    uneven_rows: [(1000, 50)],
    very_uneven_rows: [(1000, 50)],
}


def labelled(random, X):
    """Labels by coin, by a hyperplane, and by coin but for a column that gives some rows away."""
    coins = random.choice([-1, 1], len(X))
    yield "random", X, coins
    fields = X @ (random.standard_normal(X.shape[1]) / (np.abs(X).mean(axis=0) + 1e-300))
    yield "taught", X, np.where(fields > np.median(fields), 1, -1)
    yield "telltale", np.c_[X, (coins > 0) & (random.random(len(X)) < 0.05)], coins
