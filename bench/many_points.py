"""Solves a million and ten million points on 2048², for both times and the peak memory.

python bench/many_points.py PROGRAM [FLAG...]

It needs h5py. The program simulates the values, from a field with P ∝ k^-3 and an rms near 1. The
time is that of the whole process, with its files.
"""

import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import numpy.typing as npt

h5py = import_module("h5py")  # by name, so that mypy does not need it

SIDE = 2048
GRID = f"--shape {SIDE}x{SIDE} --box {SIDE} --origin 0,0 --power-law 0.02,-3"
COLUMNS = "--coordinates axis0,axis1"
CASES = [("even", 1.0), ("even", 0.2), ("clustered", 1.0), ("clustered", 0.2), ("clustered", 0.03)]
COUNTS = (1_000_000, 10_000_000)
WORST_RATIO = 12
MOST_GIB = 2


def positions(layout: str, count: int) -> npt.NDArray[np.float64]:
    """If clustered, seven tenths lie in 200 round clumps whose widths are 5 to 80 cells."""
    rng = np.random.default_rng(0)
    centres, widths = rng.random((200, 2)) * SIDE, 5 * 16 ** rng.random((200, 1))
    places = rng.random((count, 2)) * SIDE
    if layout == "clustered":
        clumps = rng.integers(200, size=count * 7 // 10)
        offsets = widths[clumps] * rng.standard_normal((len(clumps), 2))
        places[: len(clumps)] = (centres[clumps] + offsets) % SIDE
    return rng.permutation(places)


def measure(layout: str, sigma: float, count: int) -> tuple[float, int, float]:
    """The seconds, the iterations and the peak in GiB."""
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with h5py.File(folder / "places.h5", "w") as file:
            file["axis0"], file["axis1"] = positions(layout, count).T
        flags = f"{GRID} {COLUMNS} --sigma {sigma}".split()
        simulation = [program, "simulate", "--points", "places.h5", "--output", "data.h5", *flags]
        subprocess.run(simulation, cwd=folder, capture_output=True, check=True)
        solve = [program, "--points", "data.h5:points", "--value", "value", "--quiet", *flags]
        start = time.perf_counter()
        process = subprocess.Popen([*solve, *sys.argv[2:]], cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise SystemExit("the solve failed")
        with h5py.File(folder / "data.rec.h5") as file:
            return seconds, int(file.attrs["iterations"]), usage.ru_maxrss / 2**20


def main() -> bool:
    print("points    sigma   seconds, iterations: 1e6, 1e7   ratio   GiB")
    passes = True
    for layout, sigma in CASES:
        few, many = (measure(layout, sigma, count) for count in COUNTS)
        ratio = many[0] / few[0]
        runs = "   ".join(f"{run[0]:6.1f} {run[1]:4}" for run in (few, many))
        print(f"{layout:9} {sigma:5}   {runs}   {ratio:9.1f} {many[2]:5.2f}", flush=True)
        passes &= ratio <= WORST_RATIO and many[2] < MOST_GIB
    return passes


if __name__ == "__main__":
    raise SystemExit(not main())
