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
from streams.state import NewerFormat
from streams.state.journal import Journal, Memory

FORMAT = 1
NAME = "snapshot.safetensors"


class Snapshot(NamedTuple):
    memory: int
    began: float
    """This ties it to one memory of one journal."""
    row: int
    """The journal's last row of lessons that it includes."""
    lessons: np.ndarray


def paths(folder: Path) -> list[Path]:
    """The latest memory's snapshot, and those of earlier ones."""
    return sorted(folder.glob("snapshot*.safetensors"))


def _retired(folder: Path, began: float) -> Path:
    return folder / f"snapshot-{began:.6f}.safetensors"


def write(path: Path, snapshot: Snapshot) -> None:
    data, place = snapshot.lessons.tobytes(), msgspec.json.encode(snapshot[:3])
    header = {"format": str(FORMAT), "place": place.decode(), "check": str(zlib.crc32(data, zlib.crc32(place)))}
    write_whole(path, safetensors.numpy.save({"lessons": np.frombuffer(data, np.uint8)}, header))


def read(path: Path) -> Snapshot | None:
    """None if it is missing or damaged. A file that cannot be opened may yet be good, and raises OSError."""
    if not path.is_file():
        return None
    try:
        with safetensors.safe_open(path, "numpy") as source:
            header = source.metadata()
            if (found := int(header["format"])) <= FORMAT:
                return _checked(header, source.get_tensor("lessons").tobytes())
    except (ValueError, KeyError, TypeError, safetensors.SafetensorError) as error:
        log.warning("the snapshot is damaged (%s); relearning from the journal", error)
        return None
    raise NewerFormat(path, found, FORMAT)


def _checked(header: dict[str, str], data: bytes) -> Snapshot:
    if header["check"] != str(zlib.crc32(data, zlib.crc32(header["place"].encode()))):
        raise ValueError("its checksum is wrong")
    memory, began, row = msgspec.json.decode(header["place"])
    return Snapshot(memory, began, row, lessons.from_bytes(data))


def renew(folder: Path, snapshot: Snapshot) -> None:
    """Another memory's snapshot is renamed, never overwritten: it may hold what the journal could not take."""
    earlier = read(folder / NAME)
    if earlier and earlier.began != snapshot.began:
        (folder / NAME).replace(_retired(folder, earlier.began))
    write(folder / NAME, snapshot)


def current(folder: Path, journal: Journal, memory: Memory) -> Snapshot:
    """This memory's snapshot, if it has one, and what the journal has added since."""
    found = (read(path) for path in (folder / NAME, _retired(folder, memory.began)))
    blank = Snapshot(memory.id, memory.began, 0, lessons.NONE)
    stored = next((stored for stored in found if stored and stored.began == memory.began), blank)
    since, row = journal.lessons(memory.id, stored.row)
    return extended(stored, since)._replace(row=row)


def extended(snapshot: Snapshot, learnt: np.ndarray) -> Snapshot:
    if not len(learnt):
        return snapshot
    joined = snapshot.lessons.tobytes() + learnt.tobytes()  # numpy joins records slowly, and holds Python's lock.
    return snapshot._replace(lessons=lessons.recent(np.frombuffer(joined, lessons.LESSON)))
