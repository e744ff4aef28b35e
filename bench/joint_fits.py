"""Fits to simulations of several components, sets and fields: the table of docs/inference.md.

python bench/joint_fits.py SIDE SEEDS
"""

import sys
import warnings

import numpy as np

from reconstruct import DataSet, Solver

K = np.geomspace(1e-3, 10, 60)
BINS = np.array([[1, 1.2, 1.2], [1.2, 2, 2.2], [1.2, 2.2, 3]])


def spectra(k, covariance):
    shape = k**-1.5 / (1 + (k / 1.5) ** 2) ** 0.25
    return np.outer(shape, covariance[np.triu_indices(len(covariance))])


def footprint(side):
    """A slanted edge and round holes hide about a fifth."""
    rng = np.random.default_rng(0)
    y, x = np.indices((side, side))
    mask = x + 0.3 * y < side
    for _ in range(side**2 // 400):
        mask &= np.hypot(y - rng.uniform(0, side), x - rng.uniform(0, side)) > rng.uniform(1, 4)
    return mask


def scenes(side):
    """The fields' covariance, the true sets, what the fit is told instead, and its flags."""
    uneven = np.outer(1 + 0.3 * np.sin(2 * np.pi * np.arange(side) / side), np.ones(side))
    sparse = np.random.default_rng(0).random((side, side)) < 0.1
    one, shear, power = np.eye(1), {"response": "shear", "sigma": uneven}, {"power": "auto"}
    quiet = {"response": "polarisation", "sigma": uneven / 20}
    tracers = [{"bias": 2, "sigma": 1.5 * uneven}, {"bias": 0.7, "sigma": 0.7 * uneven}]
    bins = [shear | {"mix": mix} for mix in np.eye(3)]
    return {
        "shear": (one, [shear], {}, power),
        "shear, sigma unknown": (one, [shear | {"sigma": 1}], {"sigma": "auto"}, power),
        "shear in a tenth of the cells": (one, [shear | {"sigma": 0.3, "mask": sparse}], {}, power),
        "polarisation, B at 1/100 of E": (np.diag([1, 0.01]), [quiet], {}, power),
        "three bins of shear": (BINS, bins, {}, power),
        "the same, 4 times the noise": (BINS, [b | {"sigma": 4 * uneven} for b in bins], {}, power),
        "two tracers": (one, tracers, {"bias": 1, "sigma": uneven}, {"fit": "bias,noise"}),
    }


def pulls_of_spectra(result, covariance):
    """Of ln P; and of a cross spectrum, with its error scaled halfway to the true powers."""
    rows, columns = np.triu_indices(len(covariance))
    found, truth = result.power[:, 1:], spectra(result.power[:, 0], covariance)
    ratio = found[:, rows == columns] / truth[:, rows == columns]
    crossed = (found - truth) * (ratio[:, rows] * ratio[:, columns]) ** 0.25
    misses = np.where(rows == columns, np.log(ratio)[:, rows] * found, crossed)
    return (misses / result.power_error.reshape(found.shape)).ravel()


def pulls_of_factors(result, sets, told):
    for found, true in zip(result.sets, sets, strict=True):
        if found.bias is not None:
            yield (found.bias - true["bias"]) / found.bias_error
        if found.noise_factor is not None:
            factor = np.mean(true["sigma"] / told["sigma"])
            yield (found.noise_factor - factor) / found.noise_factor_error
        if found.sigma is not None:
            yield (found.sigma - true["sigma"]) / found.sigma_error


def measure(side, seeds, covariance, sets, told, flags):
    rounds, costs, losses, of_spectra, of_factors = [], [], [], [], []
    prior = {"fields": len(covariance), "power": (K, spectra(K, covariance))}
    for seed in range(seeds):
        data = [DataSet(**one) for one in sets]
        with Solver((side, side), side, data=data, mask=footprint(side), **prior) as solver:
            mock = solver.simulate(seed=seed)
            best = solver.solve(mock.data)
            data = [DataSet(own, **one | told) for own, one in zip(mock.data, sets, strict=True)]
            result = solver.solve(data, **flags)
        rounds.append(result.report["fit_rounds"])
        costs.append(result.report["ffts"] / best.report["ffts"])
        errors = [np.std(each.field - mock.truth, (-2, -1)) for each in (result, best)]
        losses.append(errors[0] / errors[1])
        of_spectra.extend([] if result.power is None else pulls_of_spectra(result, covariance))
        of_factors.extend(pulls_of_factors(result, sets, told))
    pulls = [f"{np.mean(np.square(p)) ** 0.5:.2f}" if p else "" for p in (of_spectra, of_factors)]
    work = f"{min(rounds)} to {max(rounds)}", f"{np.mean(costs):.0f}"
    return *work, *pulls, f"{np.max(np.mean(losses, 0)):.3f}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    side, seeds = map(int, sys.argv[1:])
    for name, scene in scenes(side).items():
        print("|", " | ".join([name, f"{side}²", *measure(side, seeds, *scene)]), "|", flush=True)
