"""The box that evenly spaced coordinates give. The rules are those for files, in docs/files.md."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ._library import Array
from ._result import BadInput

METRES = {
    name: metres
    for metres, names in {
        1e3: "km kilometer kilometers kilometre kilometres",
        1.0: "m meter meters metre metres",
        1e-2: "cm",
        1e-3: "mm",
        1e-6: "um micron microns",
        1e-9: "nm",
        0.3048: "ft foot feet",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True)
class Coordinate:
    name: str
    values: Array
    unit: str = ""
    standard_name: str = ""

    def _is_angle(self, direction: str, name: str) -> bool:
        unit = self.unit.lower()
        if not unit.startswith("deg") and unit:
            return False
        suffix = unit.removeprefix("degree").removeprefix("s").removeprefix("_")
        return (
            suffix in (direction, direction[0])
            or name in self.standard_name
            or self.name.lower() in (name, name[:3])
        )

    @property
    def is_longitude(self) -> bool:
        return self._is_angle("east", "longitude")

    @property
    def is_latitude(self) -> bool:
        return self._is_angle("north", "latitude")

    @property
    def positions(self) -> Array:
        """Longitudes run on past 360 degrees."""
        return np.unwrap(self.values, period=360) if self.is_longitude else self.values

    @property
    def step(self) -> float:
        return float(self.positions[-1] - self.positions[0]) / (len(self.values) - 1)

    @property
    def tolerance(self) -> float:
        """A hundredth of a cell, and the rounding of single precision, within a quarter."""
        rounding = 2.0**-23 * float(np.abs(self.values).max())
        is_single = bool(np.all(self.values.astype(np.float32) == self.values))
        return min(abs(self.step) / 4, abs(self.step) / 100 + is_single * rounding)

    @property
    def is_even(self) -> bool:
        line = self.positions[0] + self.step * np.arange(len(self.values))
        return self.step != 0 and bool(np.all(np.abs(self.positions - line) <= self.tolerance))

    def in_units_of(self, other: "Coordinate") -> float | None:
        """One of its units, if the two can be compared."""
        if self.unit in METRES and other.unit in METRES:
            return METRES[self.unit] / METRES[other.unit]
        return 1.0 if self.unit == other.unit else None

    def agrees_with(self, other: "Coordinate") -> bool:
        offsets = other.values * (other.in_units_of(self) or 1) - self.values
        if self.is_longitude:
            offsets = (offsets + 180) % 360 - 180
        allowed = max(self.tolerance, other.tolerance * (other.in_units_of(self) or 1))
        return bool(np.all(np.abs(offsets) <= allowed))


def sides_of(axes: Sequence[Coordinate]) -> tuple[list[float], str]:
    """The sides along these axes, and a note on what was assumed."""
    for axis in axes:
        if not axis.is_even:
            raise BadInput(f"the coordinate {axis.name} is not evenly spaced")
    sides = [abs(axis.step) * len(axis.values) for axis in axes]
    if len(axes) == 2:
        for across, (longitude, latitude) in enumerate((axes, axes[::-1])):
            if longitude.is_longitude and latitude.is_latitude:
                middle = float(latitude.values[0] + latitude.values[-1]) / 2
                sides[across] *= math.cos(math.radians(middle))
                return sides, (
                    "the box is in degrees of arc on a flat map, whose cells all have the width "
                    f"of those at latitude {middle:.4g}"
                )
    for i, axis in enumerate(axes):
        factor = axis.in_units_of(axes[-1])
        if factor is None:
            raise BadInput(
                f"the coordinates {axis.name} ({axis.unit or 'no unit'}) and {axes[-1].name} "
                f"({axes[-1].unit or 'no unit'}) are not in one unit"
            )
        sides[i] *= factor
    return sides, ""
