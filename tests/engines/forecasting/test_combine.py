import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from gtml_cli.engines.experts.learner import make_learner
from gtml_cli.engines.experts.rules import rule_named
from gtml_cli.engines.forecasting.catalog import LOSS_KINDS
from gtml_cli.engines.forecasting.combine import Forecaster, combine
from gtml_cli.engines.forecasting.losses import loss_named
from gtml_cli.engines.forecasting.oracle import best_convex_loss


@pytest.mark.parametrize("name", [name for name, kind in LOSS_KINDS.items() if kind != "labels"])
def test_a_slope_is_its_losss_derivative(name):
    loss, forecasts = loss_named(name), np.array([0.1, 0.45, 0.8])
    for outcome in (0.0, 1.0) if LOSS_KINDS[name] == "probabilities" else (-2.0, 0.3):
        above, below = (loss.value(forecasts + step, outcome, 0.9) for step in (1e-6, -1e-6))
        np.testing.assert_allclose(
            loss.slope(forecasts, outcome, 0.9), (above - below) / 2e-6, 1e-6
        )


@pytest.mark.parametrize(
    ("loss", "rule", "gradient"),
    [
        ("square", "adahedge", True),
        ("absolute", "ml-poly", True),
        ("percentage", "boa", False),
        ("pinball", "fixed-share", True),
        ("zero-one", "hedge", False),
        ("log", "aggregating", False),
        ("brier", "aggregating", False),
    ],
)
def test_compiled_and_plain_runs_agree(loss, rule, gradient):
    rng = np.random.default_rng(0)
    forecasts, outcomes = rng.random((100, 5)), rng.random(100)
    if LOSS_KINDS[loss] != "numbers":
        outcomes = outcomes.round()
    if loss == "zero-one":
        forecasts = forecasts.round()
    forecasts[:, 1:][rng.random((100, 4)) < 0.2] = outcomes[::9] = np.nan
    learner = make_learner(rule_named(rule), np.ones(5), 100, 1.0, 0.01)
    forecaster = Forecaster(learner, loss_named(loss), gradient, rule == "aggregating", 0.8)
    plain, fast = (
        np.hstack(
            [rows.predictions for rows, _ in combine(forecaster, forecasts, outcomes, None, 1, n)]
        )
        for n in (100, 0)
    )
    np.testing.assert_allclose(fast, plain, atol=1e-10)


@pytest.mark.parametrize("seed", range(60))
def test_the_best_mix_is_scipys(seed):
    rng = np.random.default_rng(seed)
    rows, experts = rng.integers(1, 40), rng.integers(1, 12)
    errors = (rng.normal(size=(rows, experts)) + seed % 2).round(seed % 3)
    errors[:, 0] = [errors[:, 0], errors[:, -1], 0, 1e6 * errors[:, 0]][seed % 4]
    outcomes, slack = rng.uniform(1, 9, rows), np.eye(rows)
    equations = np.block([[errors, -slack, slack], [np.ones(experts), np.zeros(2 * rows)]])
    sums, ones = np.append(np.zeros(rows), 1), np.ones(rows)
    for name, over, under in [
        ("absolute", ones, ones),
        ("pinball", 0.1 * ones, 0.9 * ones),
        ("percentage", 1 / outcomes, 1 / outcomes),
    ]:
        least = linprog([*np.zeros(experts), *over, *under], A_eq=equations, b_eq=sums).fun
        found = best_convex_loss(errors, outcomes, loss_named(name), 0.9)
        assert found == pytest.approx(least, rel=1e-7, abs=1e-7)
    mix = nnls(np.vstack([errors, np.ones(experts)]), sums)[0]
    least = np.square(errors @ mix / mix.sum()).sum()
    found = best_convex_loss(errors, outcomes, loss_named("square"), 0.9)
    assert found == pytest.approx(least, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("scale", [1e-200, 1, 2e6, 1e200])
@pytest.mark.parametrize("name", ["pinball", "absolute"])
def test_errors_that_cancel_leave_no_loss(name, scale):
    errors = np.array([[scale, -scale]])
    assert best_convex_loss(errors, np.ones(1), loss_named(name), 0.8) <= 1e-9 * scale
