"""All of a running service's writing of the journal and the snapshot. One thread calls it, so that a slow disk never
holds up the music. Whatever fails is tried again at the next call.
"""

import contextlib
import math
import os
import sqlite3
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from listener import lessons
from listener.errors import InputError
from streams.logs import log
from streams.state import claimed, database, memories, reserve, snapshot
from streams.state.journal import Journal
from streams.state.memories import Seed

SNAPSHOT_LESSONS, SNAPSHOT_S = 1000, 30.0


@dataclass(eq=False)
class Take:
    """A performance that is being recorded."""

    began: float
    start: float
    hello: bytes


@dataclass
class Chunk:
    take: Take
    title: str | None
    lines: list[bytes] = field(default_factory=list)
    end: float = 0.0
    notes: int = 0


class Writer:
    """The memory is always what `memories.recall` finds on disk, and then the lessons that are still waiting here."""

    def __init__(self, folder: Path, limit_bytes: float, model: str, seed: Seed | None = None) -> None:
        self.folder, self._limit_bytes, self._model = folder, limit_bytes, model
        self._seed = seed
        """A new memory that the journal has yet to take."""
        self._waiting = self._since_snapshot = lessons.NONE
        self._snapshot_due, self._lessons_to_snapshot = math.inf, SNAPSHOT_LESSONS
        self._journal: Journal | None = None
        self._file: os.stat_result
        self._memory = 0
        self._numbers: dict[Take, int] = {}
        self._fault: str | None = None
        self._lock = contextlib.ExitStack()
        self.has_claim = False

    def resume(self) -> np.ndarray:
        """The lessons to start from. It stores nothing, so a start that goes on to fail has changed nothing."""
        with contextlib.suppress(OSError):  # `write` will say so, and try again.
            self._claim()
        with contextlib.suppress(OSError):
            known = memories.recall(self.folder).known
            if known and not self._seed:
                return known.lessons
        return self._seed.lessons if self._seed else lessons.NONE

    def lessons(self) -> np.ndarray:
        known = self._seed or memories.recall(self.folder).known
        return _joined(known.lessons if known else lessons.NONE, self._waiting)

    def begin_memory(self, seed: Seed) -> None:
        self._snapshot()
        self._seed, self._waiting, self._since_snapshot = seed, lessons.NONE, lessons.NONE

    def write(self, chunks: list[Chunk], learnt: np.ndarray) -> str | None:
        """Returns why it could not, if it could not. Lessons are then kept for later, and chunks are not."""
        if len(learnt):
            self._waiting, self._since_snapshot = _joined(self._waiting, learnt), _joined(self._since_snapshot, learnt)
            self._snapshot_due = min(self._snapshot_due, time.monotonic() + SNAPSHOT_S)
            self._lessons_to_snapshot -= len(learnt)
        try:
            self._write_or_set_aside(chunks)
            self._fault = None
        except InputError as error:
            self._fault = str(error)
        except (OSError, sqlite3.Error) as error:
            self._fault = f"the disk cannot be written ({getattr(error, 'strerror', None) or error})"
        if self._lessons_to_snapshot <= 0 or time.monotonic() >= self._snapshot_due:
            self._snapshot()
        return self._fault

    def close(self) -> None:
        with self._lock:
            if self.has_claim and (self._journal or self._fault):  # Or else nothing was written, and nothing must be.
                with reserve.lent(self.folder):
                    self.write([], lessons.NONE)
                    self._close_journal()
                    self._snapshot()

    def _claim(self) -> None:
        if not self.has_claim:
            self._lock.enter_context(claimed(self.folder))
            self.has_claim = True

    def _write_or_set_aside(self, chunks: list[Chunk]) -> None:
        try:
            self._commit(self._open_journal(), chunks)
        except sqlite3.Error as error:
            if not database.is_damage(error):
                raise
            self._set_aside(error)
            self._commit(self._open_journal(), chunks)

    def _open_journal(self) -> Journal:
        path = self.folder / database.NAME
        if self._journal and not (path.exists() and os.path.samestat(path.stat(), self._file)):
            log.warning("the journal has gone from %s, and a new one is started", self.folder)
            self._lose_journal()
            self._lock.close()  # The lock's file may have gone with it.
            self.has_claim = False
        if self._journal is None:
            self._claim()
            for leftover in self.folder.glob(".*.partial"):
                leftover.unlink()
            self._journal = Journal(database.for_writing(self.folder))
            self._file, self._memory = path.stat(), 0
        if self._seed or not self._memory:
            self._enter_memory(self._journal)
        return self._journal

    def _enter_memory(self, journal: Journal) -> None:
        memory, known = memories.in_use(self.folder, journal)
        seed = self._seed or (
            Seed("rescued from a snapshot", known.lessons) if known else Seed("first start", lessons.NONE)
        )
        with journal.database:
            if memory and known and not self._seed:
                journal.resume_memory(memory.id, self._model, known.row)
            else:
                # Memories are told apart and ordered by this time, and a machine's clock can go back.
                began = max(time.time(), known.began + 0.001 if known else 0)
                memory = journal.begin_memory(began, seed.origin, self._model, seed.lessons)
        self._memory, self._seed = memory.id, None
        self._snapshot_due = -math.inf

    def _commit(self, journal: Journal, chunks: list[Chunk]) -> None:
        if journal.size() >= self._limit_bytes:
            raise InputError(
                f"the journal has reached its limit of {self._limit_bytes / 1e9:g} GB; raise disk_limit_gb, or use `listener export --delete`"
            )
        numbers = dict(self._numbers)
        with journal.database:
            for chunk in chunks:
                if (take := chunk.take) not in numbers:
                    numbers = {take: journal.begin_performance(take.began, take.start, take.hello)}
                journal.add_chunk(numbers[take], chunk.lines, chunk.end, chunk.notes, chunk.title)
            if len(self._waiting) or self._fault:  # Only a write can show that a fault has passed.
                journal.add_lessons(self._memory, self._waiting)
        self._numbers, self._waiting = numbers, lessons.NONE

    def _snapshot(self) -> None:
        """Lessons that the journal could not take are in the snapshot from here on, and only there."""
        self._snapshot_due, self._lessons_to_snapshot = time.monotonic() + SNAPSHOT_S, SNAPSHOT_LESSONS
        if self._seed or not self.has_claim:
            return
        try:
            if known := memories.recall(self.folder).known:
                snapshot.renew(self.folder, snapshot.extended(known, self._waiting))
                self._waiting = self._since_snapshot = lessons.NONE
                self._snapshot_due = math.inf
                reserve.keep(self.folder)
        except (OSError, InputError) as error:
            log.warning("no snapshot could be written: %s", getattr(error, "strerror", None) or error)

    def _close_journal(self) -> None:
        if self._journal:
            self._journal.close()
        self._journal, self._numbers = None, {}

    def _lose_journal(self) -> None:
        self._close_journal()
        self._waiting = self._since_snapshot

    def _set_aside(self, error: Exception) -> None:
        self._lose_journal()
        name = f"damaged-{time.time_ns()}.sqlite3"
        for suffix in ("", "-wal", "-shm"):
            if (path := self.folder / f"{database.NAME}{suffix}").exists():
                path.rename(self.folder / f"{name}{suffix}")
        log.warning("the journal is damaged (%s); it is kept as %s, and a new one is started", error, name)


def _joined(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """No more than a memory holds, however long the disk is away."""
    joined = np.concatenate([earlier, later])
    if len(joined) < 2 * sum(lessons.KEPT.values()):
        return joined
    return np.concatenate([lessons.packed([lessons.ending(0.0)]), lessons.recent(joined)])
