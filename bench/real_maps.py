"""Hides a fifth of each of several real maps in blobs, and fills them with --auto alone.

python bench/real_maps.py PROGRAM [--seeds N] [--sheet FILE.png] [MAP...]

It needs h5py, iris-sample-data, matplotlib, scikit-image and xarray with netCDF4. The error in the
gaps is given over that of scikit-image's biharmonic inpainting. The time is given beside that of a
run with the flags that --auto chose.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

# These are loaded by name, so that mypy needs none of them.
cbook = import_module("matplotlib.cbook")
color = import_module("skimage.color")
h5py = import_module("h5py")
iris = import_module("iris_sample_data")
ndimage = import_module("scipy.ndimage")
photos = import_module("skimage.data")
restoration = import_module("skimage.restoration")
xarray = import_module("xarray")

Map = npt.NDArray[np.float64]


def weather(file: str, variable: str) -> Any:
    grid = xarray.open_dataset(Path(iris.path) / file, decode_times=False)[variable].values
    return grid[0] if grid.ndim == 3 else grid


MAPS: dict[str, Callable[[], Any]] = {
    "terrain": lambda: cbook.get_sample_data("jacksboro_fault_dem.npz")["elevation"],
    "coast": lambda: cbook.get_sample_data("topobathy.npz")["topo"],
    "camera": lambda: photos.camera()[50:350, :500],
    "astronaut": lambda: color.rgb2gray(photos.astronaut())[:300, :500],
    "cat": lambda: color.rgb2gray(photos.chelsea()),
    "moon": lambda: photos.moon()[:300, :500],
    "hubble": lambda: color.rgb2gray(photos.hubble_deep_field())[:300, :500],
    "clouds": lambda: weather("toa_brightness_stereographic.nc", "data"),
    "temperature": lambda: weather("hybrid_height.nc", "air_potential_temperature"),
}


def rms(values: Map) -> float:
    return float(np.sqrt(np.mean(values**2)))


def timed(command: list[str], folder: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, done.stderr


def fill(program: str, truth: Map, seed: int, sheet: Path | None) -> str:
    white = np.random.default_rng(seed).normal(size=truth.shape)
    blobs = ndimage.gaussian_filter(white, min(truth.shape) / 50, mode="wrap")
    data = np.where(blobs > np.quantile(blobs, 0.8), np.nan, truth)
    hidden = np.isnan(data) & np.isfinite(truth)
    biharmonic = restoration.inpaint_biharmonic(np.nan_to_num(data), np.isnan(data))

    with tempfile.TemporaryDirectory() as folder:
        xarray.DataArray(data, dims=("y", "x"), name="map").to_netcdf(f"{folder}/map.nc")
        command = [program, "--input", "map.nc", *(["--plot", str(sheet)] if sheet else [])]
        seconds, log = timed([*command, "--auto"], folder)
        with h5py.File(f"{folder}/map.rec.h5") as result:
            error, std = (result["field"][()] - truth)[hidden], result["std"][()][hidden]
            sigma = result.attrs["sigma"]
        chosen = re.findall(r"^chose +(.*)", log, re.M)[0].split()
        given, _ = timed([*command[:3], *chosen, "--output", "given.h5"], folder)

    ratio = rms(error) / rms((biharmonic - truth)[hidden])
    whole, bare = (np.mean(abs(error) < 1.96 * np.hypot(std, noise)) for noise in (sigma, 0))
    return f"{ratio:5.2f} {whole:8.1%} {bare:8.1%} {seconds:7.1f} {seconds / given:10.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sheet", type=lambda name: Path(name).resolve())
    parser.add_argument("maps", nargs="*", default=list(MAPS))
    arguments = parser.parse_intermixed_args()
    print(f"{'map':12} {'shape':9} error coverage no sigma seconds over given")
    for name in arguments.maps:
        truth = np.asarray(MAPS[name](), float)
        for seed in range(arguments.seeds):
            row = fill(str(arguments.program.resolve()), truth, seed, arguments.sheet)
            print(f"{name:12} {'x'.join(map(str, truth.shape)):9} {row}", flush=True)


if __name__ == "__main__":
    main()
