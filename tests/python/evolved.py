"""Gravity as docs/gravity.md defines it, in plain NumPy."""

import itertools

import numpy as np


def waves(shape, cell):
    """k along each axis, the same for odd powers, and 1 / k^2."""
    numbers = np.stack(np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij"))
    k = 2 * np.pi * (numbers.T / cell).T
    squared = np.sum(k**2, 0)
    return k, k * ~np.isclose(numbers, -0.5), 1 / np.where(squared > 0, squared, np.inf)


def filtered(factor, field):
    return np.fft.ifftn(factor * np.fft.fftn(field)).real


def flows(field, cell, gravity):
    """psi1 and psi2, with their components last."""
    k, odd, inverse = waves(field.shape, cell)
    source = np.zeros(field.shape)
    for a, b in itertools.combinations(range(field.ndim), 2):
        source += filtered(k[a] ** 2 * inverse, field) * filtered(k[b] ** 2 * inverse, field)
        source -= filtered(odd[a] * odd[b] * inverse, field) ** 2
    source *= 3 / 7 if gravity == "2lpt" else 0
    return [np.stack([filtered(1j * x * inverse, s) for x in odd], -1) for s in (field, source)]


def displacement(field, cell, gravity, growth_rate=0, observer=None, window=None):
    """The observer is counted from the first corner, and `window` is the shape without padding."""
    first, second = flows(field, cell, gravity)
    velocity = growth_rate * (first + 2 * second)
    if observer is None:
        return first + second + velocity * np.eye(field.ndim)[-1]
    index = np.moveaxis(np.indices(field.shape), 0, -1)
    index -= (2 * index >= np.add(window or field.shape, field.shape)) * np.array(field.shape)
    sight = (index + 0.5) * cell + first + second - observer
    nearest = min(h for h, n in zip(cell, field.shape, strict=True) if n > 1)
    squared = np.sum(sight**2, -1, keepdims=True) / nearest**2
    falloff = np.where(squared > 1, 1 / squared, 2 - squared) / nearest**2
    return first + second + sight * np.sum(sight * velocity, -1, keepdims=True) * falloff


def shares(places, side):
    """Of each particle in each cell along one axis, over enough images of the box."""
    images = np.arange(-2 * side, 3 * side)
    distance = abs(places.reshape(-1, 1) % side - images)
    share = np.where(distance < 0.5, 0.75 - distance**2, np.maximum(1.5 - distance, 0) ** 2 / 2)
    return share.reshape(-1, 5, side).sum(1)


def density(field, cell, *args, **settings):
    moved = displacement(field, cell, *args, **settings) / cell
    index = np.indices(field.shape)
    along = [shares(index[a] + moved[..., a], n) for a, n in enumerate(field.shape)]
    return np.einsum("pi,pj->ij" if field.ndim == 2 else "pi,pj,pk->ijk", *along) - 1


def draw(shape, cell, power_law, seed=0):
    """A field of the prior, and the root of that for each mode."""
    inverse = waves(shape, cell)[2]
    root = (inverse > 0) * np.sqrt(power_law[0] * inverse ** (-power_law[1] / 2) / np.prod(cell))
    return filtered(root, np.random.default_rng(seed).standard_normal(shape)), root


def gauss_newton(field, root, predict, slope_and_weight):
    """The step that remains from this field, and the Laplace error of each cell.

    `predict` gives all the data of a field. From those, `slope_and_weight` gives the slope of half
    the deviance, and its expected curvature.
    """
    units = np.eye(field.size).reshape(-1, *field.shape)
    colour = np.array([filtered(root, unit).ravel() for unit in units])
    changes = 1e-5 * colour.reshape(units.shape)
    jacobian = np.array([predict(field + d) - predict(field - d) for d in changes]) / 2e-5
    slope, weight = slope_and_weight(predict(field))
    covariance = np.linalg.inv(np.eye(field.size) + jacobian * weight @ jacobian.T)
    gradient = np.linalg.pinv(colour, 1e-10) @ field.ravel() + jacobian @ slope
    variance = np.diag(colour @ covariance @ colour)
    return colour @ covariance @ gradient, np.sqrt(variance).reshape(field.shape)
