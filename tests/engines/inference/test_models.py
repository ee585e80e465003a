import numpy as np
import pytest
from scipy import stats

from gtml_cli.engines.inference.models import MODELS

# Each model as scipy has it, with parameters inside its domain and on its edge.
CASES = {
    "bernoulli": (stats.bernoulli, [(0.3,), (0,), (1,)]),
    "binomial": (stats.binom, [(7, 0.3), (3, 0), (3, 1), (0, 0.5)]),
    "poisson": (stats.poisson, [(2.5,), (0,)]),
    "geometric": (stats.geom, [(0.3,), (1,)]),
    "normal": (stats.norm, [(1, 2.5)]),
    "lognormal": (lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)), [(0.4, 0.7)]),
    "student": (stats.t, [(5.5, -1, 2)]),
    "exponential": (lambda rate: stats.expon(scale=1 / rate), [(2.5,)]),
    "gamma": (lambda shape, rate: stats.gamma(shape, scale=1 / rate), [(2.5, 3), (1, 2)]),
    "uniform": (lambda low, high: stats.uniform(low, high - low), [(-1, 3)]),
}


@pytest.mark.parametrize("repeats", [1, 200])
@pytest.mark.parametrize("name", MODELS)
def test_log_densities_are_scipys(name, repeats):
    data = np.tile([-2, -1, 0, 0.5, 1, 2, 3, 7, 40], repeats)
    reference, cases = CASES[name]
    for parameters in cases:
        theirs = reference(*parameters)
        with np.errstate(all="ignore"):
            expected = (getattr(theirs, "logpmf", None) or theirs.logpdf)(data)
            found = MODELS[name].log_density(*np.array(parameters, float))(data)
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("name", MODELS)
def test_draws_have_the_models_moments(name):
    reference, (parameters, *_) = CASES[name]
    draws = MODELS[name].draw(np.random.default_rng(0), *map(float, parameters), 100_000)
    theirs = reference(*parameters)
    assert [draws.mean(), draws.std()] == pytest.approx([theirs.mean(), theirs.std()], rel=0.03)
