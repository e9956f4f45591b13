"""A memory's recent lessons in one small file. It spares a restart the journal, and outlives a full or damaged one."""

import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from listener import lessons
from streams.disk import write_whole
from streams.logs import log
from streams.state.journal import Journal, Memory

FORMAT = 1
NAME = "snapshot.safetensors"


class Snapshot(NamedTuple):
    memory: int
    began: float
    """With `memory`, this ties it to one journal."""
    row: int
    """The journal's last row of lessons that it includes."""
    lessons: np.ndarray


def write(folder: Path, snapshot: Snapshot) -> None:
    data, place = snapshot.lessons.tobytes(), msgspec.json.encode(snapshot[:3])
    header = {"format": str(FORMAT), "place": place.decode(), "check": str(zlib.crc32(data, zlib.crc32(place)))}
    write_whole(folder / NAME, safetensors.numpy.save({"lessons": np.frombuffer(data, np.uint8)}, header))


def read(folder: Path) -> Snapshot | None:
    if not (folder / NAME).exists():
        return None
    try:
        with safetensors.safe_open(folder / NAME, "numpy") as source:
            header, data = source.metadata(), source.get_tensor("lessons").tobytes()
        if header["format"] != str(FORMAT) or header["check"] != str(
            zlib.crc32(data, zlib.crc32(header["place"].encode()))
        ):
            raise ValueError("its format or checksum is wrong")
        return Snapshot(*msgspec.json.decode(header["place"]), lessons.from_bytes(data))  # type: ignore[call-arg]
    except (OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        log.warning("the snapshot is damaged (%s); relearning from the journal", error)
        return None


def current(folder: Path, journal: Journal, memory: Memory) -> Snapshot:
    """The snapshot, if it is this memory's, and what the journal has added since."""
    stored = read(folder)
    if stored is None or stored[:2] != memory[:2]:
        stored = Snapshot(memory.id, memory.began, 0, lessons.NONE)
    since, row = journal.lessons(memory.id, stored.row)
    return stored._replace(row=row, lessons=lessons.recent(np.concatenate([stored.lessons, since])))
