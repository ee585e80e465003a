"""Each rule against its published recurrence, written out in plain floats."""

import math

import numpy as np
import pytest

from gtml_cli.engines.experts import opponents
from gtml_cli.engines.experts.learner import make_learner
from gtml_cli.engines.experts.ledger import Ledger
from gtml_cli.engines.experts.play import play
from gtml_cli.engines.experts.rule import Hindsight
from gtml_cli.engines.experts.rules import rule_named
from tests.support import GOLDEN, close, floats

LOSSES = np.random.default_rng(0).random((40, 4))
PRIOR, ETA, ALPHA = np.array([0.1, 0.2, 0.3, 0.4]), 0.4, 0.05


def hedge(losses):
    return PRIOR * np.exp(-ETA * losses.sum(axis=0))


def linear(losses):
    return PRIOR * (1 - ETA * losses).prod(axis=0)


def optimistic(losses):
    return hedge(np.vstack([losses, losses[-1:]]))


def fixed_share(losses):
    weights = PRIOR
    for loss in losses:
        weights = weights * np.exp(-ETA * loss)
        weights = ALPHA / 4 + (1 - ALPHA) * weights / weights.sum()
    return weights


def adahedge(losses):
    def mix(totals):
        return totals.min() if gap == 0 else -math.log(PRIOR @ np.exp(-eta * totals)) / eta

    weights, totals, gap, eta = PRIOR, np.zeros(4), 0.0, math.inf
    for loss in losses:
        gap += max(0, weights @ loss - (mix(totals + loss) - mix(totals)))
        totals, eta = totals + loss, math.log(4) / gap
        weights = PRIOR * np.exp(-eta * totals)
        weights = weights / weights.sum()
    return weights


def ml_poly(losses):
    weights, regrets = np.ones(4), np.empty((0, 4))
    for loss in losses:
        regrets = np.vstack([regrets, weights @ loss / weights.sum() - loss])
        weights = regrets.sum(axis=0).clip(0) / ((regrets**2).max() + (regrets**2).sum(axis=0))
        weights = weights if weights.any() else np.ones(4)
    return weights


def boa(losses):
    weights, squares, scores = PRIOR, 0, 0
    for loss in losses:
        regret = weights @ loss / weights.sum() - loss
        squares = squares + regret**2
        eta = 1 / np.sqrt(2.2 * squares)
        scores = scores + regret - eta * regret**2
        weights = PRIOR * eta * np.exp(eta * scores)
    return weights


def one_block(name, opponent, rounds, prior, **settings):
    learner = make_learner(rule_named(name), np.array(prior, float), rounds, **settings)
    ledger = Ledger(learner)
    for block in play(learner, opponent, rounds):
        standings = ledger.add(block)
    return block, standings, ledger


@pytest.mark.parametrize("rule", [hedge, linear, optimistic, fixed_share, adahedge, ml_poly, boa])
def test_a_rule_follows_its_recurrence(rule):
    name = rule.__name__.replace("_", "-")
    block, _, _ = one_block(name, opponents.stream(LOSSES), 40, PRIOR, eta=ETA, alpha=ALPHA)
    for played, weights in enumerate(block.weights):
        expected = rule(LOSSES[:played])
        np.testing.assert_allclose(weights, expected / expected.sum(), atol=1e-11)


def test_boa_leaves_an_action_without_regret_its_prior_share():
    block, _, _ = one_block("boa", opponents.stream(np.array([[0.1, 0.4, 0.7]])), 1, [1, 1, 1])
    assert block.next_weights[1] == close("1/3")


@pytest.mark.parametrize("case", GOLDEN["parameters"]["tuned_beta"])
def test_the_tuned_beta_keeps_regret_per_round_under_delta(case):
    learner = make_learner(rule_named("hedge"), np.ones(case["n"]), case["T"])
    assert math.exp(-learner.tuning.eta) == close(case["beta"])
    worst = Hindsight(np.array(case["T"]), np.log(case["n"]), None)
    assert learner.rule.regret_bound(learner.tuning, worst) / case["T"] <= case["delta_T"]


@pytest.mark.parametrize("case", GOLDEN["parameters"]["hedge_bound"])
def test_the_coefficients_of_hedges_bound(case):
    learner = make_learner(rule_named("hedge"), np.ones(2), 1, -math.log(floats(case["beta"])))
    bound = learner.rule.regret_bound(learner.tuning, Hindsight(*np.eye(2), None))
    assert [bound[0] + 1, bound[1]] == close([case["a"], case["c"]])


def test_the_linear_rule_claims_no_bound_above_one_half_where_it_fails():
    golden = GOLDEN["counterexamples"]["eta_above_half"]
    opponent = opponents.best_response(np.eye(10))
    _, standings, ledger = one_block("linear", opponent, golden["T"], [1] * 10, eta=0.9)
    assert ledger.total_loss == close(golden["loss"])
    assert ledger.total_loss > golden["linear_bound"]
    assert standings.regret_bound is None


def test_best_responses_too_close_for_single_precision_are_told_apart():
    game = np.array([[0.5, 0.5 + 1e-10, 0.5 + 1e-10, 0.1]] * 2)
    block, _, _ = one_block("hedge", opponents.best_response(game), 3, [1, 1])
    assert block.replies.tolist() == [1, 1, 1]
