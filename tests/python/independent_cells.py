"""Exact posteriors by quadrature, for a white prior and a model that sees each cell alone.

Only the fixed mean ties the cells together. Their sum is Gaussian to a good approximation, so
that tie is a factor on the evidence, and a shift of each cell in proportion to its variance.
"""

from types import SimpleNamespace

import numpy as np

WHITE = np.linspace(-6, 6, 241)


def posterior(data, rms, log_likelihood):
    """The evidence's logarithm, and each cell's weights over `field`."""
    field = rms * WHITE
    logs = log_likelihood(data.reshape(-1, 1), field) - WHITE**2 / 2
    peak = logs.max(1, keepdims=True)
    weights = np.exp(logs - peak)
    total = weights.sum(1, keepdims=True)
    mean = weights @ field / total[:, 0]
    variance = np.sum(weights @ field**2 / total[:, 0] - mean**2)
    evidence = np.sum(peak + np.log(total)) - (mean.sum() ** 2 / variance + np.log(variance)) / 2
    weights *= np.exp(-mean.sum() / variance * field)
    weights /= weights.sum(1, keepdims=True)
    return SimpleNamespace(evidence=evidence, weights=weights, field=field)


def moments(weights, values):
    mean = weights @ values
    return mean, np.sqrt(weights @ values**2 - mean**2)


def moments_of_number(data, rms, log_likelihood_at, values):
    """Under a flat prior, from evenly spaced values that reach well past its bulk."""
    logs = np.array([posterior(data, rms, log_likelihood_at(v)).evidence for v in values])
    weights = np.exp(logs - logs.max())
    assert max(weights[0], weights[-1]) < 1e-2
    return moments(weights / weights.sum(), values)


def log_normal(residual, sigma):
    return -((residual / sigma) ** 2) / 2 - np.log(sigma)


def lognormal(s, rms, bias=1.0):
    return np.exp(bias * s - (bias * rms) ** 2 / 2) - 1


def log_poisson(counts, mean):
    return counts * np.log(mean) - mean


def neutral_share(s, zbar=7.0, b0=0.593, a=2.0):
    """At z = 7, with alpha = 0."""
    return (1 + np.tanh(a * (7 - zbar - (1 + zbar) * b0 * s))) / 2
