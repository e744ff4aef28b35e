"""The initial field behind a JaxPM simulation: r(k) under gravity, beside the Wiener filter's.

    pip install jaxpm; python bench/particle_mesh.py

The simulation has twice the grid's particles and mesh along each axis, so it holds waves that the
model lacks. Each method takes the noise, of a few, that serves it best.
"""

from typing import Any

import jax
import jax.numpy as jnp
import jax_cosmo
import numpy as np
from jax.experimental.ode import odeint
from jaxpm.painting import cic_paint
from jaxpm.pm import linear_field, lpt, make_ode_fn

import reconstruct

SIDE, BOX, FINE_SIDE, FIRST_EPOCH = 64, 512.0, 128, 0.1
SIGMAS = (0.1, 0.2, 0.3, 0.5, 1.0)
BAND_WIDTH = 3  # in fundamentals

NUMBERS = np.meshgrid(*[np.fft.fftfreq(SIDE, 1 / SIDE)] * 3, indexing="ij")
BANDS = np.ceil(np.linalg.norm(NUMBERS, axis=0) / BAND_WIDTH).astype(int).ravel()
LAST_BAND = SIDE // 2 // BAND_WIDTH


def simulate(k: Any, power: Any) -> tuple[Any, Any]:
    """The linear field and the evolved contrast at z = 0, both on the coarse grid."""
    mesh = (FINE_SIDE,) * 3
    cosmology = jax_cosmo.Planck15()
    linear = linear_field(mesh, (BOX,) * 3, lambda x: jnp.interp(x, k, power), jax.random.key(0))
    lattice = jnp.stack(jnp.indices(mesh, float), -1)
    moves, momenta, _ = lpt(cosmology, linear, lattice, FIRST_EPOCH, order=2)
    epochs = jnp.array([FIRST_EPOCH, 1.0])
    start = (lattice + moves, momenta)
    positions = odeint(
        make_ode_fn(mesh), start, epochs, jax_cosmo.Planck15(), rtol=1e-4, atol=1e-3
    )[0][-1]
    batches = (positions * SIDE / FINE_SIDE).reshape(-1, SIDE**3, 3)
    counts = np.sum([cic_paint(jnp.zeros((SIDE,) * 3), batch) for batch in batches], 0)
    kept = np.ix_(*[np.fft.fftfreq(SIDE, 1 / SIDE).astype(int)] * 3)
    truth = np.fft.ifftn(np.fft.fftn(linear)[kept]).real * (SIDE / FINE_SIDE) ** 3
    return truth, counts / counts.mean() - 1


def correlation(field: Any, truth: Any) -> Any:
    first, second = np.fft.fftn(field).ravel(), np.fft.fftn(truth).ravel()

    def power(a: Any, b: Any) -> Any:
        return np.bincount(BANDS, (a * b.conj()).real)[1 : LAST_BAND + 1]

    return power(first, second) / np.sqrt(power(first, first) * power(second, second))


def main() -> bool:
    k = np.geomspace(1e-4, 10, 400)
    power = np.asarray(jax_cosmo.power.linear_matter_power(jax_cosmo.Planck15(), k))
    truth, contrast = simulate(k, power)
    curves = {}
    for gravity in ("none", "zeldovich", "2lpt"):
        for sigma in SIGMAS:
            result = reconstruct.solve(
                contrast, box=BOX, power=(k, power), sigma=sigma, gravity=gravity, tolerance=3e-2
            )
            curves[gravity, sigma] = correlation(result.field, truth)
            report = result.report
            print(
                f"{gravity:9} sigma {sigma}: {report['seconds']:4.1f} s, chi2 "
                f"{report['chi2_per_observed']:.2f}, r",
                *(f"{r:.4f}" for r in curves[gravity, sigma]),
            )
    centres = (np.arange(LAST_BAND) + 0.5) * BAND_WIDTH * 2 * np.pi / BOX
    print("k in h/Mpc:", *(f"{x:.3f}" for x in centres))
    wiener = np.max([curves["none", sigma] for sigma in SIGMAS], 0)
    ours = max((curves["2lpt", sigma] for sigma in SIGMAS), key=np.mean)
    return bool(np.all(ours[1:] > wiener[1:]))


if __name__ == "__main__":
    raise SystemExit(not main())
