"""What every rule must do. A rule joins by being in the catalog."""

import numpy as np
import pytest

from gtml_cli.engines.experts import opponents
from gtml_cli.engines.experts.catalog import RULE_KEYS
from gtml_cli.engines.experts.learner import make_learner
from gtml_cli.engines.experts.ledger import Ledger
from gtml_cli.engines.experts.play import play
from gtml_cli.engines.experts.rules import rule_named

ROUNDS = 400
pytestmark = pytest.mark.parametrize("name", RULE_KEYS)


def punish_the_favourite(setup, state, weights, tally):
    return state, (weights == weights.max()).astype(float), opponents.MIXED


def trap_for_leaders(actions):
    """Whoever leads loses next, which costs following the leader half the rounds."""
    losses = np.ones((ROUNDS, actions))
    losses[:, :2] = [[1, 0], [0, 1]] * (ROUNDS // 2)
    losses[0, 0] = 0.5
    return opponents.stream(losses)


def rivals(actions, rng):
    return [
        opponents.stream(rng.random((ROUNDS, actions))),
        opponents.stream(rng.integers(2, size=(ROUNDS, actions)).astype(float)),
        opponents.best_response(rng.random((actions, 7))),
        opponents.best_response(np.eye(actions)),
        opponents.Opponent(punish_the_favourite, None, 0, 0),
        trap_for_leaders(actions),
    ]


def learner_for(name, prior, rounds=ROUNDS, **settings):
    return make_learner(rule_named(name), np.array(prior, float), rounds, alpha=0.01, **settings)


def history(learner, opponent, rounds=ROUNDS, **options):
    blocks = list(play(learner, opponent, rounds, **options))
    return np.vstack([b.weights for b in blocks]), np.vstack([b.losses for b in blocks]), blocks


@pytest.mark.parametrize("actions", [2, 5, 30])
@pytest.mark.parametrize("uniform", [True, False])
def test_weights_are_a_distribution_and_regret_keeps_its_bound(name, actions, uniform):
    rng = np.random.default_rng(actions)
    learner = learner_for(name, np.ones(actions) if uniform else rng.dirichlet(np.ones(actions)))
    for opponent in rivals(actions, rng):
        weights, losses, blocks = history(learner, opponent)
        assert weights.min() >= 0
        np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-12)
        np.testing.assert_allclose(np.exp(np.vstack([b.log_weights for b in blocks])), weights)

        regret = (weights * losses).sum(axis=1).cumsum() - losses.cumsum(axis=0).min(axis=1)
        standings = list(map(Ledger(learner).add, blocks))
        np.testing.assert_allclose(np.hstack([s.regret for s in standings]), regret, atol=1e-9)
        if learner.rule.regret_bound:
            assert (regret <= np.hstack([s.regret_bound for s in standings]) + 1e-9).all()
        assert regret[-1] / ROUNDS < 0.25


def test_it_finds_an_action_that_is_always_best(name):
    weights, _, _ = history(learner_for(name, [1, 1, 1]), opponents.stream(np.array([[1, 0, 0.6]])))
    assert weights[-1, 1] > 0.8


def test_equal_losses_move_nothing(name):
    weights, _, _ = history(learner_for(name, [1] * 7), opponents.stream(np.full((1, 7), 0.1)))
    np.testing.assert_allclose(weights, 1 / 7)


def test_one_action_has_no_regret(name):
    learner = learner_for(name, [1])
    weights, _, blocks = history(learner, opponents.stream(np.array([[0.3], [1.0]])))
    assert (weights == 1).all()
    assert (Ledger(learner).add(blocks[0]).regret == 0).all()


def test_the_order_of_the_actions_does_not_matter(name):
    losses, order = np.random.default_rng(0).random((60, 4)), [2, 0, 3, 1]
    learner = learner_for(name, [1] * 4)
    weights = history(learner, opponents.stream(losses), 60)[0]
    shuffled = history(learner, opponents.stream(losses[:, order]), 60)[0]
    np.testing.assert_allclose(shuffled, weights[:, order], atol=1e-10)


def test_a_prior_may_rule_actions_out(name):
    losses = np.random.default_rng(1).random((50, 3)) * [0, 1, 1]
    for prior in [0, 1, 1], [0, 1, 0]:
        weights = history(learner_for(name, prior), opponents.stream(losses), 50)[0]
        np.testing.assert_allclose(weights.sum(axis=1), 1)
        assert weights[0, 0] == 0 or "prior" not in RULE_KEYS[name]


@pytest.mark.parametrize("kind", ["best response", "sequence", "self"])
def test_compiled_and_plain_runs_agree(name, kind):
    rng = np.random.default_rng(2)
    game, learner = rng.random((9, 6)), learner_for(name, [1] * 9, 10_000)
    opponent = {
        "best response": opponents.best_response(game),
        "sequence": opponents.sequence(game, rng.dirichlet(np.ones(6), 5)),
        "self": opponents.rival(game, learner_for(name, [1] * 6, 10_000)),
    }[kind]
    plain = history(learner, opponent, 100)[0]
    for compile_after in 0, 50:
        fast = history(learner, opponent, 100, compile_after=compile_after)[0]
        np.testing.assert_allclose(fast, plain, atol=1e-9)
