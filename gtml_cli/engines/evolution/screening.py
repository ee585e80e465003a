"""A proof in floats that a face has no state at rest, which spares most faces an exact solve."""

import numpy as np

from gtml_cli.engines.arrays import Floats, Truths

# Per unit of the norms, far more than rounding can cost a system of a few dozen unknowns.
_ROUNDING = 1e-13


def surely_negative(systems: Floats, shares: int) -> Truths:
    """Which of these systems [M | b] have one solution x, with a negative among its first `shares`.

    For any R, R b - x = (R M - I) x. So if R M is within d < 1/2 of I, then M is regular and R b is
    within 2 d |R b| of x, in the maximum norm. Entries are at most 1, and may be rounded.

    >>> surely_negative(np.array([[[1.0, -1.0]], [[1.0, 1.0]], [[0.0, -1.0]]]), 1).tolist()
    [True, False, False]
    """
    matrices, right = systems[..., :-1], systems[..., -1]
    width = right.shape[-1]
    with np.errstate(all="ignore"):
        # One singular matrix would fail the whole stack, and any R will do for it.
        is_regular = np.isfinite(np.linalg.slogdet(matrices).logabsdet)
        inverses = np.linalg.inv(np.where(is_regular[:, None, None], matrices, np.eye(width)))
        defects = _norms(inverses @ matrices - np.eye(width)) + _ROUNDING * width * _norms(inverses)
        solutions = np.matvec(inverses, right)
        errors = 2 * defects * np.abs(solutions).max(axis=1)
        proved: Truths = (defects < 0.5) & (solutions[:, :shares].min(axis=1) < -errors)
    return proved


def _norms(matrices: Floats) -> Floats:
    norms: Floats = np.linalg.matrix_norm(matrices, ord=np.inf)
    return norms
