"""A single map under a PSF, which has all that the scalar solver offers."""

import numpy as np
import pytest
from dense import Dense, spectra
from scipy.ndimage import convolve

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PSF = np.array([[0, 0, 0, 1, 0], [0, 1, 3, 2, 6], [0, 0, 1, 0, 0]]) / 14
RNG = np.random.default_rng(0)
SHAPE = (7, 10)
SMALL = {"psf": PSF, "sigma": RNG.uniform(0.1, 0.4, SHAPE), "mask": RNG.random(SHAPE) > 0.25}


def small_problem(**settings):
    return Dense(SHAPE, SHAPE, [dict(SMALL)], spectra(1), **settings).draw(np.random.default_rng(1))


def test_a_start_is_a_field_before_the_psf():
    dense = small_problem().solve()
    with dense.solver(tolerance=1e-5) as solver:
        cold = solver.solve(initial=0)
        warm = solver.solve(initial=dense.cropped(dense.field))
    assert max(dense.error_of(cold), dense.error_of(warm)) < 1e-5
    assert warm.report["iterations"] < cold.report["iterations"] / 4


def test_samples_scatter_as_the_posterior_does():
    dense, count = small_problem(pad=1).solve(), 400
    with dense.solver(samples=count) as solver:
        result = solver.solve(keep_samples=True)
    std = dense.cropped(dense.std)
    assert np.abs(result.std / std - 1).max() < 4.5 * (2 * count) ** -0.5
    assert (
        np.abs((result.samples.mean(0) - dense.cropped(dense.field)) / std).max() < 4.5 / count**0.5
    )


@pytest.mark.parametrize("pad", [0, 3])
def test_a_simulation_blurs_its_truth(pad):
    with reconstruct.Solver(SHAPE, SHAPE, psf=PSF, sigma=1e-6, power=spectra(1), pad=pad) as solver:
        mock = solver.simulate(mean=2)
    inside = np.s_[1:-1, 2:-2]
    np.testing.assert_allclose(mock.data[inside], convolve(mock.truth, PSF)[inside], atol=1e-5)


def test_a_tilt_passes_through_the_psf():
    tilt = np.tensordot([3, -5], np.indices(np.add(SHAPE, (2, 4))), 1) * 1.0
    inside = np.s_[1:-1, 2:-2]
    dense = small_problem()
    with dense.solver(trend=1, tolerance=1e-7) as solver:
        level = solver.solve().field
        tilted = solver.solve([dense.sets[0]["data"] + convolve(tilt, PSF)[inside]]).field
    np.testing.assert_allclose(tilted - level, tilt[inside], atol=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"fit": "bias,noise", "bias": 1, "sigma": 1},
        {"power": "auto"},
        {"power": "auto", "sigma": "auto"},
    ],
)
def test_fits_come_near_the_true_prior(settings):
    shape = (48, 45)
    known = {"psf": PSF, "power": spectra(1), "bias": 2, "sigma": 0.5}
    with reconstruct.Solver(
        shape, shape, mask=np.hypot(*np.indices(shape) - 15) > 6, **known
    ) as solver:
        mock = solver.simulate()
        best = solver.solve(mock.data)
        result = solver.solve(**settings)
    assert np.std(result.field - mock.truth) < 1.03 * np.std(best.field - mock.truth)
    for name, truth in (("bias", 2), ("noise_factor", 0.5), ("sigma", 0.5)):
        if name in result.report:
            assert abs(result.report[name] - truth) < 3.5 * result.report[name + "_error"] < truth
    if result.power is not None:
        k, power = result.power.T
        assert np.abs(np.log(power * k**2) * power / result.power_error).max() < 3.5
