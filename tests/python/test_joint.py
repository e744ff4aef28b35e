"""Responses, data sets and fields, against dense algebra."""

import numpy as np
import pytest
from dense import Dense, spectra

import reconstruct
from reconstruct import Multiplier, Operator

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MAPS, CUBES = [(8, 6), (5, 9)], [(4, 3, 6), (3, 5, 3)]
TOLERANCE = 1e-6
NOISE_POWER = (np.array([0.01, 100]), np.array([3, 0.003]))


def problem(shape, sets, fields=1, amplitude=1.0, **settings):
    """With uneven noise, and a mask, unless a set has its own."""
    rng = np.random.default_rng(1)
    box = np.multiply(shape, (1, 1.3, 0.8)[: len(shape)])
    sets = [
        {"mask": rng.random(shape) > 0.25}
        | ({} if "exposure" in one else {"sigma": rng.uniform(0.1, 0.4, shape)})
        | one
        for one in sets
    ]
    return Dense(shape, box, sets, spectra(fields, amplitude), **settings).draw(rng)


def solved(dense, **settings):
    with dense.solve().solver(tolerance=TOLERANCE, **settings) as solver:
        result = solver.solve()
    assert result.field.shape == dense.cropped(dense.field).shape
    assert dense.error_of(result) < TOLERANCE
    return result


def lopsided_psf(shape):
    return np.random.default_rng(2).random((2, 3, 2)[: len(shape)]) ** 4


def shifted_and_smoothed(k):
    return np.stack([np.exp(1j * k[:, 0]), 1 / (1 + (k**2).sum(1)), 1j * np.sin(k[:, -1])], 1)


def projection(shape, data_shape):
    matrix = np.random.default_rng(3).standard_normal((*data_shape, *shape)) / 5
    return Operator(
        lambda cells: np.tensordot(matrix, cells, len(shape)),
        lambda data: np.tensordot(data, matrix, len(data_shape)),
    )


@pytest.mark.parametrize("shape", MAPS)
@pytest.mark.parametrize("response", ["shear", "polarisation"])
@pytest.mark.parametrize("fields", [1, 2])
def test_responses_of_spin_two(shape, response, fields):
    solved(problem(shape, [{"response": response}], fields))


@pytest.mark.parametrize("shape", MAPS + CUBES)
@pytest.mark.parametrize("response", ["gradient", "velocity"])
def test_vector_responses(shape, response):
    solved(problem(shape, [{"response": response, "bias": 1.5}]))


@pytest.mark.parametrize("shape", MAPS + CUBES)
@pytest.mark.parametrize("settings", [{}, {"mean": 2.5}, {"pad": 1}])
def test_a_lopsided_psf(shape, settings):
    solved(problem(shape, [{"psf": lopsided_psf(shape)}], **settings))


@pytest.mark.parametrize("negate", [1, 3, (1, 2)])
def test_negated_components(negate):
    solved(problem(CUBES[0], [{"response": "gradient", "negate": negate}]))


def test_each_component_has_its_own_noise_and_mask():
    rng, shape = np.random.default_rng(4), (2, *MAPS[0])
    own = {"sigma": rng.uniform(0.05, 1, shape), "mask": rng.random(shape) > 0.3}
    solved(problem(MAPS[0], [{"response": "shear", **own}]))


@pytest.mark.parametrize("shape", MAPS)
def test_a_response_beside_an_instrument_and_correlated_noise(shape):
    one = {"response": "shear", "psf": lopsided_psf(shape), "beam": 1, "noise_power": NOISE_POWER}
    solved(problem(shape, [one], pad=(2, 1)))


@pytest.mark.parametrize("shape", [MAPS[1], CUBES[0]])
@pytest.mark.parametrize("settings", [{}, {"mean": -1.5}, {"pad": 1}])
def test_several_sets_of_one_field(shape, settings):
    sets = [
        {"bias": 2},
        {"bias": -0.8, "beam": 2, "noise_power": NOISE_POWER},
        {"response": "velocity", "negate": 2},
    ]
    solved(problem(shape, sets, **settings))


@pytest.mark.parametrize("shape", [MAPS[0], CUBES[1]])
@pytest.mark.parametrize("mean", ["free", 0.5])
def test_mixes_of_several_fields(shape, mean):
    sets = [{"mix": (1, 0.5, 0)}, {"mix": (0, -1, 2), "beam": 1}, {"mix": (0.3, 0, 1)}]
    solved(problem(shape, sets, 3, mean=mean))


@pytest.mark.parametrize("mix", [(1, 0), (1, -2)])
def test_a_mean_that_the_data_cannot_tell_stays_zero(mix):
    sets = [{"mix": mix}, {"response": "shear", "mix": (1, 1)}]
    assert solved(problem(MAPS[0], sets, 2)).field[1].mean() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [MAPS[1], CUBES[1]])
def test_a_callers_multiplier(shape):
    solved(problem(shape, [{"response": Multiplier(shifted_and_smoothed, 3), "beam": 1}]))


@pytest.mark.parametrize("shape, pad, data_shape", [(MAPS[0], 2, (30,)), (CUBES[1], 0, (2, 5, 3))])
def test_a_callers_operator(shape, pad, data_shape):
    rng = np.random.default_rng(5)
    one = {
        "operator": projection(np.add(shape, pad), data_shape),
        "sigma": rng.uniform(0.1, 0.4, data_shape),
        "mask": rng.random(data_shape) > 0.2,
        "beam": 1,
    }
    for sets, mean in (([one], None), ([{"response": "gradient"}, one], 2.5)):
        result = solved(problem(shape, sets, pad=pad, mean=mean), diagnostics=True)
        np.testing.assert_array_equal(np.isfinite(result.residual[-1]), one["mask"])
        assert result.report["method"] == "cg"


def test_a_wrong_adjoint_is_refused():
    right = projection(MAPS[0], (30,))
    wrong = Operator(right.forward, lambda data: right.adjoint(data)[::-1])
    with pytest.raises(reconstruct.BadInput, match="adjoint"):
        reconstruct.solve(np.ones(30), 9, shape=MAPS[0], operator=wrong, sigma=1, power=spectra(1))


@pytest.mark.parametrize("shape", [MAPS[0], CUBES[1]])
@pytest.mark.parametrize("mixes", [[(1,), (1,), (1,)], [(1, 0), (0.5, 0.5), (0, 1)]])
def test_two_tracers_counts_beside_a_linear_map(shape, mixes):
    sets = [{"exposure": 8, "bias": 1.5}, {"exposure": 20, "bias": 0.7}, {"response": "gradient"}]
    sets = [one | {"mix": mix} for one, mix in zip(sets, mixes, strict=True)]
    dense = problem(shape, sets, len(mixes[0]), amplitude=0.3)
    result = solved(dense)
    assert [one.likelihood for one in result.sets] == ["poisson", "poisson", "gaussian"]
    assert [one.model for one in result.sets] == ["lognormal", "lognormal", "linear"]
    for found, expected in zip(result.signal, dense.signals(dense.field), strict=True):
        np.testing.assert_allclose(found, dense.cropped(expected), atol=1e-4)


def test_a_response_follows_a_nonlinear_model():
    solved(problem(MAPS[1], [{"response": "shear", "model": "lognormal"}], amplitude=0.2))


def test_residuals_and_chi2_by_set_and_component():
    sets = [{"response": "shear", "negate": 2, "mix": (1, 1)}, {"bias": 2, "mix": (0, 1)}]
    dense = problem(MAPS[0], sets, 2)
    result = solved(dense, diagnostics=True)
    assert result.report["chi2"] == pytest.approx(dense.chi2, rel=1e-5)
    assert (result.report["fields"], result.report["data_sets"]) == (2, 2)
    assert result.bands["result"].shape == (2, len(result.bands["k"]))
    for index, (one, model) in enumerate(
        zip(dense.sets, dense.predicted(dense.field), strict=True)
    ):
        residual = np.where(one["mask"], (one["data"] - model) / one["sigma"], np.nan)
        np.testing.assert_allclose(result.residual[index], residual, atol=1e-4)
        by_component = residual.reshape(-1, dense.cells)
        np.testing.assert_allclose(result.sets[index].chi2, np.nansum(by_component**2, 1), 1e-4)
        np.testing.assert_array_equal(result.sets[index].observed, np.isfinite(by_component).sum(1))


@pytest.mark.parametrize(
    "sets, fields",
    [
        ([{"response": "shear"}], 1),
        ([{"mix": (1, 0), "noise_power": NOISE_POWER}, {"response": "shear", "mix": (1, 1)}], 2),
        ([{"operator": projection(MAPS[1], (30,)), "sigma": 0.2, "mask": True}], 1),
        ([{"exposure": 30}, {"response": "gradient", "sigma": 1}], 1),
    ],
)
def test_std_is_that_of_the_posterior(sets, fields):
    dense, count = problem(MAPS[1], sets, fields).solve(), 400
    with dense.solver(samples=count) as solver:
        ratio = solver.solve().std / dense.cropped(dense.std)
    error = (2 * count) ** -0.5
    assert np.abs(ratio - 1).max() < 4.5 * error
    assert abs(ratio.mean() - 1) < 1.5 * error


def test_a_simulation_observes_its_truth_with_the_prior_and_noise_asked_for():
    sets = [
        {"response": "polarisation", "negate": 1},
        {"mix": (1, -2), "psf": lopsided_psf(MAPS[0]), "bias": 2},
    ]
    dense = problem(MAPS[0], sets, 2)
    whites, noises = [], []
    whiten = np.linalg.pinv(dense.root, 1e-10)
    with dense.solver() as solver:
        for seed in range(20):
            mock = solver.simulate(seed=seed)
            whites.append(whiten @ mock.truth.ravel())
            models = dense.predicted(mock.truth.ravel())
            for one, data, model in zip(dense.sets, mock.data, models, strict=True):
                assert np.all(np.isfinite(data) == one["mask"])
                noises.append(((data - model) / one["sigma"])[..., one["mask"]].ravel())
    assert np.var(whites) * dense.cells / (dense.cells - 1) == pytest.approx(1, abs=0.1)
    assert np.mean(np.concatenate(noises) ** 2) == pytest.approx(1, abs=0.1)
