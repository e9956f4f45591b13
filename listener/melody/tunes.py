"""A bounded memory for tunes, which recognises one in a new key, tempo or variation and votes on its next note."""

from collections.abc import Sequence

import numpy as np

from listener.melody import tune_search
from listener.melody.tune_search import BEAM, BOUNDARY, PITCH, RUNS, SLOTS, WAIT, Guess, TuneMemory


class Tunes:
    """Stores rows of pitch and wait. The oldest notes make way for new ones."""

    def __init__(self, capacity: int, sameness: float = 0.0) -> None:
        self._memory = TuneMemory(
            notes=np.zeros((2, capacity), np.float32),
            newest=np.zeros((len(RUNS), SLOTS), np.int64),
            older=np.zeros((len(RUNS), capacity), np.int64),
            beam=np.zeros((BEAM, len(Guess._fields))),
        )
        self._sameness = sameness
        self.count = self._alive = 0
        self.store(closed([]))

    def store(self, rows: np.ndarray) -> None:
        tune_search.store(self._memory, self.count, rows)
        self.count += len(rows)

    def rows(self) -> np.ndarray:
        """What is still held."""
        notes = self._memory.notes
        size = notes.shape[1]
        places = np.arange(max(1, self.count - size), self.count)
        return np.ascontiguousarray(notes[:, places % size].T)

    def clear(self) -> None:
        self._memory.newest[:] = self.count = 0
        self.store(closed([]))
        self.lose_the_thread()

    def lose_the_thread(self) -> None:
        self._alive = 0

    def follow(self, piece: "Tunes", votes: np.ndarray) -> None:
        """Hear the latest note of the piece, which may be this very memory, and vote on the next."""
        own, now = piece._memory.notes, piece.count - 1
        self._alive = tune_search.follow(self._memory, self.count, self._alive, own, now, self._sameness, votes)


def closed(notes: Sequence[tuple[int, float]]) -> np.ndarray:
    """A whole tune's pitches and onset times, ready to store."""
    rows = np.full((len(notes) + 1, 2), (BOUNDARY, 1), np.float32)
    if notes:
        pitches, times = np.array(notes).T
        rows[:-1, PITCH], rows[1:-1, WAIT] = pitches, np.diff(times).clip(0.02, 1e5)
    return rows
