"""Every way to write components, data sets and fields in Python gives one result."""

import numpy as np
import pytest
import xarray as xr
from dense import spectra

import reconstruct
from reconstruct import BadInput, DataSet, Multiplier, Operator, Solver

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SHAPE, BOX = (7, 10), (14, 10)
SHEAR = np.random.default_rng(0).standard_normal((2, *SHAPE))
SIGMA = np.random.default_rng(1).uniform(0.5, 2, SHEAR.shape)
PRIOR = {"power": spectra(1), "tolerance": 1e-10}


def solve(data, box=BOX, **settings):
    return reconstruct.solve(data, box, **PRIOR | settings)


def assert_same(result, expected):
    np.testing.assert_allclose(result.field, expected.field, atol=1e-8)


def labelled(values, unit="K"):
    coords = {"y": 2.0 * np.arange(SHAPE[0]), "x": 1.0 * np.arange(SHAPE[1])}
    coords = ({"part": ["g1", "g2"]} if values.ndim == 3 else {}) | coords
    return xr.DataArray(values, coords, tuple(coords), attrs={"units": unit})


def test_components_as_an_axis_a_list_or_complex_numbers():
    mask = SIGMA[0] < 1.6
    expected = solve(SHEAR, response="shear", sigma=SIGMA, mask=mask)
    both = SHEAR[0] + 1j * SHEAR[1]
    for data, own in (
        (tuple(SHEAR), {"sigma": list(SIGMA), "mask": (mask, mask)}),
        (both, {"weight": mask / SIGMA**2}),
        (np.where(mask, both, np.nan), {"variance": SIGMA**2}),
        (np.ma.array(both, mask=~mask), {"sigma": SIGMA}),
        (DataSet(SHEAR, sigma=SIGMA), {"mask": ~np.stack([mask, mask]), "invert_mask": True}),
    ):
        assert_same(solve(data, response="shear", **own), expected)
    assert_same(
        solve(SHEAR, response="shear", sigma=(1, 2)),
        solve(SHEAR, response="shear", sigma=np.stack([np.ones(SHAPE), np.full(SHAPE, 2)])),
    )


def test_cross_spectra_as_matrices_rows_or_columns():
    k, matrices = spectra(2)
    columns = matrices[:, 0, 0], matrices[:, 0, 1], matrices[:, 1, 1]
    settings = {"response": "polarisation", "sigma": 1, "fields": 2}
    expected = solve(SHEAR, power=(k, matrices), **settings)
    for power in ((k, *columns), (k, np.column_stack(columns)), np.column_stack([k, *columns])):
        assert_same(solve(SHEAR, power=power, **settings), expected)


def test_a_multiplier_may_be_a_bare_function():
    def shift(k):
        return np.exp(-2j * k[:, 0])

    expected = solve(np.roll(SHEAR[0], -1, 0), sigma=1)
    assert_same(solve(SHEAR[0], sigma=1, response=shift), expected)


def test_an_operator_may_give_complex_data():
    matrix = np.tensordot([1, 1j], np.random.default_rng(2).standard_normal((2, 9, 70)), 1)
    stacked = np.vstack([matrix.real, matrix.imag])
    data, sigma = SHEAR[0, 0, :9] + 1j * SHEAR[1, 0, :9], SIGMA[0, 0, :9]

    def through(matrix, data, sigma):
        operator = Operator(lambda s: matrix @ s.ravel(), lambda d: matrix.conj().T @ d)
        return solve(data, shape=SHAPE, operator=operator, sigma=sigma, diagnostics=True)

    result = through(matrix, data, sigma)
    assert_same(result, through(stacked, np.r_[data.real, data.imag], np.tile(sigma, 2)))
    residual = (data - matrix @ result.field.ravel()) / sigma
    np.testing.assert_allclose(result.residual, residual, atol=1e-6)


def test_a_solver_follows_changes_of_its_sets():
    first, second = DataSet(SHEAR[0], bias=2), DataSet(SHEAR, response="shear", variance=4)
    with Solver(SHAPE, BOX, sigma=1, warm_start=True, **PRIOR) as solver:
        assert_same(solver.solve(SHEAR[0]), solve(SHEAR[0], sigma=1))
        for sets in ([first, second], [second, first], [first], [first, first, second]):
            assert_same(solver.solve(sets), solve(sets, sigma=1))
        sets = [DataSet(SHEAR[1], bias=2, sigma=3)] * 2 + [second]
        assert_same(solver.solve([SHEAR[1], SHEAR[1], SHEAR], sigma=3), solve(sets))
        with pytest.raises(BadInput, match="list of 3 DataSet"):
            solver.solve(SHEAR[0])
        several = solver.plan()
        solver.set(data=None)
        assert solver.plan() < several
        assert_same(solver.solve(SHEAR[0]), solve(SHEAR[0], sigma=3))


def test_a_simulation_needs_no_data_and_can_be_solved():
    sets = [DataSet(mix=(1, 0)), DataSet(response="gradient", mix=(0, 1))]
    with Solver(SHAPE, BOX, data=sets, sigma=0.01, fields=2, power=spectra(2)) as solver:
        mock = solver.simulate()
        result = solver.solve(mock.data, truth=mock.truth, samples=3, keep_samples=True)
        assert next(solver.samples(1)).shape == (2, *SHAPE)
    assert [data.shape for data in mock.data] == [SHAPE, (2, *SHAPE)]
    assert result.report["truth_error"] < 0.2
    np.testing.assert_allclose(result.std**2, np.mean((result.samples - result.field) ** 2, 0))


def test_labelled_components():
    settings = {"response": "shear", "diagnostics": True}
    plain = solve(SHEAR, sigma=SIGMA, **settings)
    data, sigma = labelled(SHEAR), labelled(SIGMA)
    for each in (data, (data[0], data[1].T), labelled(SHEAR[0] + 1j * SHEAR[1])):
        result = solve(each, None, sigma=sigma.T, **settings)
        assert_same(result, plain)
        assert (result.field.dims, result.field.attrs) == (("y", "x"), {"units": "K"})
        assert result.residual.dims == ("part" if each is data else "component", "y", "x")
    result = solve(data, None, sigma=sigma[0, :, 0], **settings)
    assert_same(result, solve(SHEAR, sigma=np.broadcast_to(SIGMA[0, :, :1], SHAPE), **settings))
    assert list(result.residual.part) == ["g1", "g2"]
    with pytest.raises(BadInput, match="differ in the coordinate part"):
        solve(data, sigma=sigma[::-1], **settings)


def test_labelled_sets_and_fields():
    def joint(first, second, box):
        sets = [DataSet(first, mix=(1, 0)), DataSet(second, mix=(0, 1))]
        return solve(sets, box, sigma=1, fields=2, power=spectra(2), samples=2, keep_samples=True)

    first, second = labelled(SHEAR[0]), labelled(SHEAR[1], "mK")
    result = joint(first, second.T, None)
    assert_same(result, joint(*SHEAR, BOX))
    assert result.samples.dims == ("sample", "field_index", "y", "x")
    assert [grid.attrs.get("units") for grid in (result.field, *result.signal)] == [None, "K", "mK"]
    with pytest.raises(BadInput, match="differ in the coordinate x"):
        joint(first, second.assign_coords(x=second.x + 1), None)


@pytest.mark.parametrize(
    "data, settings, cause",
    [
        (SHEAR[0], {"response": "shear"}, r"give one of \(2, 7, 10\)"),
        ([*SHEAR, SHEAR[0]], {"response": "shear"}, "a list of 3; give 2"),
        (SHEAR, {"response": "shear", "sigma": SIGMA[:, 1:]}, r"\(2, 7, 10\), or of \(7, 10\)"),
        (SHEAR[0] * 1j, {}, "a response of two components"),
        (SHEAR[0], {"psf": np.ones(3)}, "give it 2 axes"),
        (SHEAR, {"response": Multiplier(lambda k: k[:, 0], 2)}, "the response returned the shape"),
        (SHEAR[0], {"operator": Operator(np.ravel, np.ravel)}, "give shape="),
        (SHEAR[0], {"operator": Operator(np.ravel, np.ravel), "shape": SHAPE}, r"one of \(70,\)"),
        (SHEAR[0], {"operator": Operator(np.copy, np.transpose), "shape": SHAPE}, "adjoint retu"),
        (SHEAR[0], {"power": np.ones((5, 3))}, r"K \(K \+ 1\) / 2 spectra"),
        (SHEAR[0], {"power": ([1, 2], np.triu(np.ones((2, 2, 2))))}, "not symmetric"),
        ([DataSet(SHEAR[0]), SHEAR[1]], {}, "make each a DataSet"),
        ([DataSet(SHEAR[0])] * 9, {}, "8"),
    ],
)
def test_bad_input_is_explained(data, settings, cause):
    with pytest.raises(BadInput, match=cause):
        solve(data, **{"sigma": 1} | settings)


def test_a_set_takes_only_its_own_settings():
    with pytest.raises(BadInput, match="pad is not a setting of one data set"):
        DataSet(SHEAR, pad=2)
