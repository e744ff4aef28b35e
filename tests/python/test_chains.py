"""Markov chains and their fits, against quadrature, dense algebra and ArviZ."""

import json
import subprocess

import h5py
import independent_cells as cells
import numpy as np
import pytest

import reconstruct

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

SHAPE = (32, 30)
EXPOSURE, SIGMA = 6.0, 3.0
PARAMETERS = {"z": 7, "alpha": 0, "T0": 24}
MCMC = {"sampler": "mcmc", "box": SHAPE}


def white(rms):
    return np.array([1e-3, 1e3]), np.full(2, rms**2)


def of_counts(bias=1.0, level=1.0):
    return lambda n, s: cells.log_poisson(n, level * EXPOSURE * (1 + cells.lognormal(s, 1, bias)))


def of_21cm(noise=1.0, T0=24.0, **parameters):
    def signal(s):
        return T0 * (1 + s) * cells.neutral_share(s, **parameters)

    return lambda d, s: cells.log_normal(d - signal(s), noise * SIGMA)


def of_patchy(noise=1.0, **parameters):
    def log_likelihood(d, s):
        x = cells.neutral_share(s, **parameters)
        neutral = np.log(x) + cells.log_normal(d - 24 * (1 + s), noise * SIGMA)
        return np.logaddexp(neutral, np.log(1 - x) + cells.log_normal(d, noise * SIGMA))

    return log_likelihood


def scene(name):
    """The data, the field's rms, the settings, the likelihood and f."""
    rng = np.random.default_rng(5)
    s, noise = rng.standard_normal((2, *SHAPE))
    s -= s.mean()
    if name == "counts":
        data = rng.poisson(EXPOSURE * (1 + cells.lognormal(s, 1)))
        return data, 1, {"exposure": EXPOSURE}, of_counts, lambda s: cells.lognormal(s, 1)
    x = cells.neutral_share(0.1 * s)
    x = x if name == "21cm" else rng.random(SHAPE) < x
    return (
        24 * (1 + 0.1 * s) * x + SIGMA * noise,
        0.1,
        {"sigma": SIGMA, "model": name, "param": PARAMETERS},
        of_21cm if name == "21cm" else of_patchy,
        lambda s: 24 * (1 + s) * cells.neutral_share(s),
    )


def assert_moments(found_mean, found_std, expected, within):
    mean, std = expected
    assert np.sqrt(np.mean(((found_mean.ravel() - mean) / std) ** 2)) < within
    assert np.sqrt(np.mean((found_std.ravel() / std - 1) ** 2)) < within
    assert abs(np.mean(found_std.ravel() / std) - 1) < within / 4


# ---- The field ----


@pytest.mark.parametrize("name", ["counts", "21cm", "21cm-patchy"])
def test_the_moments_are_those_of_the_true_posterior(name):
    data, rms, settings, likelihood, signal = scene(name)
    result = reconstruct.solve(data, power=white(rms), samples=8000, **MCMC, **settings)
    exact = cells.posterior(data, rms, likelihood())
    of_field = cells.moments(exact.weights, exact.field)
    assert_moments(result.mean, result.std, of_field, 0.04)
    of_signal = cells.moments(exact.weights, signal(exact.field))
    assert_moments(result.signal_mean, result.signal_std, of_signal, 0.04)

    maximum = reconstruct.solve(data, box=SHAPE, power=white(rms), **settings)
    np.testing.assert_array_equal(result.field, maximum.field)
    np.testing.assert_array_equal(result.signal, maximum.signal)


def test_a_smaller_step_error_shortens_the_step():
    data, rms, settings, *_ = scene("counts")
    for error in (0.01, 0.001):
        result = reconstruct.solve(data, power=white(rms), step_error=error, **MCMC, **settings)
        assert result.report["step_error"] == pytest.approx(error, rel=0.4)


def test_a_model_that_is_nan_beyond_a_wall_gives_samples_within_it():
    """One datum pulls its cell against the wall, where the posterior is a truncated Gaussian."""

    def walled(s):
        return np.where(s < 1, s, np.nan), np.ones_like(s)

    data = np.full((8, 8), np.nan)
    data[2, 3] = 1.5
    settings = {"box": 8, "power": white(0.25), "sigma": 0.2, "sampler": "mcmc", "samples": 1000}
    model = reconstruct.CellModel(walled)
    result = reconstruct.solve(data, model=model, keep_samples=True, **settings)
    assert result.report["divergences"] > 10
    assert result.samples[:, 2, 3].max() < 1
    s = np.linspace(-1, 1, 2001)
    weights = np.exp(cells.log_normal(1.5 - s, 0.2) + cells.log_normal(s, 0.25 * np.sqrt(63 / 64)))
    mean, std = cells.moments(weights / weights.sum(), s)
    assert result.mean[2, 3] == pytest.approx(mean, abs=0.2 * std)
    assert result.std[2, 3] == pytest.approx(std, rel=0.15)


def test_a_linear_model_at_points_has_its_dense_posterior_and_predictions():
    rng = np.random.default_rng(1)
    k = np.hypot(*np.meshgrid(*[2 * np.pi * np.fft.fftfreq(8)] * 2))
    spectrum = np.divide(1, k**2, where=k > 0, out=np.zeros_like(k))
    basis = np.eye(64).reshape(64, 8, 8)
    covariance = np.fft.ifft2(spectrum * np.fft.fft2(basis)).real.reshape(64, 64) + 1e6
    seen, values = rng.choice(64, 30, replace=False), 40 + rng.standard_normal(30)
    gain = (
        2 * np.linalg.solve(4 * covariance[seen][:, seen] + 0.25 * np.eye(30), covariance[seen]).T
    )
    mean, std = gain @ values, np.sqrt(np.diag(covariance - 2 * gain @ covariance[seen]))

    y, x = np.indices((8, 8)).reshape(2, -1) + 0.5
    result = reconstruct.solve(
        points={"y": y[seen], "x": x[seen], "v": values},
        predict={"y": y, "x": x},
        coordinates=("y", "x"),
        value="v",
        shape=(8, 8),
        box=8,
        origin=0,
        sigma=0.5,
        bias=2,
        power=(np.array([1e-3, 1e3]), np.array([1e6, 1e-6])),
        sampler="mcmc",
        samples=2000,
    )
    assert_moments(result.mean, result.std, (mean, std), 0.05)
    assert_moments(result.signal_mean, result.signal_std, (2 * mean, 2 * std), 0.05)
    assert_moments(result.predicted_mean, result.predicted_std, (2 * mean, 2 * std), 0.05)


# ---- Fits ----

NUMBERS = [
    ("counts", "bias", 1, 1.6),
    ("counts", "level", 1, None),
    ("21cm", "zbar", 7, 7.25),
    ("21cm", "b0", 0.593, 0.3),
    ("21cm", "a", 2, 3),
    ("21cm", "T0", 24, 20),
    ("21cm-patchy", "zbar", 7, 7.5),
    ("21cm-patchy", "noise", 1, 2),
]


def told(settings, number, start):
    if number in ("bias", "level"):
        return settings | ({"bias": start} if start else {})
    if number == "noise":
        return settings | {"sigma": start * SIGMA}
    return settings | {"param": PARAMETERS | {number: start}}


@pytest.mark.parametrize("sampler", ["laplace", "mcmc"])
@pytest.mark.parametrize(("name", "number", "truth", "start"), NUMBERS)
def test_a_fitted_number_has_its_marginal_posterior(name, number, truth, start, sampler):
    data, rms, settings, likelihood, _ = scene(name)
    settings = told(settings, number, start) | {"sampler": sampler, "fit": number}
    result = reconstruct.solve(data, box=SHAPE, power=white(rms), **settings)
    key, unit = ("noise_factor", start) if number == "noise" else (number, 1)
    value, error = unit * result.report[key], unit * result.report[f"{key}_error"]

    values = value + error * np.linspace(-6, 6, 25)
    mean, std = cells.moments_of_number(data, rms, lambda v: likelihood(**{number: v}), values)
    assert abs(mean - truth) < 3.5 * std
    assert value == pytest.approx(mean, abs=(0.3 if sampler == "mcmc" else 0.6) * std)
    assert error == pytest.approx(std, rel=0.15 if sampler == "mcmc" else 0.35)
    if sampler == "mcmc":
        assert result.chain[key].mean() == pytest.approx(result.report[key])


def test_the_error_map_includes_the_uncertainty_of_a_bias():
    """The data fix bias times the field, and in few cells the bias is known to only 13%."""
    data = np.random.default_rng(2).standard_normal((6, 5))
    settings = {"box": (6, 5), "power": white(1), "sigma": 0.02, "fit": "bias", "samples": 1000}
    known = reconstruct.solve(data, **settings)
    result = reconstruct.solve(data, sampler="mcmc", **settings)
    share = result.report["bias_error"] / result.report["bias"]
    assert share == pytest.approx(1 / np.sqrt(2 * 29), rel=0.2)
    expected = np.hypot(known.std, share * result.mean)
    np.testing.assert_allclose(result.std, expected, rtol=0.25)


def simulated(shape, **settings):
    solver = reconstruct.Solver(shape, shape, **settings)
    return solver, solver.simulate().data


LAW = (np.array([1e-3, 1e3]), np.array([1e6, 1e-6]))


@pytest.mark.parametrize(
    ("given", "start", "number", "truth", "precision"),
    [
        ({"gravity": "2lpt", "exposure": 20, "bias": 1.5}, {"bias": 1}, "bias", 1.5, 0.1),
        ({"model": "21cm", "sigma": 1}, {"param": {"alpha": 0.3}}, "alpha", 0.564, 0.1),
        ({"model": "21cm", "sigma": 1}, {"param": {"k0": 0.5}}, "k0", 0.185, 0.05),
        ({"model": "21cm", "sigma": 1, "beam": 2}, {"param": {"zbar": 7.3}}, "zbar", 7, 0.05),
        ({"model": "21cm", "sigma": 1, "mix": [1]}, {"param": {"b0": 0.3}}, "b0", 0.593, 0.05),
    ],
)
def test_a_fit_finds_the_number_of_a_simulation(given, start, number, truth, precision):
    is_21cm = "model" in given
    power = (LAW[0], LAW[1] * (0.03 if is_21cm else 0.2))
    solver, data = simulated(
        SHAPE, power=power, **given, **({"param": {"z": 7}} if is_21cm else {})
    )
    report = solver.solve(data, fit=number, **start).report
    assert report[f"{number}_error"] < precision
    assert report[number] == pytest.approx(truth, abs=3.5 * report[f"{number}_error"])


@pytest.mark.parametrize("sampler", ["laplace", "mcmc"])
def test_the_spectrum_of_counts_is_found(sampler):
    solver, data = simulated((64, 60), power=LAW, exposure=10, mask=np.tri(64, 60, 20) > 0)
    result = solver.solve(data, power="auto", sampler=sampler)
    k, power = result.power.T
    errors = result.power_error / power
    assert np.median(errors) < 0.15
    assert 0.4 < np.sqrt(np.mean((np.log(power * k**2) / errors) ** 2)) < 1.8


def test_each_set_has_its_own_numbers():
    sets = [{"exposure": 30, "bias": 0.7}, {"sigma": 0.3, "bias": 2}]
    solver, data = simulated(SHAPE, power=LAW, data=[reconstruct.DataSet(**own) for own in sets])
    first = reconstruct.DataSet(data[0], exposure=20)
    result = solver.solve([first, reconstruct.DataSet(data[1], sigma=0.3)], fit="bias,level")
    for found, own in zip(result.sets, sets, strict=True):
        assert found.bias == pytest.approx(own["bias"], abs=3.5 * found.bias_error)
        assert found.bias_error < 0.05 * own["bias"]
    assert result.report["level"] == pytest.approx(1.5, abs=3.5 * result.report["level_error"])


def test_a_patchy_simulation_has_cells_of_two_kinds():
    settings = {"model": "21cm-patchy", "param": PARAMETERS, "sigma": 1e-6, "power": white(0.1)}
    with reconstruct.Solver((200, 200), 200, **settings) as solver:
        mock = solver.simulate()
    is_neutral = mock.data > 1
    np.testing.assert_allclose(mock.data, is_neutral * 24 * (1 + mock.truth), atol=1e-5)
    for part in (mock.truth > 0.05, mock.truth < 0):
        expected = cells.neutral_share(mock.truth[part]).mean()
        assert is_neutral[part].mean() == pytest.approx(expected, abs=0.012)


def test_a_field_that_is_strained_to_fit_21cm_data_draws_a_warning():
    data, rms, settings, *_ = scene("21cm-patchy")
    assert not reconstruct.solve(data, box=SHAPE, power=white(rms), **settings).notes
    settings["param"] = PARAMETERS | {"T0": 40}
    notes = reconstruct.solve(data, box=SHAPE, power=white(rms), **settings).notes
    assert any("add T0 to --fit" in note for note in notes)


# ---- The program ----


@pytest.fixture
def counts(program):
    program(
        "simulate --shape 20x18 --box 20 --power-law 1,-2 --exposure 5 --holes 0.3 --output c.h5"
    )
    return "--input c.h5 --sampler mcmc"


def test_the_output_holds_the_moments_of_its_samples_and_a_chain_for_arviz(program, counts):
    import arviz

    log = program(f"{counts} --samples 300 --chains 3 --fit bias,level --keep-samples --plot c.png")
    with h5py.File("c.rec.h5") as file:
        table, samples, report = file["chain"][()], file["samples"][()], dict(file.attrs)
        np.testing.assert_allclose(file["mean"], samples.mean(0), atol=1e-12)
        np.testing.assert_allclose(file["std"], samples.std(0, ddof=1), atol=1e-12)
        assert file["signal_mean"][()].min() > -1
    assert (table["chain"] + 3 * table["draw"] == np.arange(300)).all()
    assert abs(samples.reshape(300, -1).T - table["cell_1"]).max(1).min() < 1e-12
    assert report["level"] == pytest.approx(table["level"].mean())
    assert report["bias_error"] == pytest.approx(table["bias"].std(ddof=1))
    assert f"level {report['level']:.5g} +-" in log

    posterior = {name: table[name].reshape(-1, 3).T for name in table.dtype.names[2:]}
    draws = arviz.convert_to_dataset(posterior)
    assert report["r_hat"] == pytest.approx(float(arviz.rhat(draws).to_array().max()), rel=1e-9)
    effective = float(arviz.ess(draws).to_array().min())
    assert report["effective_samples"] == pytest.approx(effective, rel=1e-6)


def test_chains_that_have_not_mixed_say_how_long_to_run_and_go_on(program, counts):
    flags = f"{counts} --checkpoint state --resume"
    assert "too few to show" in program(f"{flags} --samples 10", 3)
    log = program(f"{flags} --samples 32", 3)
    wanted = int(log.split("times longer, with --samples ")[1].split()[0])
    assert "resumed from a checkpoint" in program(f"{flags} --samples {wanted}")
    program(f"{counts} --samples {wanted} --output whole.h5")
    with h5py.File("c.rec.h5") as pieced, h5py.File("whole.h5") as whole:
        np.testing.assert_array_equal(pieced["chain"], whole["chain"])


def test_every_format_takes_the_chain(program, counts):
    import xarray
    from astropy.io import fits

    for ending in ("h5", "fits", "nc", "npz", "npy"):
        program(f"{counts} --fit level --samples 200 --output out.{ending}")
    with h5py.File("out.h5") as file:
        level, mean = file["chain"]["level"], file["signal_mean"][()]
    with fits.open("out.fits") as hdus, xarray.open_dataset("out.nc") as variables:
        for table in (hdus["CHAIN"].data, np.load("out.npz")["chain"], np.load("out.chain.npy")):
            np.testing.assert_array_equal(table["level"], level)
        np.testing.assert_array_equal(variables["chain_level"], level)
        np.testing.assert_array_equal(hdus["SIGNAL_MEAN"].data, mean)
        np.testing.assert_array_equal(variables["signal_mean"], mean)


def test_only_the_table_grows_with_the_samples():
    def planned(samples):
        words = f"plan --shape 64x64x64 --exposure 1 --sampler mcmc --samples {samples} --json"
        return json.loads(subprocess.check_output(["reconstruct", *words.split()]))["host_bytes"]

    assert (planned(101000) - planned(1000)) / 100000 == pytest.approx(224, abs=1)


def test_the_laplace_path_points_to_the_chain(program, counts):
    assert "not its posterior mean; --sampler mcmc" in program("--input c.h5 --samples 2")
    assert "not its posterior mean" not in program(counts)


PATCHY = "--sigma 1 --model 21cm-patchy --param z=7"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--chains 2", "give that too"),
        ("--sampler mcmc --samples 0", "nothing to draw"),
        ("--fit noise", "has no noise to fit; choose from level, bias"),
        ("--fit zbar", "has no zbar to fit"),
        ("--fit bias,bias", "each once"),
        ("--fit bias --power auto", "only bias^2 P"),
        ("--sigma 1 --model 21cm --param z=7 --fit T0", "give --param T0=VALUE"),
        ("--sigma 1 --model 21cm --param z=7,b0=0 --fit b0", "other than 0"),
        ("--sigma 1 --sampler mcmc --trend 1", "exact without a chain"),
        ("--power auto --fields 2 --mix 1,1 --truth none", "one field only"),
        (f"{PATCHY} --beam 1", "use --model 21cm"),
        (f"{PATCHY} --samples 5", "no Laplace samples"),
        (f"{PATCHY} --method newton", "--method newton cannot"),
    ],
)
def test_what_a_chain_cannot_do_is_refused(program, counts, flags, message):
    assert message in program(f"--input c.h5 {flags}", 2)
