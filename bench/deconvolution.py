"""Sharpens blurred photographs with --auto --psf, and with scikit-image's unsupervised_wiener.

python bench/deconvolution.py PROGRAM [--side N] [--periodic] [PHOTO...]

It needs scikit-image. Each frame is cut from a larger blurred picture, so nothing wraps round; or
with --periodic is cut first and blurred round its edges, as scikit-image assumes. It has noise of
1% of the range from black to white. Errors are rms, in percent of that range, over all cells and
over the outer 16. The exit status is 1 if scikit-image has a smaller one.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import numpy.typing as npt

# These are loaded by name, so that mypy needs none of them.
color = import_module("skimage.color")
ndimage = import_module("scipy.ndimage")
photos = import_module("skimage.data")
restoration = import_module("skimage.restoration")

Image = npt.NDArray[np.float64]

NOISE = 0.01
EDGE = 16


def lopsided_psfs() -> dict[str, Image]:
    y, x = np.indices((41, 41)) - 20.0
    shapes = {
        "coma": np.exp(-(x**2 + y**2) / 2) + 0.3 * np.exp(-((x - 2) ** 2 + (y - 1) ** 2) / 8),
        "shake": np.exp(-((y - x**2 / 12) ** 2) / 0.5 - x / 6) * (x >= 0) * (x < 8),
        "trail": np.exp(-((y + x / 2) ** 2) - x / 15) * (x >= 0),
        "ghost": np.exp(-(x**2 + y**2) / 3) + 0.5 * np.exp(-((x + 3) ** 2 + (y - 4) ** 2) / 3),
    }
    return {name: psf / psf.sum() for name, psf in shapes.items()}


def photograph(name: str) -> Image:
    pixels = getattr(photos, name)()
    return np.asarray(color.rgb2gray(pixels) if pixels.ndim == 3 else pixels / 255, float)


def sharpen(program: str, image: Image, psf: Image) -> Image:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "image.npy", image)
        np.save(folder / "psf.npy", psf)
        flags = ["--input", f"{folder}/image.npy", "--psf", f"{folder}/psf.npy", "--auto"]
        flags += ["--samples", "0", "--quiet", "--output", f"{folder}/sharp.npy"]
        subprocess.run([program, *flags], check=True)
        return np.asarray(np.load(folder / "sharp.npy"), float)


def errors(found: Image, truth: Image) -> tuple[float, float]:
    at_edge = np.ones(truth.shape, bool)
    at_edge[EDGE:-EDGE, EDGE:-EDGE] = False
    squares = (100 * (found - truth)) ** 2
    return np.sqrt(squares.mean()), np.sqrt(squares[at_edge].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("photos", nargs="*", default=["camera", "astronaut", "coffee", "moon"])
    parser.add_argument("--side", type=int, default=256)
    parser.add_argument("--periodic", action="store_true")
    arguments = parser.parse_intermixed_args()
    rng = np.random.default_rng(0)
    print(f"{'':16} {'blurred':>13} {'scikit-image':>13} {'reconstruct':>13} {'seconds':>8}")
    losses = 0
    for name in arguments.photos:
        scene = photograph(name)
        frame = tuple(
            slice((n - arguments.side) // 2, (n + arguments.side) // 2) for n in scene.shape
        )
        for kind, psf in lopsided_psfs().items():
            if arguments.periodic:
                image = ndimage.convolve(scene[frame], psf, mode="wrap")
            else:
                image = ndimage.convolve(scene, psf)[frame]
            image += NOISE * rng.standard_normal(image.shape)
            theirs = restoration.unsupervised_wiener(image, psf, clip=False, rng=0)[0]
            start = time.perf_counter()
            ours = sharpen(arguments.program, image, psf)
            seconds = time.perf_counter() - start
            table = np.array([errors(found, scene[frame]) for found in (image, theirs, ours)])
            losses += bool(np.any(table[2] >= table[1]))
            columns = " ".join(f"{error:6.2f}" for error in table.flat)
            print(f"{name:10} {kind:5} {columns} {seconds:8.1f}", flush=True)
    sys.exit(f"scikit-image has a smaller error in {losses} of these" if losses else 0)


if __name__ == "__main__":
    main()
