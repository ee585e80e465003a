import math
import tracemalloc

import numpy as np
import pytest
from scipy import special, stats

from gtml_cli.jobs import bayes as job
from tests.support import GOLDEN, close, failed_checks, floats, flow, shares

COIN = "hypotheses: {fair: {H: 1/2, T: 1/2}, bent: {H: 3/4, T: 1/4}}\n"
P_GRID = "parameters: {p: {from: 0, to: 1, steps: 101}}\n"


def bayes(gtml, spec, *flags, **options):
    return gtml.json("bayes", "-", *flags, stdin=spec, **options)


def coin_three_ways():
    golden = GOLDEN["bayes_coin"]
    heads, data = golden["p_heads"], [int(x in (1, "H")) for x in golden["data"]]
    tables = {p: {"1": p, "0": 1 - float(floats(p))} for p in heads}
    rows = [[p if x else f"1 - {p}" for p in heads] for x in data]
    return [
        {"hypotheses": tables, "data": data},
        {"parameters": {"p": heads}, "model": "bernoulli(p)", "data": data},
        {"parameters": {"p": heads}, "likelihood": "p if x == 1 else 1 - p", "data": data},
        {"likelihoods": rows},
        {"log_likelihoods": [[f"log({cell})" for cell in row] for row in rows]},
    ]


@pytest.mark.parametrize("way", coin_three_ways(), ids=lambda way: [*way][-2:][0])
def test_the_reference_coin_however_it_is_stated(gtml, way):
    golden = GOLDEN["bayes_coin"]
    truth = np.eye(len(golden["prior"]))[golden["true_index"]].tolist()
    result = bayes(gtml, flow(way | {"prior": golden["prior"], "truth": truth}))
    for row, step in zip(result["trajectory"], golden["steps"], strict=True):
        if "posterior" in row:
            assert shares(row["posterior"]) == close(step["posterior"])
        else:
            assert row["means"]["p"] == close(floats(step["posterior"]) @ floats(golden["p_heads"]))
        assert math.exp(row["log_evidence"]) == close(step["evidence"])
        assert row["information_gain"] == close(step["information_gain_bits"])
        assert row["potential_information"] == close(step["potential_information_bits"])
    assert shares(result["posterior"]) == close(golden["steps"][-1]["posterior"])
    assert -result["log_evidence"] / math.log(2) == close(golden["total_bayes_log_loss_bits"])
    assert result["checks"][0]["bound"] / math.log(2) == close(golden["bayes_bound_bits"])


def test_potential_information_can_stand_still_or_rise(gtml):
    cases = GOLDEN["counterexamples"]["bayes_potential"]
    still = bayes(gtml, "likelihoods: [[1/2, 1/2]]\ntruth: 1")
    assert [still["potential_information"], still["information_gain"]] == close([1, 0])
    for row in "[1/4, 3/4]", "[3/4, 1/4]":
        result = bayes(gtml, f"likelihoods: [{row}]\ntruth: [1/2, 1/2]")
        assert result["potential_information"] == close(
            cases["mixed_truth"]["after_either_outcome_bits"]
        )


def test_the_bayes_bound_holds_where_hedges_does_not(gtml):
    golden = GOLDEN["counterexamples"]["log_loss_nats"]
    check = bayes(gtml, flow({"likelihoods": [golden["likelihoods"]]}))["checks"][0]
    assert [check["value"], check["bound"]] == close([golden["bayes_loss"], golden["bayes_bound"]])


def test_hedge_on_negative_logs_has_the_posteriors_as_weights(gtml):
    logs = np.log(np.random.default_rng(0).random((200, 30)))
    rows = bayes(gtml, flow({"log_likelihoods": logs.tolist()}), "--points", "all")["trajectory"]
    played = gtml.json("mw", "--stream", flow(-logs), "--eta", 1, "--points", "all")["trajectory"]
    for row, later in zip(rows, played[1:], strict=False):
        assert shares(row["posterior"]) == close(shares(later["weights"]))


def test_a_long_run_of_heads_does_not_underflow(gtml):
    result = bayes(gtml, P_GRID + f"model: bernoulli(p)\ndata: {[1] * 1400 + [0] * 1100}")
    assert (result["map"], result["parameters"]["p"]["mode"]) == ("p=0.56", 0.56)
    assert result["parameters"]["p"]["marginal"]["0.56"] == pytest.approx(0.401966, abs=1e-6)


def test_log_likelihoods_beyond_floats(gtml, write):
    result = bayes(gtml, "log_likelihoods: [[0, 800, 800 + log(2), -inf]]")
    assert shares(result["posterior"]) == close([0, "1/3", "2/3", 0])
    result = gtml.json("bayes", "--log-likelihoods", write("l.csv", "a,b\n-Inf,-1\n0,−2\n"))
    assert result["posterior"] == {"a": 0, "b": 1}


def test_a_grid_of_several_parameters_against_a_direct_sum(gtml):
    rng = np.random.default_rng(1)
    t, y = rng.normal(size=(2, 300))
    a, b, s = np.meshgrid(
        np.linspace(-1, 1, 21), [0.2, -0.1, 0], np.linspace(0.5, 2, 7), indexing="ij"
    )
    spec = {
        "parameters": {
            "a": {"from": -1, "to": 1, "steps": 21},
            "b": [0.2, -0.1, 0],
            "s": {"from": 0.5, "to": 2, "steps": 7},
        },
        "model": "y ~ normal(a + b * T, s)",
        "data": {"t": t.tolist(), "y": y.tolist()},
        "prior": "1 / s",
        "truth": {"a": 0, "b": -0.1, "s": 1},
        "credible": 0.5,
    }
    result = bayes(gtml, flow(spec))
    prior = (1 / s) / (1 / s).sum()
    joint = np.log(prior) + sum(
        stats.norm.logpdf(v, a + b * u, s) for u, v in zip(t, y, strict=True)
    )
    posterior = special.softmax(joint)
    assert shares(result["posterior"]) == close(posterior.ravel(), 1e-10)
    assert result["log_evidence"] == close(special.logsumexp(joint))
    assert result["entropy"] == close(stats.entropy(posterior.ravel(), base=2), 1e-10)
    assert result["information_gain"] == close(
        stats.entropy(posterior.ravel(), prior.ravel(), 2), 1e-10
    )
    assert result["potential_information"] == close(-np.log2(posterior[10, 1, 2]), 1e-10)
    for name, values, others in ("a", a, (1, 2)), ("b", b, (0, 2)), ("s", s, (0, 1)):
        summary = result["parameters"][name]
        assert shares(summary["marginal"]) == close(posterior.sum(axis=others), 1e-10)
        assert [summary["mean"], result["trajectory"][-1]["means"][name]] == close(
            [(values * posterior).sum()] * 2, 1e-10
        )
        quartiles = np.quantile(values, [0.25, 0.75], weights=posterior, method="inverted_cdf")
        assert summary["interval"] == close(quartiles)


def test_the_nile(gtml, public_data):
    grid = "parameters.change={from: 1871, to: 1969, steps: 99}"
    model = "volume ~ normal(1100 if year <= change else 850, 125)"
    result = gtml.json("bayes", public_data / "bayes/nile.csv", "--set", grid, "--model", model)
    assert result["posterior"]["change=1898"] == pytest.approx(0.807576, abs=1e-6)


def test_coal_mine_disasters(gtml, public_data):
    flags = "--set", "parameters.rate={from: 0.5, to: 3, steps: 6}", "--model", "poisson(rate)"
    result = gtml.json(
        "bayes", public_data / "bayes/coal_counts.csv", "--target", "disasters", *flags
    )
    found = [result["posterior"]["rate=1.5"], result["log_evidence"], result["information_gain"]]
    assert found == pytest.approx([0.741297, -206.569680, 1.760172], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("H\nT\nT\n", []),
        ("flip\nH\nT\nT\n", []),
        ("n;Flip \n1;H\n2;T\n3;?\n4;T\n", ["--target", "flip"]),
        ("1,H\n2,T\n3,T\n", ["--target", "2"]),
    ],
)
def test_observations_in_a_file(gtml, write, text, flags):
    result = gtml.json("bayes", write("c.yaml", COIN), "--data", write("d.csv", text), *flags)
    assert (result["observations"], result["posterior"]["bent"]) == (3, close("3/11"))
    assert ("?" in text) == any("Skipped 1 row" in note for note in result["notes"])


def test_observations_in_a_flag_and_words_in_a_model(gtml):
    assert bayes(gtml, COIN, "--data", "H,T,T")["posterior"]["bent"] == close("3/11")
    spec = "parameters: {p: [1/2, 3/4]}\nmodel: x == 'H' ~ bernoulli(p)\ndata: [H, T, T]"
    assert bayes(gtml, spec)["posterior"]["p=0.75"] == close("3/11")


@pytest.mark.parametrize(
    ("spec", "truth"), [(COIN, "bent"), (P_GRID + "model: binomial(50, p)\n", "p=0.3")]
)
def test_simulated_data_reveals_the_truth_and_follows_the_seed(gtml, spec, truth):
    flags = "--truth", truth, "--simulate", 2000
    result = bayes(gtml, spec, *flags)
    assert (result["map"], result["potential_information"] < 0.01) == (truth, True)
    assert bayes(gtml, spec, *flags) == result
    assert bayes(gtml, spec, *flags, "--seed", 1)["log_evidence"] != result["log_evidence"]


def test_a_column_called_x_is_not_the_target(gtml):
    spec = "parameters: {b: [1, 2]}\nmodel: normal(b * x, 1)\ntarget: y\ndata: {x: [3], y: [6]}"
    assert bayes(gtml, spec)["posterior"]["b=2"] == close(1 / (1 + math.exp(-4.5)))


def test_a_prior_may_rule_out_points_that_make_no_sense(gtml):
    spec = "parameters: {low: [0, 1], high: [1, 2]}\nmodel: uniform(low, high)\ndata: [1]\n"
    assert "low=1, high=1" in gtml.error("bayes", "-", stdin=spec)
    assert shares(bayes(gtml, spec + "prior: low < high")["posterior"]) == close([0.4, 0.2, 0, 0.4])


DICE = "hypotheses:\n  four: [1, 1, 1, 1]\n  six: [1, 1, 1, 1, 1, 1]\n"


@pytest.mark.parametrize(
    ("spec", "line", "words"),
    [
        (DICE + "data:\n  - 2\n  - 7\n", 6, "row 2 of data: at '7', every hypothesis rules out"),
        (DICE + "prior: four\ndata: [2, 5]\n", 5, "row 2"),
        (P_GRID + "model: bernoulli(p)\ndata: [1, 0, 2]\n", 3, "row 3"),
        (P_GRID + "model: bernoulli(2 * p)\ndata: [1]\n", 2, "p is 1.02 at p=0.51"),
        (P_GRID + "model: normal(0, p)\ndata: [1]\n", 2, "sd is 0 at p=0; it must be above 0"),
        (
            P_GRID + "model: y ~ normal(p, s)\ndata: {y: [1, 1], s: [1, -2]}\n",
            3,
            "row 2 of data: normal's sd is -2",
        ),
        (
            P_GRID + "model: gamma(p + 0.5, 1)\ndata: [1, 0]\n",
            3,
            "row 2 of data: the likelihood is inf",
        ),
        (
            P_GRID + "likelihood: x - p\ndata: [1, 0.5]\n",
            3,
            "row 2 of data: the likelihood is -0.01",
        ),
        (P_GRID + "model: bernoulli(p)\ndata: [1]\nprior: 0 * p\n", 4, "0 on the whole grid"),
        (P_GRID + "model: bernoulli(p)\ndata: [1]\nprior: 1 / p\n", 4, "inf at p=0"),
        (P_GRID + "model: bernoulli(p)\ndata: [1]\ntruth: 0.333\n", 4, "nearest value is 0.33"),
        (P_GRID + "model: bernouli(p)\ndata: [1]\n", 2, "did you mean 'bernoulli'"),
        (P_GRID + "model: normal(p)\ndata: [1]\n", 2, "takes 2 arguments"),
        (P_GRID + "model: bernoulli(q)\ndata: [1]\n", 2, "unknown name 'q'"),
        (P_GRID + "model: bernoulli(p)\ndata: [H]\n", 3, "'H' is not a number"),
        (P_GRID + "model: y ~ bernoulli(p)\ndata: {y: [1], p: [1]}\n", 2, "both a parameter and"),
        (P_GRID + "model: y ~ normal(p * t, 1)\nsimulate: 5\ntruth: 0\n", 2, "unknown name 't'"),
        ("parameters: {p: {from: 0, to: 1, steps: 1e9}}\n", 1, "points in a grid"),
        ("parameters: {p: {from: 0, to: 1, step: 3}}\n", 1, "did you mean 'steps'"),
        (COIN + "data: [H]\nprior: [0, 0]\n", 3, "all 0"),
        (COIN + "data: [H]\ncredible: 0.5\n", 3, "not used"),
        (COIN + "simulate: 5\n", 2, "truth"),
        (COIN + "data: {a: [H], b: [T]}\n", 2, "name one as target"),
        ("likelihoods:\n  - [1, 1]\n  - [0, 0]\n", 3, "row 2"),
        ("likelihoods:\n  - [1, -1]\n", 2, "log_likelihoods"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_names_its_row_or_value(gtml, spec, line, words):
    error = bayes(gtml, spec, code=2)["error"]
    assert words in error["message"]
    assert error["line"] == line


def test_impossible_evidence_in_a_file_names_its_line(gtml, write):
    message = gtml.error("bayes", write("d.yaml", DICE), "--data", write("d.csv", "roll\n2\n\n7\n"))
    assert message.startswith("d.csv, line 4: at '7'")
    message = gtml.error("bayes", "--likelihoods", write("l.csv", "a,b\n1,0\n0,1\n"))
    assert message.startswith("l.csv, line 3: in row 2")


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (lambda block: block.log_evidence.__setitem__(np.s_[1:3], [-9, 9]), "-log evidence"),
        (lambda block: block.posterior.shares[1].fill(0.4), "normalisation error"),
    ],
)
def test_a_corrupted_step_fails_its_check(gtml, monkeypatch, change, check):
    honest = job.update_beliefs

    def corrupted(*arguments):
        (block,) = honest(*arguments)
        change(block)
        return [block]

    monkeypatch.setattr(job, "update_beliefs", corrupted)
    assert failed_checks(bayes(gtml, COIN + "data: [H, H, T, H]", "--points", 2, code=1)) == [check]


def test_memory_grows_with_the_grid_and_not_with_grid_times_data(gtml):
    spec = "parameters: {m: {from: 0, to: 1, steps: 20000}}\nmodel: normal(m, 1)\ntruth: 0\n"

    def peak(observations):
        tracemalloc.start()
        assert gtml("bayes", "-", "--simulate", observations, stdin=spec).code == 0
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) + 2**22 > peak(2000)  # the product would add 300 MB


@pytest.mark.parametrize("name", ["coin", "nile"])
def test_the_figure(gtml, tmp_path, name):
    assert gtml("bayes", "-", "--plot", "p.svg", stdin=gtml("examples", name).out).code == 0
    assert "posterior" in (tmp_path / "p.svg").read_text()
