"""Recovers the linear density behind a mock galaxy survey. See docs/gravity.md."""

import numpy as np

import reconstruct

# Roughly the linear matter spectrum today, in Mpc/h.
k = np.geomspace(1e-3, 10, 100)
survey = {"box": 192, "power": (k, 5e6 * k / (1 + (k / 0.02) ** 1.6) ** 1.85)}
galaxies = {"exposure": 10, "bias": 1.4}
gravity = {"gravity": "2lpt", "growth_rate": 0.53}

with reconstruct.Solver((24, 24, 24), **survey, **galaxies, **gravity) as solver:
    mock = solver.simulate()

contrast = mock.data / galaxies["exposure"] - 1
results = {
    "gravity": reconstruct.solve(mock.data, **survey, **galaxies, **gravity),
    "Wiener": reconstruct.solve(contrast, **survey, bias=1.4, beam=10, sigma=0.6),
}

correlation = {
    name: np.corrcoef(result.field.ravel(), mock.truth.ravel())[0, 1]
    for name, result in results.items()
}
for name, value in correlation.items():
    print(f"{name}: a correlation of {value:.2f} with the true initial field")
print(f"particles moved {results['gravity'].report['displacement_rms']:.2f} cells")
