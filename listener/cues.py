"""Named cues. One table says what each column of a network's input or output means, and every offset comes from it."""

import functools
import itertools
from collections import namedtuple
from typing import Any


class CueTable:
    """Each cue's name and width, in the order of the columns.

    >>> table = CueTable(pitch=1, degree=12, minor=1)
    >>> len(table), table["degree"], table.at.minor
    (14, slice(1, 13, None), 13)

    A kernel cannot read the table itself. Keep `at` in a global of the kernel's own file, and numba compiles each offset
    to a constant. Weights are stored by these names, so a cue whose meaning changes needs a new name.
    """

    def __init__(self, **widths: int) -> None:
        self.widths = widths
        self._size = sum(widths.values())

    @functools.cached_property
    def at(self) -> Any:
        """Each cue's first column, as a named tuple."""
        starts = itertools.accumulate(self.widths.values(), initial=0)
        return namedtuple("Offsets", self.widths)(**dict(zip(self.widths, starts, strict=False)))

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, name: str) -> slice:
        start = getattr(self.at, name)
        return slice(start, start + self.widths[name])

    def __add__(self, other: "CueTable") -> "CueTable":
        return CueTable(**self.widths, **other.widths)

    def __repr__(self) -> str:
        return f"CueTable({', '.join(f'{name}={width}' for name, width in self.widths.items())})"

    def columns(self, *names: str) -> list[int]:
        """Every column of these cues."""
        return [column for name in names for column in range(self._size)[self[name]]]


BIAS = CueTable(bias=1)
"""The last row of a weight matrix."""

CueAxes = dict[str, dict[int, CueTable]]
"""By the name of a weight array, and then by axis, the table that names the whole of that axis."""
