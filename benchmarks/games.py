"""Seeded families of loss matrices. They need numpy alone, so that peers can build them too."""

import itertools

import numpy as np


def uniform(n, rng):
    return rng.random((n, n))


def blotto(n, rng):
    """Every split of the troops over three fields, with as many troops as give about n splits."""
    troops = round(np.sqrt(2 * n) - 1.5)

    def splits(total):
        pairs = itertools.product(range(total + 1), repeat=2)
        return np.array([(a, b, total - a - b) for a, b in pairs if a + b <= total])

    ours, theirs = splits(troops), splits(troops + 1)
    return np.sign(theirs[None] - ours[:, None]).sum(axis=2).astype(float)


def rank_10(n, rng):
    return rng.normal(size=(n, 10)) @ rng.normal(size=(10, n))


def elo(n, rng):
    rating, noise = rng.normal(size=n), rng.normal(scale=0.1, size=(n, n))
    return 1 / (1 + np.exp(rating[:, None] - rating)) + noise - noise.T


def sparse(n, rng):
    return (rng.random((n, n)) < 0.01).astype(float)


def diagonal(n, rng):
    return np.diag(10 ** rng.uniform(0, 6, n))


def cauchy(n, rng):
    return rng.standard_cauchy((n, n))


def banded(n, rng):
    return rng.random((n, n)) * (abs(np.arange(n)[:, None] - np.arange(n)) <= 5)


def duel(n, rng):
    """The silent duel: each fires once, and hits with a chance equal to the time."""
    ours, theirs = np.linspace(0, 1, n)[:, None], np.linspace(0, 1, n)
    return theirs - ours + np.sign(theirs - ours) * -ours * theirs


def kernel(n, rng):
    ours, theirs = np.sort(rng.random((2, n)))
    return np.exp(-((ours[:, None] - theirs) ** 2) / 0.02)


def tall(n, rng):
    return rng.random((20 * n, n // 20))


def saddle(n, rng):
    game = rng.random((n, n))
    row, column = rng.integers(n, size=2)
    game[row] /= 2
    game[:, column] = 0.5 + game[:, column] / 2
    game[row, column] = 0.5
    return game


def duplicated(n, rng):
    rows, columns = rng.integers(n // 4, size=(2, n))
    return rng.random((n // 4, n // 4))[np.ix_(rows, columns)]


def badly_scaled(n, rng):
    row_scales, column_scales = 10 ** rng.uniform(-3, 3, (2, n))
    return rng.normal(size=(n, n)) * row_scales[:, None] * column_scales


FAMILIES = {
    family.__name__.replace("_", " "): family
    for family in (
        *(uniform, blotto, rank_10, elo, sparse, diagonal, cauchy, banded),
        *(duel, kernel, tall, saddle, duplicated, badly_scaled),
    )
}


def game(family, n, seed):
    return FAMILIES[family](n, np.random.default_rng(seed))
