"""Bodies for the primitives of `arrays` in compiled code, as loops that LLVM vectorises.

numba's own reductions, `exp` and `log` take one element at a time.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gtml_cli.engines import arrays
from gtml_cli.engines.arrays import LOG_OF_NEGLIGIBLE

# ln 2 in two parts. The first ends in zero bits, so its product with an exponent is exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 0, -2))
_BITS_OF_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROWS_A_PASS = 10


def _decay(logs: Any) -> Any:
    """exp(x) = 2^k exp(r), with |r| <= ln(2) / 2 so that a short series is exact to rounding."""
    result = np.empty(len(logs))
    for i in range(len(logs)):
        x = max(logs[i], LOG_OF_NEGLIGIBLE)
        k = np.rint(x * (1 / math.log(2)))
        r = (x - k * _LN2_HIGH) - k * _LN2_LOW
        series = 0.0
        for coefficient in _EXP_SERIES:
            series = series * r + coefficient
        two_to_k = np.int64((np.int32(k) + 1023) << 52).view(np.float64)
        result[i] = series * two_to_k if x > LOG_OF_NEGLIGIBLE else 0.0
    return result


def _log(values: Any) -> Any:
    """x = 2^k m with m near 1, and ln m = 2 atanh(s), a short series in s = (m - 1) / (m + 1)."""
    result = np.empty(len(values))
    for i in range(len(values)):
        is_tiny = values[i] < 1e-300  # scaled up, a subnormal has the usual layout of bits
        bits = np.float64(values[i] * (2.0**64 if is_tiny else 1.0)).view(np.int64)
        k = (bits - _BITS_OF_ROOT_HALF) >> 52
        m = np.int64(bits - (k << 52)).view(np.float64)
        s = (m - 1) / (m + 1)
        series = 0.0
        for coefficient in _ATANH_SERIES:
            series = series * (s * s) + coefficient
        result[i] = (k - 64 * is_tiny) * math.log(2) + s * series if values[i] > 0 else -np.inf
    return result


def _extreme(pick: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    def body(values: Any) -> Any:
        a = b = c = d = values[0]
        whole = len(values) & ~3
        for i in range(0, whole, 4):
            a, b = pick(a, values[i]), pick(b, values[i + 1])
            c, d = pick(c, values[i + 2]), pick(d, values[i + 3])
        for i in range(whole, len(values)):
            a = pick(a, values[i])
        return pick(pick(a, b), pick(c, d))

    return body


def _total(values: Any) -> Any:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


def _dot(left: Any, right: Any) -> Any:
    result = 0.0
    for i in range(len(left)):
        result += left[i] * right[i]
    return result


def _mix(weights: Any, rows: Any) -> Any:
    result = np.zeros(rows.shape[1], rows.dtype)
    for group in range(len(rows) // _ROWS_A_PASS):
        for j in range(len(result)):
            partial = result[j]
            for k in range(_ROWS_A_PASS):
                partial += weights[_ROWS_A_PASS * group + k] * rows[_ROWS_A_PASS * group + k, j]
            result[j] = partial
    for i in range(len(rows) - len(rows) % _ROWS_A_PASS, len(rows)):
        for j in range(len(result)):
            result[j] += weights[i] * rows[i, j]
    return result


def _at_least(values: Any, floor: Any) -> Any:
    places = np.empty(len(values), np.intp)
    count = 0
    for i in range(len(values)):
        if values[i] >= floor:
            places[count] = i
            count += 1
    return places[:count]


def _store(target: Any, values: Any) -> None:
    for i in range(len(values)):
        target[i] = values[i]


BODIES: dict[Callable[..., Any], Callable[..., Any]] = {
    arrays.decay: _decay,
    arrays.log: _log,
    arrays.largest: _extreme(max),
    arrays.smallest: _extreme(min),
    arrays.total: _total,
    arrays.dot: _dot,
    arrays.mix: _mix,
    arrays.at_least: _at_least,
    arrays.store: _store,
}
# Reordering these bodies' arithmetic would undo their care with rounding.
KEEP_ORDER = {_decay, _log}
