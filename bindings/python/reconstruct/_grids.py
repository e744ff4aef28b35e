"""The caller's grids, as the library takes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._labelled import aligned, is_labelled, labelled_parts
from ._library import Array
from ._result import BadInput


@dataclass(frozen=True)
class Form:
    """`count` fields or components of one shape, which the library takes one by one.

    An operator's data go as one flat run, with any imaginary parts after the real ones.
    """

    shape: tuple[int, ...]
    count: int = 1
    is_flat: bool = False

    @property
    def whole_shape(self) -> tuple[int, ...]:
        return self.shape if self.count == 1 else (self.count, *self.shape)

    @property
    def is_complex(self) -> bool:
        return self.is_flat and self.count == 2

    def joined(self, parts: Array) -> Any:
        return parts[0] + 1j * parts[1] if self.is_complex else parts


def real_and_imaginary(data: Any) -> list[Any]:
    """A gap in either is one in both, since NaN written to a complex array is NaN + 0j."""
    data = np.asanyarray(data)
    gaps = np.ma.filled(np.isnan(data), True)
    data = np.where(gaps, complex(np.nan, np.nan), data) if gaps.any() else np.asarray(data)
    return [data.real, data.imag]


def parts_of(name: str, grid: Any, form: Form, labels: Any) -> list[Any]:
    """A grid or a number for each field or component; or just one, if `grid` has no such axis."""
    if form.count == 1:
        return [grid]
    if isinstance(grid, list | tuple) and all(
        is_labelled(part) or np.ndim(part) in (0, len(form.shape)) for part in grid
    ):
        if len(grid) != form.count:
            raise BadInput(f"{name} is a list of {len(grid)}; give {form.count}")
        return list(grid)
    if name == "data" and form.count == 2 and np.iscomplexobj(grid):
        return real_and_imaginary(aligned(name, grid, labels))
    if is_labelled(grid) and is_labelled(labels):
        return labelled_parts(grid, form.count, labels)
    return list(grid) if np.shape(grid) in ((form.count,), form.whole_shape) else [grid]


def filled(name: str, grid: Any) -> Any:
    """A masked cell becomes NaN."""
    if np.iscomplexobj(grid):
        remedy = ", or a response of two components" if name == "data" else ""
        raise BadInput(f"{name} holds complex numbers; give real ones{remedy}")
    if np.ma.is_masked(grid):
        return grid.astype(np.result_type(grid, np.float32), copy=False).filled(np.nan)
    return grid


def variance_of(weight: Any) -> Any:
    """A weight of 0 gives an infinite variance, which is unobserved."""
    weight = np.asarray(weight, float)
    if np.any(weight < 0) or (weight.ndim == 0 and not 0 < weight < np.inf):
        raise BadInput(
            f"weight holds {np.nanmin(weight):g}; give inverse variances, which are positive, or "
            "in a grid 0 where unobserved"
        )
    with np.errstate(divide="ignore"):
        return 1 / np.abs(weight)


def observed_by(mask: Any, is_inverted: bool) -> Any:
    """1 where observed. A cell of the mask that has no value is unobserved."""
    mask = np.asarray(mask)
    if is_inverted:
        if mask.dtype.kind == "f" and np.any(mask % 1 > 0):
            raise BadInput("the mask holds fractions; put a completeness map into the noise")
        return mask == 0
    has_gaps = mask.dtype.kind == "f" and np.isnan(mask.min())
    return np.where(np.isnan(mask), 0, mask) if has_gaps else mask


def converted(name: str, grid: Any, form: Form, labels: Any, inverts_mask: bool) -> list[Any]:
    """Plain arrays and numbers. A single one is a noise or a mask that serves all components."""
    parts = [
        filled(name, aligned(name, part, labels)) for part in parts_of(name, grid, form, labels)
    ]
    is_shared = name not in ("data", "truth", "initial")
    for shape in map(np.shape, parts):
        if shape and (shape != form.shape or (len(parts) < form.count and not is_shared)):
            wanted = form.whole_shape if len(parts) == 1 else form.shape
            other = f", or of {form.shape}" if is_shared and wanted != form.shape else ""
            raise BadInput(f"{name} has the shape {shape}; give one of {wanted}{other}")
    if name == "weight":
        parts = [variance_of(part) for part in parts]
    elif name == "mask":
        parts = [observed_by(part, inverts_mask) for part in parts]
    if form.is_flat and (len(parts) > 1 or np.ndim(parts[0]) > 0):
        whole = parts[0] if len(parts) == 1 else [np.broadcast_to(p, form.shape) for p in parts]
        return [np.broadcast_to(whole, form.whole_shape).reshape(-1)]
    return parts if is_shared or form.is_flat else parts * (form.count // len(parts))
