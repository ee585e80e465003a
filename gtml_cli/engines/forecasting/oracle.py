"""The best fixed convex mix of experts, in hindsight.

With E the experts' errors, a mix w has the errors r = E w. An interior point method minimises
their total loss over the simplex, and the slopes at its answer prove how close that is.
"""

from collections.abc import Callable

import numpy as np

from gtml_cli.engines.arrays import Floats
from gtml_cli.engines.forecasting.losses import Loss

_MOST_STEPS = 100
_TOLERANCE = 1e-10
_TO_BOUNDARY = 0.995


def best_convex_loss(errors: Floats, outcomes: Floats, loss: Loss, quantile: float) -> float:
    """The least total loss. `errors` has a row a round: each forecast less the outcome."""
    if loss.is_kinked:
        reach = np.abs(outcomes) + 1
        down, up = (loss.slope(outcomes + side * reach, outcomes, quantile) for side in (-1, 1))
        if up.min() < up.max():  # a small error in a steep row may matter most
            errors, down, up = errors * up[:, None], down / up, np.ones(len(up))
    size = max(float(errors.max()), -float(errors.min()))
    if size == 0:
        return 0.0
    # A copy of a long table is worth avoiding, unless its squares would leave float64.
    unit_errors = errors if 1e-100 < size < 1e100 else errors / size
    if loss.is_kinked:
        mix = _least_kinked(unit_errors, down / up.max(), up / up.max())
        mixed = errors @ mix
        return float(np.maximum(down * mixed, up * mixed).sum())
    mixed = errors @ _least_squares(unit_errors.T @ unit_errors)
    return float(mixed @ mixed)


def _least_squares(gram: Floats) -> Floats:
    """Minimise w' G w / 2."""
    mix = _first_mix(gram.diagonal())
    gradient = gram @ mix
    level = gradient.min() - gradient @ mix
    slack = gradient - level
    for _ in range(_MOST_STEPS):
        gradient = gram @ mix
        value = gradient @ mix
        if value - gradient.min() <= _TOLERANCE * value + 1e-16 * gram.diagonal().min():
            break
        target = 0.1 * (mix @ slack) / len(mix)
        solve = _simplex_solver(gram, mix, slack)
        move, level_move = solve(level - gradient + target / mix)
        slack_move = (target - slack * move) / mix - slack
        step = _step_length((mix, move), (slack, slack_move))
        mix, slack, level = mix + step * move, slack + step * slack_move, level + step * level_move
    return mix / float(mix.sum())


def _least_kinked(errors: Floats, down: Floats, up: Floats) -> Floats:
    """Minimise sum max(down r, up r), by Mehrotra's method.

    r = over - under. The dual has a slope a row, `above` the least it may be and `below` the most.
    """
    squares = np.einsum("ti,ti->i", errors, errors)
    mix = _first_mix(squares)
    mixed = errors @ mix
    room = np.sqrt(squares / len(mixed)) @ mix  # the size of an error, were none to cancel
    gradient = (up + down) / 2 @ errors
    level = gradient.min() - np.ptp(gradient) - room * len(mixed)
    primal = np.concatenate([mixed.clip(0) + room, (-mixed).clip(0) + room, mix])
    dual = np.concatenate([(up - down) / 2, (up - down) / 2, gradient - level])
    rows = len(mixed)
    for _ in range(_MOST_STEPS):
        mix, gradient = primal[2 * rows :], (up - dual[:rows]) @ errors
        mixed = errors @ mix
        value = np.maximum(down * mixed, up * mixed).sum()
        if value - gradient.min() <= _TOLERANCE * value + 1e-14 * room * rows:
            break
        direction = _kinked_direction(errors, primal, dual, mixed, level - gradient)
        primal_move, dual_move, _ = direction(0.0)
        step = _step_length((primal, primal_move), (dual, dual_move))
        gap, ahead = primal @ dual, (primal + step * primal_move) @ (dual + step * dual_move)
        target = (ahead / gap) ** 3 * gap / len(primal) - primal_move * dual_move
        primal_move, dual_move, level_move = direction(target)
        primal = primal + _step_length((primal, primal_move)) * primal_move
        step = _step_length((dual, dual_move))
        dual, level = dual + step * dual_move, level + step * level_move
    return mix / float(mix.sum())


def _kinked_direction(
    errors: Floats, primal: Floats, dual: Floats, mixed: Floats, residual: Floats
) -> Callable[[Floats | float], tuple[Floats, Floats, float]]:
    cuts = [len(mixed), 2 * len(mixed)]
    (over, under, mix), (below, above, slack) = np.split(primal, cuts), np.split(dual, cuts)
    stiffness = 1 / (over / below + under / above)
    scaled = errors * np.sqrt(stiffness)[:, None]
    solve = _simplex_solver(scaled.T @ scaled, mix, slack)

    def direction(target: Floats | float) -> tuple[Floats, Floats, float]:
        for_over, for_under, for_mix = np.split(np.broadcast_to(target, primal.shape), cuts)
        pull = stiffness * (mixed - for_over / below + for_under / above)
        move, level_move = solve(residual + for_mix / mix - pull @ errors)
        slope_move = stiffness * (errors @ move) + pull
        dual_move = np.concatenate(
            [-slope_move, slope_move, (for_mix - slack * move) / mix - slack]
        )
        primal_move = (target - primal * dual_move) / dual - primal
        primal_move[cuts[1] :] = move
        return primal_move, dual_move, level_move

    return direction


def _first_mix(squared_errors: Floats) -> Floats:
    """Inverse to each expert's size of error, so that a wild one does not swamp the start."""
    masses = 1 / np.sqrt(squared_errors + 1e-30 * squared_errors.max())
    mix: Floats = masses / masses.sum()
    return mix


def _simplex_solver(
    curvature: Floats, mix: Floats, slack: Floats
) -> Callable[[Floats], tuple[Floats, float]]:
    """Solves (curvature + diag(slack / mix)) move - level = side, with the moves summing to 0."""
    normal = curvature + np.diag(slack / mix + 1e-15 * curvature.diagonal())

    def solve(side: Floats) -> tuple[Floats, float]:
        free, per_level = np.linalg.solve(normal, np.column_stack([side, np.ones(len(mix))])).T
        level = float(-free.sum() / per_level.sum())
        return free + level * per_level, level

    return solve


def _step_length(*pairs: tuple[Floats, Floats]) -> float:
    steepest = max(-float((move / value).min()) for value, move in pairs)
    return _TO_BOUNDARY / max(_TO_BOUNDARY, steepest)
