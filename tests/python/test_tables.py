"""Spectrum tables as h5py, astropy, CAMB and CLASS write them give k and P, or a message."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from astropy.io import fits
from astropy.table import Table

K = np.geomspace(0.1, 6, 24)
P = 3 / (1 + K**2)
MODES = np.ceil(300 * K**2)
ELL = np.arange(2.0, 400)
CL = 1e4 * ELL**-2.5
DL = ELL * (ELL + 1) * CL / (2 * np.pi)
SIMULATE = "simulate --shape 8x8 --sigma 1 --output out.h5"


@pytest.fixture
def assert_reads(program):
    """A simulation records its spectrum as it was read."""

    def check(words, k=K, power=P):
        log = program(f"{SIMULATE} --box {2 * np.pi / k[3]} --power {words}")
        with h5py.File("out.h5") as file:
            np.testing.assert_allclose(file["power"], np.c_[k, power], rtol=1e-12)
        return log

    return check


@pytest.fixture
def refusal(program):
    return lambda words: program(f"{SIMULATE} --box 8 --power {words}", 2)


def save(name, datasets):
    with h5py.File(name, "w") as file:
        file.update(datasets)


def test_separate_datasets(assert_reads, refusal):
    save("a.h5", {"k": K, "P": P, "modes": MODES, "covariance": np.diag(P)})
    assert_reads("a.h5")
    save("b.h5", {"k": K, "z0/Pk": P, "z1/Pk": 2 * P, "z2/k": 2 * K, "z2/power": P})
    assert_reads("b.h5:z1", K, 2 * P)
    assert_reads("b.h5:z2", 2 * K, P)
    assert_reads("b.h5:z1/Pk", K, 2 * P)
    assert_reads("b.h5 --power-columns z2/k,z1/Pk", 2 * K, 2 * P)
    assert "--power-columns K,P" in refusal("b.h5")
    assert "no dataset /mistyped" in refusal("a.h5:mistyped")
    save("c.h5", {"k": K, "P": 2 * P, "Pk": P, "edges": np.r_[K, 7]})
    assert "--power-columns K,P" in refusal("c.h5")
    assert_reads("c.h5 --power-columns k,Pk")
    assert "25 values" in refusal("c.h5 --power-columns edges,P")
    fits.HDUList(
        [fits.PrimaryHDU(), fits.ImageHDU(K, name="K"), fits.ImageHDU(P, name="P")]
    ).writeto("d.fits")
    assert_reads("d.fits")
    np.savez("e.npz", k=K, P=P, by_redshift=[P, 2 * P])
    assert_reads("e.npz")
    assert_reads("'e.npz:by_redshift[1]'", K, 2 * P)
    xarray.Dataset({"P": ("k", P)}, {"k": K}).to_netcdf("f.nc")
    assert_reads("f.nc")


def test_separate_datasets_beside_the_data(program):
    def prior_rms(words):
        log = program(f"--sigma 1 --box 8 --output out.h5 --input {words}")
        with h5py.File("out.h5") as file:
            return file.attrs["prior_rms"], log

    data = np.random.default_rng(0).normal(size=(16, 16))
    k = np.geomspace(0.1, 10, 5)
    expected = pytest.approx(np.sqrt(3 * 255 / 8**2))
    save("a.h5", {"data": data, "k": k, "power": 3 + 0 * k})
    assert prior_rms("a.h5")[0] == expected
    save("b.h5", {"data": data, "k": k, "P": 3 + 0 * k})
    assert prior_rms("b.h5 --power-columns k,P")[0] == expected
    rms, log = prior_rms("b.h5")
    assert rms != expected
    assert "--power b.h5:/P uses" in log


def test_records(assert_reads, refusal, program):
    table = Table(
        {"run": ["a"] * len(K), "modes": MODES.astype("i4"), "P": P.astype(">f8"), "k": K}
    )
    table.write("a.h5", path="spectrum")
    assert_reads("a.h5")
    assert "column 'run'" in refusal("a.h5 --power-columns run,P")
    save("complex.h5", {"power": K + 1j * P})
    assert "complex" in refusal("complex.h5")
    np.save("data.npy", np.random.default_rng(0).normal(size=(32, 32)))
    program("--input data.npy --box 32 --sigma 1 --power-law 1,-2 --diagnostics --output own.h5")
    with h5py.File("own.h5") as file:
        bands = file["bands"][()]
    assert "2 modes, 3 prior" in refusal("own.h5:bands")
    assert_reads("own.h5:bands --power-columns k,result --extrapolate", bands["k"], bands["result"])


def test_fits_tables(assert_reads, refusal):
    Table({"Nmodes": MODES.astype("i8"), "P": P, "k": K, "P_err": P / 9}).write("a.fits")
    for place in ("a.fits", "a.fits:1", "a.fits --power-columns K,2"):
        assert_reads(place)
    assert "cannot be sliced" in refusal("'a.fits:1[2:]'")
    assert "1 Nmodes, 2 P" in refusal("a.fits --power-columns k,Q")
    one_row = [fits.Column(name, f"{len(K)}D", array=[x]) for name, x in (("K", K), ("PK", P))]
    text = [fits.Column(name, "D25.17", array=x) for name, x in (("k", K), ("P", 2 * P))]
    units = [
        fits.PrimaryHDU(np.ones((8, 2))),
        fits.BinTableHDU.from_columns(one_row, name="IDL"),
        fits.TableHDU.from_columns(text, name="TEXT"),
    ]
    fits.HDUList(units[:2]).writeto("b.fits.gz")
    assert_reads("b.fits.gz")
    fits.HDUList(units).writeto("c.fits")
    assert "1 IDL (a table), 2 TEXT (a table)" in refusal("c.fits")
    assert_reads("c.fits:text", K, 2 * P)


CLASS_TITLE = """dimensionless total [l(l+1)/2pi] C_l's
for l=2 to 399, i.e. number of multipoles equal to 398

-> if you don't want to see such a header, set 'headers' to 'no' in input file
"""


@pytest.mark.parametrize(
    "header",
    [
        CLASS_TITLE + "1:l     2:TT      3:EE",
        "ell D_ell error",
        r"$\ell$ $\ell(\ell+1)C_\ell/2\pi$ error",
        "Dl = l*(l+1)*Cl/(2*pi)\nl value error\n-----",
    ],
)
def test_a_header_that_says_dl_needs_that_form(assert_reads, refusal, header):
    np.savetxt("a.dat", np.c_[ELL, DL, DL / 9], header=header)
    for form in ("", "--power-form linear", "--power-form log10-delta2"):
        assert "give --power-form dl" in refusal(f"a.dat {form}")
    assert "dl is exact" in assert_reads("a.dat --power-form delta2", ELL, CL * (1 + 1 / ELL))
    assert_reads("a.dat --power-form dl", ELL, CL)


def test_a_header_that_may_mean_dl_needs_a_form(assert_reads, refusal, program):
    np.savetxt("camb.dat", np.c_[ELL, DL, 2 * DL, DL], header="   L    TT    EE    PP")
    assert "--power-form dl if so" in refusal("camb.dat")
    assert_reads("camb.dat --power-form dl --power-columns L,EE", ELL, 2 * CL)
    assert_reads("camb.dat --power-form linear", ELL, DL)
    assert "l^4" in refusal("camb.dat --power-form dl --power-columns L,PP")
    cube = "simulate --shape 8x8x8 --box 1 --sigma 1 --output out.h5"
    assert "is a cube" in program(f"{cube} --power camb.dat --power-form dl", 2)
    np.savetxt("raw.dat", np.c_[ELL, CL], header="not multiplied by l(l+1)/2pi")
    assert_reads("raw.dat --power-form linear", ELL, CL)
    np.savetxt("both.dat", np.c_[ELL, CL, DL], header="l C_l l(l+1)C_l/2pi")
    assert "--power-form dl" not in assert_reads("both.dat", ELL, CL)
    np.savetxt("bare.dat", np.c_[ELL, CL])
    assert "--power-form dl" in assert_reads("bare.dat", ELL, CL)


@pytest.mark.parametrize(
    ("columns", "header", "cause"),
    [
        ((0.95 * K, 1.05 * K, P), "kmin kmax P", "'kmax' in column 2"),
        ((0.95 * K, 1.05 * K, P), "", "bin's edge"),
        ((np.arange(2, 26) / 4, np.arange(3, 27) / 4, P), "", "bin's edge"),
        ((K, MODES, P), "k Nmodes P(k)", "'Nmodes' in column 2"),
        ((K, MODES, P), "k count P\nh/Mpc 1 Mpc3", "'count' in column 2"),
        ((K, MODES, P), "", "count modes"),
        ((K, P / 9, P), "k [h/Mpc] error P(k) [(Mpc / h)^3]", "'error' in column 2"),
        (np.outer(3.0 ** np.arange(5), P), "p_k", "matrix of P"),
    ],
)
def test_a_second_column_that_is_not_the_spectrum(refusal, columns, header, cause):
    np.savetxt("a.txt", np.transpose(columns), header=header)
    message = refusal("a.txt")
    assert cause in message
    assert "--power-columns" in message


@pytest.mark.parametrize(
    "header",
    ["Power spectrum data", "Linear matter power", "z = 0", "k z=0 z=1", "made with kmax=9"],
)
def test_a_title_is_not_taken_for_other_columns(assert_reads, header):
    np.savetxt("a.txt", np.c_[K, P, P / 9], header=header)
    assert_reads("a.txt")


def test_columns_by_name_in_text(assert_reads, refusal):
    np.savetxt("a.txt", np.c_[K, MODES, P], header="1:k (h/Mpc)   2:modes   3:P (Mpc/h)^3")
    assert_reads("a.txt --power-columns k,P")
    assert "twice" in refusal("a.txt --power-columns k,1")
    Path("b.csv").write_text("run,k,P\n" + "".join(f"a b,{k},{p}\n" for k, p in np.c_[K, P]))
    assert_reads("b.csv --power-columns k,P")
    assert "--power-columns" in refusal("b.csv")
