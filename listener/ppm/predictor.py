"""Short- and long-term memories over several viewpoints, merged into one prediction."""

import numpy as np

from listener.ppm import smoothing
from listener.ppm.automaton import BREAK, END
from listener.ppm.memory import Memory
from listener.ppm.source import MAX_COMBINATIONS, alphabet
from listener.ppm.style import Style
from listener.ppm.viewpoints import Past, Tone

LONG_TERM_NOTES = 100_000
SHORT_TERM_NOTES = 10_000
LONG, SHORT = 0, 1


class Predictor:
    """Call `predict`, then `hear` with what came, and `end` after each melody."""

    def __init__(
        self, style: Style, long_term_notes: int = LONG_TERM_NOTES, short_term_notes: int = SHORT_TERM_NOTES
    ) -> None:
        self._system = system = style.system
        self._sources, count = style.sources, len(style.sources)
        self._values = [alphabet(style.alphabets, system.target, opening) for opening in (False, True)]
        self.long_term = Memory(count, system.ltm, long_term_notes, style.counts)
        self._short_term = Memory(count, system.stm, short_term_notes)
        self._used = np.array([system.configuration != "stm", not system.configuration.startswith("ltm")], np.int32)
        self._memories = [
            (row, memory) for row, memory in enumerate([self.long_term, self._short_term]) if self._used[row]
        ]
        self.learning = system.configuration.endswith("+")
        self._past = Past()
        size = max(1, len(self._values[False]))
        self._own_ids = np.zeros((count, size), np.int32)
        self._other_ids = np.zeros((count, MAX_COMBINATIONS), np.int32)
        self._other_counts = np.zeros(count, np.int32)
        self._places = np.full(smoothing.OWN_VALUES + smoothing.OTHER_VALUES, -1, np.int16)
        self.by_viewpoint = np.zeros((2, count, size))
        self.by_memory = np.full((2, size), -np.log(size))
        """The latest prediction's natural logs, rows LONG and SHORT. `by_viewpoint` has what each was merged from."""

    @property
    def values(self) -> list[int]:
        """The target's values, in the order of the next prediction."""
        return list(self._values[self._past.previous is None])

    def predict(self, coming: Tone) -> np.ndarray:
        """Natural log probabilities of `values`. Only the coming tone's setting, such as its key, is read."""
        opening = self._past.previous is None
        if len(self._values[opening]) == 1:
            self.by_memory[:] = 0
            return np.zeros(1)
        for index, source in enumerate(self._sources):
            anchors = source.anchors(self._past, coming)
            if anchors is None:
                self._other_counts[index] = 0
                continue
            self._own_ids[index] = source.own.candidates(anchors[0], opening, False)
            others = source.other.candidates(anchors[1], opening, True)
            self._other_counts[index] = len(others)
            self._other_ids[index, : len(others)] = others
        for row, memory in self._memories:
            smoothing.predict(
                *memory.counts,
                memory.rules,
                self._own_ids,
                self._other_ids,
                self._other_counts,
                self._places,
                float(self._system.viewpoint_bias),
                self.by_viewpoint[row],
                self.by_memory[row],
            )
        merged = np.empty(self.by_memory.shape[1])
        smoothing.merge(self.by_memory, self._used, float(self._system.ltm_stm_bias), merged)
        return merged

    def hear(self, tone: Tone) -> None:
        symbols = np.array([source.symbol(self._past, tone) for source in self._sources], np.int32)
        for row, memory in self._memories:
            memory.hear(symbols, row == SHORT or self.learning)
        self._past.add(tone)

    def set_learning(self, learning: bool) -> None:
        if self.learning and not learning:  # What is learnt later must not seem to follow what was learnt last.
            self.long_term.hear(np.full(len(self._sources), BREAK, np.int32), True)
        self.learning = learning

    def end(self) -> None:
        if self._past.previous is not None:
            self.long_term.hear(np.full(len(self._sources), END, np.int32), self.learning)
            self._short_term.forget()
            self._past = Past()
