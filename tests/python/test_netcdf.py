"""netCDF files give what netCDF4 reads from them, and xarray reads our results."""

import json
import shutil
import subprocess
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore")
CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
COUNTS = np.random.default_rng(0).integers(-120, 120, (12, 14))
QUICK = "--sigma 1 --power-law 1,0"


def along(values, units="", **attributes):
    return np.asarray(values), {"units": units, **attributes} if units else attributes


def grid(values, **axes):
    coords = {name: (name, *axis) for name, axis in axes.items()}
    return xr.DataArray(values, coords, tuple(axes), attrs={"units": "K"})


@pytest.fixture
def weather(survey):
    """Six times of a map, with all that describes it."""
    sst = grid(
        survey.data,
        time=along(np.datetime64("2020-01-01", "ns") + np.arange(6) * (86400 * 10**9 + 1)),
        y=along(900 - 3 * np.arange(10), "km", bounds="y_edges"),
        x=along(np.float32(2 * np.arange(8)), "km", long_name="easting"),
    )
    sst.attrs.update(grid_mapping="crs", ancillary_variables="error")
    return xr.Dataset(
        {
            "sst": sst.assign_coords(tilt=(("y", "x"), survey.data[1]), run="first"),
            "error": (sst.dims, survey.sigma),
            "y_edges": (("y", "end"), np.ones((10, 2))),
            "crs": ((), np.int32(0), {"grid_mapping_name": "mercator"}),
        }
    )


@pytest.mark.parametrize("form", [*CLASSIC, "NETCDF4_CLASSIC", "NETCDF4"])
def test_packing_and_gaps_follow_netcdf4(reads_as, form):
    i1, i2 = np.int8, np.int16
    cases = {
        "packed": ("i2", i2(7), {"scale_factor": 0.5, "add_offset": np.float32(9)}),
        "missing": ("f4", None, {"missing_value": np.float32(COUNTS[0, :3])}),
        "range": ("i2", None, {"valid_range": i2([-90, 80]), "scale_factor": 10.0}),
        "least": ("f8", np.nan, {"valid_min": -50.0}),
        "unpacked_limit": ("i2", None, {"valid_max": 0.55, "scale_factor": 0.01}),
        "unsigned": ("i1", i1(-1), {"_Unsigned": "true", "valid_max": i1(-40), "add_offset": 1.0}),
        "bytes": ("i1", None, {}),
        "unfilled": ("i4", False, {}),
    }
    with netCDF4.Dataset("a.nc", "w", format=form) as file:
        file.createDimension("y", None), file.createDimension("x", 14)
        for name, (dtype, fill, attributes) in cases.items():
            variable = file.createVariable(name, dtype, ("y", "x"), fill_value=fill)
            variable.setncatts(attributes)
            variable.set_auto_maskandscale(False)
            variable[: 12 if fill is False else 10] = COUNTS[: 12 if fill is False else 10]
    with netCDF4.Dataset("a.nc") as file:
        expected = {name: file[name][:] for name in cases}
    logs = {name: reads_as(f"a.nc:{name}", values) for name, values in expected.items()}
    assert "-127, and are taken as real values" in logs["bytes"]
    assert "valid_max does not suit" in logs["unpacked_limit"]
    assert f"{(COUNTS[:10] < -50).sum()} cells are below -50" in logs["least"]


def test_chunks_that_were_never_written_are_gaps(reads_as):
    with netCDF4.Dataset("a.nc", "w") as file:
        file.createDimension("y", 12), file.createDimension("x", 14)
        variable = file.createVariable("a", "f4", ("y", "x"), chunksizes=(4, 14), fill_value=False)
        variable[:8] = COUNTS[:8]
    reads_as("a.nc", np.where(np.arange(12)[:, None] < 8, COUNTS, np.nan))


def test_plain_hdf5_has_the_same_conventions_and_scales(reads_as):
    with h5py.File("a.nc", "w") as file:
        file["height"], file["mask"] = (200 * COUNTS).astype("i2"), COUNTS != 5
        file["height"].attrs.update(_Unsigned=np.bytes_("true"), scale_factor=0.25)
        for axis, name in enumerate("yx"):
            file[name] = 2.0 * np.arange(COUNTS.shape[axis])
            file[name].make_scale(name)
            file["height"].dims[axis].attach_scale(file[name])
    reads_as("a.nc", np.where(COUNTS != 5, (200 * COUNTS).astype("u2") / 4, np.nan), (24, 28))


def test_what_h5py_adds_to_a_netcdf_file_is_read(reads_as):
    grid(COUNTS, y=along(range(12)), x=along(range(14))).rename("data").to_netcdf("a.nc")
    with h5py.File("a.nc", "a") as file:
        file["half"] = np.float16(COUNTS)
    reads_as("a.nc:half", COUNTS)
    with h5py.File("a.nc", "a") as file:
        file["mask"] = COUNTS > 0
    reads_as("a.nc", np.where(COUNTS > 0, COUNTS, np.nan), (12, 14))


@pytest.mark.parametrize("form", CLASSIC)
def test_a_classic_file_that_lacks_one_number_is_refused(weather, reads_as, refusal, form):
    weather.drop_vars(["time", "run"]).to_netcdf("a.nc", format=form, engine="netcdf4")
    reads_as("a.nc", weather.sst.values)
    Path("a.nc").write_bytes(Path("a.nc").read_bytes()[:-4])
    assert "truncated" in refusal("a.nc --box 1")


def test_any_name_is_a_local_file(reads_as):
    grid(COUNTS, y=along(range(12)), x=along(range(14))).to_netcdf("a.nc")
    Path("file:/none").mkdir(parents=True)
    for name in ("file://none/a#mode=nczarr,file", "back\\slash.nc"):
        shutil.copy("a.nc", name)
        reads_as(f"'{name}'", COUNTS)


def test_the_variable_is_chosen_and_found_in_groups(weather, survey, reads_as, refusal):
    weather.to_netcdf("a.nc")
    assert "a.nc:/sst[2,:,:]" in reads_as("'a.nc[2,:,:]'", survey.data[2], (30, 16))
    weather.assign(ice=weather.sst).to_netcdf("b.nc")
    assert "its grids are /sst (6x10x8), /ice (6x10x8); name" in refusal("b.nc")
    weather[["sst"]].rename(sst="field").to_netcdf("field.nc")
    reads_as("field.nc", survey.data)
    one = weather.isel(time=0)
    xr.DataTree.from_dict(
        {
            "/": xr.Dataset(coords={"y": one.y.variable, "x": one.x.variable}),
            "/run/last": xr.Dataset(
                {"t": (one.sst.dims, survey.data[0]), "mask": (one.sst.dims, survey.mask[0])}
            ),
        }
    ).to_netcdf("c.nc")
    reads_as("c.nc", np.where(survey.mask[0], survey.data[0], np.nan), (30, 16))


def test_coordinates_give_the_box_as_they_do_in_python(reads_as, refusal):
    rows, columns = np.arange(12), np.arange(14)
    globe = {
        "row": along(np.float32(60.011 - 0.002 * rows), "degrees_north"),
        "column": along(np.float32((359.99 + 0.001 * columns) % 360), "degree_E"),
    }
    for axes, box, error, remark in (
        ({"y": along(-2.5 * rows, "km"), "x": along(columns, "m")}, (30000, 14), 1e-12, "in m"),
        (globe, (0.024, 0.007), 3e-3, "cos = 0.500"),
        ({"lon": along(2 * rows), "lat": along(53.5 + columns)}, (12, 14), 1e-12, "latitude 60"),
    ):
        data = grid(COUNTS, **axes)
        data.to_netcdf("a.nc")
        assert remark in reads_as("a.nc", COUNTS, box, box_error=error)
        in_python = reconstruct.solve(data, sigma=1, power=lambda k: k**0)
        with h5py.File("out.h5") as file:
            assert in_python.report["k_max"] == pytest.approx(file.attrs["k_max"], rel=1e-9)
    for y, doubt in (
        (along(rows**1.1, "m"), "y is not evenly spaced"),
        (along(rows, "hPa"), "y and x are not in one unit"),
        (along(list("abcdefghijkl")), "y has no coordinate of numbers"),
    ):
        grid(COUNTS, y=y, x=along(columns, "m")).to_netcdf("a.nc")
        assert doubt in refusal("a.nc")


def test_an_attribute_comes_before_coordinates(weather, survey, reads_as):
    weather.isel(time=0).assign_attrs(box=[10.0, 8.0]).to_netcdf("a.nc")
    assert "give a side of 30 for its 10" in reads_as("a.nc", survey.data[0], (10, 8))


def test_other_grids_must_lie_on_the_data(survey, reads_as, refusal):
    data = grid(survey.data[0, :8], y=along(range(8), "km"), x=along(range(8), "km"))
    sigma = data.copy(data=survey.sigma[0, :8])
    xr.Dataset({"a": data, "turned": sigma.T, "apart": (("u", "v"), sigma.values)}).to_netcdf(
        "a.nc"
    )
    reads_as("a.nc:a --sigma a.nc:turned", data.values, sigma=sigma.values)
    assert "dimensions (u, v), but the data have (y, x)" in refusal("a.nc:a --sigma a.nc:apart")
    sigma[::-1].to_netcdf("flipped.nc")
    assert "runs the other way" in refusal("a.nc:a --sigma flipped.nc")
    reads_as("a.nc:a --sigma 'flipped.nc[::-1]'", data.values, sigma=sigma.values)
    sigma.assign_coords(x=sigma.x + 0.5).to_netcdf("shifted.nc")
    assert "its x is 0.5 at cell 0, where their x is 0" in refusal("a.nc:a --sigma shifted.nc")
    xr.DataArray(sigma.values).to_netcdf("bare.nc")
    assert "taken to be the data's" in reads_as(
        "a.nc:a --sigma bare.nc", data.values, sigma=sigma.values
    )
    cube = xr.DataArray(np.ones((4, 4, 4)), dims=("z", "y", "x"))
    xr.Dataset({"a": cube, "mask": cube.transpose("y", "z", "x")}).to_netcdf("cube.nc")
    assert "dimensions (y, z, x)" in refusal("cube.nc --box 1")


def test_results_lie_on_the_input(weather, program):
    weather.to_netcdf("a.nc")
    for text, part in (
        ("[4,1:9,::-1]", np.s_[4, 1:9, ::-1]),
        ("[4:5]", np.s_[4:5]),
        ("[...] --box 9", np.s_[:]),
    ):
        for ending in ("h5", "nc"):
            program(
                f"{QUICK} --samples 2 --keep-samples --output o.{ending} --input a.nc:sst{text}"
            )
        with xr.open_dataset("o.nc") as ours, h5py.File("o.h5") as plain:
            like = weather.sst[part]
            expected = like.copy(data=plain["field"][()].reshape(like.shape)).rename("field")
            del expected.attrs["ancillary_variables"], expected.y.attrs["bounds"]
            xr.testing.assert_identical(ours.field, expected)
            assert ours.crs.attrs == weather.crs.attrs
            assert ours["samples"].dims == ("sample", *like.dims)
            assert ours["std"].units == plain["std"].attrs["units"] == "K"
            np.testing.assert_array_equal(ours["samples"].squeeze(), plain["samples"])
            for column in ("iteration", "chi2"):
                np.testing.assert_array_equal(ours[f"history_{column}"], plain["history"][column])
            assert set(ours.attrs) == set(plain.attrs)
            assert (ours.chi2, ours.method) == (plain.attrs["chi2"], "cg")
        with netCDF4.Dataset("o.nc") as file:
            assert file["options"].getncattr("samples") == 2


def test_a_simulation_in_netcdf_solves_alike(program):
    for ending in ("h5", "nc", "npz"):
        program(f"simulate --shape 64x2 --box 32,3 {QUICK} --holes 0.3 --output a.{ending}")
        program(f"--input a.{ending} --output {ending}.npy")
        np.testing.assert_array_equal(np.load(f"{ending}.npy"), np.load("h5.npy"))
    with xr.open_dataset("a.nc") as file:
        assert file["data"].dims == ("y", "x") != file.power.dims
        np.testing.assert_array_equal(file.x, [0.75, 2.25])
    assert not list(Path().glob("*.part-*"))


def test_the_plan_holds_the_library_and_one_layer_of_chunks():
    values = np.random.default_rng(0).standard_normal((1, 64, 256, 256), np.float32)
    chunks = {"a": {"zlib": True, "complevel": 1, "chunksizes": (1, 2, 256, 256)}}
    xr.Dataset({"a": (("t", "z", "y", "x"), values)}).to_netcdf("a.nc", encoding=chunks)
    np.save("a.npy", values)

    def plan(words):
        done = subprocess.check_output(f"reconstruct plan --json {words}", shell=True)
        return json.loads(done)["host_bytes"]

    assert plan("--input a.nc") - plan("--input a.npy") < 2 * values.nbytes
    words = f"--input a.nc[0,3] --box 256 {QUICK} --output o.nc"
    # The peak is asked of a small parent, since a child's starts from its parent's size.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output(["python", "-c", measure, "reconstruct", *words.split()])
    assert plan(words) / 3 < 1024 * int(peak) < plan(words)


def test_a_file_from_before_libnetcdf_left_its_mark(weather, program):
    weather.to_netcdf("old.nc")
    with h5py.File("old.nc", "r+") as file:
        del file.attrs["_NCProperties"]
    program(f"--input 'old.nc:sst[2,:,:]' {QUICK} --output out.nc")
    with xr.open_dataset("out.nc") as result:
        assert result["crs"].attrs["grid_mapping_name"] == "mercator"
        np.testing.assert_array_equal(result["tilt"], weather["sst"]["tilt"])


def test_a_level_named_sigma_is_no_noise(weather, program):
    weather["sst"][2].assign_coords(sigma=0.995).to_netcdf("level.nc")
    assert "has no noise" in program("--input level.nc --power-law 1,0", 2)


def test_a_mask_that_names_its_two_flags_gets_a_note(weather, program):
    sst = weather["sst"][2]
    mask = (sst > 5).astype("i1").assign_attrs(flag_values=[0, 1], flag_meanings="good bad")
    xr.Dataset({"sst": sst, "mask": mask}).to_netcdf("flags.nc")
    assert "good bad" in program(f"--input flags.nc:sst {QUICK}")
    assert "good bad" not in program(f"--input flags.nc:sst {QUICK} --invert-mask")
