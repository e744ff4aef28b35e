"""Several data sets and fields: their flags, their spectra, and what is written."""

import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xarray
from astropy.io import fits
from astropy.table import Table
from dense_sets import Grid, K, assert_close, run, save, spectra

MAP = Grid((10, 9), (5.0, 6.0))
COVARIANCE = [[1, -0.5], [-0.5, 2]]
NAMES = ["k", "P11", "P12", "P22"]
DATA = np.random.default_rng(0).standard_normal((3, *MAP.shape))
MASK = np.random.default_rng(1).random(MAP.shape) > 0.3
SURVEYS = (
    "--shape 16x20 --box 8,10 --power power.txt --fields 2 --response shear --mix 1,0.5 "
    "--sigma 0.2,0.3 --holes 0.2 --and --mix 0,1 --model lognormal --exposure 20"
)


@pytest.fixture(autouse=True)
def inputs(in_temporary_folder):
    np.savetxt("power.txt", spectra(COVARIANCE))
    save("a.h5", MAP.box, data=DATA[0], sigma=0.5, mask=MASK, power=spectra(1))
    save("b.h5", data=DATA[1:], variance=np.full(MAP.shape, 0.09))


def flags_after(words, log):
    return re.search(rf"{words} +(--.*)", log)[1]


def test_each_set_has_its_own_flags():
    DATA[2].astype("f4").tofile("c.bin")
    np.save("psf.npy", [[1.0, 3.0]])
    found = run(
        "--input a.h5 --bias 2 --and --input b.h5 --response gradient --mean 0 --negate 1 "
        "--and --input c.bin --dtype f4 --sigma 0.7 --psf psf.npy --tolerance 1e-7 --diagnostics"
    )
    expected = MAP.wiener(
        1,
        (2 * MAP.response("scalar"), np.where(MASK, DATA[0], np.nan), 0.5),
        (MAP.response("gradient"), DATA[1:] * [[[-1]], [[1]]], 0.3),
        (MAP.blur(np.load("psf.npy")), DATA[2].astype("f4"), 0.7),
    )
    assert_close(found.field, expected)
    assert [found.options["bias"], found.options_2["bias"]] == [2, 1]
    assert found.options_2["variance"] == "b.h5:/variance"
    assert "tolerance" not in found.options_3
    assert found.components[["set", "component"]].tolist() == [(1, 1), (2, 1), (2, 2), (3, 1)]
    misfits = [np.nansum(one**2) for one in (found.residual, *found.residual_2, found.residual_3)]
    np.testing.assert_allclose(found.components["chi2"], misfits, rtol=1e-4)
    reported = [one["chi2"] for each in found.report["sets"] for one in each["components"]]
    assert reported == list(found.components["chi2"])
    assert "set 2: b.h5:/data; gradient response, 2 components" in found.log


def test_two_fields_are_e_and_b():
    expected = MAP.wiener(COVARIANCE, (MAP.response("polarisation", None), DATA[1:], 0.3))
    np.save("truth.npy", 2 * (expected[0] + 1j * expected[1]))
    words = f"--input b.h5 --response polarisation --fields 2 --power power.txt {MAP.flags}"
    found = run(f"{words} --truth truth.npy --samples 3 --keep-samples")
    assert_close(found.field, expected)
    assert found.report["truth_error"] == pytest.approx(0.5, 1e-3)
    assert found.samples.shape == (3, 2, *MAP.shape)
    assert_close(found.std, np.sqrt(np.mean((found.samples - found.field) ** 2, axis=0)), 1e-3)
    np.testing.assert_allclose(found.bands_2["prior"], 2 * found.bands["prior"], rtol=1e-4)


def test_cross_spectra_in_each_format():
    table = spectra(COVARIANCE)
    columns = dict(zip(NAMES, table.T, strict=True))
    np.savetxt("rows.txt", table.T)
    np.savetxt("healpy.csv", table[::-1, [0, 1, 3, 2]], delimiter=",", header="l,EE,BB,EB")
    np.savetxt("delta.txt", table * np.column_stack([K**0, *[K**2 / 2 / np.pi] * 3]))
    np.savez("lists.npz", **columns)
    Table({"modes": K**2} | columns)["P22", "modes", "P12", "k", "P11"].write("table.fits")
    save("table.h5", power=table)

    def check(words, covariance=COVARIANCE):
        found = run(
            f"--input a.h5 --mix 1,0.5 --and --input b.h5 --response shear --mix 0,1 --fields 2 "
            f"{MAP.flags} --power {words}"
        )
        expected = MAP.wiener(
            covariance,
            (MAP.response("scalar", (1, 0.5)), np.where(MASK, DATA[0], np.nan), 0.5),
            (MAP.response("shear", (0, 1)), DATA[1:], 0.3),
        )
        assert_close(found.field, expected)

    for words in ("power.txt", "rows.txt", "table.fits", "table.h5"):
        check(words)
    check("healpy.csv --power-columns l,EE,EB,3 --power-form linear")
    check("delta.txt --power-form delta2")
    check("lists.npz --power-columns k,P11,P12,P22")
    check("lists.npz --power-columns k,P22,0,P11", np.diag([2, 1]))
    check("power.txt --power-columns 1,2,0,2", np.eye(2))


def test_cross_spectra_that_are_refused(program):
    np.savetxt("healpy.txt", spectra(COVARIANCE)[:, [0, 1, 3, 2]], header="l EE BB EB")
    for words, message in {
        "a.h5": "has 2 columns, but --fields 2 needs 4; give k,P11,P12,P22",
        "healpy.txt": "'BB' in column 3",
        "power.txt --power-form log10": "may be zero or negative",
        "power.txt --power-columns 1,2": "for 2 fields",
        "power.txt --power-columns 1,0,3,4": "for 2 fields",
        "power.txt --power-columns 1,2,3,5": "no column 5",
        "power.txt --truth a.h5:data": "is one grid, but there are 2 fields",
    }.items():
        shear = "--input b.h5 --box 1 --response shear --fields 2"
        assert message in program(f"{shear} --power {words}", 2)


def test_sets_that_are_refused(program):
    save("small.h5", data=DATA[0, 1:], sigma=1)
    save("wide.h5", (5, 7), data=DATA[0], sigma=1)
    np.save("bare.npy", DATA[0])
    for words, message in {
        "": "it has no data",
        "--input small.h5": "small.h5:/data has the shape (9x9), but the first data have (10x9)",
        "--input wide.h5": "wide.h5:/data has a box of side 7 along axis 1",
        "--input bare.npy": "bare.npy has no noise",
        "--input bare.npy --sigma 1 --weight 1": "--sigma and --weight exclude each other",
        "--input bare.npy --sigma 1 --dtype f4": "--dtype describes a raw",
    }.items():
        assert f"data set 2: {message}" in program(f"--input a.h5 --and {words}", 2)
    assert "beyond the 8" in program("--input a.h5" + " --and --input a.h5" * 8, 2)
    assert "would replace" in program(
        "--input a.h5 --and --input wide.h5 --box 1 --output wide.h5", 2
    )
    assert "used twice" in program("--input a.h5 --and --input a.h5")


def test_a_flag_that_is_dropped_is_named():
    shear = "--input b.h5 --response shear"
    for words, note in {
        f"--input a.h5 {shear} --box 5 --power a.h5": "--input counts, so 'a.h5' is not used",
        f"--input a.h5 --and {shear} --negate 1 --negate 2": "--negate counts, so '1'",
        f"--input a.h5 --box 4 --and {shear} --box 5": "belongs to the whole run",
    }.items():
        assert note in run(words).log
    assert "note" not in run(f"--input a.h5 --bias 3 --bias 2 --box 5 --and {shear} --box 5").log


def test_a_constant_that_no_field_explains():
    mock = run("simulate --shape 16x16 --box 16 --power-law 1,-2 --sigma 1 --and --sigma 1", "m.h5")
    words = "--input m.h5 --and --input other.npy --sigma auto"
    np.save("other.npy", mock.data_2)
    assert "off the model" not in run(words).log
    np.save("other.npy", mock.data_2 + 10)
    offset = re.search(r"the level of data set 2 is off the model by (\S+)", run(words).log)
    assert float(offset[1]) == pytest.approx(10, 0.05)
    np.save("other.npy", DATA[1:] - [[[0]], [[3]]])
    log = run("--input other.npy --response gradient --sigma 1 --box 9 --power-law 1,-2").log
    assert re.findall(r"component (.) is off the model by (..)", log) == [("2", "-3")]


def test_a_simulation_is_solved_by_the_flags_that_it_prints():
    found = [
        run(flags_after("give", run(f"simulate {SURVEYS}", f"mock.{ending}").log))
        for ending in ("h5", "nc", "npy", "npz", "fits")
    ]
    assert found[0].signal_2.shape == (16, 20)
    assert found[0].report["truth_error"] < 0.7
    assert (
        found[0].components["observed_cells"][2] == 320 > found[0].components["observed_cells"][0]
    )
    for other in found[1:]:
        assert_close(other.field, found[0].field, 1e-12)
        assert other.report["truth_error"] == found[0].report["truth_error"]


def test_a_simulation_keeps_each_components_noise_and_mask():
    sigma = 1 + DATA[1:] ** 2
    save("survey.h5", sigma=sigma, mask=[MASK, ~MASK])
    words = "--shape 10x9 --box 1 --power-law 1,-2 --sigma survey.h5 --mask survey.h5"
    mock = run(f"simulate {words} --response shear --fields 2")
    assert "give --fields 2 --response shear again" in mock.log
    assert mock.truth.shape == mock.data.shape == sigma.shape
    np.testing.assert_array_equal(mock.sigma, sigma)
    np.testing.assert_array_equal(mock.mask, [MASK, ~MASK])
    np.testing.assert_allclose(mock.power[:, 1:], np.outer(mock.power[:, 0] ** -2, [1, 0, 1]))


def test_outputs_in_each_format():
    words = (
        "--input a.h5 --mix 1,0 --and --input b.h5 --response shear --mix 0,1 --fields 2 "
        "--power power.txt --samples 3 --keep-samples"
    )
    expected = run(words)
    for ending in ("nc", "npy", "npz", "fits"):
        run(words, f"out.{ending}")
    with xarray.open_dataset("out.nc") as netcdf, fits.open("out.fits") as images:
        for name in ("field", "std", "samples", "residual", "residual_2"):
            sibling = np.load("out.npy" if name == "field" else f"out.{name}.npy")
            for values in (netcdf[name], images[name].data, np.load("out.npz")[name], sibling):
                np.testing.assert_array_equal(values, getattr(expected, name))
        assert netcdf.samples.dims == ("sample", "fields", "y", "x")
        assert netcdf.residual_2.dims == ("component_2", "y", "x")
        assert list(netcdf.components_chi2) == list(images["components"].data["chi2"])
    with xarray.open_dataset("out.nc", group="options_2") as options:
        assert list(options.mix) == [0, 1]
    run("--input a.h5", "out.npy")
    assert sorted(path.name for path in Path().glob("out*.npy")) == ["out.history.npy", "out.npy"]


def test_each_set_is_fitted_and_the_choices_repeat_the_run():
    sets = "--sigma 0.3 --and --sigma 0.6 --bias 2"
    mock = run(f"simulate --shape 32x32 --box 32 --power-law 1,-2.5 {sets}", "mock.h5")
    fitted = run("--input mock.h5 --and --input mock.h5:data_2 --fit bias,noise")
    assert fitted.sets["bias"][1] / fitted.sets["bias"][0] == pytest.approx(2, 0.1)
    assert f"set 2: bias {fitted.report['sets'][1]['bias']:.5g} +- " in fitted.log

    np.save("first.npy", mock.data)
    np.save("second one.npy", mock.data_2)
    words = "--input first.npy --and --input 'second one.npy' --bias 2 --auto --samples 0"
    found = run(words, "first.h5")
    np.testing.assert_allclose(found.sets["sigma"], [0.3, 0.6], rtol=0.3)
    again = run(flags_after("chose", found.log))
    assert again.report["fit_rounds"] is None
    assert_close(again.field, found.field, 3e-3)


def test_fitted_cross_spectra_read_back():
    sets = "--fields 2 --mix 1,0 --sigma 0.1 --and --mix 0,1 --sigma 0.1"
    mock = run(f"simulate --shape 24x24 --box 8 --power power.txt {sets}", "mock.h5")
    words = flags_after("give", mock.log)
    found = run(f"{words} --power auto", "first.h5")
    assert found.power.shape[1] == 4
    assert found.power_error.shape == (len(found.power), 3)
    assert np.median(found.power[:, 2] / found.power[:, 1]) == pytest.approx(-0.5, abs=0.25)
    assert_close(run(f"{words} --power first.h5").field, found.field, 3e-3)


def test_the_sheet_grows_and_so_does_the_plan():
    def planned(words):
        plan = subprocess.check_output(f"reconstruct plan --json {words}", shell=True)
        return json.loads(plan)["host_bytes"]

    words = "--input a.h5 --and --input b.h5 --response shear --diagnostics"
    run(f"{words} --plot sheet.png")
    assert struct.unpack(">II", Path("sheet.png").read_bytes()[16:24]) == (1760, 1314)
    for_one = planned("--input a.h5 --plot a.png") - planned("--input a.h5 --diagnostics")
    assert planned(f"{words} --plot a.png") - planned(words) > for_one + 4 * 400 * 400 * 8


@pytest.mark.skipif(not shutil.which("reconstruct-mpi"), reason="built without PETSc")
def test_on_two_ranks():
    settings = {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,vader",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }
    words = (
        "--input a.h5 --mix 1,0 --and --input b.h5 --response shear --mix 0,1 --fields 2 "
        "--power power.txt --samples 2 --keep-samples --tolerance 1e-7"
    )
    command = f"mpirun -n 2 reconstruct-mpi {words} --threads 1 --plot ranks.png --output ranks.npz"
    subprocess.run(command, shell=True, check=True, env=os.environ | settings, timeout=60)
    alone = run(words)
    for name in ("field", "samples", "residual_2"):
        assert_close(np.load("ranks.npz")[name], getattr(alone, name), 1e-4)
