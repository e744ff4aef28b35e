"""Where the grid lies among the points."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._handle import Handle
from ._labelled import coordinate_along, is_labelled
from ._library import Array
from ._result import BadInput


@dataclass(frozen=True)
class Placement:
    """Its members are those of a result."""

    origin: Array
    box: Array
    axes: tuple[Array, ...]
    centre: tuple[float, float] | None


def numbers_of_option(handle: Handle, name: str) -> Array:
    """One for each axis, where "auto" is 0."""
    numbers = np.array(handle.option(name).replace("auto", "0").split(","), float)
    return np.resize(numbers, handle.ndim)


def origin_of(grid: Any, sides: Array) -> Array:
    """Data on the grid fix where it lies: at 0, unless they have coordinates."""
    origin = np.zeros(len(sides))
    for index, dimension in enumerate(grid.dims if is_labelled(grid) else ()):
        axis = coordinate_along(grid, dimension)
        if axis is None or len(axis.values) == 1:
            continue
        if not axis.is_even or abs(axis.step * len(axis.values) - sides[index]) > axis.tolerance:
            raise BadInput(
                f"the coordinate {axis.name} does not rise evenly across the box, so the points "
                "cannot be placed on it; sort it, or give origin= in the box's units"
            )
        origin[index] = axis.values[0] - axis.step / 2
    return origin


def choose_grid(
    handle: Handle, shape: tuple[int, ...] | None, box: Array | None, origin: Array | None
) -> Placement:
    """The library chooses what is None."""
    if box is not None and box[0] == 0:
        raise BadInput(
            "the box has a side of 0; give its length, or leave it out to have it chosen"
        )
    cells = np.array(shape or [0] * handle.ndim, np.int64)
    sides = np.zeros(handle.ndim) if box is None else box.copy()
    corner = np.full(handle.ndim, np.nan) if origin is None else origin.copy()
    handle.choose_grid(cells, sides, corner)
    axes = (
        corner[i] + (np.arange(count) + 0.5) * sides[i] / count for i, count in enumerate(cells)
    )
    centre = None
    if handle.option("centre") != "auto":
        ra, dec = map(float, handle.option("centre").split(","))
        centre = ra, dec
    return Placement(corner, sides, tuple(axes), centre)
