import json

import jsonschema
import pytest
import yaml

from gtml_cli import __version__
from gtml_cli.cli.examples import bundled
from gtml_cli.specs import SPECS
from tests.support import RPS


@pytest.mark.parametrize("name", bundled())
def test_each_example_fits_the_schema_and_gives_its_answer(gtml, name):
    spec = yaml.safe_load(bundled()[name].read_text("utf-8"))
    assert yaml.safe_load(gtml("examples", name).out) | {"expect": spec["expect"]} == spec
    for schema in gtml("schema"), gtml("schema", spec["command"]):
        jsonschema.validate(spec, json.loads(schema.out))
    outcome = gtml("run" if "sweep" in spec else spec["command"], bundled()[name])
    assert spec["expect"]
    assert outcome.code == 0, outcome
    assert name in gtml("examples").out


def test_the_schema_refuses_a_misspelt_key_or_choice(gtml):
    schema = json.loads(gtml("schema", "mw").out)
    for spec in {"rouds": 5}, {"rule": "hegde"}:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(spec, schema)


def test_version_and_help(gtml):
    assert gtml("--version") == (0, f"gtml {__version__}\n", "")
    assert gtml().out == gtml("-h").out
    for command in [], *([name] for name in [*SPECS, "run", "examples", "schema"]):
        outcome = gtml(*command, "--help")
        assert outcome.code == 0
        assert "Example:" in outcome.out


@pytest.mark.parametrize(
    ("words", "offered"), [("gtml so", "solve"), ("gtml mw --rule ada", "adahedge")]
)
def test_completion(gtml, monkeypatch, words, offered):
    monkeypatch.setenv("_GTML_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
    assert gtml().out.split() == [offered]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["slove"], "'solve'"),
        (["mw", "--round", "5"], "--rounds"),
        (["solve"], "there is no game"),
        (["solve", "nowhere.csv"], "there is no file nowhere.csv"),
        (["solve", "."], "cannot read"),
        (["examples", "rsp"], "did you mean 'rps'"),
        (["schema", "x"], "choose from"),
    ],
)
def test_bad_usage_is_one_message(gtml, arguments, words):
    assert words in gtml.error(*arguments)
    assert set(gtml.json(*arguments, code=2)["error"]) == {"message", "file", "line"}


def test_a_false_expectation_is_exit_1_with_the_result(gtml):
    spec = f"losses: {RPS}\nexpect: [value == 1/2]\n"
    result = gtml.json(
        "solve", "-", "--expect", "gap > 0", "--expect", "unique", stdin=spec, code=1
    )
    assert [tuple(item.values()) for item in result["expectations"]] == [
        ("value == 1/2", True),
        ("gap > 0", False),
        ("unique", True),
    ]


@pytest.mark.parametrize(
    ("formula", "words"), [("regret", "neither true nor false"), ("regret_bound < 5", "null")]
)
def test_an_expectation_cannot_pass_by_accident(gtml, formula, words):
    assert words in gtml.error("mw", "--losses", RPS, "--rule", "boa", "--expect", formula)


def test_bytes_that_are_not_text_are_spelt_out_in_json(gtml):
    result = gtml.json("solve", "--losses", RPS, "--title", "caf\udce9")
    assert result["settings"]["title"] == "caf\\udce9"


def test_a_bug_is_exit_70(gtml, monkeypatch):
    monkeypatch.setattr("gtml_cli.jobs.solve.run", lambda *_: 1 / 0)
    assert "bug in gtml" in gtml.json("solve", "--losses", RPS, code=70)["error"]["message"]
