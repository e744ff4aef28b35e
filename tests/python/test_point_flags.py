"""The program's flags for points, and what it writes for them."""

import json
import re
import shlex
import subprocess
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
import xarray
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS

RNG = np.random.default_rng(0)
ROWS = 40
Y, X = RNG.uniform(11, 15, ROWS), RNG.uniform(-2, 3, ROWS)
RAIN, WIND = RNG.standard_normal((2, ROWS))
ERROR = RNG.uniform(0.2, 0.5, ROWS)
GOOD = np.arange(ROWS) % 5 > 0
PRIOR = "--power-law 1,-2 --tolerance 1e-9"
GRID = f"--shape 6x8 --box 6,8 --origin 10,-3 {PRIOR}"
POINTS = "--points t.csv --coordinates y,x"
STATIONS = f"{GRID} {POINTS} --value rain"


def save_csv(name, **columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(name, rows, delimiter=",", header=",".join(columns), comments="")


@pytest.fixture(autouse=True)
def tables(in_temporary_folder):
    noise = {"error": ERROR, "var": ERROR**2, "w": ERROR**-2}
    save_csv("t.csv", y=Y, x=X, rain=RAIN, **noise, wind=WIND, good=GOOD, flag=3 * ~GOOD)
    save_csv("p.csv", x=[-0.5, 50, 1.5], y=[12.5, 12, 13.5])


def call(words, status=0):
    command = ["reconstruct", *shlex.split(words)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == status, done.stderr
    return done


def solve(words, output="out.h5"):
    done = call(f"{words} --output {output} --json")
    result = SimpleNamespace(log=done.stderr, report=json.loads(done.stdout))
    if output.endswith(".h5"):
        with h5py.File(output) as file:
            vars(result).update({n: x[()] for n, x in file.items() if isinstance(x, h5py.Dataset)})
            result.attrs, result.options = dict(file.attrs), dict(file["options"].attrs)
    return result


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * np.nanmax(np.abs(expected)))


def interpolate(field, y, x):
    """On GRID, away from its edges."""
    along_x = np.array([np.interp(x, np.arange(8) - 2.5, row) for row in field])
    return np.array([np.interp(at, np.arange(6) + 10.5, along_x[:, i]) for i, at in enumerate(y)])


def test_each_spelling_of_the_noise_gives_one_field():
    expected = solve(f"{STATIONS} --sigma error --diagnostics")
    model = interpolate(expected.field, Y, X)
    assert_close(expected.residual, (RAIN - model) / ERROR)
    assert "per observed point" in expected.log
    for noise in ["--variance var", "--weight w", "--sigma column:4"]:
        assert_close(solve(f"{STATIONS} {noise}").field, expected.field)


def test_a_plain_number_is_a_noise_and_never_a_column():
    named = solve(f"{STATIONS} --sigma 4")
    numbered = solve(f"{GRID} --points t.csv --coordinates 1,2 --value 3 --sigma 4")
    assert named.report["noise_rms"] == pytest.approx(4)
    assert_close(numbered.field, named.field)
    assert "--sigma column:4" in numbered.log and "column:4" not in named.log
    assert "column:" not in solve(f"{STATIONS} --value 3 --sigma 3").log
    assert (numbered.options["coordinates"], numbered.options["value"]) == ("1,2", "3")


def test_a_mask_is_a_column():
    save_csv("kept.csv", y=Y[GOOD], x=X[GOOD], rain=RAIN[GOOD])
    expected = solve(f"{STATIONS} --points kept.csv --sigma 1").field
    for mask in ["good", "flag --invert-mask", "9 --mask-values 0"]:
        masked = solve(f"{STATIONS} --sigma 1 --diagnostics --mask {mask}")
        assert_close(masked.field, expected)
        assert list(np.isnan(masked.residual)) == list(~GOOD)
    assert "holds 3 in row 1," in call(f"{STATIONS} --sigma 1 --mask flag", 2).stderr


def test_the_summary_counts_the_rows():
    y, rain, w = Y.copy(), RAIN.copy(), np.ones(ROWS)
    y[0], y[1:3], rain[3:6], w[6:10] = np.nan, 99, np.nan, 0
    save_csv("t.csv", y=y, x=X, rain=rain, w=w)
    log = solve(f"{STATIONS} --weight w --predict p.csv").log
    assert "30 of 40 used; left out: 1 without a position, 2 outside the box, 3 without a" in log
    assert "4 without weight" in log and "at 3 points, of which 1 are outside" in log


@pytest.mark.parametrize("given", ["", "--shape 12x12", "--box 9 --origin 9,-4"])
def test_the_chosen_flags_repeat_the_run(given):
    words = f"{PRIOR} {POINTS} --value rain --sigma error {given}"
    first = solve(words)
    chosen = re.search(r"chose +(.*)", first.log)[1]
    assert [flag in chosen for flag in ["--shape", "--box", "--origin"]] == [
        flag not in given for flag in ["--shape", "--box", "--origin"]
    ]
    again = solve(f"{words} {chosen}")
    assert "chose" not in again.log
    assert_close(again.field, first.field)
    assert list(first.attrs["origin"]) == first.report["origin"] and first.report["centre"] is None
    plan = json.loads(call(f"plan {words} --json").stdout)
    assert all(plan[name] == first.report[name] for name in ["shape", "box", "origin"])


def test_a_grid_in_any_set_gives_the_geometry_and_may_predict():
    with h5py.File("map.h5", "w") as file:
        file["data"], file.attrs["box"] = RNG.standard_normal((6, 8)), (6, 8)
    grid = "--input map.h5 --sigma 1 --predict p.csv"
    points = f"{POINTS} --value rain --sigma error"
    placed = f"{PRIOR} --origin 10,-3"
    one = solve(f"{placed} {points} --and {grid}")
    assert_close(one.predicted, [one.field[2, 2], np.nan, one.field[3, 4]])
    both = solve(f"{placed} {grid} --and {points} --predict p.csv")
    assert_close(both.field, one.field)
    assert_close(both.predicted_2, one.predicted)
    alone = solve(f"{PRIOR} {grid} --coordinates y,x")
    assert alone.report["origin"] == [0, 0] and "give --origin" in alone.log


def test_a_catalogue_is_counted_with_its_weights():
    edges = [np.arange(10, 17), np.arange(-3, 6)]
    np.save("exposure.npy", RNG.uniform(5, 9, (6, 8)))
    words = f"--box 6,8 --origin 10,-3 --power-law 0.1,-2 {POINTS}"
    weighted = solve(f"{words} --weight error --exposure exposure.npy")
    assert_close(weighted.counts, np.histogram2d(Y, X, edges, weights=ERROR)[0])
    assert_close(weighted.exposure, np.load("exposure.npy"))
    y, x = (axis.ravel() for axis in np.mgrid[10.5:16, -2.5:5])
    save_csv("r.csv", x=x, y=y, error=y)
    save_csv("bare.csv", x=x, y=y)
    random = solve(f"{words} --shape 6x8 --weight error --randoms r.csv")
    assert_close(random.exposure / random.exposure[0, 0], y.reshape(6, 8) / y[0])
    assert "48 randoms used" in random.log
    bare = solve(f"{words} --shape 6x8 --weight error --randoms bare.csv")
    assert np.ptp(bare.exposure) < 1e-6 and "which has none" in bare.log


def read_back(output, name):
    if output.endswith(".npy"):
        return np.load(f"out.{name}.npy")
    if output.endswith(".npz"):
        return np.load(output)[name]
    if output.endswith(".fits"):
        header = fits.getheader(output)
        is_origin = name == "origin"
        return [header["RECORG1"], header["RECORG2"]] if is_origin else fits.getdata(output, name)
    with xarray.open_dataset(output) as file:
        assert list(file.y) == list(np.arange(6) + 10.5) and file.x[0] == -2.5
        assert file.predicted.dims == file.predicted_std.dims
        return file.attrs[name] if name == "origin" else file[name].values


def test_every_format_has_the_results_at_points():
    words = f"{STATIONS},wind --response gradient --sigma error,0.3 --predict p.csv --samples 2"
    expected = solve(words)
    assert expected.residual.shape == (2, ROWS)
    assert np.isnan(expected.predicted_std).tolist() == [[False, True, False]] * 2
    for output in ["out.npy", "out.npz", "out.nc", "out.fits"]:
        solve(words, output)
        assert list(read_back(output, "origin")) == [10, -3]
        for name in ["residual", "predicted", "predicted_std"]:
            np.testing.assert_array_equal(read_back(output, name), vars(expected)[name])
    world = WCS(fits.getheader("out.fits", "STD"))
    assert_close(world.wcs_pix2world([[0, 0], [7, 5]], 0), [[-2.5, 10.5], [4.5, 15.5]])
    solve(f"{STATIONS} --sigma 1", "out.npy")
    assert not Path("out.predicted.npy").exists()


@pytest.mark.parametrize("ra, dec, centre", [(0, -30, ""), (200, 89.8, ""), (0, 90, "10,90")])
def test_world_coordinates_find_the_counted_galaxies(ra, dec, centre):
    sky = WCS(naxis=2)
    sky.wcs.ctype, sky.wcs.crval = ["RA---TAN", "DEC--TAN"], [ra, dec]
    places = sky.wcs_pix2world(RNG.uniform(-1, 0.6, (ROWS, 2)), 1)
    Table(np.radians(places), names=["a", "d"], units=["rad"] * 2).write("sky.fits")
    words = "--points sky.fits --sky a,d --exposure 1 --shape 7x9 --power-law 1e-6,0"
    report = solve(f"{words} --centre {centre or 'auto'}", "out.fits").report
    counts, header = fits.getdata("out.fits", "COUNTS", header=True)
    x, y = WCS(header).wcs_world2pix(places, 0).T
    assert counts.sum() == ROWS
    assert (counts == np.histogram2d(y, x, [np.arange(8) - 0.5, np.arange(10) - 0.5])[0]).all()
    assert [header["CRVAL1"], header["CRVAL2"]] == report["centre"]
    assert solve("--input out.fits --sigma 1 --power-law 1,0").report["box"] == report["box"]


def test_comoving_axes_are_equatorial():
    save_csv("g.csv", ra=[0, 90, 0], dec=[0, 0, 90], z=[0.01, 0.02, 0.03])
    words = "--points g.csv --sky ra,dec,z --omega-m 1 --exposure 0.1 --power-law 1,0"
    solve(f"{words} --shape 10x8x4 --box 100,80,40 --origin -5", "out.fits")
    counts, header = fits.getdata("out.fits", "COUNTS", header=True)
    places = WCS(header).wcs_pix2world(np.argwhere(counts)[:, ::-1], 0)
    assert_close(places, np.diag([30, 60, 90]))


@pytest.mark.parametrize("output", ["s.h5", "s.fits", "s.nc", "s.npy", "s.npz"])
def test_a_simulation_is_solved_by_the_flags_that_it_prints(output):
    words = f"simulate {PRIOR} {POINTS} --shape 8x8 --response gradient --sigma 1e-3 --bias 2"
    log = call(f"{words} --mask good --output {output}").stderr
    result = solve(re.search(r"give (--.*)", log)[1])
    assert result.report["points_used"] == GOOD.sum()
    assert result.report["noise_rms"] == pytest.approx(1e-3)
    assert result.report["truth_error"] < 0.9 and result.report["chi2_per_observed"] < 2


def test_outputs_are_named_after_the_table_and_replace_none():
    call(f"{STATIONS} --sigma 1")
    assert Path("t.rec.h5").exists()
    with h5py.File("t.h5", "w") as file:
        file.update(y=Y, x=X, rain=RAIN)
    np.save("o.predicted.npy", np.rec.fromarrays([Y, X], names="y,x"))
    for words in [
        f"{STATIONS} --sigma 1 --points t.h5 --output t.h5",
        f"{STATIONS} --sigma 1 --predict o.predicted.npy --output o.npy",
        f"{GRID} {POINTS} --randoms t.h5 --output t.h5",
    ]:
        assert "would replace the input" in call(words, 2).stderr


def test_the_sheet_shows_the_points_and_is_in_the_plan():
    words = f"{STATIONS} --sigma 1 --plot"
    call(f"{words} one.png")
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")

    def reserved(flags):
        return sum(json.loads(call(f"plan {flags} --json").stdout)["parts"].values())

    np.save("long.npy", RNG.uniform(11, 12, (200_000, 3)))
    long = f"{GRID} --points long.npy --coordinates 1,2 --value 3 --sigma 1 --diagnostics"
    short = f"{STATIONS} --sigma 1 --diagnostics"
    costs = [reserved(f"{one} --plot a.png") - reserved(one) for one in [long, short]]
    assert costs[0] - costs[1] > 1e6


REFUSALS = {
    f"{STATIONS} --input a.h5": "--input and --points exclude",
    f"{STATIONS} --sky y,x": "--coordinates and --sky exclude",
    f"{STATIONS} --randoms p.csv": "--value and --randoms exclude",
    f"{STATIONS} --weight w --exposure 1": "--weight and --exposure exclude",
    f"{POINTS} --randoms p.csv --exposure 1": "--randoms and --exposure exclude",
    "--points t.csv --value rain": "with --coordinates A,B[,C] or --sky",
    "--input a.h5 --predict p.csv": "where the points of p.csv are",
    "--input a.h5 --value rain": "give --points FILE in place of --input",
    "--input a.h5 --sky a,b": "--sky names the columns of a table",
    POINTS: "--randoms FILE or --exposure",
    f"{POINTS} --sigma 1": "give --value COLUMN",
    f"{POINTS} --exposure 1 --weight w,var": "has one weight",
    STATIONS: "t.csv has no noise",
    f"{STATIONS} --coordinates x": "names 1 column;",
    f"{STATIONS} --coordinates x,x": "names a column twice",
    f"{STATIONS} --coordinates x,y,rain": "but --shape has 2 axes",
    f"{STATIONS} --and --points t.csv --sky x,y,w --value w": "data set 2: --sky x,y,w gives 3",
    f"{STATIONS},": "an empty entry",
    f"{STATIONS},wind": "--value has 2 entries",
    f"{STATIONS} --sigma error,error": "--sigma has 2 entries",
    f"{STATIONS} --response velocity": "--observer",
    f"{STATIONS} --sigma eror": "--sigma",
    f"{STATIONS} --sigma 1 --invert-mask": "give --mask COLUMN",
    f"simulate {STATIONS}": "--value does not apply to simulate",
    f"simulate {GRID} {POINTS} --sigma 1": "give --output",
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_names_its_remedy(words):
    assert REFUSALS[words] in call(words, 2).stderr
