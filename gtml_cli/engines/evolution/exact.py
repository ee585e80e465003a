"""Every rest point of a matrix game, with its four verdicts: at rest, Nash, stable and ESS."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import ctx

from gtml_cli.engines.evolution.ess import Rationals, as_flint, is_ess
from gtml_cli.engines.evolution.faces import RestSet, rest_sets
from gtml_cli.engines.evolution.landscape import parts_of
from gtml_cli.engines.evolution.stability import (
    Linearised,
    RestPoint,
    advantages,
    growth_of,
    in_order,
    linearise,
    move_costs,
    moves_within,
    stability_by_signs,
)

_FIRST_BITS = 64
# Coefficients this long may have roots so close that FLINT takes minutes to tell them apart.
_LONG_BITS = 500


def exact_rest_points(
    payoffs: Rationals, sizes: Sequence[int], discrete: bool = False
) -> list[RestPoint]:
    """Vertices come first. With two populations, an ESS is a strict Nash equilibrium (Selten).

    >>> from gtml_cli.engines.evolution.ess import rationals
    >>> mixed = exact_rest_points(rationals([[-1, 4], [0, 2]]), [2])[-1]
    >>> mixed.exact.tolist(), mixed.ess, mixed.stability
    ([2/3, 1/3], True, 'stable')
    """
    parts = parts_of(sizes)
    found = list(rest_sets(payoffs, parts))
    dimensions = _dimensions(found)
    conserves = not discrete and is_zero_sum(payoffs, parts)
    return [
        _judged(payoffs, parts, each, dimension, discrete, conserves)
        for each, dimension in zip(found, dimensions, strict=True)
    ]


def _dimensions(found: list[RestSet]) -> list[int]:
    """For each, that of the largest set that its state is known to be in."""
    largest: dict[str, int] = {}
    for continuum in (each for each in found if each.dimension):
        for state in map(_key, [continuum.state, *continuum.corners]):
            largest[state] = max(continuum.dimension, largest.get(state, 0))
    return [largest.get(_key(each.state), 0) if largest else 0 for each in found]


def _key(state: Rationals) -> str:
    """Text, since FLINT's rationals are slow to hash."""
    return " ".join(map(str, state))


def is_zero_sum(payoffs: Rationals, parts: list[slice]) -> bool:
    """Up to terms that leave z A z alone. Then KL from an interior rest point is constant."""
    return bool((move_costs(payoffs, *moves_within(np.ones(len(payoffs)), parts)) == 0).all())


def _judged(
    payoffs: Rationals,
    parts: list[slice],
    rest: RestSet,
    dimension: int,
    discrete: bool,
    conserves: bool,
) -> RestPoint:
    state = rest.state
    fitness = payoffs[:, state != 0] @ state[state != 0]
    gains = advantages(fitness, state, parts)
    nash = bool((gains <= 0).all())
    if len(parts) == 1:
        ess = nash and dimension == 0 and is_ess(payoffs, state)
    else:
        ess = nash and np.count_nonzero(gains == 0) == len(parts)
    eigenvalues, stability = None, "undetermined"
    if linear := linearise(payoffs, state, fitness, parts, discrete):
        eigenvalues, signs = _spectrum(linear, discrete)
        stability = stability_by_signs(signs)
        if stability == "undetermined":
            # In a plane, imaginary eigenvalues of these equations mean closed orbits.
            turns = len(linear.within) == signs.count(0) == 2 and eigenvalues[0].imag != 0
            if ess and not discrete:
                stability = "stable"
            elif (
                signs.count(0) == dimension
                or (turns and not discrete)
                or (conserves and (gains == 0).all())
            ):
                stability = "neutral"
        eigenvalues = in_order(eigenvalues)
    extent = (rest.corners, rest.nash_corners) if rest.dimension else (None, None)
    return RestPoint(
        state.astype(float), state, nash, bool(ess), dimension == 0, eigenvalues, stability, *extent
    )


def _spectrum(linear: Linearised, discrete: bool) -> tuple[list[complex], list[int]]:
    """The eigenvalues, those within the face first, and whether each grows or shrinks."""
    roots: list[tuple[complex, int]] = []
    if len(linear.within):
        polynomial = as_flint(linear.within).charpoly()
        if polynomial.numer().height_bits() > _LONG_BITS:
            roots = _clear_roots(linear.within, discrete)
        roots = roots or _roots(polynomial, discrete)
    for rate in linear.outward:
        roots.append((complex(_float(rate + int(discrete))), (rate > 0) - (rate < 0)))
    return [value for value, _ in roots], [sign for _, sign in roots]


def _clear_roots(jacobian: Rationals, discrete: bool) -> list[tuple[complex, int]]:
    """In floats; none unless each is far from the boundary between growing and shrinking."""
    entries = np.vectorize(_float)(jacobian)
    if not 1e-300 < (size := np.abs(entries).max()) < (1e150 if discrete else 1e305):
        return []
    rates = np.linalg.eigvals(entries)
    growths = growth_of(rates.real, rates.imag, discrete)
    if np.abs(growths).min() < 0.01 * size:
        return []
    pairs = zip(rates + discrete, np.sign(growths), strict=True)
    return [(complex(value), int(sign)) for value, sign in pairs]


def _roots(polynomial: Any, discrete: bool) -> list[tuple[complex, int]]:
    """FLINT encloses each root in a ball. One that stays on the boundary, at many times the
    digits that the coefficients have, is taken to be on it."""
    whole = polynomial.numer()
    for bits in _FIRST_BITS, 4 * whole.degree() * (whole.height_bits() + _FIRST_BITS):
        with ctx.workprec(bits):
            roots = [root for root, count in whole.complex_roots() for _ in range(count)]
            growths = [growth_of(root.real, root.imag, discrete) for root in roots]
            signs = [(growth > 0) - (growth < 0) for growth in growths]
        if 0 not in signs:
            break
    return [
        (
            complex(
                float(root.real + int(discrete)) if sign or discrete else 0.0, float(root.imag)
            ),
            sign,
        )
        for root, sign in zip(roots, signs, strict=True)
    ]


def _float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf
