"""The caller's options and tables, as the library takes them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._library import Array
from ._result import BadInput

NOISES = ("sigma", "variance", "weight", "exposure")
ALTERNATIVES = (NOISES, ("coordinates", "sky"), ("data", "value"))


def rivals_of(name: str, has_points: bool) -> tuple[str, ...]:
    """The settings that this one replaces. A catalogue may have a weight and an exposure."""
    if has_points and name in ("weight", "exposure"):
        return ("sigma", "variance")
    group = next((group for group in ALTERNATIVES if name in group), ())
    return tuple(each for each in group if each != name)


def check_alternatives(settings: Mapping[str, Any], has_points: bool = False) -> None:
    given = [name for name, value in settings.items() if value is not None]
    for name in given:
        if set(given) & set(rivals_of(name, has_points or "points" in given)):
            *others, last = next(group for group in ALTERNATIVES if name in group)
            raise BadInput(f"{', '.join(others)} and {last} exclude each other; give one")


def points_first(settings: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """In the order to record them, since points change what a weight replaces."""
    return sorted(settings.items(), key=lambda item: item[0] != "points")


def record(settings: dict[str, Any], name: str, value: Any) -> None:
    """As in the library, one noise replaces another, and parameters add to those before."""
    if value is not None:
        for replaced in rivals_of(name, settings.get("points") is not None):
            settings.pop(replaced, None)
    elif name in NOISES:
        settings.pop(name, None)
        return
    if name == "param" and value and settings.get(name):
        pairs = f"{option_text(settings[name])},{option_text(value)}".split(",")
        value = dict(pair.partition("=")[::2] for pair in pairs)
    settings[name] = value


def option_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Mapping):
        return ",".join(f"{name}={number}" for name, number in value.items())
    return ",".join(map(str, np.ravel(value))) if np.ndim(value) > 0 else str(value)


def table_columns(name: str, table: Any) -> tuple[Array, Array]:
    """A tuple is (k, values). An array holds those in two columns or two rows."""
    array = np.asarray(table, float)
    is_pair = isinstance(table, tuple)
    if array.ndim != 2 or 2 not in array.shape or (array.shape == (2, 2) and not is_pair):
        raise BadInput(f"{name} has the shape {array.shape}; give the tuple (k, values)")
    k, values = np.ascontiguousarray(array if len(array) == 2 else array.T)
    return k, values


def fields_with(spectra: int) -> int:
    """The K for which K (K + 1) / 2 is that many; or 0."""
    fields = math.isqrt(2 * spectra)
    return fields if fields * (fields + 1) == 2 * spectra else 0


def upper_triangles(matrices: Array) -> Array:
    if not np.allclose(matrices, matrices.swapaxes(1, 2), rtol=1e-6, atol=0, equal_nan=True):
        raise BadInput("the matrices of power are not symmetric; give P[:, i, j] = P[:, j, i]")
    rows, columns = np.triu_indices(matrices.shape[1])
    return matrices[:, rows, columns]


def spectra_columns(table: Any) -> tuple[Array, Array]:
    """k, and for each k a row P11, P12, ..., P22, ..."""
    if isinstance(table, tuple) and len(table) == 2 and np.ndim(table[1]) > 1:
        k, rows = (np.asarray(each, float) for each in table)
        rows = upper_triangles(rows) if rows.shape[1:-1] == rows.shape[2:] != () else rows
    elif isinstance(table, tuple) and len(table) > 2 and fields_with(len(table) - 1):
        k, *columns = (np.asarray(each, float) for each in table)
        if any(column.shape != k.shape for column in columns):
            raise BadInput("the columns of power differ in length; give each spectrum at each k")
        rows = np.stack(columns, -1)
    elif (array := np.asarray(table, float)).ndim == 2 and min(array.shape) > 2:
        k, rows = array[:, 0], array[:, 1:]
    else:
        k, power = table_columns("power", table)
        rows = power[:, None]
    if rows.ndim != 2 or rows.shape[:1] != k.shape or not fields_with(rows.shape[1]):
        raise BadInput(
            f"power has k of the shape {k.shape} and spectra of {rows.shape}; give the tuple "
            "(k, P), or for K fields a row of K (K + 1) / 2 spectra for each k"
        )
    return np.ascontiguousarray(k), np.ascontiguousarray(rows)
