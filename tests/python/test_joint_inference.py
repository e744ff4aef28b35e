"""Fits and B modes, on simulations of several data sets and fields."""

import numpy as np
import pytest
from dense import Dense, spectra

from reconstruct import DataSet, Solver, StoppedEarly, solve

SHAPE = (40, 45)
MASK = np.hypot(*np.indices(SHAPE) - 15) > 6
SIGMA = np.random.default_rng(0).uniform(0.2, 0.4, SHAPE)


def new_solver(data, fields=1, **settings):
    defaults = {"sigma": SIGMA, "mask": MASK, "fields": fields, "power": spectra(fields)}
    return Solver(SHAPE, SHAPE, data=data, **defaults | settings)


def assert_within_errors(found, error, truth):
    assert abs(found - truth) < 3.5 * error < 0.3 * abs(truth)


@pytest.mark.filterwarnings("ignore:the data cannot tell the mean")
def test_cross_spectra_are_estimated():
    k = np.array([0.01, 100])
    power = (k, *np.outer([1, -0.9, 2], k**-2.0))
    sets = [DataSet(response="shear", mix=(1, 0)), DataSet(mix=(0.5, 1))]
    with new_solver(sets, 2, power=power) as solver:
        result = solver.solve(solver.simulate().data, power="auto")
        truth = np.outer(result.power[:, 0] ** -2.0, [1, -0.9, 2])
        deviations = (result.power[:, 1:] - truth) / result.power_error
        assert np.abs(deviations).max() < 4
        assert np.median(result.power_error / np.abs(truth)) < 0.3
        again = solver.solve(power=result.power)
    assert np.std(again.field - result.field) < 2e-3 * np.std(result.field)


@pytest.mark.filterwarnings("ignore:chi2")
def test_each_set_has_its_bias_and_noise_fitted():
    sets = [DataSet(bias=2, sigma=1.5 * SIGMA), DataSet(response="shear", bias=0.7)]
    with new_solver(sets) as solver:
        data = solver.simulate().data
        sets = [DataSet(data[0]), DataSet(data[1], response="shear")]
        result = solver.solve(sets, fit="bias,noise")
    for found, bias, factor in zip(result.sets, (2, 0.7), (1.5, 1), strict=True):
        assert_within_errors(found.bias, found.bias_error, bias)
        assert_within_errors(found.noise_factor, found.noise_factor_error, factor)
        assert found.sigma is None


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "shape, observed, slope, second, mean",
    [
        ((13, 14), 0.8, -3, {"response": "shear"}, 0),
        ((13, 14), 0.8, -3, {"beam": 1}, 500),
        ((13, 14), 0.8, -3, {"sigma": 2}, 2.5),
        ((24, 25), 0.15, -4, {"sigma": 0.2}, 0),
    ],
)
def test_biases_and_noises_maximise_the_dense_likelihood(shape, observed, slope, second, mean):
    rng = np.random.default_rng(1)
    sets = [{"bias": 2, "sigma": 1.5}, {"bias": 0.7, "sigma": 0.6} | second]
    sets = [one | {"mask": rng.random(shape) < observed} for one in sets]
    k = np.array([0.01, 100])
    power = (k, k[:, None, None] ** slope)
    Dense(shape, shape, sets, power, mean=mean).draw(rng)
    dense = Dense(shape, shape, [one | {"bias": 1, "sigma": 1} for one in sets], power)
    with dense.solver(fit="bias,noise") as solver:
        result = solver.solve()
    errors = []
    for one, found in zip(dense.sets, result.sets, strict=True):
        one |= {"bias": found.bias, "sigma": found.noise_factor}
        errors += [found.bias_error / found.bias, found.noise_factor_error / found.noise_factor]
    slopes, information = dense.likelihood_of_factors()
    covariance = np.linalg.inv(information)
    # Twelve mocks add 1/12 to each variance. The priors are flat in the factors.
    assert (slopes + 1) @ covariance @ (slopes + 1) < 13 / 12
    np.testing.assert_allclose(errors, np.sqrt(np.diag(covariance) * 13 / 12), rtol=0.25)
    assert result.report["fit_rounds"] <= 8


def pulls_of_spectra(result, covariance, slope):
    """Of ln P, and of each cross spectrum. The errors grow with the fitted powers."""
    rows, columns = np.triu_indices(len(covariance))
    found, truth = (
        result.power[:, 1:],
        np.outer(result.power[:, 0] ** slope, covariance[rows, columns]),
    )
    ratio = (found / np.where(rows == columns, truth, 1))[:, rows == columns]
    crossed = (found - truth) * (ratio[:, rows] * ratio[:, columns]) ** 0.25
    logs = np.log(ratio)[:, rows] * found
    return np.where(rows == columns, logs, crossed) / result.power_error.reshape(found.shape)


BINS = [DataSet(response="shear", mix=mix, sigma=8 * SIGMA) for mix in np.eye(3)]
SPARSE = np.random.default_rng(1).random(SHAPE) < 0.15


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "sets, covariance, slope, most_rounds",
    [
        (BINS, [[1, 1.2, 1.2], [1.2, 2, 2.2], [1.2, 2.2, 3]], -2, 6),
        ([DataSet(response="polarisation", sigma=SIGMA / 4)], [[1, 0], [0, 0.01]], -2, 6),
        ([DataSet(response="shear", mask=SPARSE)], [[1]], -4, 8),
    ],
    ids=["noisy tomography", "faint B", "sparse"],
)
def test_spectra_scatter_by_their_errors(sets, covariance, slope, most_rounds):
    k, covariance = np.array([0.01, 100]), np.array(covariance)
    power = (k, k[:, None, None] ** slope * covariance)
    pulls, losses = [], []
    with new_solver(sets, len(covariance)) as solver:
        for seed in range(4):
            mock = solver.simulate(power=power, seed=seed)
            best, result = solver.solve(mock.data), solver.solve(power="auto")
            assert result.report["fit_rounds"] <= most_rounds
            pulls.append(pulls_of_spectra(result, covariance, slope))
            losses.append(np.std(result.field - mock.truth) / np.std(best.field - mock.truth))
    assert 0.6 < np.sqrt(np.mean(np.square(pulls))) < 1.4
    assert np.mean(losses) < 1.04


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("response, slope, sigma", [("shear", -2, 0.5), ("gradient", -3, 0.3)])
def test_auto_needs_only_the_data_of_a_cut_out(response, slope, sigma):
    k = np.array([0.01, 100])
    known = {"response": response, "sigma": sigma, "power": (k, k**slope)}
    with Solver((128, 128), 128, **known) as solver:
        mock = solver.simulate()
    data, truth = mock.data[:, :40, :45], mock.truth[:40, :45]
    best = solve(data, SHAPE, pad=24, **known)
    result = solve(data, response=response, auto=True, samples=0)
    assert np.std(result.field - truth) < 1.1 * np.std(best.field - truth)
    assert_within_errors(result.sets[0].sigma, result.sets[0].sigma_error, sigma)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_fit_cancelled_while_it_measures_its_information_resumes_to_the_same_bits():
    rng, shape, k = np.random.default_rng(2), (20, 21), np.array([0.01, 100])
    sets = [DataSet(mask=rng.random(shape) < 0.2, bias=bias) for bias in (2, 1)]
    rounds = []
    with Solver(shape, shape, data=sets, sigma=0.5, power=(k, k**-4)) as solver:
        solver.set(data=solver.simulate().data, fit="bias,noise")
        whole = solver.solve(progress=lambda now: rounds.append(now.fit_round))
        left = iter(range(np.count_nonzero(rounds) - 5, -1, -1))
        with pytest.raises(StoppedEarly):
            solver.solve(progress=lambda _: not next(left), checkpoint="state", resume=True)
        resumed = solver.solve(progress=None)
    np.testing.assert_array_equal(resumed.field, whole.field)
    assert resumed.sets[1].bias_error == whole.sets[1].bias_error


def test_a_fill_value_is_seen_in_any_component():
    with new_solver([DataSet(), DataSet(response="shear")]) as solver:
        data = solver.simulate().data
        data[1][1, 30:34, 30:34] = -999
        with pytest.warns(UserWarning) as notes:
            solver.solve(data)
    (note,) = [str(each.message) for each in notes if "-999" in str(each.message)]
    assert "16 cells" in note
    assert "data set 2" in note


def test_one_sets_sigma_is_estimated():
    with new_solver([DataSet(), DataSet(response="gradient", sigma=0.8)]) as solver:
        data = solver.simulate().data
        sets = [DataSet(data[0]), DataSet(data[1], response="gradient", sigma="auto")]
        known, unknown = solver.solve(sets).sets
    assert known.sigma is None
    assert_within_errors(unknown.sigma, unknown.sigma_error, 0.8)


def test_a_plain_map_has_one_set_too():
    with new_solver(None, bias=2) as solver:
        result = solver.solve(solver.simulate().data, bias=1, fit="bias")
    (only,) = result.sets
    assert (only.bias, only.b_mode) == (result.report["bias"], None)


def test_b_modes_show_a_wrong_sign():
    with new_solver(None, response="shear") as solver:
        g1, g2 = solver.simulate().data
        right = solver.solve((g1, g2))
        assert_within_errors(right.sets[0].b_mode, right.sets[0].b_mode_error, 1)
        with pytest.warns(UserWarning) as notes:
            wrong = solver.solve((g1, -g2))
        assert any("negate" in str(note.message) for note in notes)
        assert wrong.sets[0].b_mode > 2
        mended = solver.solve(negate=2)
    np.testing.assert_allclose(mended.field, right.field, atol=1e-9)
    assert mended.notes == right.notes == []
