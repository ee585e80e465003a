import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from gtml_cli.engines.evolution.continuous import after_time, flow
from gtml_cli.engines.evolution.discrete import after_generations, generations
from gtml_cli.engines.evolution.landscape import Landscape, even_mutation, joined_payoffs


def shares_of(blocks):
    return np.vstack([block.shares for block in blocks])


def random_landscape(seed, sizes, mutation=0.0):
    rng = np.random.default_rng(seed)
    tables = rng.uniform(0.1, 2, (2, sizes[0], sizes[-1]))
    payoffs = joined_payoffs(*tables) if len(sizes) > 1 else tables[0]
    heredity = even_mutation(sizes, mutation) if mutation else None
    landscape = Landscape(sizes, payoffs=payoffs, mutation=heredity)
    return landscape, landscape.random_states(3, rng)


def births_and_means(landscape, x):
    f = landscape.payoffs @ x
    births = x * f if landscape.mutation is None else (x * f) @ landscape.mutation
    return births, np.repeat([x[part] @ f[part] for part in landscape.parts], landscape.sizes)


CASES = [((4,), 0), ((4,), 0.05), ((2, 3), 0), ((2, 3), 0.05)]


@pytest.mark.parametrize(("sizes", "mutation"), CASES)
def test_continuous_time_matches_the_plain_equation(sizes, mutation):
    landscape, starts = random_landscape(0, sizes, mutation)

    def change(time, x):
        births, means = births_and_means(landscape, x)
        return births - x * means

    ends = [solve_ivp(change, (0, 5), x, "DOP853", rtol=1e-12, atol=1e-14).y[:, -1] for x in starts]
    assert shares_of(flow(landscape, starts[0], 5, 10))[-1] == pytest.approx(ends[0], abs=1e-9)
    assert after_time(landscape, starts, 5)[0] == pytest.approx(np.array(ends), abs=1e-6)


@pytest.mark.parametrize(("sizes", "mutation"), CASES)
def test_generations_match_the_plain_recurrence_compiled_or_not(sizes, mutation):
    landscape, starts = random_landscape(1, sizes, mutation)
    expected = [starts[0]]
    for _ in range(200):
        expected.append(np.divide(*births_and_means(landscape, expected[-1])))
    for compile_after in 0, None:
        found = shares_of(generations(landscape, starts[0], 200, compile_after))
        assert found == pytest.approx(np.array(expected), abs=1e-12)
    assert after_generations(landscape, starts, 200)[0][0] == pytest.approx(expected[-1], abs=1e-12)


def test_mutants_appear_from_nothing_but_only_where_mutation_leads():
    fitness = np.array([1.0, 2.0, 9.0])
    mutation = np.array([[0.9, 0.1, 0], [0.2, 0.8, 0], [0.1, 0.1, 0.8]])
    landscape = Landscape((3,), payoffs=np.tile(fitness[:, None], 3), mutation=mutation)
    numbers = expm(20 * fitness[:, None] * mutation)[0] * [1, 1, 0]
    final = shares_of(flow(landscape, np.array([1.0, 0, 0]), 20, 10))[-1]
    assert final == pytest.approx(numbers / numbers.sum(), abs=1e-9)
    assert final[2] == 0


@pytest.mark.parametrize("seed", range(10))
def test_paths_stay_on_the_simplex_ignore_column_constants_and_climb_if_symmetric(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 7)
    payoffs, start = rng.integers(0, 9, (size, size)) + 0.5, rng.dirichlet(np.ones(size))

    def path(matrix):
        return shares_of(flow(Landscape((size,), payoffs=matrix), start, 10, 50))

    shifted = path(payoffs - rng.integers(0, 10**9, size))
    assert shifted == pytest.approx(path(payoffs), abs=1e-9)
    assert shifted.min() >= 0
    assert shifted.sum(axis=1) == pytest.approx(1, abs=1e-14)
    symmetric = payoffs + payoffs.T
    discrete = shares_of(generations(Landscape((size,), payoffs=symmetric), start, 50))
    for shares in path(symmetric), discrete:
        assert np.diff(np.vecdot(shares, shares @ symmetric)).min() > -1e-10


@pytest.mark.parametrize("scale", [1, 1e5], ids=["explicit", "handed over as stiff"])
def test_large_systems_follow_the_logistic_curve(scale):
    """Two kinds of type, each worse off among its own kind, where every pair differs alike."""
    kinds = np.arange(80) % 2
    landscape = Landscape((80,), payoffs=scale * (kinds[:, None] != kinds))
    starts = np.array([np.where(kinds, share, 1 - share) / 40 for share in (0.1, 0.3)])
    times = np.linspace(0, 5, 11)
    # d/dt of u = (1 - 2 x)^2 is -u (1 - u).
    lead = [
        np.sqrt(u * np.exp(-scale * times) / (1 - u + u * np.exp(-scale * times)))
        for u in (0.64, 0.16)
    ]
    expected = (1 - np.array(lead)) / 2
    assert shares_of(flow(landscape, starts[0], 5, 10)) @ kinds == pytest.approx(
        expected[0], abs=1e-9
    )
    assert after_time(landscape, starts, 5)[0] @ kinds == pytest.approx(expected[:, -1], abs=1e-6)


def test_a_path_is_the_same_in_one_block_or_many(monkeypatch):
    landscape, starts = random_landscape(2, (4,))
    whole = shares_of(flow(landscape, starts[0], 5, 100))
    monkeypatch.setattr("gtml_cli.engines.evolution.continuous._BLOCK_CELLS", 28)
    assert shares_of(flow(landscape, starts[0], 5, 100)) == pytest.approx(whole, abs=1e-10)


@pytest.mark.parametrize("compile_after", [0, None])
def test_log_odds_keep_doubling_once_a_share_underflows(compile_after):
    coordination = Landscape((2,), payoffs=np.eye(2))
    *_, last = generations(coordination, np.array([2 / 3, 1 / 3]), 40, compile_after)
    assert last.logs[-1] == pytest.approx([0, -(2**40) * np.log(2)])
