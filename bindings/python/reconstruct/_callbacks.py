"""Python functions that the library calls. The arrays that they are given are lent for the call."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _library as c
from ._grids import Form
from ._library import Array
from ._result import BadInput


@dataclass(frozen=True)
class Model:
    """`forward(field)` is f, and `adjoint(field, weights)` applies its Jacobian's transpose."""

    forward: Callable[[Array], ArrayLike]
    adjoint: Callable[[Array, Array], ArrayLike]


@dataclass(frozen=True)
class CellModel:
    """`function(cells)` returns f and df/ds for a flat run of cells."""

    function: Callable[[Array], tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True)
class PowerOfVector:
    """An anisotropic spectrum: `function(k)` takes one wave vector in each row."""

    function: Callable[[Array], ArrayLike]


@dataclass(frozen=True)
class Multiplier:
    """A response: `function(k)` takes one wave vector in each row, and returns for each a row of
    complex factors on the wave exp(i k x), one for each component of the data."""

    function: Callable[[Array], ArrayLike]
    components: int = 1


@dataclass(frozen=True)
class Operator:
    """A linear map from the grid to real or complex data of any shape, and its transpose.

    For complex data the transpose is the real part of the conjugate transpose.
    """

    forward: Callable[[Array], ArrayLike]
    adjoint: Callable[[Any], ArrayLike]


@dataclass(frozen=True)
class Progress:
    iteration: int
    seconds: float
    chi2: float
    estimated_error: float
    phase: str
    fit_round: int = 0
    fit_distance: float = 0.0


def lend(pointer: Any, shape: tuple[int, ...]) -> Array:
    array: Array = np.ctypeslib.as_array(pointer, shape)
    array.flags.writeable = False
    return array


def fill(pointer: Any, shape: tuple[int, ...], values: ArrayLike) -> None:
    np.copyto(np.ctypeslib.as_array(pointer, shape), values)


class Callbacks:
    """An exception cannot pass through C, so the first is kept here and the run is ended."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.padded_shape = shape
        self.error: BaseException | None = None
        self.on_progress: Callable[[Progress], object] | None = None

    def guard(self, function: Callable[..., object]) -> Callable[..., int]:
        def guarded(_context: object, *arguments: object) -> int:
            try:
                return c.SYSTEM_FAILURE if self.error or function(*arguments) else c.OK
            except BaseException as error:
                self.error = error
                return c.SYSTEM_FAILURE

        return guarded

    def for_progress(self) -> object:
        def report(raw: Any) -> object:
            now = raw[0]
            phase = ("solve", "fit", "draw", "validate")[now.phase]
            progress = Progress(
                now.iteration,
                now.seconds,
                now.chi2,
                now.estimated_error,
                phase,
                now.fit_round,
                now.fit_distance,
            )
            return self.on_progress and self.on_progress(progress)

        return c.ON_PROGRESS(self.guard(report))

    def for_power(self, power: PowerOfVector) -> object:
        def evaluate(count: int, k: Any, out: Any) -> None:
            fill(out, (count,), power.function(lend(k, (count, len(self.padded_shape)))))

        return c.ON_WAVE_VECTORS(self.guard(evaluate))

    def for_multiplier(self, multiplier: Multiplier) -> object:
        def evaluate(count: int, k: Any, out: Any) -> None:
            rows = np.asarray(multiplier.function(lend(k, (count, len(self.padded_shape)))))
            shape = (count, multiplier.components)
            rows = rows[:, None] if rows.shape == (count,) else rows
            if rows.shape != shape:
                raise BadInput(
                    f"the response returned the shape {rows.shape} for {count} wave vectors; "
                    f"return {shape}, or give Multiplier(function, components) their number"
                )
            fill(out, (*shape, 2), np.stack([rows.real, rows.imag], -1))

        return c.ON_WAVE_VECTORS(self.guard(evaluate))

    def for_operator(
        self, operator: Operator, shape: tuple[int, ...], data: Form
    ) -> tuple[object, object]:
        def forward(cells: Any, out: Any) -> None:
            values = np.asarray(operator.forward(lend(cells, shape)))
            fill(out, data.whole_shape, [values.real, values.imag] if data.is_complex else values)

        def adjoint(weights: Any, out: Any) -> None:
            cells = np.real(operator.adjoint(data.joined(lend(weights, data.whole_shape))))
            if cells.shape not in (shape, (math.prod(shape),)):
                raise BadInput(
                    f"the operator's adjoint returned the shape {cells.shape}; return {shape}, "
                    "which includes any padding"
                )
            fill(out, cells.shape, cells)

        return c.ON_FORWARD(self.guard(forward)), c.ON_FORWARD(self.guard(adjoint))

    def for_cells(self, model: CellModel) -> object:
        def evaluate(_first: int, count: int, field: Any, signal: Any, derivative: Any) -> None:
            values, slopes = model.function(lend(field, (count,)))
            fill(signal, (count,), values)
            fill(derivative, (count,), slopes)

        return c.ON_CELLS(self.guard(evaluate))

    def for_model(self, model: Model) -> tuple[object, object]:
        def forward(field: Any, signal: Any) -> None:
            fill(signal, self.padded_shape, model.forward(lend(field, self.padded_shape)))

        def adjoint(field: Any, weights: Any, gradient: Any) -> None:
            shape = self.padded_shape
            fill(gradient, shape, model.adjoint(lend(field, shape), lend(weights, shape)))

        return c.ON_FORWARD(self.guard(forward)), c.ON_ADJOINT(self.guard(adjoint))
