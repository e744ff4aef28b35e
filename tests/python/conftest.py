import subprocess
from types import SimpleNamespace

import h5py
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def survey():
    """Numbers that half precision holds exactly."""
    rng = np.random.default_rng(0)
    shape = (6, 10, 8)
    k = np.geomspace(0.01, 100, 9)
    return SimpleNamespace(
        data=rng.integers(-60, 60, shape) / 4,
        mask=rng.random(shape) > 0.3,
        sigma=rng.integers(4, 8, shape) * 1.0,
        box=(6, 12, 10),
        k=k,
        power=200 / k,
    )


@pytest.fixture
def program():
    def run(words, status=0):
        done = subprocess.run(f"reconstruct {words}", shell=True, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


@pytest.fixture
def reads_as(program):
    """Asserts that `--input words` gives the box and the field that these plain arrays give."""

    def solve(words):
        noise = "" if "--sigma" in words or "--weight" in words else "--sigma 1"
        log = program(f"--power-law 1,0 {noise} --tolerance 1e-9 --output out.h5 --input {words}")
        with h5py.File("out.h5") as file:
            return file["field"][()], file.attrs["box"], log

    def check(words, values, box=None, sigma=None, box_error=1e-12):
        field, found, log = solve(words if box is not None else f"{words} --box 5")
        np.testing.assert_allclose(found, 5 if box is None else box, rtol=box_error)
        np.save("plain.npy", np.ascontiguousarray(np.ma.filled(values.astype(float), np.nan)))
        plain = f"plain.npy --box {','.join(map(str, found))}"
        if sigma is not None:
            np.save("plain-sigma.npy", np.ascontiguousarray(sigma))
            plain += " --sigma plain-sigma.npy"
        expected = solve(plain)[0]
        np.testing.assert_allclose(field, expected, rtol=0, atol=1e-6 * abs(expected).max())
        return log

    return check


@pytest.fixture
def refusal(program):
    def run(words):
        noise = "" if "--sigma" in words or "--weight" in words else "--sigma 1"
        return program(f"--power-law 1,0 {noise} --input {words}", 2)

    return run
