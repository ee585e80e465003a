"""The distributions that a model may name. Parameters and data are arrays that broadcast.

A model works out what depends on its parameters alone, and returns the log density of the data.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.special import gammaln

from gtml_cli.engines.arrays import Floats

LogDensity = Callable[[Floats], Floats]


class Domain(NamedTuple):
    words: str
    holds: Callable[[Floats], Any]


class Model(NamedTuple):
    parameters: dict[str, Domain]
    log_density: Callable[..., LogDensity]
    draw: Callable[..., Any]  # from a numpy Generator, the parameters and a count
    is_ordered: bool = False  # the first parameter must be below the second


_REAL = Domain("a finite number", np.isfinite)
_POSITIVE = Domain("above 0", lambda x: np.isfinite(x) & (x > 0))
_RATE = Domain("at least 0", lambda x: np.isfinite(x) & (x >= 0))
_CHANCE = Domain("from 0 to 1", lambda p: (p >= 0) & (p <= 1))
_COUNT = Domain("a whole number from 0", lambda n: _is_count(n))


def _is_count(x: Floats) -> Any:
    return (x >= 0) & (x % 1 == 0)


def _log_gamma(x: Floats) -> Floats:
    """For x > 0; elsewhere some number, which the caller masks."""
    x = np.where((x > 0) & (x < 1e305), x, 1.0)
    if x.size < 1000:  # importing scipy takes as long as a million of these
        return np.vectorize(math.lgamma, otypes=[float])(x)  # type: ignore[no-any-return]
    return gammaln(x)  # type: ignore[no-any-return]


def _times(count: Floats, log: Floats) -> Floats:
    """count * log, where 0 times the log of 0 is 0."""
    product: Floats = count * log
    return product if np.isfinite(log).all() else np.where(count == 0, 0.0, product)


def _within(support: Any, log_density: Floats) -> Floats:
    return log_density if np.all(support) else np.where(support, log_density, -np.inf)


def bernoulli(p: Floats) -> LogDensity:
    success, failure = np.log(p), np.log1p(-p)
    return lambda x: _within((x == 0) | (x == 1), np.where(x == 1, success, failure))


def binomial(n: Floats, p: Floats) -> LogDensity:
    success, failure, orders = np.log(p), np.log1p(-p), _log_gamma(n + 1)

    def log_density(x: Floats) -> Floats:
        ways = orders - _log_gamma(x + 1) - _log_gamma(n - x + 1)
        return _within(_is_count(x) & (x <= n), _times(x, success) + _times(n - x, failure) + ways)

    return log_density


def poisson(rate: Floats) -> LogDensity:
    log_rate = np.log(rate)
    return lambda x: _within(_is_count(x), _times(x, log_rate) - rate - _log_gamma(x + 1))


def geometric(p: Floats) -> LogDensity:
    """The trials up to and including the first success: 1, 2, ..."""
    success, failure = np.log(p), np.log1p(-p)
    return lambda x: _within(_is_count(x - 1), _times(x - 1, failure) + success)


def normal(mean: Floats, sd: Floats) -> LogDensity:
    peak, per_width = -np.log(sd) - math.log(2 * math.pi) / 2, math.sqrt(0.5) / sd

    def log_density(x: Floats) -> Floats:
        terms: Floats = np.atleast_1d((x - mean) * per_width)
        return np.subtract(peak, np.square(terms, out=terms), out=terms)

    return log_density


def lognormal(mu: Floats, sigma: Floats) -> LogDensity:
    of_log = normal(mu, sigma)
    return lambda x: _within(x > 0, of_log(np.log(x)) - np.log(x))


def student(df: Floats, mean: Floats, scale: Floats) -> LogDensity:
    power, per_width = (df + 1) / 2, 1 / (scale * np.sqrt(df))
    peak = _log_gamma(power) - _log_gamma(df / 2) + np.log(per_width / math.sqrt(math.pi))
    return lambda x: peak - power * np.log1p(((x - mean) * per_width) ** 2)


def exponential(rate: Floats) -> LogDensity:
    log_rate = np.log(rate)
    return lambda x: _within(x >= 0, log_rate - rate * x)


def gamma(shape: Floats, rate: Floats) -> LogDensity:
    constant = shape * np.log(rate) - _log_gamma(shape)
    return lambda x: _within(x >= 0, _times(shape - 1, np.log(x)) - rate * x + constant)


def uniform(low: Floats, high: Floats) -> LogDensity:
    height = -np.log(high - low)
    return lambda x: np.where((low <= x) & (x <= high), height, -np.inf)


_Random = np.random.Generator
MODELS = {
    "bernoulli": Model({"p": _CHANCE}, bernoulli, lambda rng, p, count: rng.binomial(1, p, count)),
    "binomial": Model(
        {"n": _COUNT, "p": _CHANCE}, binomial, lambda rng, n, *rest: rng.binomial(int(n), *rest)
    ),
    "poisson": Model({"rate": _RATE}, poisson, _Random.poisson),
    "geometric": Model({"p": _CHANCE}, geometric, _Random.geometric),
    "normal": Model({"mean": _REAL, "sd": _POSITIVE}, normal, _Random.normal),
    "lognormal": Model({"mu": _REAL, "sigma": _POSITIVE}, lognormal, _Random.lognormal),
    "student": Model(
        {"df": _POSITIVE, "mean": _REAL, "scale": _POSITIVE},
        student,
        lambda rng, df, mean, scale, count: mean + scale * rng.standard_t(df, count),
    ),
    "exponential": Model(
        {"rate": _POSITIVE}, exponential, lambda rng, rate, count: rng.exponential(1 / rate, count)
    ),
    "gamma": Model(
        {"shape": _POSITIVE, "rate": _POSITIVE},
        gamma,
        lambda rng, shape, rate, count: rng.gamma(shape, 1 / rate, count),
    ),
    "uniform": Model({"low": _REAL, "high": _REAL}, uniform, _Random.uniform, is_ordered=True),
}
