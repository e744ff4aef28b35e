"""The settings that belong to one data set, and what they say of the grid."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._callbacks import Multiplier
from ._labelled import is_labelled
from ._library import library
from ._result import BadInput
from ._settings import NOISES, check_one_noise

_OPTIONS = itertools.takewhile(bool, map(library.rec_option_at, itertools.count()))
OF_A_SET = frozenset(
    ["data", *NOISES, "mask", "invert_mask", "transfer", "noise_power", "psf", "operator"]
    + [each[0].name.decode().replace("-", "_") for each in _OPTIONS if each[0].is_of_set]
)


class DataSet:
    """One of several data sets, with its noise, mask, model, response and instrument.

    What it leaves out is as the solver's settings say. A simulation or a plan needs no `data`.
    """

    def __init__(self, data: Any = None, **settings: Any) -> None:
        for name in settings.keys() - OF_A_SET:
            raise BadInput(
                f"{name} is not a setting of one data set; give it to the solver, or choose "
                f"among {', '.join(sorted(OF_A_SET))}"
            )
        check_one_noise(settings)
        self.settings = settings | {"data": data}

    def __repr__(self) -> str:
        return f"DataSet({', '.join(f'{name}={each!r}' for name, each in self.settings.items())})"


def are_data_sets(data: Any) -> bool:
    if not isinstance(data, list | tuple) or not any(isinstance(each, DataSet) for each in data):
        return False
    if not all(isinstance(each, DataSet) for each in data):
        raise BadInput("the data mix DataSet with other things; make each a DataSet")
    return True


def first_component(settings: Mapping[str, Any]) -> Any:
    """It has the grid's shape, and any labels. None if the set has no data on the grid."""
    data: Any = settings.get("data")
    response = settings.get("response")
    if settings.get("operator") is not None:
        return None
    has_several = (
        response.components > 1
        if isinstance(response, Multiplier)
        else isinstance(response, str) and response != "scalar"
    )
    if has_several and isinstance(data, list | tuple):
        return data[0] if data else None
    if not has_several or np.ndim(data) < 3 or np.iscomplexobj(data):
        return data
    return data.isel({data.dims[0]: 0}, drop=True) if is_labelled(data) else data[0]


def shape_of(data: Any, settings: Mapping[str, Any]) -> tuple[int, ...]:
    """The grid's, from the first data that lie on it."""
    if not are_data_sets(data):
        data = [data if isinstance(data, DataSet) else DataSet(data)]
    for each in data:
        if (grid := first_component({**settings, **each.settings})) is not None:
            return tuple(np.shape(grid))
    raise BadInput("no data lie on the grid, so its shape is not known; give shape=(...)")
