"""FITS files as astropy writes them: coordinates, beams, units, extensions and compression."""

import gzip
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.nddata import CCDData, StdDevUncertainty, VarianceUncertainty
from astropy.table import Table
from astropy.wcs import WCS

pytestmark = pytest.mark.filterwarnings("ignore::astropy.wcs.FITSFixedWarning")
SHAPE = (12, 16)
DATA = np.random.default_rng(0).normal(size=SHAPE)
PRIOR = "--power-law 1e-7,0"
TAN = {"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CRVAL1": 30.0, "CRVAL2": -40.0}
CENTRED = {"CRPIX1": 8.5, "CRPIX2": 6.5}
STEPS = {"CDELT1": -0.01, "CDELT2": 0.02}
SKY = TAN | CENTRED | STEPS
CAR = {"CTYPE1": "RA---CAR", "CTYPE2": "DEC--CAR", "CRPIX2": 2750.0} | STEPS
SIP = (
    TAN
    | {"CTYPE1": "RA---TAN-SIP", "CTYPE2": "DEC--TAN-SIP", "CD1_1": -0.01, "CD2_2": 0.01}
    | {"CRPIX1": 1.0, "CRPIX2": 1.0, "A_ORDER": 2, "B_ORDER": 2}
    | {"A_2_0": 1e-3, "A_1_1": 5e-4, "B_0_2": -2e-3}
)
FREQUENCY = {"CTYPE3": "FREQ", "CUNIT3": "MHz", "CDELT3": 2.0, "CRVAL3": 1400.0}


def save(name, keywords, data=DATA):
    fits.writeto(name, data, fits.Header(keywords), overwrite=True)


@pytest.fixture
def solve(program):
    """Returns the output's attributes and field, and the log."""

    def run(words, noise="--sigma 1"):
        log = program(f"{PRIOR} {noise} --output out.h5 --input {words}")
        with h5py.File("out.h5") as file:
            return dict(file.attrs, field=file["field"][()], log=log)

    return run


@pytest.fixture
def refusal(program):
    return lambda words, noise="--sigma 1": program(f"{PRIOR} {noise} --input {words}", 2)


@pytest.fixture
def values_of(program):
    """Without a prior to speak of, the field is the data."""

    def run(words):
        program(f"--box 1 --power-law 1e9,0 --sigma 1e-3 --output out.npy --input {words}")
        return np.load("out.npy")

    return run


def astropy_box(wcs, shape=SHAPE):
    y, x = (np.array(shape) - 1) / 2
    ends = wcs.pixel_to_world([x, x, x - 0.01, x + 0.01], [y - 0.01, y + 0.01, y, y])
    return ends[::2].separation(ends[1::2]).rad / 0.02 * shape


@pytest.mark.parametrize(
    "keywords",
    [
        SKY,
        CAR,
        SKY | {"CRPIX1": -2000.0},
        SKY | {"CRVAL1": 0.0, "CROTA2": 33.0},
        SKY | {"CTYPE1": "GLON-ZEA", "CTYPE2": "GLAT-ZEA", "CRVAL2": 90.0},
        SKY | {"CUNIT1": "arcmin", "CUNIT2": "DEGREE"},
        TAN | CENTRED | {"PC1_1": -0.01, "PC2_2": 0.02},
        SKY | {"PC1_1": 0.6, "PC1_2": -1.6, "PC2_1": 0.4, "PC2_2": 0.6},
        TAN | CENTRED | {"CD1_1": -0.006, "CD1_2": 0.016, "CD2_1": 0.008, "CD2_2": 0.012},
        CAR | {"CTYPE1": "DEC--CAR", "CTYPE2": "RA---CAR", "CRPIX1": 5000.0, "CRPIX2": 0.0},
        SIP,
        TAN | {"CD1_1": -0.01, "CD2_2": 0.01, "PV1_1": 1.02, "PV2_1": 0.97, "PV1_7": 0.1},
    ],
)
def test_the_box_is_astropys(solve, keywords):
    save("a.fits", keywords)
    expected = astropy_box(WCS(fits.getheader("a.fits")))
    np.testing.assert_allclose(solve("a.fits")["box"], expected, rtol=2e-7)


def test_near_the_reference_point_the_box_is_the_headers(solve):
    save("a.fits", TAN | STEPS)
    np.testing.assert_array_equal(solve("a.fits")["box"], np.radians([0.02, 0.01]) * SHAPE)


@pytest.mark.parametrize(
    ("keywords", "narrowing"),
    [
        (SKY | {"CDELT1": "-0.01", "CDELT2": "2.0D-2"}, 1),
        (SKY | {"CPDIS1": "Lookup", "CPDIS2": "Lookup", "DP1": "EXTVER: 1"}, 1),
        (SKY | {"CTYPE1": "RA---", "CTYPE2": "DEC--", "CRVAL2": 60.0}, 0.5),
        (CAR | {"CRPIX1": 25000.0, "CRPIX2": 3006.5}, 0.5),
    ],
)
def test_headers_that_bend_the_standard(solve, keywords, narrowing):
    save("a.fits", keywords)
    expected = np.radians([0.02, 0.01 * narrowing]) * SHAPE
    np.testing.assert_allclose(solve("a.fits")["box"], expected, rtol=1e-8)


def test_axes_of_one_cell_do_not_matter(solve):
    broken = {"CTYPE3": "VELO-F2V", "CUNIT3": "furlong", "CDELT3": 0.0, "CTYPE4": "STOKES"}
    save("a.fits", SKY | broken, DATA[None, None])
    np.testing.assert_array_equal(solve("a.fits")["box"], np.radians([0.02, 0.01]) * SHAPE)


@pytest.mark.parametrize(
    ("units", "box"),
    [
        (("Mpc/h", "Mpc/h"), (0.24, 0.16)),
        (("km", "m"), (0.24e-3, 0.16)),
        (("arcsec", "arcminutes"), np.radians([0.24 / 60, 0.16 / 3600])),
        (("rad/m2", "rad/m2"), (0.24, 0.16)),
    ],
)
def test_linear_axes(solve, units, box):
    save("a.fits", STEPS | {"CUNIT1": units[0], "CUNIT2": units[1]})
    np.testing.assert_allclose(solve("a.fits")["box"], box, rtol=1e-12)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        (SKY | FREQUENCY, "6e+06 Hz x 0.0041888 rad x 0.0027925 rad"),
        (SKY | {"CTYPE3": "FDEP", "CUNIT3": "rad/m2", "CDELT3": 5.0}, "15 rad/m2"),
        (STEPS | {"CDELT3": 1.0}, "not all in one stated unit"),
        (TAN | FREQUENCY, "no CDELT2"),
        (SKY | FREQUENCY | {"CTYPE1": "RA---XYZ", "CTYPE2": "DEC--XYZ"}, "XYZ"),
    ],
)
def test_a_box_that_is_not_certain_is_asked_for(refusal, keywords, cause):
    save("a.fits", keywords, np.stack([DATA] * 3))
    assert cause in refusal("a.fits")


def test_unequal_or_skewed_cells_get_a_note(solve):
    save("a.fits", CAR)
    assert not re.search("varies|skewed", solve("a.fits")["log"])
    save("a.fits", CAR | {"CDELT2": 2.0, "CRPIX2": 31.5})
    change = 1 - np.cos(np.radians(61)) / np.cos(np.radians(50))
    assert f"varies by up to {100 * change:.0f}%" in solve("a.fits")["log"]
    save("a.fits", TAN | {"CD1_1": 0.01, "CD1_2": 0.01 * np.tan(np.radians(7)), "CD2_2": 0.01})
    assert "skewed by 7 degrees" in solve("a.fits")["log"]


def test_grids_must_lie_where_the_data_do(solve, refusal):
    save("a.fits", SKY | FREQUENCY, DATA[None])
    as_matrix = TAN | {"CRPIX1": 8.52, "CRPIX2": 6.5, "CD1_1": -0.01, "CD2_2": 0.02}
    for same in (SKY, as_matrix, {}, WCS(naxis=2).to_header()):
        save("mask.fits", same, np.ones(SHAPE))
        solve("a.fits --mask mask.fits")
    for change, cause in (
        ({"CRPIX1": 11.5}, "up to 3 cells"),
        ({"CDELT1": 0.01}, "up to 15 cells"),
        ({"CTYPE1": "GLON-TAN", "CTYPE2": "GLAT-TAN"}, "GLON-TAN"),
    ):
        save("mask.fits", SKY | change, np.ones(SHAPE))
        assert cause in refusal("a.fits --box 1 --mask mask.fits")
    save("cube.fits", SKY | FREQUENCY, np.stack([DATA] * 3))
    save(
        "same.fits",
        SKY | FREQUENCY | {"CUNIT3": "Hz", "CDELT3": 2e6, "CRVAL3": 14e8},
        np.ones((3, *SHAPE)),
    )
    solve("cube.fits --box 1 --mask same.fits")
    save("other.fits", SKY | FREQUENCY | {"CRVAL3": 1404.0}, np.ones((3, *SHAPE)))
    assert "up to 2 cells" in refusal("cube.fits --box 1 --mask other.fits")


@pytest.mark.parametrize(
    "keywords",
    [
        CAR | {"CDELT2": 0.5, "CRPIX2": 100.0},
        SKY | {"CROTA2": 33.0},
        SKY | {"PC1_2": 0.5, "PC2_1": -0.125},
        SIP,
    ],
)
def test_coordinates_follow_a_slice(program, keywords):
    other = {"CTYPE1A": "X", "CDELT1A": 5.0}
    save("a.fits", keywords | FREQUENCY | other, np.stack([DATA] * 3))
    save("mask.fits", keywords, np.ones(SHAPE))
    grids = "--input 'a.fits[2,7:1:-1,3::2]' --mask 'mask.fits[7:1:-1,3::2]'"
    program(f"{PRIOR} --sigma 1 {grids} --output out.fits")
    data, header = fits.getdata("out.fits", header=True)
    assert data.shape == (6, 7)
    y, x = np.indices(data.shape)
    whole = fits.getheader("a.fits")
    on_sky = WCS(header, naxis=2).pixel_to_world(x, y)
    expected = WCS(whole, naxis=2).pixel_to_world(3 + 2 * x, 7 - y)
    assert on_sky.separation(expected).deg.max() < 1e-10
    assert header["CRVAL3"] + (1 - header["CRPIX3"]) * header["CDELT3"] == 1406
    assert (2 - header["CRPIX1A"]) * header["CDELT1A"] == 6 * 5
    box = astropy_box(WCS(header, naxis=2), data.shape)
    np.testing.assert_allclose([header["RECBOX1"], header["RECBOX2"]], box, rtol=1e-5)


def test_slices_must_agree(solve, refusal):
    save("a.fits", SKY | FREQUENCY, np.stack([DATA, 0 * DATA + 2]))
    assert solve("'a.fits[0]'", "--sigma 'a.fits[1]'")["noise_rms"] == pytest.approx(2)
    assert "up to 4 cells" in refusal("'a.fits[0,:,:8]'", "--sigma 'a.fits[1,:,4:12]'")


@pytest.mark.parametrize(
    ("keywords", "widths"),
    [
        (TAN | STEPS | {"BMAJ": 0.03}, (0.03, 0.03)),
        (CAR | {"BMAJ": 0.03, "BMIN": 0.03, "BPA": 17.0}, (0.03, 0.03)),
        (SKY | {"BMAJ": 0.04, "BMIN": 0.02, "BPA": 0.0}, (0.04, 0.02)),
        (SKY | {"BMAJ": 0.04, "BMIN": 0.02, "BPA": -90.0}, (0.02, 0.04)),
    ],
)
def test_a_beam_is_noted_and_applied_on_request(solve, keywords, widths):
    save("a.fits", keywords)
    plain = solve("a.fits")
    np.testing.assert_array_equal(plain["field"], solve("a.fits --beam 0")["field"])
    option = re.search(r"BMAJ.*; --beam (\S+) applies it", plain["log"])[1]
    np.testing.assert_allclose(
        np.array(option.split(","), float) / np.radians(widths), 1, rtol=1e-6
    )
    applied = solve("a.fits --beam header")
    np.testing.assert_array_equal(applied["field"], solve(f"a.fits --beam {option}")["field"])
    assert "BMAJ" not in applied["log"]


def test_a_beam_follows_the_grid(solve, refusal):
    turned = SKY | {"CROTA2": 30.0, "BMAJ": 0.04, "BMIN": 0.02}
    up = SkyCoord(30, -40, unit="deg").position_angle(WCS(turned).pixel_to_world(7.5, 6.5)).deg
    save("a.fits", turned | FREQUENCY | {"BPA": up}, np.stack([DATA] * 3))
    assert "--beam 0,4,1 applies it" in solve("a.fits --box 3,24,8")["log"]
    save("a.fits", turned | {"BPA": -up})
    message = refusal("a.fits --beam header")
    assert "rotated" in message
    assert f"--beam {np.radians(np.sqrt(0.04 * 0.02)):.7g} is round" in message
    save("a.fits", {"BMAJ": 0.04})
    assert "no world coordinates" in refusal("a.fits --box 1 --beam header")
    save("a.fits", SKY)
    assert "keyword BMAJ" in refusal("a.fits --beam header")


def test_the_unit_reaches_the_images_that_have_it(program):
    def units(words):
        program(f"{PRIOR} --sigma 1 --input a.fits --output out.fits {words}")
        with fits.open("out.fits") as out:
            return {unit.name: unit.header["BUNIT"] for unit in out if "BUNIT" in unit.header}

    save("a.fits", SKY | {"BUNIT": "Jy/beam"})
    assert units("--samples 2 --keep-samples") == dict.fromkeys(
        ["FIELD", "SAMPLES", "STD"], "Jy/beam"
    )
    assert units("--model lognormal") == {"SIGNAL": "Jy/beam"}
    assert units("--bias 2") == {}
    xarray.DataArray(DATA, name="sst", attrs={"units": "\N{DEGREE SIGN}C"}).to_netcdf("a.nc")
    assert units("--input a.nc --box 1") == {"FIELD": "degC"}


def test_gzipped_output(program):
    save("a.fits", SKY, np.tile(DATA, (10, 10)))
    for name in ("out.fits", "out.fits.gz"):
        program(f"{PRIOR} --sigma 1 --input a.fits --output {name}")
    whole = gzip.decompress(Path("out.fits.gz").read_bytes())
    np.testing.assert_array_equal(fits.HDUList.fromstring(whole)[0].data, fits.getdata("out.fits"))
    assert not list(Path().glob("*.part-*"))


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((1, 1, 12, 16), "f4", {}),
        ((1, 5, 12, 16), "i2", {"tile_shape": (1, 2, 5, 7)}),
        ((5, 1, 12, 16), "u2", {"tile_shape": (5, 1, 1, 1), "compression_type": "GZIP_2"}),
        ((5, 12, 16), "f8", {"compression_type": "GZIP_1", "quantize_level": 0}),
        ((1, 12, 16), "i4", {"compression_type": "HCOMPRESS_1"}),
        ((12, 16), "u1", {"compression_type": "PLIO_1"}),
        ((300, 310), "f4", {"tile_shape": (128, 100), "quantize_method": 2}),
    ],
)
def test_tile_compression(values_of, shape, dtype, options):
    data = (100 * np.random.default_rng(1).random(shape)).astype(dtype)
    fits.CompImageHDU(data, **options).writeto("a.fits.fz")
    np.testing.assert_allclose(
        values_of("a.fits.fz"), fits.getdata("a.fits.fz").squeeze(), atol=1e-4
    )


def test_tiles_that_would_be_misread_are_refused(refusal):
    fits.CompImageHDU(100 * DATA, quantize_level=0).writeto("a.fits")
    assert "cut to integers" in refusal("a.fits --box 1")
    fits.CompImageHDU(DATA.astype("i8"), compression_type="GZIP_1").writeto("b.fits")
    assert "64-bit" in refusal("b.fits --box 1")


def test_a_compressed_image_keeps_its_gaps_and_coordinates(solve):
    data = np.where(DATA > 1, np.nan, DATA).astype("f4")[None, None]
    fits.CompImageHDU(data, fits.Header(CAR)).writeto("a.fits")
    result = solve("a.fits")
    assert result["observed_cells"] == np.sum(DATA <= 1)
    np.testing.assert_allclose(result["box"], astropy_box(WCS(CAR)), rtol=2e-7)


def test_the_noise_is_never_the_data_by_default(solve, refusal):
    def save_with(**others):
        images = [fits.ImageHDU(np.full(SHAPE, x), name=name) for name, x in others.items()]
        units = [fits.PrimaryHDU(), fits.ImageHDU(100 + DATA, name="SCI"), *images]
        fits.HDUList(units).writeto("a.fits", overwrite=True)
        save("data.fits", {}, DATA)

    save_with(DQ=0, ERR=0.7, VAR=0.25)
    assert solve("a.fits --box 1", "--sigma a.fits")["noise_rms"] == pytest.approx(0.7)
    assert solve("a.fits --box 1", "--variance a.fits")["noise_rms"] == pytest.approx(0.5)
    assert "1 SCI, 2 DQ, 3 ERR" in refusal("a.fits --box 1 --mask a.fits")
    for others in ({"VAR": 1.0}, {"ERR": 1.0, "RMS": 2.0}, {"OTHER": 1.0}):
        save_with(**others)
        for data in ("a.fits", "data.fits"):
            assert "1 SCI, 2 " in refusal(f"{data} --box 1", "--sigma a.fits")
    assert "is the data" in refusal("data.fits --box 1", "--sigma ./data.fits")
    solve("data.fits --box 1 --truth data.fits")
    fits.HDUList([fits.PrimaryHDU(0 * DATA + 3), fits.ImageHDU(DATA, name="HITS")]).writeto(
        "b.fits"
    )
    result = solve("data.fits --box 1", "--sigma b.fits")
    assert result["noise_rms"] == pytest.approx(3)
    assert "image 0 is used" in result["log"]


def test_an_uncertainty_goes_by_its_stated_kind(solve, refusal):
    for name, kind in (("std.fits", StdDevUncertainty), ("var.fits", VarianceUncertainty)):
        CCDData(DATA, unit="K", uncertainty=kind(np.full(SHAPE, 4.0))).write(name)
    assert solve("std.fits --box 1", "--sigma std.fits")["noise_rms"] == pytest.approx(4)
    assert solve("var.fits --box 1", "--variance var.fits")["noise_rms"] == pytest.approx(2)
    assert "1 UNCERT" in refusal("var.fits --box 1", "--sigma var.fits")


def test_a_table_is_no_grid(refusal):
    Table({"T": DATA.ravel()}).write("a.fits")
    for place in ("a.fits", "a.fits:1"):
        assert "extension 1 is a table" in refusal(place)
    Table({"T": DATA.ravel()}, meta={"PIXTYPE": "HEALPIX"}).write("b.fits")
    assert "HEALPix" in refusal("b.fits")
