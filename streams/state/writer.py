"""All of a running service's work on disk. One thread calls it, so a slow disk never holds up the music."""

import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from listener import lessons
from listener.errors import InputError
from streams.logs import log
from streams.state import journal, snapshot
from streams.state.journal import Journal

SNAPSHOT_LESSONS, SNAPSHOT_UNRECORDED_S = 20_000, 30.0


@dataclass
class Take:
    """A performance that is being recorded."""

    began: float
    start: float
    hello: bytes
    id: int | None = None


@dataclass
class Chunk:
    take: Take
    lines: list[bytes] = field(default_factory=list)
    end: float = 0.0
    notes: int = 0


class Writer:
    def __init__(self, folder: Path, limit_bytes: float, model: str, seed: tuple[str, np.ndarray] | None) -> None:
        """With a `seed`, which is an origin and its lessons, a new memory starts."""
        self._folder, self._limit_bytes = folder, limit_bytes
        try:
            self._open(model, seed)
        except (sqlite3.DatabaseError, InputError) as error:
            if isinstance(error, sqlite3.OperationalError) or "upgrade" in str(error):
                raise
            rescued = snapshot.read(folder)
            self._set_aside(error)
            self._open(model, seed or ("rescued from a snapshot", rescued.lessons if rescued else lessons.NONE))
        self._unsaved: list[bytes] = []
        self._unjournalled: list[bytes] = []
        self._unsaved_count, self._saved_at = 0, time.monotonic()

    def _open(self, model: str, seed: tuple[str, np.ndarray] | None) -> None:
        self._journal = Journal(self._folder, create=True)
        try:
            memories = self._journal.memories()
            if seed or not memories:
                origin, taught = seed or ("first start", lessons.NONE)
                memories.append(self._journal.begin_memory(time.time(), origin, model, taught))
            self.memory = memories[-1]
            self.known = snapshot.current(self._folder, self._journal, self.memory)
            self._journal.note_model(self.memory.id, model)
        except BaseException:
            self._journal.close()
            raise

    def _set_aside(self, error: Exception) -> None:
        name = f"damaged-{time.time_ns()}.sqlite3"
        for suffix in ("", "-wal", "-shm"):
            if (path := self._folder / f"{journal.NAME}{suffix}").exists():
                path.rename(self._folder / f"{name}{suffix}")
        log.warning("the journal is damaged (%s); it is kept as %s, and a new one is started", error, name)

    def write(self, chunks: list[Chunk], learnt: list[lessons.Lesson]) -> str | None:
        """Returns why it could not, if it could not."""
        new = lessons.packed(learnt).tobytes()
        if learnt:
            self._unsaved.append(new)
            self._unjournalled.append(new)
            self._unsaved_count += len(learnt)
        fault = self._commit(chunks)
        if self._unsaved_count >= SNAPSHOT_LESSONS or (
            fault and time.monotonic() - self._saved_at > SNAPSHOT_UNRECORDED_S
        ):
            self._snapshot()
        return fault

    def _commit(self, chunks: list[Chunk]) -> str | None:
        fresh = [chunk.take for chunk in chunks if chunk.take.id is None]
        try:
            if self._journal.size() >= self._limit_bytes:
                return f"the journal has reached its limit of {self._limit_bytes / 1e9:g} GB; raise disk_limit_gb, or use `listener export --delete`"
            with self._journal.database:
                for chunk in chunks:
                    take = chunk.take
                    take.id = take.id or self._journal.begin_performance(take.began, take.start, take.hello)
                    self._journal.add_chunk(take.id, chunk.lines, chunk.end, chunk.notes)
                waiting = np.frombuffer(b"".join(self._unjournalled), lessons.LESSON)
                row = self._journal.add_lessons(self.memory.id, waiting) if len(waiting) else self.known.row
        except sqlite3.Error as error:
            for take in fresh:
                take.id = None
            return f"the disk cannot be written ({error})"
        self.known, self._unjournalled = self.known._replace(row=row), []
        return None

    def _snapshot(self) -> None:
        """Lessons that the journal could not take are in the snapshot from here on, and only there."""
        known = np.frombuffer(b"".join([self.known.lessons.tobytes(), *self._unsaved]), lessons.LESSON)
        self.known = self.known._replace(lessons=lessons.recent(known))
        self._unsaved, self._unjournalled, self._unsaved_count, self._saved_at = [], [], 0, time.monotonic()
        try:
            snapshot.write(self._folder, self.known)
        except OSError as error:
            log.warning("no snapshot could be written: %s", error.strerror)

    def close(self) -> None:
        self._snapshot()
        self._journal.close()
