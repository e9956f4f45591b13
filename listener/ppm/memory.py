"""A short- or long-term memory that keeps learning within a fixed size."""

from collections.abc import Iterator

import numpy as np

from listener.ppm import automaton
from listener.ppm.automaton import Automata
from listener.ppm.system import Smoothing

RELEARNT_PER_NOTE = 4


class Memory:
    """Holds what it was trained on, and between half of `capacity` and all of it in recent notes.

    Counts cannot be taken out of an automaton. So as one fills, a successor is given the training and the newer notes,
    a few with each note heard, and takes over once it has caught up.
    """

    def __init__(self, viewpoints: int, smoothing: Smoothing, capacity: int, training: Automata | None = None) -> None:
        self._forgetting, self._capacity = float(smoothing.forgetting), capacity
        self._training = training or Automata.empty(viewpoints, 0)
        self._log = np.zeros((capacity, viewpoints), np.int32)
        self._spare = Automata.empty(viewpoints, capacity, self._training)
        self.counts = Automata.empty(viewpoints, capacity, self._training)
        self.forget()

    def forget(self) -> None:
        """Back to the training alone."""
        self._learnt = self._oldest = 0
        self._succession: Iterator[None] | None = None
        for _ in self.counts.copy_from(self._training):
            pass

    def hear(self, symbols: np.ndarray, learning: bool) -> None:
        automaton.hear(tuple(self.counts), symbols, learning, self._forgetting)
        if not learning:
            return
        self._log[self._learnt % self._capacity] = symbols
        self._learnt += 1
        held = self._learnt - self._oldest
        if self._succession is None and 4 * held >= 3 * self._capacity:
            self._succession = self._succeed(self._learnt - self._capacity // 2)
        while self._succession is not None:
            next(self._succession, None)
            if held < self._capacity:
                break

    def recent(self) -> np.ndarray:
        """The symbols held beyond the training, oldest first."""
        return self._log[np.arange(self._oldest, self._learnt) % self._capacity]

    def _succeed(self, oldest: int) -> Iterator[None]:
        yield from self._spare.copy_from(self._training)
        position = oldest
        while position < self._learnt:
            automaton.hear(tuple(self._spare), self._log[position % self._capacity], True, self._forgetting)
            position += 1
            if position % RELEARNT_PER_NOTE == 0:
                yield
        self.counts, self._spare = self._spare, self.counts
        self._oldest, self._succession = oldest, None
