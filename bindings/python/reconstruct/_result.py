"""What a run returns or raises."""

import ctypes
import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._library import BAD_INPUT, NO_MEMORY, STOPPED_EARLY, SYSTEM_FAILURE, Array, library

Grid = Any  # an array; or if the data were an xarray.DataArray, one of those


@dataclass(frozen=True)
class Result:
    """What was not asked for, or does not apply, is None."""

    field: Grid
    report: dict[str, Any]
    notes: list[str]
    signal: Grid | None = None
    std: Grid | None = None
    samples: Grid | None = None
    residual: Grid | None = None
    power: Array | None = None
    power_error: Array | None = None
    bands: dict[str, Array] | None = None

    @property
    def converged(self) -> bool:
        return bool(self.report["converged"])


@dataclass(frozen=True)
class Simulation:
    truth: Array
    data: Array


class Error(Exception):
    """Its message names the cause and the remedy."""


class BadInput(Error, ValueError):
    pass


class NoMemory(Error, MemoryError):
    pass


class SystemFailure(Error, RuntimeError):
    pass


class StoppedEarly(Error):
    """The tolerance was not reached. After a solve, `result` holds the field so far."""

    result: Result | None = None


ERRORS: dict[int, type[Error]] = {
    SYSTEM_FAILURE: SystemFailure,
    BAD_INPUT: BadInput,
    STOPPED_EARLY: StoppedEarly,
    NO_MEMORY: NoMemory,
}


def check(status: int) -> None:
    """On the thread that got the status, since the message is that thread's."""
    if status:
        raise ERRORS[status](library.rec_error().decode(errors="replace"))


def read_report(handle: ctypes.c_void_p) -> dict[str, Any]:
    words = (
        b"stop_reason",
        b"model",
        b"likelihood",
        b"method",
        b"fft",
        b"precision",
        b"backend",
        b"backend_detail",
    )
    report = {name.decode(): library.rec_report_text(handle, name).decode() for name in words}
    for quantity in itertools.takewhile(bool, map(library.rec_quantity_at, itertools.count())):
        value = library.rec_report(handle, quantity[0].name)
        if not math.isnan(value):
            report[quantity[0].name.decode()] = int(value) if quantity[0].is_integer else value
    return report


def read_notes(handle: ctypes.c_void_p) -> list[str]:
    notes = (library.rec_note(handle, index) for index in itertools.count())
    return [note.decode() for note in itertools.takewhile(bool, notes)]


def read_columns(handle: ctypes.c_void_p, prefix: str, names: str) -> dict[str, Array]:
    rows = ctypes.c_int64()
    columns = {}
    for name in names.split():
        if values := library.rec_column(handle, (prefix + name).encode(), ctypes.byref(rows)):
            columns[name] = np.array(values[: rows.value])
    return columns
