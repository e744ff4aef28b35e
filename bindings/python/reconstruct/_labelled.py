"""xarray's DataArray, in and out. Only a caller who has imported xarray can pass one."""

import sys
from typing import Any

import numpy as np

from ._coordinates import Coordinate, sides_of
from ._result import BadInput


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


def labelled_parts(grid: Any, count: int, labels: Any) -> list[Any]:
    """Split along a dimension of that length which `labels` lack, if there is one."""
    extra = [dim for dim in grid.dims if dim not in labels.dims and grid.sizes[dim] == count]
    return list(grid.transpose(extra[0], ...)) if extra else [grid]


def check_components(name: str, grid: Any, data: Any) -> None:
    """Where the data name their components, another grid must name them in the same order."""
    if not (is_labelled(grid) and is_labelled(data)) or np.iscomplexobj(data):
        return
    own, wanted = (each.indexes.get(data.dims[0]) for each in (grid, data))
    if own is not None and wanted is not None and not own.equals(wanted):
        raise BadInput(
            f"{name} and the data differ in the coordinate {data.dims[0]}; put it on theirs, as "
            "with .reindex_like(data)"
        )


def unit_of(data: Any) -> Any:
    first = data[0] if isinstance(data, list | tuple) else data
    return first.attrs.get("units") if is_labelled(first) else None


def labelled(name: str, values: Any, labels: Any, leading: tuple[str, ...], unit: Any) -> Any:
    """`values` have as many of the `leading` dimensions as they need, before those of `labels`."""
    if values is None or not is_labelled(labels):
        return values
    return sys.modules["xarray"].DataArray(
        values,
        coords=labels.coords,
        dims=(*leading[: values.ndim - labels.ndim], *labels.dims),
        name=name,
        attrs={} if unit is None else {"units": unit},
    )
