import pytest

from tests.support import GOLDEN, close, failed_checks

INFORMATION = GOLDEN["information"]
X, Y = (",".join(INFORMATION[name]) for name in "xy")


def test_reference_values(gtml):
    assert gtml.json("entropy", ",".join("1" * 32))["entropy"] == close(5)
    forward, back = gtml.json("entropy", X, Y), gtml.json("entropy", Y, X)
    assert [forward["entropy"], forward["cross_entropy"], forward["kl"], back["kl"]] == close(
        [INFORMATION[f"{name}_bits"] for name in ("H_x", "cross_entropy_xy", "kl_xy", "kl_yx")]
    )
    assert gtml.json("entropy", X, Y, "--unit", "nats")["kl"] == close(INFORMATION["kl_xy_nats"])


def test_zeros(gtml):
    assert gtml.json("entropy", "1,0", "1/2,1/2")["kl"] == 1
    assert gtml.json("entropy", "1/2,1/2", "1,0")["kl"] == "inf"
    assert gtml("entropy", "1/2,1/2", "1,0", "--expect", "kl < 0.1").code == 1
    assert gtml.json("entropy", "1")["entropy"] == 0


def test_mappings_meet_by_label(gtml):
    assert gtml.json("entropy", "{a: 1}", "{b: 3, a: 1}")["kl"] == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no distribution"),
        (["1,x"], "P: 'x'"),
        (["1,1", "1,1,1"], "3 weights"),
        (["0,0"], "all 0"),
    ],
)
def test_bad_distributions(gtml, arguments, words):
    assert words in gtml.error("entropy", *arguments)


def test_a_wrong_entropy_fails_both_checks(gtml, monkeypatch):
    monkeypatch.setattr("gtml_cli.jobs.entropy.entropy", lambda weights: 5.0)
    assert len(failed_checks(gtml.json("entropy", X, Y, code=1))) == 2
