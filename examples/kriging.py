"""Kriges a table of stations, with nothing known of the field or the noise. See docs/kriging.md."""

import numpy as np

import reconstruct

rng = np.random.default_rng(0)
waves = rng.standard_t(3, (2, 200)) / 40
phases = rng.uniform(0, 2 * np.pi, 200)


def true_rain(table):
    return 30 + np.cos(np.column_stack([table["y"], table["x"]]) @ waves + phases).sum(1) / 2


def scattered(count):
    """A DataFrame, an astropy Table or a structured array would serve as well as this dict."""
    return {"x": rng.uniform(0, 200, count), "y": rng.uniform(0, 120, count)}


stations, towns = scattered(150), scattered(200)
stations["rain"] = true_rain(stations) + rng.normal(0, 1, 150)
stations["rain"][::50] = np.nan  # broken gauges

# The field's axes are the coordinates, in order: imshow(result.field) has x across.
result = reconstruct.solve(
    points=stations, coordinates=("y", "x"), value="rain", predict=towns, auto=True
)

errors = result.predicted - true_rain(towns)
coverage = np.mean(abs(errors) < 2 * result.predicted_std)
print(f"{result.report['points_used']} stations, on a grid of {result.field.shape}")
print(f"noise {result.report['sigma']:.2f}, and an rms error of {errors.std():.2f} at the towns")
print(f"{coverage:.0%} of the towns are within two standard deviations")
