import math
import tracemalloc

import numpy as np
import pytest

from gtml_cli.engines.experts.catalog import RULE_KEYS
from gtml_cli.engines.games.bounds import Strategies
from gtml_cli.jobs import mw as job
from tests.support import GOLDEN, RPS, close, failed_checks, floats, flow, shares

COUNTER = GOLDEN["counterexamples"]


def on_rps(gtml, *flags, **options):
    return gtml.json("mw", "--losses", RPS, *flags, **options)


@pytest.mark.parametrize("name", ["rps", "game_2x3", "game_3x3"])
def test_the_linear_rule_against_best_responses(gtml, name):
    golden = GOLDEN["zero_sum"][name]
    run = golden["mw_solver"]
    result = gtml.json(
        *("mw", "--losses", flow(golden["matrix"]), "--rule", "linear", "--eta", run["eta"]),
        *("--rounds", run["T"], "--points", "all"),
    )
    for row, expected in zip(result["trajectory"], run["first_rounds"], strict=False):
        assert [*shares(row["weights"]), row["loss"]] == close([*expected["p"], expected["payoff"]])
    assert shares(result["average_strategy"]) == close(run["mean_p"])
    assert shares(result["opponent_average"]) == close(run["q_star"])
    assert result["total_loss"] / run["T"] == close(run["mean_payoff"])
    assert result["gap"] == close(run["mean_p_upper"] - float(floats(run["lower"])))
    assert result["value"] == close(golden["value"])


@pytest.mark.parametrize("version", ["as_printed", "corrected"])
def test_the_spam_matrix_round_by_round(gtml, version):
    golden = GOLDEN["spam"][version]
    game = "mw", "--losses", flow(golden["matrix"]), "--beta", "1/2"
    result = gtml.json(*game, "--opponent", "{sequence: [4, 1, 2, 3, 5]}")
    for row, expected in zip(result["trajectory"], golden["rounds"], strict=True):
        assert shares(row["weights"]) == close(expected["P"])
        assert row["loss"] == close(expected["expected_loss"])
    assert shares(result["weights"]) == close(golden["final_P"])
    assert [result["total_loss"], result["regret"]] == close([golden["total"], golden["regret"]])
    assert result["regret_bound"] + result["best_loss"] == close(golden["hedge_bound"])
    cycled = gtml.json(*game, "--opponent", "{sequence: [4, 1, 2, 3, 5]}", "--rounds", 250)
    np.testing.assert_allclose(shares(cycled["weights"]), golden["P_after_50_passes"], rtol=1e-11)


def test_a_fixed_beta_keeps_regret_per_round_from_zero_and_a_tuned_one_does_not(gtml):
    golden = COUNTER["fixed_beta_regret"]
    game = "mw", "--losses", flow(golden["matrix"])
    assert gtml.json(*game, "--beta", "1/2")["regret"] / 1000 == close(golden["average_regret"])
    tuned = [gtml.json(*game, "--rounds", t)["regret"] / t for t in (100, 1000, 10_000)]
    assert tuned[0] > 2 * tuned[1] > 4 * tuned[2] > 0


@pytest.mark.parametrize(
    ("flags", "key"),
    [
        (["--rule", "linear", "--eta", "1/2"], "linear"),
        (["--beta", "1/2"], "beta_1_minus_eta"),
        (["--eta", "1/2"], "beta_exp_minus_eta"),
    ],
)
def test_the_three_updates_differ(gtml, flags, key):
    result = gtml.json("mw", "--stream", "[[1/2, 0]]", *flags)
    assert shares(result["weights"]) == close(COUNTER["update_rules"][key])


def test_hedge_is_held_to_its_own_bound_and_not_the_linear_rules(gtml):
    golden = COUNTER["exp_rule_breaks_linear_bound"]
    result = gtml.json("mw", "--stream", flow([[0, 1]] * 20), "--eta", "1/2")
    assert result["total_loss"] == close(golden["loss"])
    assert result["regret_bound"] > result["regret"] > golden["linear_bound"]


def test_log_losses_get_the_bound_for_their_range(gtml):
    golden = COUNTER["log_loss_nats"]
    result = gtml.json("mw", "--stream", "[[-log(99/100), -log(1/100)]]", "--eta", 1)
    assert result["total_loss"] == close(golden["mw_linear_loss"])
    assert result["regret_bound"] > result["regret"] > golden["hedge_bound"]
    assert shares(result["weights"]) == close(golden["likelihoods"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--beta", 0], "above 0 and below 1"),
        (["--beta", 1], "above 0 and below 1"),
        (["--rule", "linear", "--eta", "9/10"], "at most 1/2"),
        (["--rule", "linear", "--beta", 0.5], "beta is not used by the rule linear"),
        (["--rule", "adahedge", "--eta", 1], "eta is not used"),
        (["--rule", "ml-poly", "--prior", "1,2,3"], "prior is not used"),
        (["--alpha", 0.1], "alpha is not used by the rule hedge"),
        (["--beta", 0.5, "--eta", 1], "keep one"),
        (["--rounds", 2.5], "whole number"),
        (["--rounds", "1e11"], "more than 10,000,000,000 rounds"),
        (["--prior", "1,1"], "2 weights for 3 actions"),
        (["--prior", "0,0,0"], "all 0"),
        (["--prior", "1,-1,1"], "negative"),
        (["--opponent", "minimx"], "did you mean 'minimax'"),
        (["--opponent", "{sequence: [1, 7]}"], "no column is called '7'"),
        (["--opponent", "{sequence: []}"], "empty"),
    ],
)
def test_settings_that_make_no_sense_are_refused(gtml, flags, words):
    assert words in gtml.error("mw", "--losses", RPS, *flags)


def test_a_linear_factor_must_be_positive(gtml):
    assert "below 0.2" in gtml.error("mw", "--stream", "[[0, 5]]", "--rule", "linear", "--eta", 0.2)


def test_a_linear_rate_applies_to_the_losses_as_given(gtml):
    result = gtml.json("mw", "--stream", "[[-3, 4]]", "--rule", "linear", "--eta", 0.2)
    assert shares(result["weights"]) == close([1.6 / 1.8, 0.2 / 1.8])
    assert result["regret_bound"] is None
    assert "lower eta" in result["notes"][0]


def test_a_linear_rival_plays_on_the_negated_losses_as_given(gtml):
    flags = "--rule", "linear", "--opponent", "self", "--rounds", 2, "--eta"
    result = gtml.json("mw", "--losses", "[[4, 1], [1, 2]]", *flags, 0.2)
    assert result["opponent_average"]["1"] == close((0.5 + 1.5 / 2.8) / 2)
    assert "not positive" in gtml.error("mw", "--payoffs", "[[4, 1], [1, 2]]", *flags, 0.5)


def test_a_million_rounds_on_large_payoffs(gtml):
    payoffs = "[[113,65,112],[141,93,-56],[120,73,-76]]"
    result = gtml.json("mw", "--payoffs", payoffs, "--rounds", "1e6")
    assert result["value"] == close("502/7")
    assert -result["total_loss"] / 1e6 == pytest.approx(502 / 7, abs=217 * 0.0015)
    assert all(math.isfinite(row["kl"]) for row in result["trajectory"])


def test_a_fixed_opponent_deals_its_expected_losses(gtml):
    result = on_rps(gtml, "--opponent", "1/2,1/2,0", "--rounds", 1, "--beta", "1/16")
    assert result["total_loss"] == close(GOLDEN["zero_sum"]["rps"]["worked_example"]["loss"])
    losses = floats(COUNTER["beta_zero"]["rps_losses_against_half_half_0"])
    assert shares(result["weights"]) == close(16**-losses / (16**-losses).sum())


def test_the_opponents_average_counts_its_moves(gtml):
    golden = GOLDEN["zero_sum"]["q_star_example"]
    result = on_rps(gtml, "--opponent", flow({"sequence": [j + 1 for j in golden["columns"]]}))
    assert (result["rounds"], shares(result["opponent_average"])) == (5, close(golden["q_star"]))


def test_a_sequence_mixes_names_and_distributions(gtml):
    moves = "{sequence: [a, [1, 1, 0], {c: 1}]}"
    result = on_rps(gtml, "--columns", "a,b,c", "--opponent", moves)
    assert result["opponent_average"] == pytest.approx({"a": 1 / 2, "b": 1 / 6, "c": 1 / 3})
    assert "summed to 2" in result["notes"][0]


def test_minimax_and_uniform_opponents(gtml):
    golden = GOLDEN["zero_sum"]["game_2x3"]
    game = "mw", "--losses", flow(golden["matrix"]), "--opponent"
    result = gtml.json(*game, "minimax")
    assert shares(result["opponent_average"]) == close(golden["column"])
    assert [result["total_loss"] / 1000, result["regret"]] == close([golden["value"], 0], 1e-9)
    assert shares(gtml.json(*game, "uniform")["opponent_average"]) == close(["1/3"] * 3)


def test_optimistic_self_play_closes_the_gap_at_about_one_over_t(gtml):
    game = "mw", "--losses", flow(GOLDEN["zero_sum"]["game_2x3"]["matrix"]), "--opponent", "self"
    for rounds in 1000, 10_000:
        assert gtml.json(*game, "--rule", "optimistic", "--rounds", rounds)["gap"] < 10 / rounds


@pytest.mark.parametrize("rule", RULE_KEYS)
@pytest.mark.parametrize(("scale", "shift"), [(1e3, -7), (1, 1e9), (1e300, 0), (1e-300, -1e-299)])
def test_tuned_play_is_the_same_in_any_units(gtml, rule, scale, shift):
    losses = np.array([[1, 0.25, 0.5], [0, 0.75, 0.625]])
    flags = "--rule", rule, "--rounds", 30, "--opponent", "{sequence: [1, 2, 2, 3, 1]}"
    unit = gtml.json("mw", "--losses", flow(losses), *flags)
    other = gtml.json("mw", "--payoffs", flow(-(losses * scale + shift)), *flags)
    assert shares(other["weights"]) == close(shares(unit["weights"]), 1e-9)
    assert other["regret"] / scale == close(unit["regret"], 1e-9)
    assert other["total_loss"] == pytest.approx(unit["total_loss"] * scale + 30 * shift, abs=0)
    if rule in ("hedge", "linear", "adahedge"):
        assert other["regret_bound"] / scale == close(unit["regret_bound"], 1e-9)
    else:
        assert other["regret_bound"] is None
        assert "regret" not in [check["name"] for check in other["checks"]]


@pytest.mark.parametrize(("rule", "rate"), [("hedge", "beta"), ("hedge", "eta"), ("linear", "eta")])
def test_stating_the_reported_rate_repeats_the_run(gtml, rule, rate):
    game = "mw", "--payoffs", "[[3, -8], [-2, 5]]", "--rule", rule, "--opponent", "1,2"
    tuned = gtml.json(*game)
    stated = gtml.json(*game, f"--{rate}", tuned[rate])
    assert [stated["regret"], stated["regret_bound"]] == close(
        [tuned["regret"], tuned["regret_bound"]], 1e-9
    )


def test_the_bound_uses_the_prior_of_the_best_action(gtml):
    stream = "mw", "--stream", "[[0, 1], [0, 1]]", "--beta", "1/2", "--prior"
    assert gtml.json(*stream, "1/8,7/8")["regret_bound"] == close(2 * math.log(8))
    ruled_out = gtml.json(*stream, "0,1")
    assert ruled_out["regret_bound"] == ruled_out["trajectory"][0]["kl"] == "inf"


def test_kl_is_from_the_minimax_strategy_or_the_best_action(gtml):
    assert on_rps(gtml, "--prior", "2,1,1")["trajectory"][0]["kl"] == close(0.08170416594551048)
    result = gtml.json("mw", "--stream", "[[1, 0], [1, 0]]", "--beta", "1/3", "--unit", "nats")
    assert [row["kl"] for row in result["trajectory"]] == close([math.log(2), math.log(4 / 3)])
    assert (result["best_action"], result["value"], result["gap"]) == ("2", None, None)


def test_a_stream_may_be_cut_short_but_not_stretched(gtml, write):
    stream = "mw", "--stream", write("s.csv", "a,b\n0,1\n1,0\n1,0\n")
    assert gtml.json(*stream, "--rounds", 1)["best_action"] == "a"
    assert "only 3 rows" in gtml.error(*stream, "--rounds", 4)


@pytest.mark.parametrize("eta", ["1e-320", "1e300"])
def test_extreme_rates_give_numbers(gtml, eta):
    result = gtml.json("mw", "--losses", "[[1e10, 0], [0, 2e10]]", "--eta", eta, "--rounds", 50)
    assert sum(shares(result["weights"])) == close(1)


def corrupt(monkeypatch, change):
    honest = job.play

    def play(*arguments):
        blocks = list(honest(*arguments))
        change(blocks)
        return blocks

    monkeypatch.setattr(job, "play", play)


@pytest.mark.parametrize("rule", ["hedge", "linear", "adahedge"])
def test_regret_over_its_bound_fails_even_between_printed_rows(gtml, monkeypatch, rule):
    def bad_then_clairvoyant(blocks):
        for place, block in enumerate(blocks):
            pick = np.argmax if place < 4 else np.argmin
            block.weights[:] = np.eye(3)[pick(block.losses, axis=1)]

    corrupt(monkeypatch, bad_then_clairvoyant)
    flags = "--opponent", "{sequence: [1, 2, 3]}", "--rounds", 1000, "--points", 2
    result = on_rps(gtml, "--rule", rule, *flags, code=1)
    assert all(row["regret"] <= row["regret_bound"] for row in result["trajectory"])
    assert failed_checks(result) == ["regret"]


def test_weights_off_the_simplex_fail(gtml, monkeypatch):
    corrupt(monkeypatch, lambda blocks: blocks[2].weights[5].fill(0.3))
    assert failed_checks(on_rps(gtml, "--rule", "boa", code=1)) == ["normalisation error"]


def test_a_wrong_average_fails(gtml, monkeypatch):
    def always_rock(blocks):
        for block in blocks:
            block.opponent_total[:] = len(block.weights), 0, 0

    corrupt(monkeypatch, always_rock)
    assert failed_checks(on_rps(gtml, code=1)) == ["gap of the averages"]


def test_a_wrong_value_fails(gtml, monkeypatch):
    wrong = Strategies(*np.eye(2))
    monkeypatch.setattr("gtml_cli.jobs.optimum.solve_zero_sum", lambda *_: wrong)
    result = gtml.json("mw", "--losses", "[[pi, 0], [0, 1]]", code=1)
    assert failed_checks(result) == ["duality gap of the value"]


def test_memory_does_not_grow_with_the_rounds(gtml):
    def peak(rounds):
        tracemalloc.start()
        on_rps(gtml, "--rounds", rounds, "--trace", "t.csv")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    on_rps(gtml, "--rounds", 50_000, "--trace", "t.csv")
    assert peak(500_000) < peak(50_000) + 2**21  # one number a round would add 3.6 MB
