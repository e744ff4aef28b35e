"""Fits and B modes, on simulations of several data sets and fields."""

import numpy as np
import pytest
from dense import spectra

from reconstruct import DataSet, Solver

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
