"""The journal, in SQLite.

Events and frames are kept as the JSON lines of the wire format, compressed, so no release depends on another's classes.
A memory is one line of learning: `--fresh` and a return to a checkpoint each start a new one and leave the old.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from listener import lessons
from listener.errors import InputError
from streams.logs import log

FORMAT = 1
NAME = "journal.sqlite3"
SCHEMA = f"""
BEGIN;
CREATE TABLE memories (id INTEGER PRIMARY KEY AUTOINCREMENT, began REAL NOT NULL, origin TEXT NOT NULL, model TEXT NOT NULL);
CREATE TABLE lessons (id INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX lessons_by_memory ON lessons (memory);
CREATE TABLE performances (
    id INTEGER PRIMARY KEY AUTOINCREMENT, began REAL NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
    notes INTEGER NOT NULL, hello BLOB NOT NULL
);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, performance INTEGER NOT NULL, data BLOB NOT NULL);
CREATE INDEX chunks_by_performance ON chunks (performance);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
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


class Journal:
    def __init__(self, folder: Path, create: bool = False) -> None:
        if not create and not (folder / NAME).exists():
            raise InputError(f"nothing has been recorded in {folder}")
        self.database = sqlite3.connect(folder / NAME, check_same_thread=False)
        try:
            version = self._one("PRAGMA user_version")
            if version > FORMAT:
                raise InputError(
                    f"{folder} has format {version}, and this release reads format {FORMAT}; upgrade music-listener"
                )
            self.database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000;"
            )
            if version == 0:
                self.database.executescript(SCHEMA)
            self.memories()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.close()

    def _one(self, query: str, *values: Any) -> Any:
        return self.database.execute(query, values).fetchone()[0]

    def size(self) -> int:
        return (self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")) * self._one("PRAGMA page_size")

    def memories(self) -> list[Memory]:
        return [
            Memory(*row) for row in self.database.execute("SELECT id, began, origin, model FROM memories ORDER BY id")
        ]

    def begin_memory(self, began: float, origin: str, model: str, seed: np.ndarray) -> Memory:
        with self.database:
            memory = self._one(
                "INSERT INTO memories (began, origin, model) VALUES (?, ?, ?) RETURNING id", began, origin, model
            )
            self.add_lessons(memory, seed)
        return Memory(memory, began, origin, model)

    def note_model(self, memory: int, model: str) -> None:
        with self.database:
            self.database.execute("UPDATE memories SET model = ? WHERE id = ? AND model != ?", (model, memory, model))

    def add_lessons(self, memory: int, learnt: np.ndarray) -> int:
        return self._one("INSERT INTO lessons (memory, data) VALUES (?, ?) RETURNING id", memory, learnt.tobytes())

    def lessons(self, memory: int, after: int = 0) -> tuple[np.ndarray, int]:
        """The recent lessons that follow a row, and the last row."""
        found, count, last = [], 0, after
        for row, data in self.database.execute(
            "SELECT id, data FROM lessons WHERE memory = ? AND id > ? ORDER BY id DESC", (memory, after)
        ):
            found.append(data)
            count, last = count + len(data) // lessons.LESSON.itemsize, max(last, row)
            if count > MOST_LESSONS_READ:
                break
        return lessons.from_bytes(b"".join(reversed(found))), last

    def begin_performance(self, began: float, start: float, hello: bytes) -> int:
        return self._one(
            "INSERT INTO performances VALUES (NULL, ?, ?, ?, 0, ?) RETURNING id",
            began,
            start,
            start,
            zlib.compress(hello),
        )

    def add_chunk(self, performance: int, lines: list[bytes], end: float, notes: int) -> None:
        """A line is a frame, or a time and an event."""
        packer = zlib.compressobj(zdict=PRIMER, wbits=13, memLevel=4)
        self.database.execute(
            "INSERT INTO chunks VALUES (NULL, ?, ?)", (performance, packer.compress(b"\n".join(lines)) + packer.flush())
        )
        self.database.execute(
            "UPDATE performances SET end = max(end, ?), notes = notes + ? WHERE id = ?", (end, notes, performance)
        )

    def performances(self) -> list[Performance]:
        return [
            Performance(*row)
            for row in self.database.execute("SELECT id, began, start, end, notes FROM performances ORDER BY id")
        ]

    def lines(self, performance: int) -> Iterator[Any]:
        """The hello frame, then every line as parsed JSON. A damaged chunk is reported and passed over."""
        with contextlib.suppress(zlib.error):
            yield msgspec.json.decode(
                zlib.decompress(self._one("SELECT hello FROM performances WHERE id = ?", performance))
            )
        for (data,) in self.database.execute(
            "SELECT data FROM chunks WHERE performance = ? ORDER BY id", (performance,)
        ):
            try:
                yield from msgspec.json.Decoder().decode_lines(zlib.decompressobj(zdict=PRIMER).decompress(data))
            except (zlib.error, msgspec.DecodeError):
                log.warning("part of performance %d is damaged, and was left out", performance)

    def delete(self, performance: int) -> None:
        with self.database:
            self.database.execute("DELETE FROM chunks WHERE performance = ?", (performance,))
            self.database.execute("DELETE FROM performances WHERE id = ?", (performance,))


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[Journal]:
    """For commands that read it, which they can while a service writes."""
    try:
        with contextlib.closing(Journal(folder)) as journal:
            yield journal
    except sqlite3.Error as error:
        raise InputError(f"the journal in {folder} cannot be read: {error}") from error
