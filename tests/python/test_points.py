"""Data at points against dense algebra, and catalogues against the grids that they amount to."""

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.cosmology import FlatLambdaCDM
from astropy.wcs import WCS
from dense_sets import Grid, assert_close, run, save, spectra

MAP, CUBE = Grid((7, 10), (5, 8)), Grid((4, 5, 6), (5, 6, 4))
ORIGIN = np.array([-2, 30, 0.5])


@pytest.fixture(autouse=True)
def spectrum(in_temporary_folder):
    np.savetxt("p.txt", spectra(1))


def listed(values):
    return ",".join(map(str, values))


def flags_for(grid, origin=None):
    origin = ORIGIN[: len(grid.shape)] if origin is None else origin
    shape = "x".join(map(str, grid.shape))
    return f"{grid.flags} --shape {shape} --origin={listed(origin)} --power p.txt"


def scatter(grid, count, seed=0):
    """From the corner of the box."""
    return np.random.default_rng(seed).random((count, len(grid.shape))) * grid.box


def interpolation(grid, places):
    """Each cell's weight is a product of tents, round the box."""
    tents = []
    for along, side, length in zip(places.T, grid.shape, grid.box, strict=True):
        apart = (along[:, None] / length * side - 0.5 - np.arange(side) + side / 2) % side
        tents.append(np.clip(1 - abs(apart - side / 2), 0, 1))
    letters = "abc"[: len(tents)]
    weights = np.einsum(",".join(f"p{x}" for x in letters) + f"->p{letters}", *tents)
    return weights.reshape(len(places), -1)


def response_at(grid, places, name="scalar"):
    of_grid = grid.response(name)
    return np.kron(np.eye(len(of_grid) // grid.cells), interpolation(grid, places)) @ of_grid


def write_points(name, places, values=(), **more):
    """Returns the flags that name its positions and values."""
    axes = {f"x{i}": x + ORIGIN[i] for i, x in enumerate(places.T)}
    data = {f"v{i}": x for i, x in enumerate(values)}
    save(name, **axes, **data, **more)
    return f"--coordinates {listed(axes)}" + (f" --value {listed(data)}" if data else "")


def measure(matrix, count, seed=1):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((len(matrix) // count, count)), rng.uniform(0.1, 0.4, count)


def random_grid(grid):
    """A second set, which takes the solve from the dual to the normal equations."""
    data = np.random.default_rng(2).standard_normal(grid.shape)
    data[0] = np.nan
    save("grid.h5", data=data)
    return "--and --input grid.h5 --sigma 2", (grid.response("scalar"), data, 2)


RESPONSES = [
    (MAP, "scalar"),
    (MAP, "shear"),
    (MAP, "polarisation"),
    (MAP, "gradient"),
    (CUBE, "scalar"),
    (CUBE, "velocity"),
]


@pytest.mark.parametrize(("grid", "name"), RESPONSES)
@pytest.mark.parametrize(("count", "beside_grid"), [(30, False), (30, True), (400, True)])
def test_each_response_is_the_dense_one(grid, name, count, beside_grid):
    """The last case has enough points for the banded matrix."""
    places = scatter(grid, count)
    matrix = response_at(grid, places, name)
    values, sigma = measure(matrix, count)
    values[-1, 3] = np.nan
    words = write_points("t.h5", places, values, error=sigma)
    more, other = random_grid(grid)
    found = run(
        f"{flags_for(grid)} --points t.h5 {words} --sigma error --response {name} "
        + more * beside_grid
    )
    assert_close(found.field, grid.wiener(1, (matrix, values, sigma), *[other] * beside_grid))


@pytest.mark.parametrize("more", ["", "--negate 1", "grid"])
def test_an_observer_sees_the_radial_velocity(more):
    places, observer = scatter(CUBE, 40), np.array([1.0, 7, 2])
    sights = (places - observer) / np.linalg.norm(places - observer, axis=1, keepdims=True)
    matrix = np.hstack([np.diag(x) for x in sights.T]) @ response_at(CUBE, places, "velocity")
    values, sigma = measure(matrix, 40)
    words = write_points("t.h5", places, values, error=sigma)
    grid_words, other = random_grid(CUBE)
    found = run(
        f"{flags_for(CUBE)} --points t.h5 {words} --sigma error --response velocity "
        f"--observer={listed(observer + ORIGIN)} {more.replace('grid', grid_words)}"
    )
    sign = -1 if "negate" in more else 1
    sets = [(sign * matrix, values, sigma), *[other] * (more == "grid")]
    assert_close(found.field, CUBE.wiener(1, *sets))


def test_two_tables_see_their_own_fields_on_a_padded_grid():
    covariance = np.array([[1, 0.6], [0.6, 2]])
    np.savetxt("p.txt", spectra(covariance))
    padded = Grid((10, 12), (50 / 7, 9.6))
    words, sets = [], []
    for i, mix in enumerate(np.eye(2)):
        places = scatter(MAP, 25 + i, seed=i)
        matrix = np.kron([mix], interpolation(padded, places))
        values, _ = measure(matrix, 25 + i, seed=i)
        sets.append((matrix, values, 0.2))
        columns = write_points(f"t{i}.h5", places, values)
        words.append(f"--points t{i}.h5 {columns} --sigma 0.2 --mix {listed(mix)}")
    found = run(f"{flags_for(MAP)} --pad 3,2 --fields 2 {' --and '.join(words)}")
    assert_close(found.field, padded.wiener(covariance, *sets)[:, :7, :10])


def test_predictions_are_ordinary_kriging():
    """A free mean is one of a huge variance. 3000 samples give each std to 1.3%."""
    places, targets = scatter(MAP, 20), scatter(MAP, 30, seed=5)
    matrix, wanted = 2 * interpolation(MAP, places), 2 * interpolation(MAP, targets)
    values, sigma = measure(matrix, 20)
    words = write_points("t.h5", places, values + 100, error=sigma)
    write_points("at.h5", np.vstack([targets, [[-1, 0]]]))
    found = run(
        f"{flags_for(MAP)} --mean free --tolerance 1e-5 --points t.h5 {words} --sigma error "
        "--bias 2 --predict at.h5 --samples 3000"
    )
    prior = MAP.prior(1) + 1e6
    gain = np.linalg.solve(matrix @ prior @ matrix.T + np.diag(sigma**2), matrix @ prior).T
    std = np.sqrt(np.diag(wanted @ (prior - gain @ matrix @ prior) @ wanted.T))
    assert_close(found.predicted[:-1] - 100, wanted @ gain @ values[0], 1e-4)
    assert_close(found.predicted_std[:-1], std, 0.03)
    assert np.isnan([found.predicted[-1], found.predicted_std[-1]]).all()
    assert_close(found.residual, (values[0] - matrix @ gain @ values[0]) / sigma, 1e-3)


@pytest.mark.parametrize("noise", ["--sigma 0.2 --model lognormal", "--exposure 5"])
def test_a_lognormal_field_is_where_the_gradient_vanishes(noise):
    places = scatter(MAP, 50)
    matrix, prior = interpolation(MAP, places), MAP.prior(1)
    has_counts = "exposure" in noise
    values = np.random.default_rng(3).poisson(5, 50)
    values = values if has_counts else values / 5 - 1
    words = write_points("t.h5", places, [values])
    write_points("at.h5", places[:7])
    found = run(f"{flags_for(MAP)} --points t.h5 {words} {noise} --predict at.h5")
    density = np.exp(found.field.ravel() - prior[0, 0] / 2)
    model = matrix @ density
    pull = values / model - 5 if has_counts else (values + 1 - model) / 0.2**2
    assert_close(found.field.ravel(), prior @ (density * (matrix.T @ pull)), 1e-4)
    assert_close(found.predicted, model[:7] - 1)


def test_rows_that_are_left_out_are_counted_and_change_nothing():
    good = np.vstack([scatter(MAP, 20), [[0, 0.1], [5, 8]]])
    good[[4, 9]] = good[1]
    values, sigma = measure(good, 22)
    bad = [[np.nan, 1], [1, np.inf], [5.01, 1], [1, 1], [1, 2], [1, 3], [2, 1], [2, 2], [2, 3]]
    bad_values = [1, 1, 1, np.nan, np.nan, np.nan, np.nan, 1, 1]
    words = write_points(
        "t.h5",
        np.vstack([bad, good]),
        [np.r_[bad_values, values[0]]],
        weight=np.r_[np.ones(7), 0, np.nan, sigma**-2],
    )
    found = run(f"{flags_for(MAP)} --points t.h5 {words} --weight weight")
    assert_close(found.field, MAP.wiener(1, (interpolation(MAP, good), values, sigma)))
    names = ["", "_used", "_without_position", "_outside", "_without_value", "_without_weight"]
    assert [found.report[f"points{name}"] for name in names] == [31, 22, 2, 1, 4, 2]
    assert found.report["points_repeated"] == 2
    assert "1 of the 31 rows of t.h5 lie outside the box" in found.log


def test_a_fault_is_named_by_its_row(program):
    sigma = np.where(np.arange(30) == 17, -1, 1.0)
    words = write_points("t.h5", scatter(MAP, 30), [np.ones(30)], error=sigma)
    assert "holds -1 at row 18" in program(
        f"{flags_for(MAP)} --points t.h5 {words} --sigma error", 2
    )


@pytest.mark.parametrize("shape", ["16x16", "300x300"])
def test_threads_give_the_same_bits(program, shape):
    """By the banded normal equations, and by the dual."""
    count = 140_000 if shape == "16x16" else 10_000
    words = write_points("t.h5", scatter(MAP, count), [np.sin(np.arange(count))])
    words = f"--points t.h5 {words} --shape {shape} --sigma 0.5 --power-law 1,-2 --tolerance 0.1"
    for threads in (1, 3):
        program(f"{words} --threads {threads} --output {threads}.npy")
    np.testing.assert_array_equal(np.load("1.npy"), np.load("3.npy"))


# ---- The sky ----

PLANE = Grid((7, 10), (0.21, 0.3))


def on_sky(places, centre):
    """By astropy, from radians north and east."""
    wcs = WCS(naxis=2)
    wcs.wcs.ctype, wcs.wcs.crval, wcs.wcs.crpix = ["RA---TAN", "DEC--TAN"], centre, [1, 1]
    return SkyCoord(*wcs.pixel_to_world_values(*np.degrees(places.T[::-1])), unit="deg")


@pytest.mark.parametrize("centre", [(359, -30), (40, 88)])
@pytest.mark.parametrize(
    ("name", "negated", "count"),
    [("scalar", 0, 30), ("shear", 0, 30), ("shear", 2, 200), ("gradient", 0, 30)],
)
def test_a_tangent_plane_turns_components_to_the_skys_own_north(centre, name, negated, count):
    """The second plane holds the pole. A great circle through the centre is straight on it."""
    np.savetxt("p.txt", spectra(1) * [20, 20**-1.5])
    corner = -np.array(PLANE.box) / 2
    places = scatter(PLANE, count)
    sky = on_sky(places + corner, centre)
    middle = SkyCoord(*centre, unit="deg")
    turn = sky.position_angle(middle).rad - np.pi - middle.position_angle(sky).rad
    angle = {"scalar": 0, "shear": 2, "gradient": -1}[name] * turn
    c, s = np.diag(np.cos(angle)), np.diag(np.sin(angle))
    mixing = c if name == "scalar" else np.block([[c, s], [-s, c]])
    matrix = mixing @ response_at(PLANE, places, name)
    matrix[count:] *= -1 if negated else 1
    values, sigma = measure(matrix, count)
    save("t.h5", ra=sky.ra.deg, dec=sky.dec.deg, error=sigma, a=values[0], b=values[-1])
    more, other = random_grid(PLANE)
    found = run(
        f"{flags_for(PLANE, corner)} --points t.h5 --sky ra,dec --centre={listed(centre)} "
        f"--value {'a' if name == 'scalar' else 'a,b'} --sigma error --response {name} "
        + f"--negate 2 {more}"
        * bool(negated)
    )
    assert_close(found.field, PLANE.wiener(1, (matrix, values, sigma), *[other] * bool(negated)))


def sky_table(count, seed):
    rng = np.random.default_rng(seed)
    ra, dec = rng.uniform(-25, 25, count) % 360, rng.uniform(-20, 30, count)
    return {"ra": ra, "dec": dec, "z": rng.uniform(0.3, 1, count), "w": rng.uniform(1, 3, count)}


def counted(table, edges):
    """By astropy, in equatorial z, y and x."""
    distance = FlatLambdaCDM(H0=100, Om0=0.25).comoving_distance(table["z"]).value
    directions = SkyCoord(table["ra"], table["dec"], unit="deg").cartesian.xyz.value
    return np.histogramdd((directions * distance)[::-1].T, edges, weights=table["w"])[0]


def test_a_catalogue_is_its_weighted_counts_against_its_randoms():
    galaxies, randoms = sky_table(300, 0), sky_table(6000, 1)
    galaxies["dec"][:2], galaxies["z"][:2] = -60, 0.3  # where no random is
    save("galaxies.h5", **galaxies)
    save("randoms.h5", **randoms)
    grid = "--shape 5x6x7 --box 2500,2400,2800 --power-law 0.01,-3 --tolerance 1e-8"
    found = run(
        f"{grid} --origin=-1000,-1200,0 --points galaxies.h5 --sky ra,dec,z --weight w "
        "--omega-m 0.25 --randoms randoms.h5"
    )
    edges = [np.linspace(-1000, 1500, 6), np.linspace(-1200, 1200, 7), np.linspace(0, 2800, 8)]
    exposure = counted(randoms, edges)
    counts = counted(galaxies, edges) * (exposure > 0)
    assert found.report["points_without_exposure"] == 2
    assert_close(found.counts, counts, 1e-12)
    assert_close(found.exposure, exposure * counts.sum() / exposure.sum(), 1e-12)

    cube, weights = Grid((5, 6, 7), (2500, 2400, 2800)), galaxies["w"][2:]
    prior = cube.matrix(0.01 * cube.inverse**1.5 / (500 * 400 * 400))
    excess = counts - found.exposure * np.exp(found.field - prior[0, 0] / 2)
    scale = weights.sum() / (weights**2).sum()
    assert_close(found.field.ravel(), scale * prior @ excess.ravel(), 1e-5)


def test_a_catalogue_under_an_exposure_is_its_grid_of_counts():
    places = scatter(MAP, 500)
    edges = [
        np.linspace(0, length, side + 1) for side, length in zip(MAP.shape, MAP.box, strict=True)
    ]
    exposure = np.random.default_rng(4).uniform(5, 9, MAP.shape)
    exposure[2] = 0
    counts = np.histogramdd(places, edges)[0]
    save("grid.h5", data=counts * (exposure > 0), exposure=exposure)
    words = write_points("t.h5", places)
    found = run(f"{flags_for(MAP)} --pad 2 --points t.h5 {words} --exposure grid.h5")
    assert found.report["points_without_exposure"] == counts[2].sum()
    assert_close(found.field, run(f"{MAP.flags} --pad 2 --power p.txt --input grid.h5").field, 0)


# ---- Working it out ----


def matern(a, b):
    distance = np.linalg.norm(a[:, None] - b, axis=2) / 0.15
    return (1 + distance) * np.exp(-distance)


def test_auto_is_nearly_as_good_as_kriging_with_the_true_covariance():
    rng = np.random.default_rng(0)
    places = rng.random((1000, 2))
    truth = np.linalg.cholesky(matern(places, places) + 1e-9 * np.eye(1000)) @ rng.normal(size=1000)
    seen, hidden = places[:600], places[600:]
    values = truth[:600] + 0.1 * rng.standard_normal(600)
    words = write_points("t.h5", seen, [values + 20])
    write_points("at.h5", hidden)
    found = run(f"--points t.h5 {words} --auto --validate --predict at.h5")
    best = matern(hidden, seen) @ np.linalg.solve(matern(seen, seen) + 0.01 * np.eye(600), values)
    error = found.predicted - 20 - truth[600:]
    assert np.std(error) < 1.03 * np.std(best - truth[600:])
    assert np.std(error / found.predicted_std) == pytest.approx(1, abs=0.15)
    assert abs(found.report["sigma"] - 0.1) < 2.5 * found.report["sigma_error"] < 0.02
    assert found.report["validation_cells"] == pytest.approx(60, abs=20)
    assert found.report["validation_rmse"] == pytest.approx(np.hypot(np.std(error), 0.1), rel=0.2)
    assert found.report["validation_coverage"] > 0.88
    assert "warning" not in found.log


def test_a_fit_under_an_anisotropy_is_that_of_stretched_coordinates():
    places = scatter(Grid((24, 24), (6, 6)), 800)
    noise = 0.1 * np.random.default_rng(1).standard_normal(800)
    values = np.sin(places[:, 0]) + np.cos(places[:, 1]) + noise
    flags = f"--shape 24x24 --origin={listed(ORIGIN[:2])} --pad 12 --sigma 0.1 --power auto"
    words = write_points("t.h5", places, [values])
    found = run(f"--points t.h5 {words} {flags} --box 6 --anisotropy 2,0,0,0.5")
    write_points("stretched.h5", places / [2, 0.5], [values])
    expected = run(f"--points stretched.h5 {words} {flags} --box 3,12")
    assert np.std(found.field - expected.field) < 0.005
    assert found.report["fit_rounds"] <= expected.report["fit_rounds"] + 2


def test_validation_hides_repeats_together():
    places = np.repeat(scatter(MAP, 150), 2, axis=0)
    values = np.repeat(np.random.default_rng(1).standard_normal(150), 2)
    words = write_points("t.h5", places, [values])
    found = run(f"--points t.h5 {words} --sigma 0.01 --power-law 1,0 --validate")
    assert found.report["validation_cells"] % 2 == 0
    assert found.report["validation_rmse"] > 0.7


def test_auto_scales_weights_that_are_only_relative():
    rng = np.random.default_rng(0)
    places, weight = scatter(MAP, 2000), rng.uniform(1, 4, 2000)
    values = np.sin(places[:, 0]) + 0.3 * rng.standard_normal(2000) / np.sqrt(weight)
    words = f"--points t.h5 {write_points('t.h5', places, [values], w=weight)} --weight w"
    words += " --shape 24x24 --auto --samples 0"
    assert run(words).report["noise_factor"] == pytest.approx(0.3, rel=0.05)
    assert "--fit noise scales" in run(f"{words} --fit none").log


def test_only_coarse_cells_are_warned_of():
    words = f"--points t.h5 {write_points('t.h5', scatter(MAP, 300), [np.ones(300)])}"
    for shape, is_coarse in (("6x8", True), ("60x80", False)):
        log = run(f"{words} --shape {shape} --sigma 0.02 --power-law 1,-3.5 --mean 0").log
        assert ("too coarse" in log) == is_coarse


def test_a_chosen_grid_covers_the_points_within_the_memory_and_the_spectrum():
    places = scatter(MAP, 20_000)
    words = f"--points t.h5 {write_points('t.h5', places, [np.sin(places[:, 0])])} --sigma 0.1"
    words += " --tolerance 0.5"
    reports = [
        run(f"{words} {more}").report
        for more in ("--power-law 1,-3", "--power-law 1,-3 --max-memory 50M", "--power p.txt")
    ]
    for report in reports:
        cell = np.divide(report["box"], report["shape"])
        inside = (places + ORIGIN[:2] - report["origin"]) / cell
        assert (inside > 0.5).all() and (inside < np.subtract(report["shape"], 0.5)).all()
        assert cell[0] == pytest.approx(cell[1])
        assert min(report["pad"]) >= 8
    assert reports[1]["planned_bytes"] <= 50 << 20 < reports[0]["planned_bytes"]
    assert reports[2]["k_max"] <= 50 < reports[1]["k_max"]


def test_a_simulation_observes_its_truth_at_the_points():
    places = scatter(MAP, 400)
    words = f"--points t.h5 {write_points('t.h5', places)} --response gradient"
    found = run(f"simulate {flags_for(MAP)} {words} --sigma 0.01")
    exact = (response_at(MAP, places, "gradient") @ found.truth.ravel()).reshape(2, -1)
    for component, name in zip(exact, ("value", "value_2"), strict=True):
        assert np.std(found.points[name] - component) == pytest.approx(0.01, rel=0.12)
