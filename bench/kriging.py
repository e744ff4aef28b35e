"""Predicts real terrain from scattered samples with --auto, beside ordinary kriging.

python bench/kriging.py PROGRAM [--seeds N] [--counts 200,1000] [MAP...]

It needs gstools, h5py, matplotlib and pykrige. PyKrige kriges with each of --variograms: its own
fits, or GSTools' exponential without a nugget. It is credited with the least error of those, and
with that one's time alone. Errors are rms, at 2000 other pixels. An interval is 1.96 times the
standard deviation of a new measurement: for us, /predicted_std and the fitted sigma together.
"""

import argparse
import subprocess
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import numpy.typing as npt

# These are loaded by name, so that mypy needs none of them.
cbook = import_module("matplotlib.cbook")
gstools = import_module("gstools")
h5py = import_module("h5py")
pykrige = import_module("pykrige")

Array = npt.NDArray[np.float64]

MAPS = {"terrain": ("jacksboro_fault_dem.npz", "elevation"), "coast": ("topobathy.npz", "topo")}
TARGETS = 2000
WORST_RATIO = 1.03


@dataclass
class Prediction:
    mean: Array
    std: Array
    seconds: float

    def scores(self, truth: Array) -> list[float]:
        """The rms error, the share that the intervals cover, and the time."""
        error = self.mean - truth
        covered = np.abs(error) < 1.96 * self.std
        return [float(np.sqrt(np.mean(error**2))), float(np.mean(covered)), self.seconds]


def by_program(program: str, samples: Array, targets: Array) -> Prediction:
    with tempfile.TemporaryDirectory() as folder:
        for name, table in (("samples", samples), ("targets", targets[:, :2])):
            np.savetxt(Path(folder) / f"{name}.csv", table, delimiter=",")
        flags = "--points samples.csv --coordinates 1,2 --value 3 --auto --predict targets.csv"
        start = time.perf_counter()
        subprocess.run([program, *flags.split()], cwd=folder, capture_output=True, check=True)
        seconds = time.perf_counter() - start
        with h5py.File(Path(folder) / "samples.rec.h5") as file:
            std = np.hypot(file["predicted_std"][:], file.attrs["sigma"])
            return Prediction(file["predicted"][:], std, seconds)


def by_peer(variogram: str, samples: Array, targets: Array) -> Prediction:
    start = time.perf_counter()
    model = variogram
    if variogram == "gstools":
        lags, values = gstools.vario_estimate(samples[:, :2].T, samples[:, 2])
        fitted = gstools.Exponential(dim=2, var=values.max(), len_scale=lags.max() / 3)
        fitted.fit_variogram(lags, values, init_guess="current", nugget=False, loss="linear")
        model = fitted
    kriging = pykrige.OrdinaryKriging(*samples.T, variogram_model=model)
    mean, variance = kriging.execute("points", targets[:, 0], targets[:, 1])
    return Prediction(np.array(mean), np.sqrt(np.array(variance)), time.perf_counter() - start)


def compare(given: argparse.Namespace, heights: Array, count: int, seed: int) -> list[list[float]]:
    pixels = np.random.default_rng(seed).choice(heights.size, count + TARGETS, replace=False)
    table = np.column_stack([*np.unravel_index(pixels, heights.shape), heights.flat[pixels]])
    samples, targets, truth = table[:count], table[count:], table[count:, 2]
    ours = by_program(str(Path(given.program).resolve()), samples, targets)
    peers = [by_peer(variogram, samples, targets) for variogram in given.variograms.split(",")]
    return [ours.scores(truth), min(peer.scores(truth) for peer in peers)]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("maps", nargs="*", default=list(MAPS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--counts", default="200,1000,5000")
    parser.add_argument("--variograms", default="exponential,spherical,gstools")
    given = parser.parse_intermixed_args()
    print("map      points   error: ours     peer  ratio   covered: ours    peer   seconds")
    worst = 0.0
    for name in given.maps:
        file, variable = MAPS[name]
        heights = np.asarray(cbook.get_sample_data(file)[variable], float)
        for count in map(int, given.counts.split(",")):
            runs = [compare(given, heights, count, seed) for seed in range(given.seeds)]
            ours, theirs = np.mean(runs, axis=0)
            worst = max(worst, ours[0] / theirs[0])
            print(
                f"{name:8} {count:6} {ours[0]:13.2f} {theirs[0]:8.2f} {ours[0] / theirs[0]:6.3f} "
                f"{ours[1]:15.1%} {theirs[1]:7.1%} {ours[2]:7.1f} {theirs[2]:.1f}",
                flush=True,
            )
    return worst <= WORST_RATIO


if __name__ == "__main__":
    raise SystemExit(not main())
