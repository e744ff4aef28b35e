"""A solver over the C API."""

import ctypes
import warnings
from collections.abc import Callable, Iterator, Mapping
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._callbacks import Callbacks, CellModel, Model, PowerOfVector
from ._grids import filled, observed_by, variance_of
from ._handle import Handle
from ._labelled import aligned, box_of, is_labelled, labelled_like
from ._library import TYPES, Array, library
from ._result import (
    BadInput,
    Result,
    Simulation,
    StoppedEarly,
    check,
    read_columns,
    read_notes,
    read_report,
)

NOISES = ("sigma", "variance", "weight", "exposure")
GRIDS = ("data", *NOISES, "mask", "initial", "truth")


def option_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Mapping):
        return ",".join(f"{name}={number}" for name, number in value.items())
    return ",".join(map(str, value)) if np.ndim(value) == 1 else str(value)


def table_columns(name: str, table: Any) -> tuple[Array, Array]:
    """A tuple is (k, values). An array holds those in two columns or two rows."""
    array = np.asarray(table, float)
    is_pair = isinstance(table, tuple)
    if array.ndim != 2 or 2 not in array.shape or (array.shape == (2, 2) and not is_pair):
        raise BadInput(f"{name} has the shape {array.shape}; give the tuple (k, values)")
    k, values = np.ascontiguousarray(array if len(array) == 2 else array.T)
    return k, values


class Solver:
    """Keeps its memory, its inputs and its options from one solve to the next.

    Settings are the grids `data`, `sigma`, `variance`, `weight`, `exposure`, `mask`, `initial` and
    `truth`; `power`, `transfer`, `noise_power`, `model` and `progress`; and the program's other
    flags, with underscores. None restores a default. Arrays are borrowed, and read anew at each
    solve. Without a box, the data's coordinates give it.
    """

    def __init__(
        self, shape: tuple[int, ...], box: ArrayLike | None = None, **settings: Any
    ) -> None:
        self.shape = tuple(shape)
        sides = np.array(self.shape if box is None else box, float).reshape(-1)
        if len(sides) not in (1, len(shape)):
            raise BadInput(f"the box has {len(sides)} sides; give one, or one for each axis")
        self._has_own_box = box is not None
        self._box_notes: list[str] = []
        self._callbacks = Callbacks(self.shape)
        self._grids: dict[str, tuple[str, Any]] = {}
        self._settings: dict[str, Any] = {}
        self._borrowed: dict[str, object] = {"progress": self._callbacks.for_progress()}
        self._create(np.resize(sides, len(shape)))
        self.set(**settings)

    def close(self) -> None:
        """Frees the memory now."""
        self._handle.close()

    def __enter__(self) -> "Solver":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def set(self, **settings: Any) -> None:
        if sum(settings.get(name) is not None for name in NOISES) > 1:
            raise BadInput("sigma, variance, weight and exposure exclude each other; give one")
        with self._handle.in_use():
            for name, value in settings.items():
                self._set_one(name, value)
                if name not in GRIDS:
                    self._settings[name] = value
        pad = self._option("pad").replace("auto", "0")  # a caller's model is never padded unasked
        padding = np.array(pad.split(","), float).astype(int)
        self._callbacks.padded_shape = tuple(map(int, self.shape + padding))

    def plan(self) -> int:
        """The solver's peak memory in bytes, without allocating it."""
        size = ctypes.c_int64()
        self._run(library.rec_plan, ctypes.byref(size))
        return size.value

    def solve(
        self, data: ArrayLike | None = None, *, keep_samples: bool = False, **settings: Any
    ) -> Result:
        """With the setting `samples`, also draws that many, for `std`."""
        self.set(**settings, **({} if data is None else {"data": data}))
        self._find_box()
        count = int(float(self._option("samples")))
        self._set_option("keep-samples", keep_samples)
        samples = np.empty((count, *self.shape)) if keep_samples else None
        drawn = 0
        try:
            self._run(library.rec_solve)
            while drawn < count:
                self._run(library.rec_sample)
                drawn = int(read_report(self._handle.pointer)["samples"])
                if samples is not None:
                    self._grid("sample", samples[drawn - 1])
        except StoppedEarly as stop:
            stop.result = self._result(None if samples is None else samples[:drawn])
            raise
        return self._result(samples)

    def samples(self, count: int) -> Iterator[Array]:
        """Further samples, one at a time, after a solve with the setting `samples`."""
        for _ in range(count):
            self._run(library.rec_sample)
            yield self._grid("sample")

    def simulate(self, **settings: Any) -> Simulation:
        self.set(**settings)
        self._find_box()
        self._run(library.rec_simulate)
        return Simulation(self._grid("truth"), self._grid("data"))

    def check_gradient(self) -> float:
        """The model's relative error against finite differences; BadInput if it is over 1e-4."""
        self._find_box()
        error = ctypes.c_double()
        self._run(library.rec_check_gradient, ctypes.byref(error))
        return error.value

    @property
    def _data(self) -> Any:
        return self._grids.get("data", ("data", None))[1]

    def _create(self, sides: Array) -> None:
        self._handle = Handle(self.shape, sides, self._callbacks)
        self._sides = sides
        check(library.rec_set_progress(self._handle.pointer, self._borrowed["progress"], None))
        for name, value in self._settings.items():
            self._set_one(name, value)

    def _find_box(self) -> None:
        """The library's solver has one box for life, so another box takes another."""
        if self._has_own_box:
            return
        if is_labelled(self._data) and self._data.shape != self.shape:
            raise BadInput(f"data has the shape {self._data.shape}; give one of {self.shape}")
        try:
            sides, note = box_of(self._data)
        except BadInput as doubt:
            power = self._settings.get("power")
            is_estimated = power is None or isinstance(power, str)
            if option_text(self._settings.get("auto")) != "true" or not is_estimated:
                raise BadInput(f"there is no box, since {doubt}; give box=L") from None
            sides = list(map(float, self.shape))
            note = f"cells are taken to have size 1, since {doubt}" * is_labelled(self._data)
        self._box_notes = [note] if note else []
        if not np.array_equal(sides, self._sides):
            earlier = self._handle
            self._create(np.array(sides))
            earlier.close()

    def _set_one(self, name: str, value: Any) -> None:
        if name in GRIDS:
            role = "noise" if name in NOISES else name
            if value is not None or self._grids.get(role, (name,))[0] == name:
                self._grids[role] = name, value
        elif name == "power":
            self._set_power(value)
        elif name in ("transfer", "noise_power"):
            self._set_table(name, value)
        elif name == "model":
            self._set_model(value)
        elif name == "progress":
            self._callbacks.on_progress = value
        elif name != "invert_mask":
            self._set_option(name.replace("_", "-"), value)

    def _option(self, name: str) -> str:
        return str(library.rec_get(self._handle.pointer, name.encode()).decode())

    def _set_option(self, name: str, value: Any) -> None:
        text = None if value is None else option_text(value).encode()
        check(library.rec_set(self._handle.pointer, name.encode(), text))

    def _set_table(self, name: str, table: Any) -> None:
        k, values = (np.empty(0), np.empty(0)) if table is None else table_columns(name, table)
        setter = getattr(library, f"rec_set_{name}_table")
        check(setter(self._handle.pointer, len(k), k.ctypes, values.ctypes))

    def _set_power(self, power: Any) -> None:
        if power is None or (isinstance(power, str) and power == "auto"):
            check(library.rec_set_power_auto(self._handle.pointer))
        elif isinstance(power, PowerOfVector) or callable(power):
            of_vector = (
                power
                if isinstance(power, PowerOfVector)
                else PowerOfVector(lambda k: power(np.linalg.norm(k, axis=1)))
            )
            self._borrowed["power"] = self._callbacks.for_power(of_vector)
            check(
                library.rec_set_power_function(self._handle.pointer, self._borrowed["power"], None)
            )
        else:
            self._set_table("power", power)

    def _set_model(self, model: Any) -> None:
        self._set_option("model", None if isinstance(model, Model | CellModel) else model)
        if isinstance(model, CellModel):
            self._borrowed["model"] = self._callbacks.for_cells(model)
            check(library.rec_set_cell_model(self._handle.pointer, self._borrowed["model"], None))
        else:
            pair = self._callbacks.for_model(model) if isinstance(model, Model) else (None, None)
            self._borrowed["model"] = pair
            check(library.rec_set_model(self._handle.pointer, *pair, None))

    def _lend(self, name: str, grid: Any) -> None:
        grid = filled(name, aligned(name, grid, self._data))
        if name == "weight":
            name, grid = "variance", None if grid is None else variance_of(grid)
        elif name == "mask" and grid is not None:
            grid = observed_by(grid, bool(self._settings.get("invert_mask")))
        if grid is None:
            check(library.rec_set_grid(self._handle.pointer, name.encode(), None, 0, None))
        elif np.ndim(grid) == 0:
            check(library.rec_set_uniform(self._handle.pointer, name.encode(), float(grid)))
        else:
            array = np.asarray(grid)
            if array.shape != self.shape:
                raise BadInput(f"{name} has the shape {array.shape}; give one of {self.shape}")
            self._borrowed[name] = array = array if array.dtype in TYPES else array.astype(float)
            strides = np.array(array.strides, np.int64)
            check(
                library.rec_set_grid(
                    self._handle.pointer,
                    name.encode(),
                    array.ctypes,
                    TYPES[array.dtype],
                    strides.ctypes,
                )
            )

    def _run(self, function: Callable[..., int], *arguments: object) -> None:
        with self._handle.in_use():
            if function is not library.rec_sample:
                for name, grid in self._grids.values():
                    self._lend(name, grid)
            self._handle.call(function, *arguments)

    def _grid(self, name: str, out: Array | None = None) -> Array:
        out = np.empty(self.shape) if out is None else out
        self._handle.call(library.rec_get_grid, name.encode(), out.ctypes, TYPES[out.dtype], None)
        return out

    def _result(self, samples: Array | None) -> Result:
        report = read_report(self._handle.pointer)
        notes = self._box_notes + read_notes(self._handle.pointer)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        fitted = read_columns(self._handle.pointer, "", "power_k power power_error")
        bands = read_columns(
            self._handle.pointer, "band_", "k modes prior result predicted truth correlation"
        )
        result = Result(
            self._grid("field"),
            report,
            notes,
            signal=None if report["model"] == "linear" else self._grid("signal"),
            std=self._grid("std") if report.get("samples") else None,
            samples=samples,
            residual=self._grid("residual") if self._option("diagnostics") == "true" else None,
            power=np.column_stack([fitted["power_k"], fitted["power"]]) if fitted else None,
            power_error=fitted.get("power_error"),
            bands=bands or None,
        )
        return labelled_like(self._data, result)


def solve(data: ArrayLike, box: ArrayLike | None = None, **settings: Any) -> Result:
    """The field behind `data`, on a periodic box. `Solver` describes the settings."""
    with Solver(np.shape(data), box) as solver:
        return solver.solve(data, **settings)
