"""The posterior of several data sets and fields, in dense matrices over a tiny grid's cells."""

import itertools
import math

import numpy as np

import reconstruct


def interpolated(table, k):
    """0 at k = 0."""
    nodes, values = table
    log_k = np.log(np.where(k > 0, k, 1))
    return (k > 0) * np.exp(np.interp(log_k, np.log(nodes), np.log(values)))


class Dense:
    """Takes the package's settings: a dict for each set, and `power` as (k, matrices)."""

    def __init__(self, shape, box, sets, power, pad=0, mean=None):
        self.shape, self.box, self.sets = shape, box, sets
        self.settings = {"power": power, "fields": power[1].shape[1], "pad": pad, "mean": mean}
        self.fields = power[1].shape[1]
        self.padded = tuple(np.add(shape, pad).tolist())
        self.cells = math.prod(self.padded)
        self.window = np.arange(self.cells).reshape(self.padded)[tuple(map(slice, shape))]
        steps = np.divide(box, shape)
        self.cell_volume = steps.prod()
        numbers = np.stack(np.meshgrid(*map(np.fft.fftfreq, self.padded), indexing="ij"))
        self.k = 2 * np.pi * np.einsum("a...,a->a...", numbers, 1 / steps)
        self.odd_k = self.k * ~np.isclose(numbers, -0.5)
        self.k_length = np.linalg.norm(self.k, axis=0)
        self.root = self._root_of_prior(*power)
        is_linear = all(self._model(one) == "linear" for one in sets)
        self.has_free_mean = mean == "free" or (mean is None and is_linear)
        self.fixed_mean = 0 if mean in (None, "free") else mean
        self.chains = [self._chain(one) for one in sets]

    def _matrix(self, factor):
        """Of a multiplier on the modes."""
        kernel = np.fft.ifftn(factor).real
        index = np.indices(self.padded).reshape(len(self.padded), -1)
        return kernel[tuple(index[:, :, None] - index[:, None, :])]

    def _root_of_prior(self, nodes, matrices):
        count = range(self.fields)
        rms = [np.sqrt(interpolated((nodes, matrices[:, i, i]), self.k_length)) for i in count]
        log_k = np.log(np.where(self.k_length > 0, self.k_length, 1))
        prior = np.zeros((*self.padded, self.fields, self.fields))
        for i, j in np.ndindex(self.fields, self.fields):
            correlation = matrices[:, i, j] / np.sqrt(matrices[:, i, i] * matrices[:, j, j])
            prior[..., i, j] = np.interp(log_k, np.log(nodes), correlation) * rms[i] * rms[j]
        left, values, right = np.linalg.svd(prior / self.cell_volume)
        root = left * np.sqrt(values)[..., None, :] @ right
        return np.block([[self._matrix(root[..., i, j]) for j in count] for i in count])

    @staticmethod
    def _model(one):
        return one.get("model", "lognormal" if "exposure" in one else "linear")

    def _response(self, one):
        """For each component, a factor on each of the set's one or two signals."""
        response, k, odd = one.get("response", "scalar"), self.k, self.odd_k
        if isinstance(response, reconstruct.Multiplier):
            # The mean over both signs of each Nyquist component.
            even, nyquist = (each.reshape(len(k), -1).T for each in (odd, k - odd))
            signs = itertools.product((1, -1), repeat=len(k))
            rows = np.mean([response.function(even + nyquist * each) for each in signs], 0)
            return [[row.reshape(self.padded)] for row in rows.reshape(self.cells, -1).T]
        k2 = np.where(self.k_length > 0, self.k_length**2, np.inf)
        cos, sin = (k[-1] ** 2 - k[-2] ** 2) / k2, 2 * odd[-1] * odd[-2] / k2
        return {
            "scalar": [[np.ones(self.padded)]],
            "shear": [[cos, -sin], [sin, cos]],
            "polarisation": [[-cos, sin], [-sin, -cos]],
            "gradient": [[1j * along] for along in odd],
            "velocity": [[1j * along / k2] for along in odd],
        }[response]

    def _instrument(self, one):
        factor = np.exp(-((self.k_length * one.get("beam", 0)) ** 2) / (16 * math.log(2)))
        if one.get("remove_mean"):
            factor = factor * (self.k_length > 0)
        if "transfer" in one:
            factor = factor * np.interp(self.k_length, *one["transfer"])
        if "psf" in one:
            image = np.zeros(self.padded)
            for place, value in np.ndenumerate(one["psf"] / one["psf"].sum()):
                offset = np.subtract(place, np.floor_divide(one["psf"].shape, 2))
                image[tuple(offset % self.padded)] += value
            factor = factor * np.fft.fftn(image)
        return factor

    def _chain(self, one):
        """The matrices before and after the model f, and the shape of the data."""
        mixes = np.atleast_2d(one.get("mix", np.eye(self.fields)))
        instrument, rows = self._instrument(one), []
        for number, factors in enumerate(self._response(one), 1):
            sign = -1 if number in np.ravel(one.get("negate", [])) else 1
            rows.append([sign * self._matrix(instrument * each) for each in factors[: len(mixes)]])
        before, after = np.kron(mixes, np.eye(self.cells)), np.block(rows)
        leading = (len(rows),) if len(rows) > 1 else ()
        if "operator" in one:
            images = [one["operator"].forward(x.reshape(*leading, *self.padded)) for x in after.T]
            return before, np.reshape(images, (len(images), -1)).T, images[0].shape
        seen = np.add.outer(self.cells * np.arange(len(rows)), self.window.ravel())
        return before, after[seen.ravel()], (*leading, *self.shape)

    def _signal(self, one, before, field):
        """f, and its slope."""
        bias = one.get("bias", 1)
        if self._model(one) == "linear":
            return bias * before @ field, np.full(len(before), bias)
        variance = np.sum((before[0] @ self.root) ** 2)
        density = np.exp(bias * before @ field - bias**2 * variance / 2)
        return density - 1, bias * density

    def _noise(self, one, shape):
        """Its covariance."""
        covariance = np.diag(np.broadcast_to(np.square(one["sigma"]), shape).ravel() * 1.0)
        if "noise_power" in one:
            spectrum = interpolated(one["noise_power"], self.k_length) / self.cell_volume
            block = self._matrix(spectrum)[np.ix_(self.window.ravel(), self.window.ravel())]
            covariance += np.kron(np.eye(len(covariance) // len(block)), block)
        return covariance

    def cropped(self, cells):
        grids = cells.reshape(-1, self.cells)[:, self.window]
        return grids if len(grids) > 1 else grids[0]

    def signals(self, field):
        pairs = zip(self.sets, self.chains, strict=True)
        return [self._signal(one, chain[0], field)[0] for one, chain in pairs]

    def predicted(self, field):
        pairs = zip(self.chains, self.signals(field), strict=True)
        return [(after @ signal).reshape(shape) for (_, after, shape), signal in pairs]

    def draw(self, rng):
        """Gives each set its data."""
        mean = self.root.std() * self.cells**0.5 if self.has_free_mean else self.fixed_mean
        field = mean + self.root @ rng.standard_normal(len(self.root))
        for one, clean in zip(self.sets, self.predicted(field), strict=True):
            if "exposure" in one:
                one["data"] = rng.poisson(one["exposure"] * (1 + clean)) * 1.0
            else:
                root = np.linalg.cholesky(self._noise(one, clean.shape))
                one["data"] = clean + (root @ rng.standard_normal(clean.size)).reshape(clean.shape)
        return self

    def _whitened(self, field):
        """The residuals, and their Jacobian in the field. Counts take Fisher's weights."""
        residuals, jacobians = [], []
        for one, (before, after, shape) in zip(self.sets, self.chains, strict=True):
            data = one["data"].ravel()
            seen = np.broadcast_to(one.get("mask", True), shape).ravel() & np.isfinite(data)
            signal, slope = self._signal(one, before, field)
            model, jacobian = (after @ signal)[seen], after[seen] * slope @ before
            if "exposure" in one:
                exposure = np.broadcast_to(one["exposure"], shape).ravel()[seen]
                model, jacobian = exposure * (1 + model), exposure[:, None] * jacobian
                weigh = np.diag(model**-0.5)
            else:
                weigh = np.linalg.inv(np.linalg.cholesky(self._noise(one, shape)[seen][:, seen]))
            residuals.append(weigh @ (data[seen] - model))
            jacobians.append(weigh @ jacobian)
        return np.concatenate(residuals), np.vstack(jacobians)

    def _free_means(self, jacobian):
        """Of the fields whose means the data can tell from earlier ones'. The others stay 0."""
        means = np.kron(np.eye(self.fields), np.ones((self.cells, 1)))
        seen, kept = jacobian @ means, []
        for field in range(self.fields * self.has_free_mean):
            unexplained = np.linalg.qr(seen[:, [*kept, field]])[1][-1, -1]
            scale = np.linalg.norm(jacobian * means[:, field])
            kept += [field] * bool(abs(unexplained) > 1e-10 * scale)
        return means[:, kept]

    def solve(self):
        """Gauss-Newton steps, which set `field` and `std` on the padded cells, and `chi2`."""
        white = len(self.root)
        self.field = np.full(white, self.fixed_mean, float)
        basis = np.hstack([self.root, self._free_means(self._whitened(self.field)[1])])
        x, prior = np.zeros(basis.shape[1]), np.eye(white, basis.shape[1])
        is_linear = all(self._model(one) == "linear" for one in self.sets)
        for _ in range(500):
            residual, jacobian = self._whitened(self.field)
            rotation, triangle = np.linalg.qr(np.vstack([jacobian @ basis, prior]))
            step = np.linalg.solve(triangle, rotation.T @ np.concatenate([residual, -x[:white]]))
            largest = np.abs(basis @ step).max()
            x += step if is_linear else step / max(1, 2 * largest)
            self.field = self.fixed_mean + basis @ x
            if is_linear or largest < 1e-9:
                self.std = np.linalg.norm(np.linalg.solve(triangle.T, basis.T), axis=0)
                self.chi2 = np.sum(self._whitened(self.field)[0] ** 2) + np.sum(x[:white] ** 2)
                return self
        raise AssertionError("the dense solve has not converged")

    def likelihood_of_factors(self):
        """The slopes of the marginal likelihood, and Fisher's information, by ln bias and ln sigma
        of each set in turn. For linear sets with white noise."""
        data, jacobian = self._whitened(np.zeros(len(self.root)))
        signal, means = jacobian @ self.root @ self.root @ jacobian.T, self._free_means(jacobian)
        inverse = np.linalg.inv(signal + np.eye(len(data)))
        weighted = inverse @ jacobian @ means
        fit = np.linalg.solve(weighted.T @ jacobian @ means, weighted.T)
        constant, inverse = jacobian @ means @ fit @ data, inverse - weighted @ fit
        sizes = [np.broadcast_to(one["mask"], one["data"].shape).sum() for one in self.sets]
        derivatives, shifts = [], []
        for own in np.repeat(np.eye(len(sizes)), sizes, 1):
            derivatives += [np.add.outer(own, own) * signal, 2 * np.diag(own)]
            shifts += [own * constant, 0 * own]
        y, shifts, products = inverse @ data, np.array(shifts), inverse @ np.array(derivatives)
        slopes = (np.array(derivatives) @ y @ y - np.trace(products, 0, 1, 2)) / 2 + shifts @ y
        return slopes, np.einsum(
            "aij,bji->ab", products, products
        ) / 2 + shifts @ inverse @ shifts.T

    def error_of(self, result):
        """As the tolerance measures it, but without the padding's share of the error."""
        fields = self.field.reshape(self.fields, -1)
        difference = np.linalg.norm(result.field - self.cropped(self.field))
        return difference / np.linalg.norm(fields - fields.mean(1, keepdims=True))

    def solver(self, **settings):
        sets = [reconstruct.DataSet(**one) for one in self.sets]
        return reconstruct.Solver(self.shape, self.box, data=sets, **self.settings | settings)


def spectra(fields, amplitude=1.0):
    """Fields of different slopes, whose correlations change with k."""
    k = np.geomspace(0.01, 100, 9)
    rms = np.sqrt(amplitude * (1 + np.arange(fields)) * k[:, None] ** -np.linspace(2, 1, fields))
    distance = np.abs(np.subtract.outer(np.arange(fields), np.arange(fields)))
    correlations = np.linspace(-0.9, -0.3, len(k))[:, None, None] ** distance
    return k, correlations * rms[:, :, None] * rms[:, None, :]
