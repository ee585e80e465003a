"""The rest points of a formula landscape, by Newton's method on every face. Some may be missed."""

import itertools
from collections.abc import Iterator

import numpy as np

from gtml_cli.engines.arrays import Floats, Indices, Truths
from gtml_cli.engines.evolution.landscape import Landscape
from gtml_cli.engines.evolution.stability import (
    RestPoint,
    growth_of,
    in_order,
    linearise,
    move_costs,
    stability_by_signs,
)

_STARTS_A_SIZE, _STARTS_A_FACE = 600, 16
_NEWTON_STEPS = 60
_DIFFERENCE = 1e-6
# As shares of the typical gap between fitnesses.
_AT_REST, _NOISE, _FLAT = 1e-11, 1e-9, 1e-6
_SAME_STATE = 1e-4
_INVADERS = 500


def numerical_rest_points(landscape: Landscape, discrete: bool = False) -> list[RestPoint]:
    (count,), rng = landscape.sizes, np.random.default_rng(0)
    with np.errstate(all="ignore"):
        scale = typical_fitness(landscape.relative)[0]
        found = [
            (state, isolated)
            for size in range(1, count + 1)
            for state, isolated in _on_faces(landscape.relative, size, scale, rng)
        ]
        continua = [state > 0 for state, isolated in found if not isolated]
        return [
            _judged(landscape, state, isolated, continua, scale, discrete, rng)
            for state, isolated in found
        ]


def typical_fitness(landscape: Landscape) -> tuple[float, float]:
    """How far apart fitnesses are, and how large. Medians, as a formula may blow up somewhere."""
    sample = landscape.fitness(landscape.random_states(200, np.random.default_rng(0)))
    sample = sample[np.isfinite(sample).all(axis=1)]
    size = float(np.median(np.abs(sample).max(axis=1))) if len(sample) else 0.0
    if not size:
        return 1.0, 1.0
    # Differences far below the size are mostly rounding.
    return max(float(np.median(np.ptp(sample, axis=1))), 1e-4 * size), size


def _on_faces(
    landscape: Landscape, size: int, scale: float, rng: np.random.Generator
) -> Iterator[tuple[Floats, bool]]:
    faces = np.array(list(itertools.combinations(range(landscape.sizes[0]), size)))
    tries = max(_STARTS_A_FACE, _STARTS_A_SIZE // len(faces)) if size > 1 else 1
    members = np.repeat(faces, tries, axis=0)
    mixes = rng.dirichlet(np.ones(size), len(members))
    is_flat = _newton(landscape, members, mixes, scale) if size > 1 else np.zeros(len(mixes), bool)
    errors = np.abs(_gaps(landscape, members, mixes)).max(axis=1, initial=0)
    is_found = (errors <= _AT_REST * scale) & (mixes.min(axis=1) > np.where(is_flat, 1e-3, 1e-9))
    states = _states(landscape, members, mixes)
    for rows in np.arange(len(members)).reshape(len(faces), tries):
        rows = rows[is_found[rows]]
        rows = rows[np.argsort(errors[rows], kind="stable")]
        yield from ((state, True) for state in _distinct(states[rows[~is_flat[rows]]], _SAME_STATE))
        # Where the gaps are flat, a multiple root is found roughly, and a continuum all along it.
        flat = _distinct(states[rows[is_flat[rows]]], 100 * _SAME_STATE)
        if len(flat) > size + 1:
            yield min(flat, key=lambda state: np.abs(state - np.mean(flat, axis=0)).max()), False
        else:
            yield from ((state, True) for state in flat)


def _newton(landscape: Landscape, members: Indices, mixes: Floats, scale: float) -> Truths:
    """Moves `mixes` to where their types are equally fit; True where the Jacobian is singular."""
    size = mixes.shape[1]
    is_flat, moving = np.zeros(len(mixes), bool), np.arange(len(mixes))
    for _ in range(_NEWTON_STEPS):
        now, faces = mixes[moving], members[moving]
        gaps = _gaps(landscape, faces, now) / scale
        toward = np.eye(size)[1:, None] - now
        moved = (_gaps(landscape, faces, now + 0.1 * _DIFFERENCE * way) for way in toward)
        slopes = np.stack([each / scale - gaps for each in moved], axis=-1) / (0.1 * _DIFFERENCE)
        left, values, right = np.linalg.svd(np.nan_to_num(slopes, posinf=0, neginf=0))
        is_flat[moving] = values[:, -1] < 1e-4
        inverses = np.where(values > 1e-8, 1 / values, 0.0)
        amounts = np.einsum("sji,sj,skj,sk->si", right, inverses, left, -np.nan_to_num(gaps))
        step = np.nan_to_num(np.einsum("si,isk->sk", amounts, toward))
        room = np.where(step < 0, -0.9 * now / step, 1.0).min(axis=1, keepdims=True)
        mixes[moving] += np.minimum(room, 1.0) * step
        moving = moving[(np.abs(step).max(axis=1) > 1e-14) & (mixes[moving].min(axis=1) > 1e-10)]
        if not len(moving):
            break
    return is_flat


def _states(landscape: Landscape, members: Indices, mixes: Floats) -> Floats:
    states = np.zeros((len(members), landscape.sizes[0]))
    np.put_along_axis(states, members, mixes, axis=1)
    return states


def _gaps(landscape: Landscape, members: Indices, mixes: Floats) -> Floats:
    fitness = np.take_along_axis(landscape.fitness(_states(landscape, members, mixes)), members, 1)
    return fitness[:, 1:] - fitness[:, :1]


def _distinct(states: Floats, radius: float) -> list[Floats]:
    kept = []
    while len(states):
        kept.append(states[0])
        states = states[np.abs(states - states[0]).max(axis=1) > radius]
    return sorted(kept, key=tuple, reverse=True)


def _judged(
    landscape: Landscape,
    state: Floats,
    isolated: bool,
    continua: list[Truths],
    scale: float,
    discrete: bool,
    rng: np.random.Generator,
) -> RestPoint:
    background, landscape = landscape.background * discrete, landscape.relative
    fitness = landscape.fitness(state[None])[0]
    gains = (fitness - state[state > 0] @ fitness[state > 0]) / scale
    nash = bool((gains <= _FLAT).all())
    is_reply = np.abs(gains) <= _FLAT
    larger = (face for face in continua if face[state > 0].all() and face[state == 0].any())
    isolated &= not any(is_reply[face].all() for face in larger)
    eigenvalues, stability = None, "undetermined"
    game = _tangent_game(landscape, state, fitness, state > 0)
    linear = linearise(game, state, game @ state, landscape.parts, discrete, background)
    if linear and all(np.isfinite(part).all() for part in linear):
        rates = np.concatenate([np.linalg.eigvals(linear.within), linear.outward])
        mean = state @ fitness + background if discrete else 1.0
        growths = growth_of(rates.real, rates.imag, discrete) * mean / scale
        signs = np.sign(growths) * (np.abs(growths) > _FLAT)
        eigenvalues = in_order(list(map(complex, rates + discrete)))
        stability = stability_by_signs(signs.astype(int).tolist())
    may_resist = nash and isolated and (discrete or stability in ("stable", "undetermined"))
    ess = may_resist and _resists(landscape, state, is_reply, scale, rng)
    if ess and not discrete:
        stability = "stable"
    return RestPoint(state, None, nash, ess, isolated, eigenvalues, stability)


def _tangent_game(landscape: Landscape, state: Floats, fitness: Floats, face: Truths) -> Floats:
    """The matrix game with the same fitnesses here, and the same slopes along the `face`."""
    toward = (np.eye(len(state)) - state) * face[:, None]
    near, far = (landscape.fitness(state + n * _DIFFERENCE * toward) for n in (1, 2))
    return (fitness + (4 * near - far - 3 * fitness) / (2 * _DIFFERENCE)).T


def _resists(
    landscape: Landscape, state: Floats, is_reply: Truths, scale: float, rng: np.random.Generator
) -> bool:
    """Whether each mix of best replies does worse, in the least dose that shows a difference."""
    count = int(is_reply.sum())
    if count == 1:
        return True
    invaders = np.zeros((count + 2 * _INVADERS, len(state)))
    mixes = (rng.dirichlet(np.full(count, evenness), _INVADERS) for evenness in (0.2, 1.0))
    invaders[:, is_reply] = np.vstack([np.eye(count), *mixes])
    moves = invaders - state
    moves = moves[np.abs(moves).max(axis=1) > 0.1]
    moves = np.vstack([moves, *_weakest_moves(landscape, state, is_reply)])
    lengths = np.abs(moves).max(axis=1)
    verdicts = np.zeros(len(moves))
    for dose in 1e-1, 1e-2, 1e-3, 1e-4:
        fitness = np.where(is_reply, landscape.fitness(state + dose * moves), 0.0)
        lead = -np.vecdot(moves, fitness) / scale / lengths
        verdicts = np.where(np.abs(lead) > _NOISE, np.sign(lead), verdicts)
    return bool((verdicts > 0).all())


def _weakest_moves(landscape: Landscape, state: Floats, is_reply: Truths) -> Iterator[Floats]:
    """Samples miss a narrow wedge of invaders. By Kaplan's test, any wedge holds the move that
    the tangent game resists least on one of the faces, and each of those goes to the boundary."""
    game = _tangent_game(landscape, state, landscape.fitness(state[None])[0], is_reply)
    base, *inside = np.flatnonzero(state).tolist()
    outside = np.flatnonzero(is_reply & (state == 0)).tolist()
    for added in (itertools.combinations(outside, size) for size in range(len(outside) + 1)):
        for to in filter(None, (inside + list(each) for each in added)):
            costs = np.nan_to_num(move_costs(game, to, [base] * len(to)), posinf=0, neginf=0)
            move = np.zeros(len(state))
            move[to] = np.linalg.eigh(costs).eigenvectors[:, 0]
            move[base] = -move.sum()
            for way in move, -move:
                if (room := (state / -way)[way < 0].min()) > _SAME_STATE:
                    yield room * way
