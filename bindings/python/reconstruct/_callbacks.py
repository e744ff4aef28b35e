"""Python functions that the library calls. The arrays that they are given are lent for the call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _library as c
from ._library import Array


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

        return c.ON_POWER(self.guard(evaluate))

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
