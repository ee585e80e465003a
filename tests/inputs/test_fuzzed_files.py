"""Seeded damage to what gtml parses itself: the outcome is a result or an InputError."""

import contextlib
import random

import pytest

from gtml_cli.errors import InputError
from gtml_cli.inputs.dates import seconds_of
from gtml_cli.inputs.nfg import parse_nfg, payoff_matrix
from gtml_cli.inputs.numbers import exact_number, plain_floats
from gtml_cli.inputs.tables import delimited
from tests.inputs.test_saved_forms import as_lists, read

PIECES = [*',;\t "\n#-−019.e%/:{}x', "", "# ", "NA", "1e400"]


def damaged(seeds, count):
    draw = random.Random(0)
    for _ in range(count):
        text = list(draw.choice(seeds))
        for _ in range(draw.randint(1, 3)):
            place = draw.randrange(len(text) + 1)
            text[place : place + draw.randint(0, 2)] = draw.choice(PIECES)
        yield "".join(text)


@pytest.mark.parametrize(
    ("parse", "seeds"),
    [
        (
            lambda text: payoff_matrix(parse_nfg(text, "g")),
            [
                'NFG 1 R "t" {"a" "b"} {2 1} 1 -1 2/3 .5',
                'NFG 1 R "" {"a" "b"} {{"x"} {"y" "z"}} "" {{"o" 1, 2}} 1 0',
            ],
        ),
        (
            lambda text: seconds_of(text.split("\n"), None),
            ["0001-01-01T00:00+01:00\n9999-12-31", "13/02/2024 10:00", "Jan 5, 2024"],
        ),
    ],
    ids=["nfg", "dates"],
)
def test_damage_gives_a_result_or_a_message(parse, seeds):
    results = 0
    for text in damaged(seeds, 150):
        with contextlib.suppress(InputError):
            results += bool(parse(text))
    assert 0 < results < 150


@pytest.mark.parametrize("decimal", ".,")
def test_the_quick_way_to_a_number_agrees_with_the_exact_one(decimal):
    compared = 0
    for text in damaged(["1,234.5", "1.234,5", "−45%", "1e-3", "1/3"], 2000):
        (quick,) = plain_floats([text], decimal) or [0.0]
        if 1e-300 < abs(quick) < 1e300:
            assert quick == float(exact_number(text, decimal)), text
            compared += 1
    assert compared > 100


def test_large_and_small_files_are_read_alike(monkeypatch):
    def outcome(text, bulk_bytes):
        monkeypatch.setattr(delimited, "BULK_BYTES", bulk_bytes)
        try:
            return as_lists(read(text, names=("y",)))
        except InputError:
            return None

    seeds = [
        'Title\n,a,y\n0,45%,u\n1,"1,234.5",v\n',
        "# a y\n 1  2.5\n 3  NA\n",
        "x;y\n1,5;\n2;u\n",
    ]
    for text in damaged(seeds, 150):
        assert outcome(text, 0) == outcome(text, 2**20), text
