"""Deleting a performance, and on request all that was learnt from it.

A lesson does not name its performance, and is copied into snapshots and later memories. So a performance is found by its
traces: a few of its lessons, which their times tell from all others. The whole piece around each one goes.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from listener import lessons
from listener.errors import InputError
from streams.state import FolderInUse, claimed, database, recordings, reserve, snapshot
from streams.state.journal import Journal, Unreadable, opened, sound_lessons


def delete(folder: Path, number: int) -> None:
    """Deletes the recording, even while it is being made, and keeps what was learnt from it."""
    _change(folder, lambda journal: _delete(journal, number))


def forget(folder: Path, number: int) -> np.ndarray:
    """Deletes the recording, unless that has been done, and takes its lessons out of every memory. Returns them."""
    try:
        with claimed(folder):
            return _change(folder, lambda journal: _unlearn(folder, journal, _delete(journal, number)))
    except FolderInUse:
        raise InputError("a running service would go on remembering it; stop the service first") from None


def _change(folder: Path, work: Callable[[Journal], np.ndarray]) -> np.ndarray:
    """With whatever room can be had. The work must bear being done twice."""
    with reserve.lent(folder):
        try:
            with opened(folder, database.for_writing) as journal:
                return work(journal)
        except Unreadable:
            if reserve.has_room(folder):
                raise
        try:
            with opened(folder, database.in_place) as journal:
                return work(journal)
        except Unreadable as error:
            advice = "the disk is read-only, or so full that the service must be stopped first"
            raise InputError(f"{error}; {advice}") from error


def _delete(journal: Journal, number: int) -> np.ndarray:
    traces = _traces(journal, number)
    journal.delete(number, traces.tobytes())
    return traces


def among(learnt: np.ndarray, traces: np.ndarray) -> np.ndarray:
    """Which of these lessons belong to a piece that left one of the traces."""
    found = np.zeros(len(learnt), bool)
    wanted = set(_marks(traces))
    candidates = np.flatnonzero(np.isin(learnt["time"], traces["time"]))
    found[candidates] = [mark in wanted for mark in _marks(learnt[candidates])]
    ends = learnt["kind"] == lessons.END
    pieces = np.cumsum(ends)
    return np.isin(pieces, pieces[found]) & ~ends


def _marks(learnt: np.ndarray) -> list[tuple[int, int, float]]:
    """A frame gives a chord's root but not its number, so only pitch classes are compared."""
    return [(kind, value % 12, time) for kind, value, _, time in learnt.tolist()]


def _traces(journal: Journal, number: int) -> np.ndarray:
    if (left := journal.traces(number)) is not None:
        return lessons.from_bytes(left)
    # Each change of learning starts a new passage among the lessons. The last of each kind in it is the last to fade.
    last: dict[tuple[int, int], lessons.Lesson] = {}
    passage = 0
    for line in journal.lines(recordings.find(journal, str(number)).id):
        match line:
            case [_, {"type": "learn" | "record"}]:
                passage += 1
            case {"type": "note", "voice": voice, "pitch": pitch, "time": time}:
                last[passage, lessons.VOICES[voice]] = lessons.VOICES[voice], pitch % 12, 0, time
            case {"type": "chord", "root": root, "at": time}:
                last[passage, lessons.CHORD] = lessons.CHORD, root, 0, time
    return lessons.packed(list(last.values()))


def _unlearn(folder: Path, journal: Journal, traces: np.ndarray) -> np.ndarray:
    """The journal is changed last, so that this can be run again if it is cut short."""
    rows: dict[int, np.ndarray] = {}
    gone = [traces]
    for memory in journal.memories():
        stored = {row: sound_lessons(data) for row, data in reversed(list(journal.lesson_rows(memory.id)))}
        whole = np.concatenate([lessons.NONE, *stored.values()])
        unwanted = among(whole, traces)
        gone.append(whole[unwanted])
        edges = np.cumsum([len(learnt) for learnt in stored.values()], dtype=int)
        for (row, learnt), dropped in zip(stored.items(), np.split(unwanted, edges), strict=False):
            if dropped.any():
                rows[row] = learnt[~dropped]
    forgotten = np.concatenate(gone)  # A snapshot may hold only the start of a piece, where it left no trace.
    for path in snapshot.paths(folder):
        if (known := snapshot.read(path)) and (unwanted := among(known.lessons, forgotten)).any():
            snapshot.write(path, known._replace(lessons=known.lessons[~unwanted]))
    with journal.database:
        for row, learnt in rows.items():
            journal.replace_lessons(row, learnt)
    journal.empty_log()
    return forgotten
