"""xarray's DataArray, in and out. Only a caller who has imported xarray can pass one."""

import dataclasses
import sys
from typing import Any

import numpy as np

from ._coordinates import Coordinate, sides_of
from ._result import BadInput, Result


def is_labelled(grid: object) -> bool:
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(grid, xarray.DataArray)


def coordinate_along(grid: Any, dimension: Any) -> Coordinate | None:
    """The one of the dimension's own name, or else the only one along it."""
    along = [name for name, labels in grid.coords.items() if labels.dims == (dimension,)]
    if dimension not in along and len(along) != 1:
        return None
    labels = grid.coords[dimension if dimension in along else along[0]]
    values, unit = labels.values, str(labels.attrs.get("units", ""))
    if values.dtype.kind in "mM":
        values, unit = (values - np.zeros((), values.dtype)) / np.timedelta64(1, "s"), "seconds"
    if values.dtype.kind not in "fiu":
        return None
    standard_name = str(labels.attrs.get("standard_name", ""))
    return Coordinate(str(labels.name), values.astype(float), unit, standard_name)


def box_of(data: Any) -> tuple[list[float], str]:
    """With a note on what was assumed. An axis of one cell is as thick as a cell is wide."""
    if not is_labelled(data):
        raise BadInput("the data have no coordinates")
    axes = []
    for dimension in (name for name in data.dims if data.sizes[name] > 1):
        axis = coordinate_along(data, dimension)
        if axis is None:
            raise BadInput(f"the dimension {dimension} has no numeric coordinate")
        axes.append(axis)
    sides, note = sides_of(axes)
    cell = sides[-1] / len(axes[-1].values) if axes else 1.0
    remaining = iter(sides)
    return [next(remaining) if size > 1 else cell for size in data.shape], note


def aligned(name: str, grid: Any, data: Any) -> Any:
    """The values of `grid` along the dimensions of `data`, if both name theirs."""
    if not (is_labelled(grid) and is_labelled(data)) or grid.ndim == 0:
        return grid
    grid = grid.squeeze([dim for dim in grid.dims if grid.sizes[dim] == 1 and dim not in data.dims])
    if any(data.sizes.get(dimension) != size for dimension, size in grid.sizes.items()):
        raise BadInput(
            f"{name} has the dimensions {dict(grid.sizes)}, but the data have {dict(data.sizes)}; "
            "give it theirs, or give its .values"
        )
    for dimension in (dim for dim in grid.dims if grid.sizes[dim] > 1):
        own, wanted = coordinate_along(grid, dimension), coordinate_along(data, dimension)
        if own and wanted and not wanted.agrees_with(own):
            raise BadInput(
                f"{name} and the data differ in the coordinate {dimension}; put it on theirs, as "
                "with .reindex_like(data) or .interp_like(data)"
            )
    return grid.variable.set_dims(dict(data.sizes)).values


def labelled_like(data: Any, result: Result) -> Result:
    """Under a nonlinear model it is the signal that has the data's unit, and not the field."""
    if not is_labelled(data):
        return result
    in_data_units: tuple[str, ...] = ("field", "std", "samples")
    if result.report["model"] != "linear":
        in_data_units = ("signal",) if result.report["likelihood"] == "gaussian" else ()
    grids = {}
    for name in ("field", "signal", "std", "samples", "residual"):
        if (values := getattr(result, name)) is not None:
            has_unit = name in in_data_units and "units" in data.attrs
            grids[name] = sys.modules["xarray"].DataArray(
                values,
                coords=data.coords,
                dims=("sample", *data.dims) if name == "samples" else data.dims,
                name=name,
                attrs={"units": data.attrs["units"]} if has_unit else {},
            )
    return dataclasses.replace(result, **grids)
