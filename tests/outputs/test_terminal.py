import numpy as np
import pytest
from rich.cells import cell_len

from tests.support import RPS


@pytest.mark.parametrize("command", [["solve"], ["solve", "--method", "mw"], ["mw"]])
@pytest.mark.parametrize("scale", [1, -1e12, -1e-200])
def test_a_report_fits_the_screen_whatever_the_input(gtml, command, scale):
    np.save("m.npy", np.random.default_rng(0).random((300, 80)) * scale)
    labels = ",".join(f"名前 of a very long strategy indeed {'x' * 60} {n}" for n in range(300))
    flags = ["--tolerance", 0.2] if "--method" in command else []
    lines = gtml(*command, "m.npy", "--rows", labels, *flags).out.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert len(lines) <= 60
    assert any("291 more" in line for line in lines)
    assert not any(f"{digit}…" in line for line in lines for digit in "0123456789")


def test_the_answer_comes_first_and_says_what_was_read(gtml, write):
    lines = gtml("solve", write("m.csv", "4,1\n1,2\n")).out.splitlines()
    assert lines[0] == "2 x 2 payoffs from m.csv"
    assert lines[2] == "Value 7/4: the row player's expected payoff. The optimum is unique."


def test_a_value_far_from_zero_keeps_its_telling_digits(gtml):
    losses = "[[4 + 1e9, 1 + 1e9], [1 + 1e9, 2 + 1e9]]"
    assert "Value 1000000001.75" in gtml("solve", "--losses", losses, "--no-exact").out


@pytest.mark.parametrize("command", ["solve", "mw"])
def test_users_text_stays_text(gtml, command):
    labels = '["[red]x[/]", "\\e[2J", ":smile:"]'
    report = gtml(command, "--losses", RPS, "--rows", labels, "--title", "[b]t\x1b]0;").out
    assert "\x1b" not in report
    for text in "[red]x[/]", "\\x1b[2J", ":smile:", "[b]t":
        assert text in report
    assert "\x1b" not in gtml.error(command, "\x1b[2J.csv")


def test_points_sets_the_rows_shown(gtml):
    few, many = (gtml("mw", "--losses", RPS, "--points", n).out.count("\n") for n in (2, 40))
    assert many - few == 38
