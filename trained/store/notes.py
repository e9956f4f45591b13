"""A corpus as plain notes: each one's pitch and time, and the key, chord and meter that were heard with it."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from listener.errors import InputError
from listener.hearing.percepts import MusicalContext, VoiceNote
from listener.theory import CHORDS


class Column(NamedTuple):
    kind: str
    least: float
    most: float


CONTEXT = {
    "key": Column("u1", 0, 23),
    "chord": Column("i2", -1, CHORDS - 1),
    "beats": Column("f8", -1e10, 1e10),
    "beats_per_bar": Column("u2", 0, 65535),
    "period": Column("f8", 0, 1e10),
    "given": Column("?", 0, 1),
}
COLUMNS = {"pitch": Column("u1", 0, 127), "time": Column("f8", -1e10, 1e10), **CONTEXT}


def pack(melodies: Sequence[Sequence[VoiceNote]]) -> tuple[dict, dict[str, np.ndarray]]:
    notes = list(itertools.chain.from_iterable(melodies))
    columns = {"pitch": [note.pitch for note in notes], "time": [note.time for note in notes]}
    columns |= {name: [getattr(note.context, name) for note in notes] for name in CONTEXT}
    arrays = {name: np.array(values, COLUMNS[name].kind) for name, values in columns.items()}
    return {}, arrays | {"lengths": np.array(list(map(len, melodies)), "u4")}


def unpack(settings: Any, arrays: dict[str, np.ndarray]) -> list[list[VoiceNote]]:
    lengths = arrays["lengths"].astype("u4", casting="equiv").tolist()
    for name, column in COLUMNS.items():
        values = arrays[name]
        whole = values.dtype == column.kind and values.shape == (sum(lengths),) and all(lengths)
        if not whole or not np.all((column.least <= values) & (values <= column.most)):
            raise InputError(f"its corpus is damaged, in {name!r}")
    notes = (
        VoiceNote("melody", pitch, time, None, MusicalContext(**dict(zip(CONTEXT, context, strict=True))))
        for pitch, time, *context in zip(*(arrays[name].tolist() for name in COLUMNS), strict=True)
    )
    return [list(itertools.islice(notes, length)) for length in lengths]
