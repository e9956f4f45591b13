"""The journal: memories with their lessons, and performances with their events and frames.

Events and frames are kept as the JSON lines of the wire format, compressed, so no release depends on another's classes.
A memory is one line of learning: `--fresh` and a return to a checkpoint each start a new one and leave the old.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from listener import lessons
from listener.errors import InputError
from streams.logs import log
from streams.state import database

# A chunk is too short to compress well alone, so it starts from these words. They are part of the format.
PRIMER = (
    b'{"type":"silence","since":{"type":"chord","seq":,"root":0,"quality":"min","name":"","roman":"","next":[{"name":"",'
    b'"quality":"maj","probability":0.{"type":"control","number":64,"value":127}]\n{"type":"clock"}]\n{"type":"beat","seq":'
    b',"position":1,"meter":{"2":[0.0,0.0],"3":[0.0],"4":[0.0]},"tempo":120.0,"key":{"tonic":0,"mode":"major"},"expected":[0.0'
    b'],"heard":[1.0,0.0,0.0,0.0,1.0,0.0,0.0,1.0,0.0],"next":[0.0],"dre":0.,"strength":0.,"specificity":0.,"state":"ambiguous"'
    b',"cross_entropy":,"cosine":0.,"disagreement":0.0,"ahead":[[0.0]]}\n{"type":"note","seq":,"time":,"at":,"listener":"default"'
    b',"voice":"melody","pitch":,"ic":,"entropy":,"ic_stm":,"ic_ltm":,"ic_time":,"surprise":0.}\n[,{"type":"note","pitch":'
    b',"velocity":0,"releases":true}]\n['
)
MOST_LESSONS_READ = 400_000
DELETED_AT_ONCE = 100
"""Chunks. More would outgrow the room that is kept for a full disk."""


class Unreadable(InputError):
    """The journal is missing or damaged, or its disk has failed."""


class Memory(NamedTuple):
    id: int
    began: float
    origin: str
    model: str


class Performance(NamedTuple):
    id: int
    began: float
    """Unix time."""
    start: float
    end: float
    """These two are on the stream's clock."""
    notes: int
    title: str | None = None


class Journal:
    """Methods that write do not commit, unless they say so: call them within `with journal.database`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.database = connection

    def close(self) -> None:
        self.database.close()

    def _run(self, query: str, *values: Any) -> sqlite3.Cursor:
        return self.database.execute(query, values)

    def _one(self, query: str, *values: Any) -> Any:
        row = self._run(query, *values).fetchone()
        return row and row[0]

    def _insert(self, query: str, *values: Any) -> int:
        return self._run(query, *values).lastrowid or 0

    def size(self) -> int:
        return (self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")) * self._one("PRAGMA page_size")

    def empty_log(self) -> None:
        """Moves what was committed from SQLite's log into the journal, and leaves no copy behind."""
        self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def memories(self) -> list[Memory]:
        return [Memory(*row) for row in self._run("SELECT id, began, origin, model FROM memories ORDER BY id")]

    def begin_memory(self, began: float, origin: str, model: str, seed: np.ndarray) -> Memory:
        memory = self._insert("INSERT INTO memories (began, origin, model) VALUES (?, ?, ?)", began, origin, model)
        self.add_lessons(memory, seed)
        return Memory(memory, began, origin, model)

    def resume_memory(self, memory: int, model: str, row: int) -> None:
        """Later lessons are numbered from `row`, which is ahead of a journal that has lost its last commits."""
        self._run("UPDATE memories SET model = ? WHERE id = ? AND model != ?", model, memory, model)
        self._run("UPDATE sqlite_sequence SET seq = ? WHERE name = 'lessons' AND seq < ?", row, row)

    def add_lessons(self, memory: int, learnt: np.ndarray) -> None:
        self._run("INSERT INTO lessons (memory, data) VALUES (?, ?)", memory, learnt.tobytes())

    def replace_lessons(self, row: int, learnt: np.ndarray) -> None:
        self._run("UPDATE lessons SET data = ? WHERE id = ?", learnt.tobytes(), row)

    def lesson_rows(self, memory: int, after: int = 0) -> Iterator[tuple[int, bytes]]:
        """Newest first."""
        return self._run("SELECT id, data FROM lessons WHERE memory = ? AND id > ? ORDER BY id DESC", memory, after)

    def lessons(self, memory: int, after: int = 0) -> tuple[np.ndarray, int]:
        """The recent lessons that follow a row, and the last row. A damaged row is reported and passed over."""
        found, count, last = [], 0, after
        for row, data in self.lesson_rows(memory, after):
            found.append(data)
            count, last = count + len(data) // lessons.LESSON.itemsize, max(last, row)
            if count > MOST_LESSONS_READ:
                break
        found.reverse()
        try:
            return lessons.from_bytes(b"".join(found)), last
        except InputError:
            return np.concatenate([sound_lessons(data) for data in found]), last

    def begin_performance(self, began: float, start: float, hello: bytes) -> int:
        query = "INSERT INTO performances (began, start, end, notes, hello) VALUES (?, ?, ?, 0, ?)"
        return self._insert(query, began, start, start, zlib.compress(hello))

    def add_chunk(self, performance: int, lines: list[bytes], end: float, notes: int, title: str | None) -> None:
        """A line is a frame, or a time and an event. A performance that has been deleted takes no more."""
        query = (
            "UPDATE performances SET end = max(end, ?), notes = notes + ?, title = ? WHERE id = ? AND traces IS NULL"
        )
        if self._run(query, end, notes, title, performance).rowcount:
            packer = zlib.compressobj(zdict=PRIMER, wbits=13, memLevel=4)
            data = packer.compress(b"\n".join(lines)) + packer.flush()
            self._run("INSERT INTO chunks VALUES (NULL, ?, ?)", performance, data)

    def performances(self) -> list[Performance]:
        query = "SELECT id, began, start, end, notes, title FROM performances WHERE traces IS NULL ORDER BY id"
        if database.format_of(self.database) < 2:  # Reading migrates nothing, since the disk may be read-only.
            query = "SELECT id, began, start, end, notes FROM performances ORDER BY id"
        return [Performance(*row) for row in self._run(query)]

    def lines(self, performance: int) -> Iterator[Any]:
        """The hello frame, then every line as parsed JSON. A damaged chunk is reported and passed over."""
        hello = self._one("SELECT hello FROM performances WHERE id = ?", performance)
        with contextlib.suppress(zlib.error):
            yield msgspec.json.decode(zlib.decompress(hello))
        for (data,) in self._run("SELECT data FROM chunks WHERE performance = ? ORDER BY id", performance):
            try:
                yield from msgspec.json.Decoder().decode_lines(zlib.decompressobj(zdict=PRIMER).decompress(data))
            except (zlib.error, msgspec.DecodeError):
                log.warning("part of performance %d is damaged, and was left out", performance)

    def traces(self, performance: int) -> bytes | None:
        """What a deleted performance has left, by which its lessons can still be found."""
        if database.format_of(self.database) < 2:
            return None
        return self._one("SELECT traces FROM performances WHERE id = ?", performance)

    def delete(self, performance: int, traces: bytes) -> None:
        """Commits. Any chunks that an earlier deletion left behind go too."""
        query = "UPDATE performances SET hello = x'', title = NULL, traces = ? WHERE id = ?"
        self.empty_log()
        with self.database:
            self._run(query, traces, performance)
        kept = "SELECT id FROM performances WHERE traces IS NULL"
        unowned = self._run(f"SELECT id FROM chunks WHERE performance NOT IN ({kept})").fetchall()
        for first in range(0, len(unowned), DELETED_AT_ONCE):
            with self.database:
                self.database.executemany("DELETE FROM chunks WHERE id = ?", unowned[first : first + DELETED_AT_ONCE])
            self.empty_log()


def sound_lessons(data: bytes) -> np.ndarray:
    """The lessons in a row, or none if it is damaged."""
    try:
        return lessons.from_bytes(data)
    except InputError:
        log.warning("a few lessons in the journal are damaged, and were left out")
        return lessons.NONE


@contextlib.contextmanager
def opened(folder: Path, connect: Callable[[Path], sqlite3.Connection] = database.for_reading) -> Iterator[Journal]:
    """For use beside a service that may be writing."""
    path = folder / database.NAME
    try:
        if not path.is_file() or not path.stat().st_size:
            raise Unreadable(f"nothing has been recorded in {folder}")
        with contextlib.closing(Journal(connect(folder))) as journal:
            yield journal
    except sqlite3.Error as error:
        action = "read" if connect is database.for_reading else "changed"
        raise Unreadable(f"the journal in {folder} cannot be {action}: {error}") from error
