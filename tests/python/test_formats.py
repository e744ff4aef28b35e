"""Files as NumPy, h5py and astropy write them give the clean result, or a message."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore:chi2")
PRIOR = "--power-law 200,-1 --sigma 5 --tolerance 1e-9"


@pytest.fixture
def assert_reads(program):
    def check(words, data, box):
        log = program(f"{PRIOR} --output out.npy --input {words}")
        expected = reconstruct.solve(data, box, power=lambda k: 200 / k, sigma=5, tolerance=1e-9)
        np.testing.assert_allclose(np.load("out.npy"), expected.field, atol=1e-6)
        return log

    return check


@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", ">f4", "<f2", ">f2", ">i2", "<i8", "i1", "<u4", "?"]
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy(survey, assert_reads, dtype, order):
    data = (abs(survey.data) if "u" in dtype else survey.data).astype(dtype)
    np.save("a.npy", np.asarray(data[None, :, None], order=order))
    assert_reads("a.npy --box 6,12,10", data, survey.box)


def test_a_large_fortran_array_and_a_flat_one(survey, assert_reads):
    data = np.random.default_rng(1).standard_normal((150, 171, 170)).astype("f4")  # two windows
    np.save("a.npy", np.asfortranarray(data))
    assert_reads("a.npy --box 150", data, 150)
    np.save("flat.npy", survey.data.ravel())
    assert_reads("flat.npy --box 9 --shape 6x10x8", survey.data, 9)


def test_hdf5(survey, assert_reads, program):
    with h5py.File("one.h5", "w") as file:
        file.create_dataset(
            "run/kappa", data=np.repeat(survey.data, 4, 2), compression="lzf", shuffle=True
        )
        file["x"] = np.arange(8)
        file.create_group("user_params").attrs["BOX_LEN"] = 12
    assert "'BOX_LEN' of /user_params, in Mpc" in assert_reads(
        "one.h5", np.repeat(survey.data, 4, 2), (12, 20, 64)
    )
    with h5py.File("one.h5", "a") as file:
        file["gamma"] = survey.data
    assert "/gamma (6x10x8), /run/kappa (6x10x32)" in program(f"{PRIOR} --input one.h5", 2)

    with h5py.File("a.mat", "w", userblock_size=512) as file:
        for name, value in {"cube": survey.data, "box": np.array([survey.box], float)}.items():
            file[name] = value.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    assert_reads("a.mat", survey.data, survey.box)


def test_fits(survey, assert_reads, program):
    data = np.where(survey.mask, survey.data, np.nan)
    image = fits.ImageHDU(np.where(survey.mask, 4 * survey.data - 8, -999).astype("i2"), name="SCI")
    image.header.update(BSCALE=0.25, BZERO=2, BLANK=-999)
    for name in ("a[1].fits", "a.fits.gz"):
        fits.HDUList([fits.PrimaryHDU(), image, fits.ImageHDU(survey.data, name="ALL")]).writeto(
            name
        )
        assert_reads(f"'{name}' --box 9", data, 9)
    assert_reads("a.fits.gz:all --box 9", survey.data, 9)
    assert "1 SCI, 2 ALL" in program(f"{PRIOR} --input a.fits.gz:none", 2)
    fits.CompImageHDU((4 * survey.data).astype("i4")).writeto("tiled.fits")
    assert_reads("tiled.fits --box 9", 4 * survey.data, 9)


def test_world_coordinates_give_the_box_and_reach_the_output(survey, assert_reads, program):
    header = fits.Header(
        {
            "CTYPE1": "RA---TAN",
            "CTYPE2": "DEC--TAN",
            "CDELT1": -2.0,
            "CDELT2": 3.0,
            "CRVAL1": 150.0,
            "CRPIX1": 4.5,
            "CRPIX2": 5.5,
            "CTYPE3": "FREQ",
            "CDELT3": 1e6,
            "CUNIT3": "Hz",
        }
    )
    fits.writeto("map.fits", survey.data[:1], header)
    assert "world coordinates, in rad" in assert_reads(
        "map.fits", survey.data[0], np.radians([30, 16])
    )
    program(f"{PRIOR} --input map.fits --samples 2 --keep-samples --output out.fits")
    with fits.open("out.fits") as out:
        out.verify("exception")
        np.testing.assert_array_equal(out[0].data[0], np.load("out.npy"))
        assert WCS(out["STD"].header).wcs.compare(WCS(fits.getheader("map.fits")).wcs)
        assert out["SAMPLES"].data.shape == (2, 1, 10, 8)
        assert out["HISTORY"].data["iteration"][-1] == out[0].header["REC ITERATIONS"]
    fits.writeto("cube.fits", survey.data, header)
    assert "not all in one stated unit" in program(f"{PRIOR} --input cube.fits", 2)


def test_each_input_in_another_format(survey, program):
    np.save("data.npy", survey.data)
    fits.writeto("mask.fits", survey.mask.astype("u1"))
    with h5py.File("noise.h5", "w") as file:
        file["rms"] = survey.sigma
    power = (survey.k, survey.power)
    with h5py.File("whole.h5", "w") as file:
        file.update(data=survey.data, mask=survey.mask, sigma=survey.sigma, power=np.array(power).T)
    program("--input whole.h5 --box 9")
    with h5py.File("whole.rec.h5") as file:
        expected = file["field"][()]
    for table in (np.array(power), np.array(power).T):
        np.save("power.npy", table)
        program("--input data.npy --mask mask.fits --sigma noise.h5 --power power.npy --box 9")
        with h5py.File("data.rec.h5") as file:
            np.testing.assert_array_equal(file["field"], expected)


def test_a_simulation_in_each_format_solves_alike(program):
    for ending in ("h5", "fits", "npy"):
        program(f"simulate --shape 20x30 --box 2,3 {PRIOR} --holes 0.3 --output a.{ending}")
    program("--input a.h5 --output h5.npy")
    program("--input a.fits --output fits.npy")
    program("--input a.npy --box 2,3 --sigma a.sigma.npy --power a.power.npy --output npy.npy")
    for name in ("fits", "npy"):
        np.testing.assert_array_equal(np.load(f"{name}.npy"), np.load("h5.npy"))
    assert np.load("h5.history.npy")["iteration"][0] == 1
    assert not list(Path().glob("*.part-*"))


def test_what_would_be_misread_is_refused(survey, program):
    def refusal(name):
        return program(f"{PRIOR} --box 1 --input {name}", 2)

    np.save("complex.npy", survey.data * 1j)
    assert "complex numbers" in refusal("complex.npy")
    np.save("records.npy", np.zeros((4, 4), [("a", "f8")]))
    assert "records" in refusal("records.npy")
    np.savez("many.npz", survey.data, survey.data)
    assert "/arr_0 (6x10x8), /arr_1 (6x10x8)" in refusal("many.npz")
    np.save("flat.npy", survey.data.ravel())
    assert "--shape" in refusal("flat.npy")
    assert "as many cells" in refusal("flat.npy --shape 7x7")
    np.save("cut.npy", survey.data)
    fits.writeto("cut.fits", np.tile(survey.data, 9))
    for name, cause in (("cut.npy", "truncated"), ("cut.fits", "cut short")):
        Path(name).write_bytes(Path(name).read_bytes()[:-3500])
        assert cause in refusal(name)
