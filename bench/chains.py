"""Chains on simulated lognormal counts: their calibration and their cost, for docs/performance.md.

python bench/chains.py calibration SIDE SEEDS
python bench/chains.py cost SIDE ...
"""

import sys
import warnings

import numpy as np
from chain_fits import MATTER, K, survey

from reconstruct import Solver

CELL = 1000 / 256


def solver_for(side: int, seed: int) -> Solver:
    return Solver((side,) * 3, CELL * side, power=(K, MATTER), seed=seed, **survey(side, 20))


def calibration(side: int, seeds: int) -> None:
    """The pull of the mean overdensity in each half, and the share of cells within one std."""
    mask = survey(side, 20)["mask"]
    for seed in range(1, seeds + 1):
        with solver_for(side, seed) as solver:
            mock = solver.simulate()
            result = solver.solve(mock.data, sampler="mcmc", keep_samples=True)
        assert result.samples is not None
        offset = result.report["prior_rms"] ** 2 / 2
        line = f"seed {seed}:"
        for name, half in ("observed", mask), ("unobserved", ~mask):
            truth = np.expm1(mock.truth[half] - offset).mean()
            error = np.expm1(result.samples[:, half] - offset).mean(1).std()
            pull = (np.asarray(result.signal_mean)[half].mean() - truth) / error
            line += f" {name} pull {pull:5.2f},"
        within = np.mean(np.abs(result.mean - mock.truth) < np.asarray(result.std))
        print(f"{line} {within:.1%} within one std", flush=True)


def cost(*sides: int) -> None:
    """For the worst of what the chains watch, with the warm-up charged."""
    for side in sides:
        with solver_for(side, 1) as solver:
            report = solver.solve(solver.simulate().data, sampler="mcmc", samples=1000).report
        gradients, seconds = (
            report[key] / report["effective_samples"] for key in ("gradients", "seconds")
        )
        print(
            f"{side}³: {gradients:.1f} gradients and {seconds:.3g} s for an effective sample",
            flush=True,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    numbers = [int(word) for word in sys.argv[2:]]
    if sys.argv[1] == "cost":
        cost(*numbers)
    else:
        calibration(*numbers)
