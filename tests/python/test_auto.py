"""What the program works out from the data, against dense algebra and simulated cut-outs."""

import itertools
import json
import re
import subprocess
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from scipy.linalg import expm
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize

import reconstruct

SHEARED = expm(np.array([[0.3, -0.25], [-0.25, -0.3]]))


def listed(numbers):
    return ",".join(map(str, np.ravel(numbers)))


def run(data, flags):
    np.save("data.npy", data)
    words = f"reconstruct --input data.npy --output out.h5 --json {flags}"
    done = subprocess.run(words, shell=True, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with h5py.File("out.h5") as file:
        grids = {name: file[name][()] for name in file if name != "options"}
        options = dict(file["options"].attrs)
    return SimpleNamespace(
        **grids, report=json.loads(done.stdout), options=options, log=done.stderr
    )


def stretched_k(shape, matrix):
    """|A k| for unit cells. A Nyquist component counts as 0 in a product with another."""
    k = np.stack(np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n) for n in shape), indexing="ij"), -1)
    odd = np.where(np.isclose(abs(k), np.pi), 0, k)
    metric = matrix @ matrix
    diagonal = np.diag(np.diag(metric))
    return np.sqrt(np.sum(k @ diagonal * k + odd @ (metric - diagonal) * odd, axis=-1))


def law_covariance(shape, padded, matrix, index=-3):
    """Of the cells of a corner of a periodic grid, for P = |A k|^index."""
    k = stretched_k(padded, matrix)
    k.flat[0] = np.inf
    correlation = np.fft.ifftn(k**index).real
    cells = np.indices(shape).reshape(len(shape), -1)
    return correlation[tuple(cells[:, :, None] - cells[:, None, :])]


def polynomials(shape, degree):
    cells = np.indices(shape).reshape(len(shape), -1).T / shape
    powers = itertools.product(range(degree + 1), repeat=len(shape))
    return np.column_stack([np.prod(cells**p, axis=1) for p in powers if sum(p) <= degree])


def krige(data, covariance, sigma, terms):
    """The mean and the std of universal kriging, from its bordered system."""
    seen = np.isfinite(data.ravel())
    own = covariance[np.ix_(seen, seen)] + sigma**2 * np.eye(seen.sum())
    system = np.block([[own, terms[seen]], [terms[seen].T, np.zeros((terms.shape[1],) * 2)]])
    sides = np.vstack([covariance[seen], terms.T])
    weights = np.linalg.solve(system, sides)
    variance = np.diag(covariance) - np.sum(weights * sides, axis=0)
    mean = data.ravel()[seen] @ weights[: seen.sum()]
    return mean.reshape(data.shape), np.sqrt(variance).reshape(data.shape)


def gappy(shape, seed=0):
    rng = np.random.default_rng(seed)
    data = rng.normal(size=shape) + np.indices(shape).sum(axis=0) ** 1.5
    data[rng.random(shape) < 0.2] = np.nan
    data[-4:, -3:] = np.nan
    return data


def cut_out(seed, matrix=SHEARED, sigma=0.2, shape=(80, 100), margin=3, tilt=2):
    """A field of unit variance with a fifth hidden in blobs. Its spectrum goes to true.txt."""
    rng = np.random.default_rng(seed)
    whole = np.multiply(shape, margin)

    def power(k):
        return (k**2 + 0.08**2) ** (-(len(shape) + 1) / 2)

    spectrum = power(stretched_k(whole, matrix))
    field = np.fft.ifftn(np.sqrt(spectrum / spectrum.mean()) * np.fft.fftn(rng.normal(size=whole)))
    truth = field.real[tuple(map(slice, shape))] + tilt * np.linspace(-1, 1, shape[-1])
    k = np.geomspace(1e-3, 20, 200)
    np.savetxt("true.txt", np.column_stack([k, power(k) / spectrum.mean()]))
    blobs = gaussian_filter(rng.normal(size=shape), 3, mode="wrap")
    noisy = truth + sigma * rng.normal(size=shape)
    return np.where(blobs > np.quantile(blobs, 0.8), np.nan, noisy), truth


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize(
    "shape, matrix",
    [
        ((8, 10), SHEARED),
        ((7, 9), SHEARED),
        ((4, 6, 5), expm(np.array([[0.2, 0.1, -0.3], [0.1, 0.1, 0.2], [-0.3, 0.2, -0.3]]))),
    ],
)
def test_a_given_anisotropy_is_that_of_the_definition(shape, matrix):
    data = gappy(shape)
    flags = f"--box {listed(shape)} --sigma 0.5 --power-law 1,-3 --tolerance 1e-9"
    found = run(data, f"{flags} --anisotropy {listed(matrix)}")
    exact, _ = krige(data, law_covariance(shape, shape, matrix), 0.5, polynomials(shape, 0))
    np.testing.assert_allclose(found.field, exact, atol=1e-6 * exact.std())


@pytest.mark.parametrize(
    "shape, degree", [((10, 12), 1), ((10, 12), 2), ((10, 12), 3), ((6, 5, 7), 2)]
)
def test_a_trend_is_universal_kriging(shape, degree):
    data = gappy(shape)
    found = run(
        data,
        f"--box {listed(shape)} --sigma 0.5 --power-law 1,-3 --pad 4 --bias -2 --trend {degree} "
        "--tolerance 1e-7 --samples 3000",
    )
    covariance = 4 * law_covariance(shape, np.add(shape, 4), np.eye(len(shape)))
    exact, std = krige(data, covariance, 0.5, polynomials(shape, degree))
    np.testing.assert_allclose(-2 * found.field, exact, atol=1e-6 * exact.std())
    np.testing.assert_allclose(2 * found.std, std, rtol=0.06)
    # The case can tell: a trend that was taken as known would give less.
    assert np.max(std / krige(data, covariance, 0.5, polynomials(shape, 0))[1]) > 1.13


def test_sigma_and_anisotropy_are_near_the_maximum_of_the_dense_likelihood():
    shape = (26, 30)
    rng = np.random.default_rng(3)
    root = np.linalg.cholesky(law_covariance(shape, shape, SHEARED) + 0.3**2 * np.eye(26 * 30))
    data = (root @ rng.normal(size=26 * 30)).reshape(shape)
    data[5:14, 8:20] = np.nan
    seen = np.isfinite(data.ravel())

    def matrix_of(shears):
        return expm(np.array([[shears[0], shears[1]], [shears[1], -shears[0]]]))

    def deviance(unknowns):
        covariance = law_covariance(shape, shape, matrix_of(unknowns[1:]))[np.ix_(seen, seen)]
        covariance += unknowns[0] ** 2 * np.eye(seen.sum()) + 1e4  # the last frees the mean
        values = data.ravel()[seen]
        return values @ np.linalg.solve(covariance, values) + np.linalg.slogdet(covariance)[1]

    best = minimize(deviance, [0.3, 0.3, -0.25], method="Nelder-Mead", tol=0.01).x
    found = run(data, "--box 26,30 --power-law 1,-3 --sigma auto --anisotropy auto")
    assert abs(found.report["sigma"] - best[0]) < found.report["sigma_error"]
    assert np.all(abs(found.anisotropy - matrix_of(best[1:])) < found.anisotropy_error)

    # One error raises the deviance by 1.
    step = np.array([found.report["sigma_error"], 0, 0])
    rise = (deviance(best + step) + deviance(best - step)) / 2 - deviance(best)
    assert 0.7 < rise < 2


def test_auto_is_nearly_as_good_as_the_true_prior():
    pulls = []
    for seed in range(5):
        data, truth = cut_out(seed)
        found = run(data, "--auto --samples 0")
        known = run(
            data,
            f"--box 80,100 --sigma 0.2 --power true.txt --anisotropy {listed(SHEARED)} --pad 80 "
            "--trend 1",
        )
        assert rms(found.field - truth) < 1.05 * rms(known.field - truth)
        assert np.linalg.det(found.anisotropy) == pytest.approx(1)
        pulls.append((found.report["sigma"] - 0.2) / found.report["sigma_error"])
        pulls.extend(((found.anisotropy - SHEARED) / found.anisotropy_error)[0])
        assert "warning" not in found.log
    assert np.max(np.abs(pulls)) < 3
    assert rms(pulls) > 0.4


def test_the_errors_of_a_fit_to_sparse_data_are_honest():
    pulls = []
    for seed in range(8):
        data, _ = cut_out(seed, tilt=0)
        data[np.random.default_rng(seed).random(data.shape) < 0.88] = np.nan
        found = run(data, "--box 80,100 --sigma 0.2 --power true.txt --pad 20 --anisotropy auto")
        pulls.extend(((found.anisotropy - SHEARED) / found.anisotropy_error)[0])
    assert 0.5 < rms(pulls) < 1.35


def test_a_cube():
    matrix = expm(np.array([[0.3, 0.1, 0], [0.1, -0.1, -0.2], [0, -0.2, -0.2]]))
    data, _ = cut_out(0, matrix, shape=(16, 20, 24), margin=2)
    found = run(data, "--auto --samples 0")
    assert np.all(abs(found.anisotropy - matrix) < 3 * found.anisotropy_error)
    assert abs(found.report["sigma"] - 0.2) < 3 * found.report["sigma_error"]
    assert min(found.options["pad"]) > 0


def test_the_listed_choices_give_the_same_run_and_honest_errors():
    data, truth = cut_out(0, tilt=30)
    found = run(data, "--auto")
    assert 0.92 < np.mean(abs(found.field - truth) < 1.96 * found.std) < 0.97
    assert "fitting, round 2 (steps must shrink" in found.log
    assert "per observed cell" not in found.log
    assert found.options["trend"] == 1

    chosen = re.search(r"^chose +(.*)", found.log, re.M)[1]
    again = run(data, f"{chosen.replace('out.h5', 'first.h5')} $(mv out.h5 first.h5)")
    assert again.report["fit_rounds"] is None
    assert rms(again.field - found.field) < 2e-3
    assert rms(again.std / found.std - 1) < 2e-3
    assert "per observed cell" in again.log


def test_what_is_given_is_kept():
    data, _ = cut_out(0)
    found = run(data, "--auto --sigma 0.21 --pad 7 --anisotropy none --trend 2 --samples 3")
    assert found.report["sigma"] is None
    assert found.report["noise_rms"] == pytest.approx(0.21)
    assert [found.report[name] for name in ("pad", "trend", "samples")] == [[7, 7], 2, 3]
    assert not hasattr(found, "anisotropy")


def test_only_axes_that_are_not_periodic_are_padded():
    for seed in range(6):
        data, _ = cut_out(seed, margin=1, tilt=0)
        given = "--box 80,100 --sigma 0.2 --power true.txt"
        found = run(data, f"{given} --pad auto --trend auto")
        assert found.report["pad"] == [0, 0]
        assert found.report["trend"] == 0
        assert "periodic" not in run(data, given).log

    given = "--box 80,60 --sigma 0.2 --power true.txt"
    rows, columns = run(data[:, :60], f"{given} --pad auto").options["pad"]
    assert rows == 0
    assert columns >= 15
    assert "not periodic along axis 1:" in run(data[:, :60], given).log
    assert "periodic" not in run(data[:, :60], f"{given} --pad 0,5").log


def test_a_short_correlation_gets_little_padding():
    noise = np.random.default_rng(0).normal(size=(300, 300))
    short, long = (gaussian_filter(noise, width)[:200, :200] for width in (1, 15))
    flags = "--box 200 --sigma 1 --power-law 1,-2 --pad auto"
    assert 0 < max(run(short, flags).report["pad"]) < 20
    assert min(run(long, flags).report["pad"]) >= 50


def test_an_isotropic_field_loses_little_to_the_anisotropy():
    errors = []
    for seed in range(3):
        data, truth = cut_out(seed, np.eye(2), tilt=0)
        fits = (run(data, f"--auto --samples 0 {more}") for more in ("", "--anisotropy none"))
        errors.append([rms(found.field - truth) for found in fits])
    free, isotropic = np.mean(errors, axis=0)
    assert free < 1.01 * isotropic


@pytest.mark.parametrize("unit", [1e-25, 1e22])
def test_any_units(unit):
    data, _ = cut_out(0, shape=(30, 40))
    plain, scaled = (run(factor * data, "--auto --samples 0") for factor in (1, unit))
    assert rms(scaled.field / unit - plain.field) < 5e-3
    assert scaled.report["sigma"] / unit == pytest.approx(plain.report["sigma"], rel=1e-3)


@pytest.mark.parametrize("sigma", [0, 0.02])
def test_a_noise_that_cannot_be_seen_is_bounded(sigma):
    found = run(cut_out(0, sigma=sigma)[0], "--auto --samples 0")
    bound = float(re.search(r"cannot tell.*at most ([\d.]+\d)", found.log)[1])
    assert bound == pytest.approx(found.report["sigma_bound"], rel=0.01)
    assert max(sigma, found.report["sigma"]) < bound < 0.1


@pytest.mark.parametrize("smoothing, ran", [(0, "mixed"), (3, "double")])
def test_mixed_precision_chooses_as_double_does(smoothing, ran):
    data, truth = cut_out(0, shape=(40, 50), tilt=20)
    if smoothing:
        noise = 0.003 * (data - truth) / 0.2
        data = gaussian_filter(cut_out(0, shape=(60, 70))[1], smoothing)[10:50, 10:60] + noise
    mixed, double = (run(data, f"--auto --samples 2 --precision {p}") for p in ("mixed", "double"))
    assert mixed.report["precision"] == ran
    assert abs(mixed.report["sigma"] - double.report["sigma"]) < 0.3 * double.report["sigma_error"]
    assert rms(mixed.field - double.field) < 0.05 * rms(double.std)


def test_smooth_data_without_noise():
    y, x = np.indices((24, 30))
    truth = np.sin(x / 4) * np.cos(y / 5)
    found = run(np.where(np.hypot(x - 12, y - 12) < 4, np.nan, truth), "--auto --samples 0")
    assert np.max(abs(found.field - truth)) < 0.02


def test_validation_measures_the_error_in_gaps_like_the_real_ones():
    data, _ = cut_out(1, shape=(120, 150))
    gaps = np.isnan(data)
    given = f"--box 120,150 --power true.txt --anisotropy {listed(SHEARED)} --pad 30 --trend 1"
    found = run(data, f"{given} --sigma 0.2 --validate")
    assert np.array_equal(found.field, run(data, f"{given} --sigma 0.2").field)
    assert 0.93 < found.report["validation_coverage"] < 0.97

    # The gaps move by 0.382 of each side, around the padded grid.
    hidden = np.roll(np.pad(gaps, (0, 30)), (46, 57), (0, 1))[:120, :150] & ~gaps
    without = run(np.where(hidden, np.nan, data), f"{given} --sigma 0.2")
    assert found.report["validation_cells"] == hidden.sum()
    error = rms((without.field - data)[hidden])
    assert found.report["validation_rmse"] == pytest.approx(error, rel=2e-3)

    wrong = run(3 * data, f"{given} --sigma 0.2 --validate")
    assert wrong.report["validation_coverage"] < 0.7
    assert "so the errors are too small" in wrong.log


@pytest.mark.parametrize("seen", [1, 0.1])
def test_validation_with_no_gaps_or_little_else(seen):
    _, truth = cut_out(0, margin=1, tilt=0, shape=(120, 150))
    rng = np.random.default_rng(1)
    data = 5 + truth + 0.2 * rng.normal(size=truth.shape)
    data[rng.random(truth.shape) > seen] = np.nan
    given = f"--box 120,150 --power true.txt --anisotropy {listed(SHEARED)} --sigma 0.2"
    report = run(data, f"{given} --validate").report
    assert 0.08 < report["validation_cells"] / report["observed_cells"] < 0.3
    assert 0.92 < report["validation_coverage"] < 0.98


@pytest.mark.parametrize(
    "sigma, warning", [(0.03, "levels off"), (0.3, None), (0.6, "is more than the data have")]
)
def test_a_guessed_sigma_that_the_data_contradict(sigma, warning):
    data, _ = cut_out(0, np.eye(2), sigma=0.3, margin=1, tilt=0)
    log = run(data, f"--box 80,100 --sigma {sigma}").log
    assert warning in log if warning else "warning" not in log


@pytest.mark.parametrize(
    "value, cells, warns",
    [(-9999, 1, True), (1e6, 700, True), (0, 700, True), (290, 1, False), (np.nan, 700, False)],
)
def test_an_undeclared_fill(value, cells, warns):
    data = 280 + cut_out(0, margin=1, tilt=0)[1]
    data.flat[:cells] = value
    flags = "--box 80,100 --sigma 0.2 --power true.txt"
    log = run(data, flags).log
    assert bool(re.search(rf"{cells} cells? holds? the value {value:.9g},", log)) == warns
    np.save("mask.npy", data != value)
    assert "the value" not in run(data, f"{flags} --mask mask.npy").log


def test_few_levels_are_no_fill():
    levels = np.random.default_rng(0).integers(0, 4, (40, 40))
    assert "the value" not in run(levels, "--box 40 --sigma 1 --power-law 1,0").log


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("--auto --power-law 1,-2", "has no box"),
        ("--box 1", "--auto to estimate it"),
        (
            "--box 1 --sigma auto --model lognormal --power-law 1,-2",
            "--sigma auto needs the linear",
        ),
        ("--box 1 --sigma auto --fit noise", "cannot be used with --fit"),
        ("--box 1 --sigma 1 --trend 1 --mean 0", "includes a free mean"),
        ("--box 1 --sigma 1 --trend 4", "from 0 to 3"),
        ("--box 1 --sigma 1 --anisotropy 1,2,2,1", "positive definite"),
        ("--box 1 --sigma 1 --anisotropy 1,0.5,0,1", "symmetric"),
        ("--box 1 --sigma 1 --power-law 1,-2 --validate --method lbfgs", "--validate needs"),
        ("--box 1 --sigma 1 --power-law 1,-2 --trend 1 --mask row.npy", "too nearly on a line"),
        ("--auto --input flat.npy", "is 3 in every observed cell"),
    ],
)
def test_refusals(program, flags, cause):
    np.save("data.npy", gappy((8, 9)))
    np.save("row.npy", np.indices((8, 9))[0] == 1)
    np.save("flat.npy", np.full((8, 9), 3.0))
    assert cause in program(f"--input data.npy {flags}", 2)


def test_auto_leaves_out_what_a_model_cannot_have():
    counts = np.random.default_rng(0).poisson(9 * np.exp(cut_out(0, tilt=0)[1] / 2))
    found = run(counts, "--auto --box 80,100 --exposure 9 --power true.txt --samples 2")
    assert max(found.report["pad"]) > 0
    assert [found.report[name] for name in ("trend", "anisotropy", "sigma")] == [0, None, None]


@pytest.mark.filterwarnings("ignore:the data cannot tell")
def test_python_gives_what_the_program_does():
    data, _ = cut_out(0, shape=(20, 24))
    rounds = set()
    result = reconstruct.solve(data, auto=True, progress=lambda now: rounds.add(now.fit_round))
    found = run(data, "--auto")
    np.testing.assert_allclose(result.field, found.field, atol=3e-3)
    np.testing.assert_allclose(result.std, found.std, rtol=0.01)
    np.testing.assert_allclose(result.anisotropy, found.anisotropy, atol=1e-3)
    assert rounds == set(range(result.report["fit_rounds"] + 1))

    known = {"power": result.power, "anisotropy": result.anisotropy, "pad": result.report["pad"]}
    again = reconstruct.solve(data, data.shape, sigma="auto", trend="auto", **known)
    assert abs(again.report["sigma"] - result.report["sigma"]) < result.report["sigma_error"]


def test_edges_with_few_data_are_padded():
    data = np.random.default_rng(0).normal(size=(18, 140)) / 10 + np.linspace(0, 3, 140)
    data[3:, :3] = np.nan
    assert run(data, "--box 18,140 --sigma 0.1 --power-law 1,-2 --pad auto").report["pad"][1] > 0


def test_a_fill_behind_another():
    data = 12 + cut_out(0, margin=1, tilt=0)[1]
    data.flat[:800] = -999
    data.flat[900] = -9999
    log = run(data, "--box 80,100 --sigma 1 --power true.txt").log
    assert "800 cells hold the value -999," in log


def test_the_choices_can_be_pasted(program):
    np.save("data.npy", cut_out(0, shape=(20, 24))[0])
    log = program("""--input data.npy --auto --samples 0 --output "it's mine.nc" """)
    program(f"--input data.npy {re.search(r'^chose +(.*)', log, re.M)[1]}")
