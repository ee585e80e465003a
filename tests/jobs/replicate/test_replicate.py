import math

import numpy as np
import pytest

from gtml_cli import limits
from gtml_cli.cli.examples import bundled
from gtml_cli.jobs.replicate import course
from tests.support import GOLDEN, close, failed_checks, floats, flow, shares

GAMES, COUNTEREXAMPLES = GOLDEN["evolution"], GOLDEN["counterexamples"]
MOVING = [name for name in GAMES if "x0" in GAMES[name]]
CYCLE = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
HAWK_DOVE = [[-1, 4], [0, 2]]


@pytest.fixture
def replicate(gtml):
    def run(payoffs, *flags, start=None, **options):
        given = ["--start", flow(start)] if start else []
        return gtml.json("replicate", "--payoffs", flow(payoffs), *given, *flags, **options)

    return run


def check_names(result):
    return [check["name"] for check in result["checks"]][:-1]


def assert_orbit(result, orbit):
    for row in orbit:
        found = result["trajectory"][row["t"]]
        assert found["time"] == row["t"]
        assert shares(found["state"]) == close(row["x"], 1e-11)
        assert found["kl"] == close(row["kl_bits"], 1e-11)


@pytest.mark.parametrize("name", GAMES)
def test_golden_rest_points(replicate, name):
    result, expected = replicate(GAMES[name]["matrix"]), GAMES[name]["fixed_points"]
    for found, known in zip(result["rest_points"], expected, strict=True):
        assert shares(found["exact"]) == known["x"]
        assert (found["nash"], found["ess"]) == (known["nash"], known["ess"])
        assert np.ravel(found["eigenvalues"]) == close(
            np.ravel(known["continuous_eigenvalues_re_im"])
        )
    assert list(map(shares, result["ess"])) == [close(p["x"]) for p in expected if p["ess"]]


@pytest.mark.parametrize("name", MOVING)
def test_golden_paths(replicate, name):
    game = GAMES[name]
    flags = game["matrix"], "--reference", flow(game["kl_reference"])
    background = "--background", game["discrete_background"]
    assert_orbit(
        replicate(*flags, *background, "--generations", 3, start=game["x0"]), game["discrete"]
    )
    rows = replicate(*flags, "--time", 5, "--points", 6, start=game["x0"])["trajectory"]
    for known in game["continuous"]:
        found = rows[known["time"]]
        assert found["time"] == known["time"]
        assert [*shares(found["state"]), found["kl"]] == close(
            [*known["x"], known["kl_bits"]], 1e-9
        )


def test_bomzes_portraits_have_their_ess_counts(replicate, public_data):
    none = {*range(1, 7), 10, 16, 17, 19, 20, 21, 27, 32, 33, 34, 47, 48, 49}
    games = np.loadtxt(public_data / "games/bomze.txt", dtype=int).reshape(49, 3, 3)
    for line, payoffs in enumerate(games, 1):
        expected = 0 if line in none else 2 if line in (9, 11, 12, 15, 37) else 1
        assert len(replicate(payoffs, "--time", 5)["ess"]) == expected, line


def test_kl_to_an_ess_rises_in_discrete_time_and_the_report_says_why(replicate):
    case = COUNTEREXAMPLES["discrete_kl_rises"]
    flags = case["matrix"], "--generations", 500, "--points", "all"
    result = replicate(*flags, start=case["orbit"][0]["x"])
    assert_orbit(result, case["orbit"] + case["later"])
    assert not result["kl_decreasing"]
    assert "rise in KL" not in check_names(result)
    for words in "generation 1", "3.29427 and 3.3125", "background above 3 ":
        assert words in result["notes"][0]
    stabilities = {"0": "unstable", "3": "undetermined", "4": "stable"}
    for background, squared in case["spectral_radius_squared"].items():
        result = replicate(*flags, "--background", background, start=case["orbit"][0]["x"])
        centre = result["rest_points"][-1]
        assert math.hypot(*centre["eigenvalues"][0]) ** 2 == close(squared)
        assert (centre["stability"], centre["ess"]) == (stabilities[background], True)
    assert_orbit(result, case["with_background_4"])
    assert result["kl_decreasing"]


def test_losses_read_as_payoffs_turn_the_other_way(replicate):
    case = COUNTEREXAMPLES["rps_losses_read_as_payoffs"]
    result = replicate(case["matrix"], "--generations", 3, start=case["discrete"][0]["x"])
    assert_orbit(result, case["discrete"])
    assert (result["ess"], result["reference_kind"]) == ([], "rest point")


def test_steep_fitness_circles_its_ess(gtml):
    flags = "--fitness", "exp(5 * x2), exp(5 * x1)", "--start", "2/5,3/5", "--generations", 200
    result = gtml.json("replicate", *flags, "--points", "all", "--starts", 20)
    cycle = [row["state"]["1"] for row in result["trajectory"][-2:]]
    assert sorted(cycle) == close(COUNTEREXAMPLES["exponential_fitness_2_cycle"]["cycle_first"])
    assert shares(result["ess"][0]) == close([0.5, 0.5])
    assert (result["rest_points"][-1]["stability"], result["unsettled"]) == ("unstable", 1)
    assert "numerical" in result["notes"][0]


@pytest.mark.parametrize(
    "payoffs", [[[-11, -6], [-10, -8]], COUNTEREXAMPLES["negative_fitness"]["matrix"]]
)
def test_negative_fitness_in_discrete_time_names_a_background_that_works(replicate, payoffs):
    flags = payoffs, "--dynamic", "discrete"
    message = replicate(*flags, start=[0.3, 0.7], code=2)["error"]["message"]
    assert f"generation 0, the fitness of '1' is {floats(payoffs)[0] @ [0.3, 0.7]:g}" in message
    cure = message.split("background: ")[1].split()[0]
    assert sum(shares(replicate(*flags, "--background", cure)["final"])) == close(1)


@pytest.mark.parametrize(
    "payoffs", [[[-11, -6], [-10, -8]], [[-1e6, 4e6], [0, 2e6]], [[1e12 - 1, 4], [1e12, 2]]]
)
def test_negative_and_vast_payoffs_reach_the_mix(replicate, payoffs):
    assert shares(replicate(payoffs, start=[0.3, 0.7])["final"]) == close(["2/3", "1/3"], 1e-10)


def test_a_zero_eigenvalue_decides_nothing(replicate):
    weak = replicate([[0, 0], [0, 1]])["rest_points"][0]
    assert (weak["nash"], weak["ess"], weak["stability"]) == (True, False, "undetermined")


def test_verdicts_do_not_depend_on_the_scale(replicate):
    for payoffs in (
        [[2, 0], [3, 1]],
        [["2e-5", 0], ["3e-5", "1e-5"]],
        [["2e-300", 0], ["3e-300", "1e-300"]],
    ):
        points = replicate(payoffs)["rest_points"]
        assert [(p["ess"], p["stability"]) for p in points] == [
            (False, "unstable"),
            (True, "stable"),
        ]


def test_a_line_of_rest_points_has_its_ends_and_its_nash_part(replicate):
    result = replicate([[3, 3, 0.99], [3, 3, 0], [1.04, 5, 1]], "--starts", 100)
    assert list(map(shares, result["ess"])) == [[0, 0, 1]]
    points = result["rest_points"]
    assert [point["isolated"] for point in points] == [False, False, True, False, True]
    assert list(map(shares, points[3]["corners"])) == [[1, 0, 0], [0, 1, 0]]
    assert shares(points[3]["nash_corners"][1]) == close(["50/99", "49/99", 0])
    assert (result["basins"][0]["state"], result["basins"][0]["isolated"]) == (
        points[3]["state"],
        False,
    )


def test_zero_sum_cycling_keeps_its_kl_at_the_defaults(replicate):
    result = replicate(CYCLE, "--points", "all")
    products = [math.prod(shares(row["state"])) for row in result["trajectory"]]
    assert np.ptp(np.log2(products)) / 3 < 1e-8
    assert not result["kl_decreasing"]


def test_one_update_in_three_dresses(gtml):
    def run(command, column):
        result = gtml.json(command, bundled()[f"three-dresses-{command}"], "--points", "all")
        return [shares(row[column]) for row in result["trajectory"]], result

    played, result = run("mw", "weights")
    masses = np.cumprod([[2, 3, 1], [2, 3, 1], [2, 1, 3], [2, 3, 1]], axis=0)
    after_each_step = [
        run("bayes", "posterior")[0],
        run("replicate", "state")[0][1:],
        [*played[1:], shares(result["weights"])],
    ]
    for weights in after_each_step:
        assert np.abs(weights - masses / masses.sum(axis=1, keepdims=True)).max() < 1e-12


@pytest.mark.parametrize("flags", [[], ["--generations", 300, "--background", 1]])
def test_basins_are_the_areas_between_the_boundaries(replicate, flags):
    """Under a diagonal game the type with the most payoff at first keeps it."""
    result = replicate([[1, 0, 0], [0, 2, 0], [0, 0, 3]], "--starts", 3000, *flags)
    winners = (np.random.default_rng(9).dirichlet([1, 1, 1], 10**5) * [1, 2, 3]).argmax(axis=1)
    assert [shares(basin["state"]) for basin in result["basins"]] == [
        [0, 0, 1],
        [0, 1, 0],
        [1, 0, 0],
    ]
    found = [basin["share"] for basin in result["basins"]]
    assert found == pytest.approx(np.bincount(winners)[::-1] / 10**5, abs=0.03)
    assert sum(found) + result["unsettled"] == close(1)


@pytest.mark.parametrize(
    ("payoffs", "flags"),
    [
        (CYCLE, []),
        ([[0, -2, 1], [1, 0, -2], [-2, 1, 0]], ["--time", "1e5", "--no-analyse"]),
        ([[1, 0], [0, 1]], ["--time", "1e-6", "--no-analyse"]),
    ],
    ids=["closed orbits", "lingering by a saddle", "no time to move"],
)
def test_starts_that_have_not_come_to_rest_are_unsettled(replicate, payoffs, flags):
    result = replicate(payoffs, "--starts", 30, *flags)
    assert (result["basins"], result["unsettled"]) == ([], 1)


def test_the_reference_is_the_ess_nearest_the_end_else_the_final_state(replicate):
    for start, reference in ([0.4, 0.6], [1, 0]), ([0.3, 0.7], [0, 1]):
        result = replicate([[2, 0], [0, 1]], start=start)
        assert (shares(result["reference"]), result["reference_kind"]) == (reference, "ess")
    result = replicate(np.eye(9), "--time", 1)
    assert (result["ess"], result["rest_points"], result["reference_kind"]) == (None, None, "final")
    assert result["reference"] == result["final"]
    assert len(replicate(np.eye(9), "--analyse", "--time", 1)["rest_points"]) == 2**9 - 1


def test_a_share_of_0_stays_0_whatever_its_fitness(gtml):
    for dynamic in "discrete", "continuous":
        flags = "--fitness", "1, 2, log(x3)", "--start", "1,1,0", "--dynamic", dynamic
        result = gtml.json("replicate", *flags)
        assert shares(result["final"]) == close([0, 1, 0])
        assert any("stays 0" in note for note in result["notes"])


def test_two_populations_have_an_ess_only_at_a_strict_equilibrium(replicate):
    result = replicate([[3, 0], [0, 2]], "--column-payoffs", "[[2, 0], [0, 3]]")
    assert (
        list(map(shares, result["ess"]))
        == list(map(shares, result["column_ess"]))
        == [[1, 0], [0, 1]]
    )
    mixed = result["rest_points"][-1]
    assert shares(mixed["exact"]) + shares(mixed["column_exact"]) == ["3/5", "2/5", "2/5", "3/5"]
    assert (mixed["nash"], mixed["stability"]) == (True, "saddle")


def test_an_nfg_gives_both_populations(gtml, write):
    game = write("g.nfg", 'NFG 1 R "Pennies" { "a" "b" } { 2 2 } 1 -1 -1 1 -1 1 1 -1')
    result = gtml.json("replicate", game)
    assert shares(result["column_reference"]) == [0.5, 0.5]
    assert "drift of KL" in check_names(result)


def test_a_files_labels_name_the_types(gtml, write):
    result = gtml.json("replicate", write("g.csv", ",hawk,dove\nhawk,-1,4\ndove,0,2\n"))
    assert result["rest_points"][-1]["exact"] == {"hawk": "2/3", "dove": "1/3"}
    assert "another order" in gtml.error(
        "replicate", write("h.csv", ",dove,hawk\nhawk,4,-1\ndove,2,0\n")
    )


CHECKED = {
    "rise in KL": ["--payoffs", flow(HAWK_DOVE)],
    "drift of KL": ["--payoffs", flow(CYCLE)],
    "fall in mean fitness": ["--payoffs", "[[2, 0], [0, 1]]", "--start", "1,1"],
    "-log growth": ["--environment", flow([[9, 1]] * 9)],
    "normalisation error": ["--payoffs", flow(HAWK_DOVE)],
}


@pytest.mark.parametrize("name", CHECKED)
def test_each_check_fails_on_a_corrupted_path(gtml, monkeypatch, name):
    assert name in [check["name"] for check in gtml.json("replicate", *CHECKED[name])["checks"]]
    honest = course.Course.path

    def corrupted(self):
        for block in honest(self):
            block.shares[5] = 0.2 if name == "normalisation error" else 0.0
            block.shares[5, -1] = 1.0
            block.logs[5] -= 1
            yield block

    monkeypatch.setattr(course.Course, "path", corrupted)
    assert name in failed_checks(gtml.json("replicate", *CHECKED[name], code=1))


def test_the_rest_check_fails_on_a_corrupted_rest_point(replicate, monkeypatch):
    from gtml_cli.engines.evolution import exact

    honest = exact.exact_rest_points
    moved = np.array([0.6, 0.4])
    monkeypatch.setattr(
        "gtml_cli.jobs.replicate.analysis.exact_rest_points",
        lambda *a: [honest(*a)[0]._replace(state=moved)],
    )
    assert failed_checks(replicate(HAWK_DOVE, code=1)) == ["speed at the rest points"]


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        (["--generations", 50, "--background", 2], ["rise in KL", "speed at the rest points"]),
        (["--start", "1,0"], ["speed at the rest points"]),
        (["--mutation", 0.1, "--background", 2], []),
    ],
)
def test_a_check_is_listed_only_where_its_theorem_holds(replicate, flags, names):
    assert check_names(replicate(HAWK_DOVE, *flags)) == names


@pytest.mark.parametrize(
    ("spec", "line", "words"),
    [
        ("payoffs: [[1, 2, 3], [4, 5, 6]]", 1, "is 2 x 3"),
        ("payoffs: [[1, 2], [3, 4]]\nstart: [1, 2, 3]", 2, "3 weights for 2 types"),
        ("payoffs: [[1, 2], [3, 4]]\ntypes: [a]", 2, "1 name, but the matrix has 2 types"),
        ("start: [1, 1]\nfitness:\n a: 1 + sqrt(0.7 - a)\n b: 0", 3, "time 0.66"),
        ("start: [1, 1]\ngenerations: 9\nfitness:\n a: 1\n b: 1 / (a - b)", 5, "is infinite"),
        ("fitness:\n a: c\n b: 0", 2, "unknown name 'c'"),
        ("fitness:\n a: 1\n b: \"'x'\"", 3, "not a number"),
        ("fitness: {a: 1, b: 0}\nparameters: {a: 1}", 2, "both a type and a parameter"),
        ("fitness: {a: 1, b: 0}\ntypes: [a, c]", 1, "no type is called 'b'"),
        ("start: [1, 2]\nfitness: [1 if x1 < 0.5 else -1, 0]", 1, "no further than time 0.693"),
        ("payoffs: [[0, 0], [1, 0]]\ngenerations: 5", 1, "generation 1, the mean fitness is 0"),
        ("payoffs: [[-1, -1], [1, 1]]\nmutation: 0.1", 1, "mutation needs fitnesses of 0"),
        ("fitness: [1, 2]\nmutation:\n - [1, 0]\n - [1, 1]", 4, "sums to 2"),
        ("fitness: [1, 2]\nmutation: [[1]]", 2, "1 x 1 for 2 types"),
        ("fitness: [1, 2]\nmutation: 2", 2, "between 0 and 1"),
        ("environment:\n - [1, 1]\n - [1, -2]", 3, "background: 3 works"),
        ("environment: [[1, 2]]\ngenerations: 2", 2, "only 1 row"),
        ("environment: [[1, 2]]\ndynamic: continuous", 2, "remove dynamic"),
        ("fitness: [1, 2]\ndynamic: discrete\ntime: 3", 3, "time is not used"),
        ("fitness: [1, 2]\ncolumn_start: [1, 2]", 2, "without column_payoffs"),
        ("payoffs: [[1, 2]]\ncolumn_payoffs: [[1], [2]]", 2, "the same rows and columns"),
        (f"payoffs: {[[1] * 17] * 17}\nanalyse: true", 2, "more than 16 types"),
        ("fitness: [1, 2]\nstarts: 1000001", 2, "random starts"),
    ],
)
def test_bad_input_names_its_line_and_cause(gtml, write, spec, line, words):
    error = gtml.json("replicate", write("s.yaml", spec), code=2)["error"]
    assert words in error["message"]
    assert (error["file"], error["line"]) == ("s.yaml", line)


def test_a_run_past_the_cap_says_how_far_it_got(replicate, monkeypatch):
    monkeypatch.setattr(limits, "EVALUATIONS", limits.EVALUATIONS._replace(most=20_000))
    assert "of 1000000: " in replicate(CYCLE, "--time", "1e6", code=2)["error"]["message"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--payoffs", "[[0, 6, -4], [-3, 0, 5], [-1, 3, 0]]"], ["unstable", "saddle", "ESS"]),
        (["--payoffs", "[[3, 3, 0.99], [3, 3, 0], [1.04, 5, 1]]", "--generations", 9], ["Nash"]),
        (["--payoffs", "[[1, 0], [0, 1]]", "--column-payoffs", "[[0, 1], [1, 0]]"], ["1 | 2"]),
    ],
)
def test_the_portrait_names_what_it_draws(gtml, tmp_path, flags, words):
    assert gtml("replicate", *flags, "--plot", "p.svg").code == 0
    drawn = (tmp_path / "p.svg").read_text()
    assert all(f"{word} -->" in drawn for word in words)


def test_a_large_report_fits_the_screen(gtml):
    payoffs = np.random.default_rng(0).integers(0, 99, (8, 8)) + 200 * np.eye(8, dtype=int)
    lines = gtml("replicate", "--payoffs", flow(payoffs), "--starts", 20).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert len(lines) < 70
