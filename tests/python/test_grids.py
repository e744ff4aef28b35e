"""Slices, .npz and raw files, weights and masks, and what is refused by name."""

import bz2
import gzip
import lzma
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
from astropy.io import fits

QUICK = "--box 5 --sigma 1 --power-law 1,0"


def write_records(name, *arrays, order="<"):
    with scipy.io.FortranFile(name, "w", header_dtype=f"{order}u4") as file:
        for array in arrays:
            file.write_record(array.astype(array.dtype.newbyteorder(order)).ravel("F"))


@pytest.mark.parametrize(
    "text",
    ["3,:,:", "-1,", "...,2", ":, 4", "1:5,-7:,:-2", "::2,8:1:-3,::-1", "2:3,-99:99", "0,..."],
)
def test_a_slice_means_what_it_does_in_numpy(survey, reads_as, text):
    np.save("f.npy", np.asfortranarray(survey.data))
    np.savez_compressed("a.npz", cube=survey.data)
    fits.writeto("a.fits", survey.data)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("cube", data=survey.data, chunks=(2, 3, 4), compression="gzip")
    for name in ("f.npy", "a.npz:cube", "a.fits", "a.h5:cube"):
        reads_as(f"'{name}[{text}]'", eval(f"survey.data[{text}]"))


def test_slices_of_many_blocks(reads_as):
    rng = np.random.default_rng(2)
    for shape, text in (((3, 70001), "::-2,5:"), ((2, 300, 500), "1,290:3:-1,7:")):
        values = rng.standard_normal(shape, np.float32)
        np.savez("a.npz", values)
        reads_as(f"'a.npz[{text}]'", eval(f"values[{text}]"))
        reads_as("'a.npz[...,10:-9]'", values[..., 10:-9])


def test_the_box_and_the_other_grids_follow_a_slice(survey, reads_as, refusal):
    with h5py.File("a.h5", "w") as file:
        file.update({"data": survey.data, "rms": survey.sigma, "mask": survey.mask[0]})
        file["T[1]"] = survey.data
        file.attrs["box"] = survey.box
    part = np.s_[2, ::-2, 2:6]
    values = np.where(survey.mask[0], survey.data, np.nan)[part]
    reads_as("a.h5[2,::-2,2:6] --sigma a.h5:rms", values, (12, 5), survey.sigma[part])
    reads_as("a.h5:T[1] --mask none", survey.data, survey.box)
    assert "leave it out with --mask none" in refusal("a.h5[:,2]")
    for text, cause in (("6", "no cell along axis 0"), ("::0", "not a slice"), (":,:,:,:", "most")):
        assert cause in refusal(f"a.h5[{text}]")


def test_a_slice_of_an_image_has_no_false_coordinates(survey, program, reads_as):
    header = fits.Header({"CTYPE1": "RA---TAN", "CTYPE2": "DEC--TAN", "CDELT1": -1, "CDELT2": 1})
    fits.writeto("a.fits", survey.data[0], header)
    header.update(CRPIX1=4.5, CRPIX2=5.5, CDELT1=-0.01, CDELT2=0.01, CTYPE3="FREQ", CDELT3=1e6)
    fits.writeto("cube.fits", survey.data, header)
    reads_as("cube.fits[4]", survey.data[4], np.radians([0.1, 0.08]))
    program(f"{QUICK} --input a.fits[2:7] --output o.fits")
    written = fits.getheader("o.fits")
    assert (written["NAXIS2"], written["NAXIS1"]) == (5, 8)
    assert "CTYPE2" not in written or written["CRPIX2"] == -2


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(survey, reads_as, refusal, save, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    cube = np.asfortranarray(survey.data.astype(">f4"))
    save("a.npz", note="words", cube=cube, mask=survey.mask, sigma=survey.sigma, box=survey.box)
    values = np.where(survey.mask, survey.data, np.nan)
    reads_as("a.npz --sigma a.npz", values, survey.box, survey.sigma)
    assert "plain numbers" in refusal("a.npz:note")
    save("b.npz", np.random.default_rng(0).random((100, 200)))
    whole = bytearray(Path("b.npz").read_bytes())
    whole[120000] ^= 1
    for damaged in (whole, whole[:-50]):
        Path("b.npz").write_bytes(damaged)
        assert "damaged" in refusal("b.npz --box 1")


def test_npz_output_holds_every_dataset(survey, program):
    np.save("a.npy", survey.data)
    for ending in ("h5", "npz"):
        program(f"{QUICK} --input a.npy --samples 2 --output o.{ending}")
    with h5py.File("o.h5") as plain, np.load("o.npz") as ours:
        assert set(ours) == set(plain) - {"options"} | {"box"}
        for name in ("field", "std", "history"):
            np.testing.assert_array_equal(ours[name], plain[name])


def test_raw_boxes(survey, reads_as, refusal):
    shape = "--shape 6x10x8"
    for dtype in ("float32", ">f8", "<i2"):
        survey.data.astype(dtype).tofile("a.raw")
        reads_as(f"a.raw {shape} --dtype '{dtype}'", survey.data.astype(dtype))
    reads_as(f"a.raw[1] {shape} --dtype i2", survey.data[1].astype("i2"))
    assert "such as --dtype u2 or i2" in refusal(f"a.raw {shape}")
    assert "and not of --dtype f4" in refusal(f"a.raw {shape} --dtype f4")
    assert "check --shape" in refusal("a.raw --shape 7x7 --dtype f4")
    assert "give --shape and --dtype" in refusal("a.raw")
    assert "--dtype cannot be" in refusal(f"a.raw {shape} --dtype complex64")
    survey.data.T.tofile("f.raw")
    reads_as(f"f.raw {shape} --dtype f8 --order F", survey.data)
    np.pad(survey.data, ((0, 0), (0, 0), (0, 2)), constant_values=1e9).astype("f4").tofile("padded")
    assert "padded for an FFT" in reads_as(f"padded {shape} --dtype f4", survey.data)
    np.save("a.npy", survey.data)
    assert "no grid here is one" in refusal("a.npy --box 1 --dtype f4")
    survey.mask.tofile("mask.raw")
    reads_as("a.npy --mask mask.raw --dtype bool", np.where(survey.mask, survey.data, np.nan))


def test_fortran_records(survey, reads_as, refusal):
    header = np.int32(survey.data.shape)
    for order in "<>":
        write_records("a.bin", header, survey.data, order=order)
        reads_as("a.bin --dtype f8", survey.data)
    assert "is big-endian" in refusal("a.bin --dtype '<f8'")
    assert "Fortran records of 8 bytes" in refusal("a.bin")
    assert "states the shape (6x10x8)" in refusal("a.bin --shape 8x10x6 --dtype f8")
    write_records("planes.bin", *np.float32(survey.data).transpose(2, 0, 1))
    reads_as("planes.bin --shape 6x10x8 --dtype f4", survey.data)
    write_records("two.bin", np.float32(survey.data), np.float32(survey.data))
    assert "holds 2 Fortran records" in refusal("two.bin --shape 6x10x8 --dtype f8")

    payload = survey.data.tobytes("F")  # gfortran splits a long record, even inside a number
    parts = ((-2001, payload[:2001], 2001), (1839, payload[2001:], -1839))
    Path("long.bin").write_bytes(
        b"".join(np.int32(a).tobytes() + part + np.int32(b).tobytes() for a, part, b in parts)
    )
    reads_as("long.bin --shape 6x10x8 --dtype f8", survey.data)
    Path("stream.dat").write_bytes(header.tobytes() + payload)
    assert "--order F" in refusal("stream.dat --dtype f8")
    reads_as("stream.dat --dtype f8 --order F", survey.data)


def test_weights(survey, reads_as, refusal, program):
    np.savez("a.npz", data=survey.data, weight=survey.mask / survey.sigma**2, less=-survey.sigma)
    values = np.where(survey.mask, survey.data, np.nan)
    reads_as("a.npz --weight a.npz", values, sigma=survey.sigma)
    reads_as("a.npz --weight 0.25", survey.data, sigma=np.full(values.shape, 2))
    assert f"holds {-survey.sigma[0, 0, 0]:g} at" in refusal("a.npz --box 1 --weight a.npz:less")
    assert "positive inverse variance" in refusal("a.npz --box 1 --weight 0")
    program("simulate --shape 6x10x8 --box 5 --power-law 1,0 --weight a.npz --output b.h5")
    assert "taken as inverse variances" in program("--input b.h5")


def test_masks_of_other_conventions(survey, reads_as, refusal):
    values = np.where(survey.mask, survey.data, np.nan)

    def write(data, mask, **attributes):
        with h5py.File("a.h5", "w") as file:
            file.update(data=data, mask=mask)
            file["mask"].attrs.update(attributes)

    write(survey.data, ~survey.mask * np.int16(survey.sigma))
    reads_as("a.h5 --invert-mask", values)
    reads_as("a.h5 --mask none", survey.data)
    reads_as("a.h5 --mask-values 0,4", np.where(survey.sigma == 4, survey.data, values))
    assert "no mask to apply to" in refusal("a.h5 --box 1 --mask none --invert-mask")
    write(survey.data, np.where(survey.mask, 1, -1), _FillValue=-1)
    reads_as("a.h5", values)
    write(survey.data, np.where(survey.mask, 0, np.nan), _FillValue=0.0)
    reads_as("a.h5 --invert-mask", values)
    write(values, np.where(survey.mask, 2, 1), flag_meanings="land water")
    assert "is left out" in reads_as("a.h5", values)
    write(survey.data, np.where(survey.mask, 2, 1), flag_meanings="land water")
    assert "its flags are: land water" in refusal("a.h5 --box 1")


def test_the_data_stand_in_for_nothing_unasked(survey, reads_as, refusal):
    np.savez("a.npz", counts=survey.sigma)
    with h5py.File("a.h5", "w") as file:
        file["counts"] = survey.sigma
    for name in ("a.npz", "a.h5"):
        for flag in ("sigma", "mask"):
            assert f"has no {flag} of its own" in refusal(f"{name}[0] --box 1 --{flag} ./{name}")
        assert "both the data and the truth" in reads_as(f"{name} --truth {name}", survey.sigma)
    log = reads_as("a.h5 --sigma a.h5:counts", survey.sigma, sigma=survey.sigma)
    assert "both the data and the sigma" in log
    log = reads_as("a.h5[0] --sigma a.h5[1]", survey.sigma[0], sigma=survey.sigma[1])
    assert "both the data" not in log


def test_a_box_beside_the_group_of_the_data(survey, reads_as):
    with h5py.File("a.h5", "w") as file:
        file["Temp/OutputFields/temp"] = survey.data
        file.create_group("Temp/InputParameters/simulation_options").attrs["BOX_LEN"] = 12.0
    reads_as("a.h5", survey.data, (12, 20, 16))


def test_a_newer_hdf5_format_is_read_or_named(survey, program):
    with h5py.File("a.h5", "w", libver="latest") as file:
        file.create_dataset("kappa", data=survey.data, compression="gzip")
        file["other"] = survey.data
    assert "name the one to use" in program(f"{QUICK} --input a.h5", 2)
    try:
        program(f"{QUICK} --input a.h5:kappa")
    except AssertionError as failure:
        assert "newer version of the HDF5 format" in str(failure)


def test_other_formats_are_refused_by_name(survey, refusal, program):
    np.save("a.npy", survey.data[0])
    npy = Path("a.npy").read_bytes()
    scipy.io.savemat("a", {"data": survey.data}, appendmat=False)
    for content, remedy in (
        (Path("a").read_bytes(), "-v7.3"),
        (pickle.dumps(survey.data), "pickle"),
        (gzip.compress(npy), "gunzip"),
        (bz2.compress(npy), "bunzip2"),
        (lzma.compress(npy), "unxz"),
        (b"GRIB\0\0\0\2" + npy, "grib_to_netcdf"),
        (b"II*\0" + npy, "GeoTIFF"),
        (b"MM\0*" + npy, "GeoTIFF"),
        (b"\x89PNG\r\n" + npy, "imread"),
        (b"\x0e\x03\x13\x01" + npy, "h4toh5"),
        (b"ncols 3\n1,2,3\n", "loadtxt"),
    ):
        Path("a").write_bytes(content)
        assert remedy in refusal("a")
    Path("store").mkdir()
    assert "open_zarr" in refusal("store")
    with zipfile.ZipFile("a.pt", "w") as archive:
        archive.writestr("data.pkl", "")
    assert "no .npy in it" in refusal("a.pt")
    for name, remedy in (
        ("o.mat", "h5read"),
        ("o.TIF", "gdal"),
        ("o.png", "--plot"),
        ("o.csv", "savetxt"),
        ("o.h5.gz", "gzip"),
    ):
        assert remedy in refusal(f"a.npy --box 1 --output {name}")
        assert not Path(name).exists()
    for name in ("result", "result.v2"):
        program(f"{QUICK} --input a.npy --output {name}")
        assert h5py.is_hdf5(name)
