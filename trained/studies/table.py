"""The result of a study, for Python."""

from collections.abc import Iterable, Sequence
from typing import Any


class Table(dict[str, list[Any]]):
    """A list for each column, as `pandas.DataFrame(table)` takes them. `provenance` says what made it."""

    def __init__(self, header: Sequence[str], rows: Iterable[Iterable[Any]], provenance: dict[str, Any]) -> None:
        super().__init__({name: [] for name in header})
        self.provenance = provenance
        for row in rows:
            for column, value in zip(self.values(), row, strict=True):
                column.append(value)
