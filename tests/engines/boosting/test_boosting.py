import itertools

import numpy as np
import pytest

from gtml_cli.engines.boosting.algorithms import DISCRETE, REAL, majority, majority_rounds
from gtml_cli.engines.boosting.bins import Examples, make_bins
from gtml_cli.engines.boosting.boost import Booster, Plan
from gtml_cli.engines.boosting.scores import Jury, predictions
from gtml_cli.engines.boosting.team import Team
from tests.support import GOLDEN, close, floats

BOOSTING = GOLDEN["boosting"]
SIX = Examples(list(np.array(BOOSTING["X"], float).T), [False] * 3, np.array(BOOSTING["y"]), 2)


def scores_of(trees, examples):
    return Jury(trees, examples.classes).scores(examples.columns, len(examples.labels))


def random_examples(seed, height, classes=2, values=5):
    """Two columns of numbers and one of categories, all with gaps."""
    rng = np.random.default_rng(seed)
    table = rng.integers(0, [values, values, 5], (height, 3)).astype(float)
    signal = table[:, 0] / values + (table[:, 2] % 2) * table[:, 1] / values + rng.random(height)
    labels = signal.argsort().argsort() * classes // height
    table[rng.random(table.shape) < 0.15] = np.nan
    return Examples(list(table.T), [False, False, True], labels, classes)


@pytest.mark.parametrize("hypotheses", [None, [True] * 3], ids=["stumps", "hypotheses"])
def test_golden_adaboost(hypotheses):
    booster, trees = (
        Booster(
            SIX._replace(categorical=[bool(hypotheses)] * 3),
            Plan(DISCRETE, hypotheses=hypotheses),
            Team(),
        ),
        [],
    )
    for known, found in zip(BOOSTING["adaboost"]["rounds"], booster.rounds(5), strict=True):
        trees.append(found.tree)
        assert found.tree.root.split.column == known["feature"]
        names = "weighted_error", "alpha", "training_error", "bound"
        assert list(found[1:5]) == close([known[name] for name in names])
        assert booster.sample.row_weights().tolist() == close(after := known["p_after"])
        assert found.kl == close(floats(after) @ np.log(6 * floats(after)))
        assert scores_of(trees, SIX).ravel().tolist() == close(known["scores"])


def test_golden_majority():
    known = BOOSTING["majority"]
    booster = Booster(SIX, Plan(majority(1 / 6)), Team())
    rounds, playing = [], booster.rounds(known["T"])
    for expected in known["rounds"]:
        rounds.append(found := next(playing))
        assert found.tree.root.split.column == expected["feature"]
        assert found.weighted_error == close(expected["weighted_error"])
        assert found.train_error == close(expected["majority_error_ties_wrong"])
        assert booster.sample.row_weights().tolist() == close(expected["p_after"])
    rounds += playing
    trees = [each.tree for each in rounds]
    assert (
        np.bincount([tree.root.split.column for tree in trees]).tolist() == known["feature_counts"]
    )
    is_clear = [
        (scores_of(trees[:t], SIX)[:, 0] * (2 * SIX.labels - 1) > 0).all() for t in range(30)
    ]
    assert is_clear.index(True) == known["first_zero_error_round"]


def test_the_rate_is_the_edge_and_not_half_of_epsilon():
    known = GOLDEN["counterexamples"]["boosting_wrong_eta"]["eta_is_gamma"]
    assert majority_rounds(1 / 6, 1 / 100) == known["T"]
    rounds = list(Booster(SIX, Plan(majority(1 / 6)), Team()).rounds(known["T"]))
    assert (
        np.bincount([r.tree.root.split.column for r in rounds]).tolist() == known["feature_counts"]
    )
    assert rounds[-1].train_error == 0
    for case in GOLDEN["parameters"]["boosting_T"]:
        assert majority_rounds(*floats([case["gamma"], case["epsilon"]])) == case["T"]


def every_question(examples):
    for values, is_categorical in zip(examples.columns, examples.categorical, strict=True):
        present = np.unique(values[~np.isnan(values)])
        sides = [present[:count] for count in range(len(present) + 1)]
        if is_categorical:
            sides = [
                present[list(c)] for c in itertools.product([False, True], repeat=len(present))
            ]
        for side, gap in itertools.product(sides, [False, True]):
            yield np.isin(values, side) | (gap & np.isnan(values))


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("algorithm", [DISCRETE, REAL], ids=["error", "Z"])
def test_a_stump_is_as_good_as_a_search_of_every_question(algorithm, seed):
    examples = random_examples(seed, 8 + 2 * seed)
    signs, trees = 2 * examples.labels - 1, []

    def cost(answers, weights):
        cells = np.bincount(2 * answers + examples.labels, weights, 4).reshape(2, 2)
        return (cells.min(axis=1) if algorithm.by_error else np.sqrt(cells.prod(axis=1))).sum()

    for found in Booster(examples, Plan(algorithm), Team()).rounds(6):
        weights = np.exp(-signs * scores_of(trees, examples)[:, 0])
        weights /= weights.sum()
        best = min(cost(answers, weights) for answers in every_question(examples))
        trees.append(found.tree)
        assert cost(found.tree.leaves(examples.columns, len(signs)), weights) == close(best, 1e-10)
        assert not algorithm.by_error or found.weighted_error == close(best, 1e-10)
    assert trees


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("algorithm", [REAL, DISCRETE])
def test_the_bound_is_the_exponential_loss_and_covers_the_error(algorithm, depth, classes):
    examples = random_examples(classes, 5000, classes, values=300)
    rounds = list(Booster(examples, Plan(algorithm, depth, 16), Team()).rounds(8))
    scores = scores_of([each.tree for each in rounds], examples)
    signs = np.where(examples.labels[:, None] == np.arange(classes)[-scores.shape[1] :], 1, -1)
    assert rounds[-1].error_bound == close(classes / 2 * np.exp(-signs * scores).mean(), 1e-10)
    assert rounds[-1].train_error == (predictions(scores) != examples.labels).mean()
    assert all(each.train_error <= each.error_bound for each in rounds)


def test_real_votes_are_smoothed_log_odds():
    examples = Examples([np.array([0.0, 0, 0, 1, 1])], [False], np.array([0, 0, 1, 1, 1]), 2)
    (found,) = Booster(examples, Plan(), Team()).rounds(1)
    assert found.tree.votes.ravel().tolist() == close(np.log([1.5 / 2.5, 2.5 / 0.5]) / 2)


def test_the_result_is_the_same_compiled_or_not_and_on_any_number_of_threads():
    for classes, depth in itertools.product([2, 3], [1, 4]):
        examples, results = random_examples(depth, 40_000, classes, values=1000), []
        for team in Team(), Team(True, threads=1), Team(True, threads=3):
            with team:
                rounds = list(Booster(examples, Plan(depth=depth, bins=255), team).rounds(4))
            scores = scores_of([each.tree for each in rounds], examples)
            results.append(
                np.append(scores, [(r.train_error, r.error_bound, r.kl) for r in rounds])
            )
        assert np.array_equal(results[1], results[2])
        assert np.abs(results[0] - results[1]).max() < 1e-10


def test_real_stumps_beat_discrete_ones_on_the_spheres():
    table = np.random.default_rng(0).normal(size=(10, 7000))
    examples = Examples(list(table), [False] * 10, ((table**2).sum(axis=0) > 9.34).astype(int), 2)
    train, test = examples.take(np.arange(2000)), examples.take(np.arange(2000, 7000))
    for algorithm, low, high in (REAL, 0.04, 0.07), (DISCRETE, 0.10, 0.15):
        trees = [each.tree for each in Booster(train, Plan(algorithm), Team()).rounds(400)]
        assert low < (predictions(scores_of(trees, test)) != test.labels).mean() < high


@pytest.mark.parametrize(
    "pair",
    [(1.0, np.nextafter(1, 2)), (-1e307, 1e307), (5e-324, 1e-323), (0.1, 0.5), (9e306, 1e307)],
)
def test_a_threshold_parts_any_two_floats(pair):
    examples = Examples([np.array(pair)], [False], np.array([0, 1]), 2)
    (found,) = Booster(examples, Plan(), Team()).rounds(5)
    assert pair[0] <= found.tree.root.split.threshold < pair[1]


def test_one_common_value_does_not_use_up_the_bins():
    values = np.append(np.zeros(9000), np.arange(1.0, 1001))
    bins = make_bins(Examples([values], [False], np.arange(10_000) % 2, 2), 100, Team())
    assert 80 < bins.firsts[-1] <= 101
    assert (bins.low[bins.by_column[0]] <= values).all()
    assert (values <= bins.high[bins.by_column[0]]).all()
