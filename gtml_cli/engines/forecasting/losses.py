"""The losses of a forecast f for an outcome y. Each takes numbers or arrays, and the quantile."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gtml_cli.engines.arrays import Floats, dot
from gtml_cli.engines.compiled import compilable
from gtml_cli.engines.weights import Weights, reweight

Pointwise = Callable[[Any, Any, float], Any]


@compilable
def weighted_mean(weights: Weights, forecasts: Floats) -> float:
    return dot(weights.shares, forecasts)


@compilable
def _loss_of_forecast(at_forecast: float, weights: Weights, losses: Floats) -> float:
    return at_forecast


class Loss(NamedTuple):
    value: Pointwise
    slope: Pointwise
    # What the learner pays, from its forecast's loss, its weights and the experts' losses.
    paid: Callable[[float, Weights, Floats], float] = _loss_of_forecast
    # For the aggregating rule: the rate at which the loss is mixable, and the forecast to make.
    mixability: float | None = None
    aggregate: Callable[[Weights, Floats], float] = weighted_mean
    # Whether it is two straight lines that meet at f = y, and not a parabola.
    is_kinked: bool = False


def loss_named(name: str) -> Loss:
    loss: Loss = globals()[name.upper().replace("-", "_")]
    return loss


@compilable
def _square(f: Any, y: Any, quantile: float) -> Any:
    return (f - y) ** 2


@compilable
def _square_slope(f: Any, y: Any, quantile: float) -> Any:
    return 2 * (f - y)


SQUARE = Loss(_square, _square_slope)


@compilable
def _absolute(f: Any, y: Any, quantile: float) -> Any:
    return np.abs(f - y)


@compilable
def _absolute_slope(f: Any, y: Any, quantile: float) -> Any:
    return np.sign(f - y)


ABSOLUTE = Loss(_absolute, _absolute_slope, is_kinked=True)


@compilable
def _percentage(f: Any, y: Any, quantile: float) -> Any:
    return np.abs((f - y) / y)


@compilable
def _percentage_slope(f: Any, y: Any, quantile: float) -> Any:
    return np.sign(f - y) / np.abs(y)


PERCENTAGE = Loss(_percentage, _percentage_slope, is_kinked=True)


@compilable
def _pinball(f: Any, y: Any, quantile: float) -> Any:
    return np.abs(((f > y) - quantile) * (f - y))


@compilable
def _pinball_slope(f: Any, y: Any, quantile: float) -> Any:
    return (f > y) - quantile


PINBALL = Loss(_pinball, _pinball_slope, is_kinked=True)


@compilable
def _mistake(f: Any, y: Any, quantile: float) -> Any:
    return 1.0 * (f != y)


@compilable
def _no_slope(f: Any, y: Any, quantile: float) -> Any:
    return 0.0 * f


@compilable
def _chance_of_mistake(at_forecast: float, weights: Weights, losses: Floats) -> float:
    return dot(weights.shares, losses)


ZERO_ONE = Loss(_mistake, _no_slope, _chance_of_mistake)


@compilable
def _log(f: Any, y: Any, quantile: float) -> Any:
    return 0.0 - np.log(np.abs(f - (1 - y)))


@compilable
def _log_slope(f: Any, y: Any, quantile: float) -> Any:
    return -1 / (f - (1 - y))


@compilable
def _log_of_mixture(at_forecast: float, weights: Weights, losses: Floats) -> float:
    """The same loss from the logs, which keep the digits that a forecast near 0 or 1 has lost."""
    return 0.0 - float(reweight(weights.logs, -losses)[1])


LOG = Loss(_log, _log_slope, _log_of_mixture, mixability=1.0)


@compilable
def _brier_forecast(weights: Weights, forecasts: Floats) -> float:
    """1/2 + (G(0) - G(1)) / 2, with G(y) = -ln(sum w exp(-2 (x - y)^2)) / 2."""
    if_zero = reweight(weights.logs, -2 * forecasts**2)[1]
    if_one = reweight(weights.logs, -2 * (forecasts - 1) ** 2)[1]
    return 0.5 + float(if_one - if_zero) / 4


BRIER = Loss(_square, _square_slope, mixability=2.0, aggregate=_brier_forecast)
