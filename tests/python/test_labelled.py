"""DataArrays, weights and inverted masks give what plain arrays give."""

import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore:chi2", "ignore:the box is in degrees")
PRIOR = {"power": lambda k: 200 / k, "tolerance": 1e-9}


def labelled(values, **axes):
    coords = {name: (name, at, {"units": unit}) for name, (at, unit) in axes.items()}
    return xr.DataArray(values, coords, tuple(axes), attrs={"units": "K"})


@pytest.fixture
def plane(survey):
    return labelled(survey.data[0], y=(-3.0 * np.arange(10), "km"), x=(500.0 * np.arange(8), "m"))


def test_results_have_the_labels_of_the_data(plane):
    settings = {"sigma": 5, "samples": 2, "keep_samples": True, **PRIOR}
    result = reconstruct.solve(plane, **settings)
    plain = reconstruct.solve(plane.values, (30000, 4000), **settings)
    xr.testing.assert_identical(result.field, plane.copy(data=plain.field).rename("field"))
    xr.testing.assert_identical(result.std, plane.copy(data=plain.std).rename("std"))
    assert result.samples.dims == ("sample", "y", "x")
    nonlinear = reconstruct.solve(plane / 50, 10, sigma=1, model="lognormal", power=lambda k: 1 / k)
    assert (nonlinear.field.attrs, nonlinear.signal.attrs) == ({}, {"units": "K"})


def test_a_solver_follows_the_coordinates_of_each_map(survey, plane):
    on_globe = labelled(
        survey.data[0],
        lat=(np.float32(59.955 + 0.01 * np.arange(10)), "degrees_north"),
        lon=(np.float32((359.95 + 0.02 * np.arange(8)) % 360), "degrees_east"),
    )
    with reconstruct.Solver(plane.shape, sigma=5, **PRIOR) as solver:
        for data, box in ((plane, (30000, 4000)), (on_globe, (0.1, 0.08))):
            result = solver.solve(data)
            plain = reconstruct.solve(data.values, box, sigma=5, **PRIOR)
            np.testing.assert_allclose(result.field, plain.field, atol=1e-2)
            assert result.report["k_max"] == pytest.approx(plain.report["k_max"], rel=1e-3)
    assert "latitude 60" in result.notes[0]


def test_other_grids_are_matched_by_name(survey, plane):
    def field(sigma):
        return reconstruct.solve(plane, sigma=sigma, **PRIOR).field

    sigma = plane.copy(data=survey.sigma[0])
    xr.testing.assert_equal(field(sigma.T), field(sigma.values))
    xr.testing.assert_equal(field(sigma[:, 0]), field(np.repeat(sigma.values[:, :1], 8, 1)))
    with pytest.raises(reconstruct.BadInput, match="differ in the coordinate y"):
        field(sigma[::-1])
    with pytest.raises(reconstruct.BadInput, match="has the dimensions"):
        field(sigma.rename(x="z"))


def test_a_missing_box_is_explained(plane):
    for data, cause in (
        (plane.values, "no coordinates"),
        (plane.drop_vars("x"), "x has no numeric coordinate"),
        (plane.assign_coords(x=np.arange(8) ** 2), "x is not evenly spaced"),
        (plane.assign_coords(x=np.arange(8).astype("M8[D]")), "not in one unit"),
    ):
        with pytest.raises(reconstruct.BadInput, match=f"{cause}.*give box"):
            reconstruct.solve(data, sigma=5)


@pytest.mark.filterwarnings("ignore")
def test_auto_takes_cells_of_size_one_only_for_an_estimated_spectrum():
    data = np.random.default_rng(0).standard_normal((24, 32)).cumsum(0).cumsum(1)
    found = reconstruct.solve(data, auto=True, samples=2)
    np.testing.assert_array_equal(
        found.field, reconstruct.solve(data, (24, 32), auto=True, samples=2).field
    )
    with pytest.raises(reconstruct.BadInput, match="no box"):
        reconstruct.solve(data, auto=True, **PRIOR)


def test_weights_and_inverted_masks(survey):
    def field(**settings):
        return reconstruct.solve(survey.data, survey.box, **PRIOR, **settings).field

    expected = field(sigma=survey.sigma, mask=survey.mask)
    np.testing.assert_allclose(field(weight=survey.mask / survey.sigma**2), expected, atol=1e-7)
    for settings in (
        {"mask": 4 * ~survey.mask, "invert_mask": True},
        {"mask": np.ma.array(np.zeros(survey.mask.shape), mask=~survey.mask), "invert_mask": True},
        {"mask": np.where(survey.mask, 1, np.nan)},
    ):
        np.testing.assert_array_equal(field(sigma=survey.sigma, **settings), expected)
    np.testing.assert_allclose(field(weight=0.25), field(sigma=2), atol=1e-7)
    with pytest.raises(reconstruct.BadInput, match="weight holds -1"):
        field(weight=-np.ones(survey.data.shape))


def test_xarray_is_optional():
    code = "import sys, reconstruct; assert 'xarray' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
