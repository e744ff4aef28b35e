"""The caller's grids, as the library takes them."""

from typing import Any

import numpy as np

from ._result import BadInput


def filled(name: str, grid: Any) -> Any:
    """A masked cell becomes NaN."""
    if np.iscomplexobj(grid):
        raise BadInput(f"{name} holds complex numbers; give real ones")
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
