import random
from fractions import Fraction

import pytest

from gtml_cli.errors import InputError
from gtml_cli.inputs.nfg import parse_nfg

START = 'NFG 1 R "A \\"game\\"" { "P1" "P2" }\n'
COUNTS, LABELS = "{ 3 2 }\n", '{ { "a" "" "a" } { "x {" "y" } }\n'
PAYOFFS = "3 -3 -2/7 2/7 .5 -.5\n1. -1 1e5 -1e5 0 0\n"
OUTCOMES = '{ { "" 3, -3 } { "" -2/7 2/7 } { "o" .5,-.5 } { "" 1. -1 } { "" 1e5, -1e5 } }\n'
OUTCOMES += "1 2 3 4 5 0\n"


@pytest.mark.parametrize("body", [PAYOFFS, OUTCOMES])
@pytest.mark.parametrize("comment", ["", '"two\nlines"\n'])
@pytest.mark.parametrize("strategies", [COUNTS, LABELS])
def test_either_body_follows_either_way_of_giving_strategies(strategies, comment, body):
    game = parse_nfg(START + strategies + comment + body, "g.nfg")
    assert game.title == 'A "game"'
    assert game.row_payoffs == [[3, 1], [Fraction(-2, 7), 10**5], [Fraction(1, 2), 0]]


def test_labels_and_standard_input(gtml):
    result = gtml.json("solve", "-", stdin=(START + LABELS + PAYOFFS).encode("utf-16"))
    assert [*result["row_strategy"], *result["column_strategy"]] == ["a", "2", "a (3)", "x {", "y"]


def test_a_constant_sum_game_has_player_ones_value(gtml, write):
    game = write("g.nfg", START + "{ 2 2 } 3 7 0 10 0 10 6 4")
    assert gtml.json("solve", game)["exact"]["value"] == "2"
    assert "holds payoffs" in gtml.error("solve", "--losses", game)


@pytest.mark.parametrize(
    ("text", "words"),
    {
        START + COUNTS + "1 -1\n2 -2": "line 4: the file ends after 2 of the game's 6 cells",
        START + COUNTS + PAYOFFS + "7": "line 5: there are more entries",
        START + COUNTS + "1 x": "line 3: 'x' is not a number",
        START + '{ 1 1 } { { "" 1 -1 } }\n2': "line 3: there is no outcome 2",
        START + "{ 100000 100000 }": "more than 100,000,000 cells",
        START + "{ 0 2 }": "at least one strategy",
        START.replace('"P2"', '"P2" "P3"'): "line 1: this game has 3 players",
        'EFG 2 R "x"': "must start with NFG 1 R",
    }.items(),
    ids=range(8),
)
def test_a_fault_names_its_line(gtml, write, text, words):
    assert words in gtml.error("solve", write("g.nfg", text))


def test_any_damage_gives_a_game_or_a_message():
    draw, games = random.Random(0), 0
    for _ in range(2000):
        text = list(START + draw.choice([COUNTS, LABELS]) + draw.choice([PAYOFFS, OUTCOMES]))
        text[draw.randrange(len(text))] = draw.choice(['"', "{", "}", "", "0", "-", "/", "\\"])
        try:
            games += bool(parse_nfg("".join(text), "g.nfg"))
        except InputError:
            continue
    assert 100 < games < 1900
