"""Recovers the field behind a noisy, incomplete 2D or 3D grid, or behind a table of points.

result = reconstruct.solve(data, box=1000, sigma=0.5, power=(k, P), samples=20)
result.field, result.std

result = reconstruct.solve(points=table, coordinates=("y", "x"), value="rain", auto=True)
"""

from ._callbacks import CellModel, Model, Multiplier, Operator, PowerOfVector, Progress
from ._data_set import DataSet
from ._library import library as _library
from ._result import (
    BadInput,
    Error,
    NoMemory,
    Result,
    SetResult,
    Simulation,
    StoppedEarly,
    SystemFailure,
)
from ._solver import Solver, solve

__version__: str = _library.rec_version().decode()

__all__ = [
    "BadInput",
    "CellModel",
    "DataSet",
    "Error",
    "Model",
    "Multiplier",
    "NoMemory",
    "Operator",
    "PowerOfVector",
    "Progress",
    "Result",
    "SetResult",
    "Simulation",
    "Solver",
    "StoppedEarly",
    "SystemFailure",
    "solve",
]
