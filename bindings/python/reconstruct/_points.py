"""What the settings of one data set say of its tables of points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._grids import Form
from ._result import BadInput
from ._tables import Table, degrees_in, numbers_in

Settings = Mapping[str, Any]
Columns = dict[str, Any]  # by the library's names

TABLES = ("points", "randoms", "predict")
OF_POINTS = (*TABLES, "coordinates", "sky", "value")


def has_tables(settings: Settings) -> bool:
    return any(settings.get(name) is not None for name in TABLES)


def values_of(settings: Settings) -> Any:
    """At points, `value` and `data` are two names for one thing."""
    return settings.get("value") if settings.get("data") is None else settings["data"]


def is_catalogue(settings: Settings) -> bool:
    """Points with no value and nothing to be counted against are for a simulation or a plan."""
    exposure = settings.get("exposure")
    is_on_grid = exposure is not None and not _is_name(exposure) and np.ndim(exposure) != 1
    is_counted = is_on_grid or settings.get("randoms") is not None
    return settings.get("points") is not None and values_of(settings) is None and is_counted


def has_relative_weights(settings: Settings) -> bool:
    """A table's weights are seldom more than relative. Only the linear model can scale them."""
    weight = settings.get("weight", 1)
    weights = weight if isinstance(weight, tuple | list) else [weight]
    return (
        settings.get("points") is not None
        and values_of(settings) is not None
        and any(_is_name(each) or np.ndim(each) > 0 for each in weights)
        and settings.get("model") in (None, "auto", "linear")
    )


def is_on_sky(settings: Settings) -> bool:
    return settings.get("sky") is not None and settings["sky"] is not False


def check_roles(settings: Settings) -> None:
    """Refuses a setting that the others leave without a use."""
    given = {name for name, value in settings.items() if value is not None}
    if "points" not in given:
        for name in given & {"value", "randoms"}:
            raise BadInput(f"{name} needs a table of points; give points=, or leave it out")
    elif "operator" in given:
        raise BadInput("an operator says itself where its data lie; leave out operator or points")
    elif is_catalogue(settings):
        for name in given & {"sigma", "variance"}:
            raise BadInput(
                f"a catalogue is counted, and has no {name}; leave it out, or give value="
            )
        if {"randoms", "exposure"} <= given:
            raise BadInput("the randoms give the exposure; give one of the two")
    elif "randoms" in given:
        raise BadInput("randoms are for points that are counted; leave out randoms or value")
    elif {"weight", "exposure"} <= given:
        raise BadInput("with a value, weight and exposure are both its noise; give one")


def check_solvable(settings: Settings) -> None:
    if (
        settings.get("points") is not None
        and values_of(settings) is None
        and not is_catalogue(settings)
    ):
        raise BadInput(
            "the points have no value; give value=, or count them against randoms= or exposure="
        )


def check_no_columns(settings: Settings) -> None:
    """Where no set has a table."""
    for name in (name for name in OF_POINTS if settings.get(name) is not None):
        raise BadInput(f"{name} needs a table of points; give points=, or leave it out")


def _axis_names(settings: Settings) -> list[Any] | None:
    setting = "sky" if is_on_sky(settings) else "coordinates"
    names = settings.get(setting)
    if names is None or names is True:
        return None
    names = names.split(",") if isinstance(names, str) else names
    if not hasattr(names, "__len__") or len(names) not in (2, 3) or any(map(np.ndim, names)):
        raise BadInput(f"{setting} is not 2 or 3 names of columns; arrays go in points=(x, y)")
    return [name.strip() if isinstance(name, str) else name for name in names]


def _positions_in(table: Table, settings: Settings) -> list[tuple[str, Any]]:
    names = _axis_names(settings)
    setting = "sky" if is_on_sky(settings) else "coordinates"
    if names is None and table.names is not None:
        raise BadInput(
            f"it is not said which columns of {table.label} are the position; give "
            f"coordinates=(A, B) or sky=(RA, DEC), among {table.listing}"
        )
    # Names may be meant for another table, but numbers would be meant for this one.
    if names is None or (table.names is None and all(isinstance(name, str) for name in names)):
        return [(f"column {i} of {table.label}", each) for i, each in enumerate(table.unnamed)]
    return [table.column(name, setting) for name in names]


def axes_of(settings: Settings) -> int:
    """How many the positions have, in a set that has tables."""
    name = next(name for name in TABLES if settings.get(name) is not None)
    return len(_positions_in(Table(name, settings[name]), settings))


def _is_name(setting: Any) -> bool:
    return isinstance(setting, str)


def _checked(label: str, values: Any, rows: int) -> Any:
    if np.iscomplexobj(values):
        raise BadInput(f"{label} holds complex numbers; give real ones")
    if values.shape != (rows,):
        raise BadInput(
            f"{label} has the shape {values.shape}; give a number for each of {rows} rows"
        )
    return values


def _position_columns(table: Table, settings: Settings, ndim: int) -> Columns:
    found = _positions_in(table, settings)
    if len(found) != ndim:
        raise BadInput(f"{table.label} has {len(found)} coordinates; give the grid's {ndim}")
    keys = ("ra", "dec", "z") if is_on_sky(settings) else [f"coordinate[{i}]" for i in range(ndim)]
    columns: Columns = {}
    for key, (label, column) in zip(keys, found, strict=False):
        values = (degrees_in if key in ("ra", "dec") else numbers_in)(label, column)
        columns[key] = _checked(label, values, rows_of(columns or {key: np.atleast_1d(values)}))
    if rows_of(columns) == 0:
        raise BadInput(f"{table.label} has no rows; give at least one, or leave it out")
    return columns


def rows_of(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def _weight_column(table: Table, weight: Any, rows: int) -> Columns:
    """Of a catalogue. Its randoms have one only if the weight is a name, and they have it too."""
    if weight is None or (
        table.label == "randoms" and not (_is_name(weight) and table.find(weight))
    ):
        return {}
    label, column = table.column(weight, "weight") if _is_name(weight) else ("weight", weight)
    values = numbers_in(label, column)
    return {
        "weight": _checked(label, values if values.ndim else np.broadcast_to(values, rows), rows)
    }


def columns_of(tables: Mapping[str, Table], settings: Settings, ndim: int) -> dict[str, Columns]:
    """What the library is to have of each table, by its own name for that."""
    is_counted = is_catalogue(settings)
    found = {}
    for name, table in tables.items():
        columns = _position_columns(table, settings, ndim)
        if is_counted and name != "predict":
            columns |= _weight_column(table, settings.get("weight"), rows_of(columns))
        found["catalogue" if is_counted and name == "points" else name] = columns
    return found


def _parts_in(setting: Any, table: Table, components: int) -> list[Any]:
    """Each is a name, a number or an array. A list of numbers is one part, or one for each."""
    if _is_name(setting) and table.find(setting) is None:
        return [part.strip() for part in setting.split(",")]
    if hasattr(setting, "columns"):
        return [setting[name] for name in setting.columns]
    is_listed = isinstance(setting, list | tuple) and (
        len(setting) == components
        or any(_is_name(part) or getattr(part, "ndim", 0) for part in setting)
    )
    return list(setting) if is_listed else [setting]


def by_row(name: str, setting: Any, table: Table, form: Form) -> Any:
    """The value, the noise or the mask of points, with names replaced by their columns."""
    parts = []
    for part in _parts_in(setting, table, form.count):
        # A whole number is a noise for all rows, but as a value it can only mean a column.
        is_column = _is_name(part) or (name == "value" and isinstance(part, int))
        parts.append(numbers_in(*table.column(part, name)) if is_column else numbers_in(name, part))
    if len(parts) == 1 and parts[0].shape == (*form.shape, form.count) != form.whole_shape:
        parts = list(parts[0].T)
    for shape in (part.shape for part in parts):
        if shape not in ((), form.shape, form.whole_shape, (form.count,)):
            raise BadInput(f"{name} has the shape {shape}; give one of {form.shape}, by row")
    serves_all = name != "value" or parts[0].ndim > 1 or np.iscomplexobj(parts[0])
    if len(parts) != form.count and not (len(parts) == 1 and serves_all):
        raise BadInput(
            f"the response takes {form.count} at each point, but {name} has {len(parts)}; give a "
            "column for each component, or another response"
        )
    return parts[0] if len(parts) == 1 else parts
