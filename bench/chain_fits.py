"""Fits to simulations of nonlinear models, from wrong starts: the table of docs/performance.md.

python bench/chain_fits.py SEEDS [SAMPLER [SCENE ...]]

A pull is an estimate less the truth, over its stated error. The cubes have 32 cells a side.
"""

import sys
import warnings
from typing import Any

import numpy as np

from reconstruct import Result, Solver, StoppedEarly

SIDE = 32
K = np.geomspace(1e-3, 10, 200)
MATTER = 2.6e6 * K / (1 + (K / 0.02) ** 1.6) ** 1.85

Settings = dict[str, Any]


def survey(side: int, depth: float) -> Settings:
    """Two cones that fill about half of the box, and thin out with the distance."""
    z, y, x = (np.indices((side,) * 3) + 0.5) / side - 0.5
    radius = np.sqrt(x**2 + y**2 + z**2)
    mask = (radius < 0.53) & (np.abs(z) > 0.17 * radius)
    return {"exposure": depth * np.exp(-radius / 0.15), "mask": mask}


def scenes() -> dict[str, tuple[Settings, Settings, dict[str, float]]]:
    """The true settings, what the fit is told instead, and the true values of its numbers."""
    reionised = {"box": 4 * SIDE, "power": (K, MATTER / 27), "sigma": 5}
    truth = {"zbar": 7.0, "b0": 0.593}
    wrong = {"param": {"z": 7, "zbar": 7.25, "b0": 0.4}, "fit": "zbar,b0"}
    evolved = {"box": 8 * SIDE, "power": (K, MATTER / 2), "gravity": "2lpt", "bias": 1.5}
    counts = {"box": 4 * SIDE, "power": (K, MATTER), **survey(SIDE, 20)}
    return {
        "21cm": (reionised | {"model": "21cm", "param": {"z": 7}}, wrong, truth),
        "patchy": (reionised | {"model": "21cm-patchy", "param": {"z": 7}}, wrong, truth),
        "gravity": (evolved | survey(SIDE, 50), {"bias": 1, "fit": "bias"}, {"bias": 1.5}),
        "spectrum": (counts, {"power": "auto"}, {}),
    }


def pulls_of(result: Result, truth: dict[str, float]) -> dict[str, Any]:
    report = result.report
    pulls = {name: (report[name] - truth[name]) / report[f"{name}_error"] for name in truth}
    if result.power is not None:
        k, power = result.power.T
        true_power = np.exp(np.interp(np.log(k), np.log(K), np.log(MATTER)))
        pulls["ln P"] = np.log(power / true_power) * power / result.power_error
    return pulls


def fit(given: Settings, told: Settings, seed: int) -> Result:
    with Solver((SIDE,) * 3, seed=seed, **given) as solver:
        data = solver.simulate().data
        try:
            return solver.solve(data, **told)
        except StoppedEarly as stop:
            print(f"  seed {seed}: {stop}")
            assert stop.result is not None
            return stop.result


def main(seeds: str, sampler: str = "laplace", *names: str) -> None:
    warnings.simplefilter("ignore")
    for name, (given, told, truth) in scenes().items():
        if names and name not in names:
            continue
        results = [fit(given, told | {"sampler": sampler}, seed + 1) for seed in range(int(seeds))]
        cost = [np.median([r.report[key] for r in results]) for key in ("gradients", "seconds")]
        print(f"{name}: {cost[0]:.0f} gradients and {cost[1]:.1f} s in the median")
        pulls = [pulls_of(result, truth) for result in results]
        for number in pulls[0]:
            own = np.array([each[number] for each in pulls])
            mean, rms = np.mean(own, 0), np.sqrt(np.mean(own**2, 0))
            print(f"  {number}: pulls have the mean {own.mean():.2f} and the rms", end=" ")
            print(f"{np.sqrt(np.mean(own**2)):.2f}", flush=True)
            if own.ndim > 1:
                print(f"  by node, the means {mean.round(2)}\n  and the rms {rms.round(2)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
