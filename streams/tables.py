"""Frames and rows as CSV that R, pandas and spreadsheets read."""

import csv
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

import msgspec

from listener import frames
from listener.spelling import key_name

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A column holds one kind of value, so a list that shares its name with a number gets a column of its own.
RENAMED = {(frames.Expect, "pitch"): "pitch_probabilities", (frames.Chord, "next"): "next_chords"}


def cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return "'" + value if value.startswith(FORMULA_STARTS) else value
    if isinstance(value, frames.Key):
        return key_name(value.number)
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | frames.Parts) else value


class _Echo:
    """A file that hands back what is written to it, as a CSV writer then does too."""

    write = staticmethod(str)


def lines(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    line_of = csv.writer(_Echo(), lineterminator="\n").writerow
    return (line_of(map(cell, row)) for row in rows)


def write_rows(out: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    out.writelines(lines(itertools.chain([header], rows)))


@functools.cache
def _columns(kind: type[frames.Base]) -> list[str]:
    return [RENAMED.get((kind, name), name) for name in kind.__struct_fields__]


def header_of(kinds: Iterable[type[frames.Base]]) -> list[str]:
    own = (name for kind in kinds for name in _columns(kind))
    return list(dict.fromkeys(["type", *frames.Base.__struct_fields__, *own]))


def fields_of(frame: frames.Frame) -> dict[str, Any]:
    return dict(zip(_columns(type(frame)), msgspec.structs.astuple(frame), strict=True), type=frame.type)


def write_frames(out: TextIO, said: Iterable[frames.Frame], kinds: Iterable[type[frames.Base]]) -> None:
    header = header_of(kinds)
    write_rows(out, header, (map(fields_of(frame).get, header) for frame in said))
