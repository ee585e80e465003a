import math

import numpy as np
import pytest

from gtml_cli.engines import arrays, compiled
from gtml_cli.engines.information import kl_divergence
from gtml_cli.engines.weights import from_masses, reweight
from tests.support import GOLDEN, close, floats


def test_the_update_survives_factors_beyond_floats():
    weights, log_normaliser = reweight(np.log([1 / 3] * 3), np.array([0, 800, 800 + math.log(2)]))
    assert weights.shares == close([0, "1/3", "2/3"])
    assert weights.logs[0] == close(-800 - math.log(3))
    assert log_normaliser == close(800)


def test_kl_matches_the_reference_and_is_infinite_only_off_the_support():
    golden = GOLDEN["information"]
    assert kl_divergence(from_masses(floats(golden["x"])), np.log(floats(golden["y"]))) == close(
        golden["kl_xy_nats"]
    )
    block = np.array([[0, -np.inf], [-np.inf, 0], [-2000, 0]])
    assert kl_divergence(from_masses([1, 0]), block).tolist() == [0, np.inf, 2000]


@pytest.mark.parametrize("shape", [(1, 40), (2, 40), (37, 40), (100, 24), (50, 3)])
def test_running_sums_are_cumulative_sums(shape):
    block = np.random.default_rng(0).integers(9, size=shape).astype(float)
    assert np.array_equal(arrays.running_sums(block, block[0]), block.cumsum(axis=0) + block[0])


def every_primitive(values, rows, copy):
    arrays.store(copy, values)
    return (
        arrays.decay(values),
        arrays.mix(values, rows),
        arrays.at_least(values, -1.0),
        np.array(
            [
                arrays.largest(values),
                arrays.smallest(values),
                arrays.total(values),
                arrays.dot(values, values),
            ]
        ),
        copy,
    )


@pytest.mark.parametrize("size", [1, 3, 4, 7, 1001])
def test_compiled_primitives_agree_with_numpy(size):
    rng = np.random.default_rng(size)
    values, rows = -(680 ** rng.uniform(-1, 1, size)), rng.random((size, 5))
    fast = compiled.compile_loop(every_primitive)(values, rows, np.empty(size))
    plain = every_primitive(values, rows, np.empty(size))
    np.testing.assert_allclose(fast[0], plain[0], rtol=5e-16)
    for ours, numpys in zip(fast, plain, strict=True):
        np.testing.assert_allclose(ours, numpys, rtol=1e-13)


def test_compiled_exp_underflows_to_zero():
    values = np.array([0, -800, -1e300, -np.inf])
    powers = compiled.compile_loop(every_primitive)(values, np.ones((4, 5)), np.empty(4))[0]
    assert powers.tolist() == [1, 0, 0, 0]


def logs_of(values):
    return arrays.log(values)


def test_compiled_log_from_subnormals_to_the_largest_float():
    values = np.concatenate([10 ** np.linspace(-323, 308, 5000), np.linspace(0.5, 2, 5001)])
    np.testing.assert_allclose(compiled.compile_loop(logs_of)(values), np.log(values), rtol=1e-15)
    assert compiled.compile_loop(logs_of)(np.array([0.0, -0.0])).tolist() == [-np.inf] * 2


def test_an_unusable_cache_folder_means_no_cache(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "file" / name)
    assert compiled._cache_folder.__wrapped__() is None
