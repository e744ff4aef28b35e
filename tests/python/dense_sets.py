"""Several data sets and fields as dense matrices, for tiny grids, and the program to compare."""

import json
import subprocess
from types import SimpleNamespace

import h5py
import numpy as np

K = np.geomspace(0.05, 50, 12)


def spectra(covariance):
    """A table in which all the fields' spectra have one shape."""
    covariance = np.atleast_2d(covariance)
    return np.column_stack([K, np.outer(K**-1.5, covariance[np.triu_indices(len(covariance))])])


class Grid:
    def __init__(self, shape, box):
        self.shape, self.box, self.cells = shape, box, int(np.prod(shape))
        modes = np.meshgrid(*[np.rint(np.fft.fftfreq(n) * n) for n in shape], indexing="ij")
        self.k = [2 * np.pi * m / side for m, side in zip(modes, box, strict=True)]
        self.odd = [k * (2 * abs(m) != n) for k, m, n in zip(self.k, modes, shape, strict=True)]
        squared = sum(k**2 for k in self.k)
        self.inverse = (squared > 0) / np.where(squared > 0, squared, 1)
        self.flags = f"--box {','.join(map(str, box))} --mean 0 --tolerance 1e-7"

    def matrix(self, factor):
        axes = range(1, 1 + len(self.shape))
        impulses = np.fft.fftn(np.eye(self.cells).reshape(-1, *self.shape), axes=axes)
        return np.fft.ifftn(impulses * factor, axes=axes).real.reshape(self.cells, -1).T

    def prior(self, covariance):
        volume = np.prod(self.box) / self.cells
        return np.kron(np.atleast_2d(covariance), self.matrix(self.inverse**0.75 / volume))

    def response(self, name, mix=(1,)):
        """From the fields to the components. With no mix, the two fields are E and B."""
        c = (self.k[-1] ** 2 - self.k[-2] ** 2) * self.inverse
        s = 2 * self.odd[-1] * self.odd[-2] * self.inverse
        if mix is None:
            turn = np.block([[self.matrix(x) for x in row] for row in ((c, -s), (s, c))])
            return turn if name == "shear" else -turn
        factors = {
            "scalar": [1],
            "shear": [c, s],
            "polarisation": [-c, -s],
            "gradient": [1j * k for k in self.odd],
            "velocity": [1j * k * self.inverse for k in self.odd],
        }[name]
        return np.kron([mix], np.vstack([self.matrix(factor) for factor in factors]))

    def blur(self, psf):
        matrix = np.zeros((self.cells, self.cells))
        impulses = np.eye(self.cells).reshape(-1, *self.shape)
        for place, weight in np.ndenumerate(psf / psf.sum()):
            shift = np.subtract(place, np.array(psf.shape) // 2)
            moved = np.roll(impulses, shift, range(1, 1 + psf.ndim))
            matrix += weight * moved.reshape(self.cells, -1).T
        return matrix

    def wiener(self, covariance, *sets):
        """Each set is a matrix, its data with NaN where unobserved, and their sigma."""
        data = np.concatenate([values.ravel() for _, values, _ in sets])
        sigma = np.concatenate([np.broadcast_to(s, values.shape).ravel() for _, values, s in sets])
        seen = ~np.isnan(data)
        response = np.vstack([matrix for matrix, _, _ in sets])[seen]
        shared = self.prior(covariance) @ response.T
        gain = np.linalg.solve(response @ shared + np.diag(sigma[seen] ** 2), shared.T).T
        return (gain @ data[seen]).reshape(-1, *self.shape).squeeze()


def save(name, box=None, **datasets):
    with h5py.File(name, "w") as file:
        file.update(datasets)
        if box is not None:
            file.attrs["box"] = box


def run(words, output="out.h5"):
    done = subprocess.run(
        f"reconstruct {words} --threads 1 --json --output {output}",
        shell=True,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    found = SimpleNamespace(log=done.stderr, report=json.loads(done.stdout))
    if output.endswith(".h5"):
        with h5py.File(output) as file:
            for name, item in file.items():
                is_array = isinstance(item, h5py.Dataset)
                setattr(found, name, item[()] if is_array else dict(item.attrs))
    return found


def assert_close(found, expected, error=1e-5):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) <= error * np.linalg.norm(expected)
