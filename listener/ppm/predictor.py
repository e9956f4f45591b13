"""Short- and long-term memories over several viewpoints, merged into one prediction."""

from collections.abc import Sequence

import numpy as np

from listener.ppm import smoothing
from listener.ppm.automaton import BREAK, CLOCK, END
from listener.ppm.memory import Memory
from listener.ppm.smoothing import LONG, SHORT
from listener.ppm.source import alphabet
from listener.ppm.style import Style
from listener.ppm.viewpoints import Past, Tone

LONG_TERM_NOTES = 100_000
SHORT_TERM_NOTES = 10_000


class Predictor:
    """Call `predict`, then `hear` with what came, and `end` after each melody."""

    def __init__(
        self, style: Style, long_term_notes: int = LONG_TERM_NOTES, short_term_notes: int = SHORT_TERM_NOTES
    ) -> None:
        system = style.system
        self._sources, count = style.sources, len(style.sources)
        self._values = [alphabet(style.alphabets, system.target, opening) for opening in (False, True)]
        self.long_term = Memory(count, system.ltm, long_term_notes, style.counts)
        self._short_term = Memory(count, system.stm, short_term_notes)
        used = system.configuration != "stm", not system.configuration.startswith("ltm")
        self._memories = [(row, memory) for row, memory in enumerate([self.long_term, self._short_term]) if used[row]]
        self._first, self._last = self._memories[0][0], self._memories[-1][0]
        self.learning = system.configuration.endswith("+")
        self._past, self._symbols = Past(), np.zeros(count, np.int32)
        size = max(1, len(self._values[False]))
        self._weights = None if system.weights is None else np.array(system.weights)
        self.by_viewpoint = np.zeros((2, count, size))
        self.by_memory = np.full((2, size), -np.log(size))
        """The latest prediction's natural logs, rows LONG and SHORT. `by_viewpoint` has what each was merged from."""
        self._merged = self.by_memory[LONG].copy()
        self.entropy = 0.0
        """Of what `predict` last gave, in nats."""
        others = max(source.other.most_candidates for source in self._sources)
        self._workings = smoothing.Workings(
            own_ids=np.zeros((count, size), np.int32),
            other_ids=np.zeros((count, others), np.int32),
            other_counts=np.zeros(count, np.int32),
            places=np.full(smoothing.OWN_VALUES + smoothing.OTHER_VALUES, -1, np.int16),
            marks=np.zeros((len(smoothing.MARKS), size * others), np.int32),
            sums=np.zeros((len(smoothing.SUMS), max(size * others, count))),
            rules=np.array([system.ltm.rules(), system.stm.rules()]),
            by_viewpoint=self.by_viewpoint,
            by_memory=self.by_memory,
            entropies=np.full(2, -1.0),
            viewpoint_bias=float(system.viewpoint_bias),
            memory_bias=float(system.ltm_stm_bias),
        )
        self._plain_workings = tuple(self._workings)
        self._tried: list[tuple] = [()] * count
        """What each source's candidates were last worked out from."""

    @property
    def values(self) -> list[int]:
        """The target's values, in the order of the next prediction."""
        return list(self._values[self._past.previous is None])

    def predict(self, coming: Tone) -> np.ndarray:
        """Natural log probabilities of `values`. Only the coming tone's context, such as its key, is read."""
        merged = self._merged = self._normalised(self.logits(coming))
        if self._weights is not None:
            self.entropy = abs(float(np.exp(merged) @ merged))
        return self._merged

    def logits(self, coming: Tone) -> np.ndarray:
        """As `predict`, but for a constant: for a caller who adds other evidence and then normalises."""
        opening = self._past.previous is None
        if len(self._values[opening]) == 1:
            self.by_memory[:] = self.entropy = 0
            return np.zeros(1)
        for index, source in enumerate(self._sources):
            if (tried := (source.anchors(self._past, coming), opening)) != self._tried[index]:
                self._try(index, *tried)
                self._tried[index] = tried
        return self._consult(tuple(self.long_term.counts), tuple(self._short_term.counts), self._first)

    def _try(self, index: int, anchors: tuple | None, opening: bool) -> None:
        source, workings = self._sources[index], self._workings
        if anchors is None:
            workings.other_counts[index] = 0
            return
        workings.own_ids[index] = source.own.candidates(anchors[0], opening, False)
        others = source.other.candidates(anchors[1], opening, True)
        workings.other_counts[index] = len(others)
        workings.other_ids[index, : len(others)] = others

    def _consult(self, long_term: tuple, short_term: tuple, first: int) -> np.ndarray:
        merged = np.empty(self.by_memory.shape[1])
        self.entropy = smoothing.predict(long_term, short_term, first, self._last, self._plain_workings, merged)
        return merged if self._weights is None else self._weights @ self.by_viewpoint.reshape(len(self._weights), -1)

    def _normalised(self, merged: np.ndarray) -> np.ndarray:
        """The merge by entropy has done this already."""
        return merged if self._weights is None else merged - np.logaddexp.reduce(merged)

    def hear_and_measure(self, tone: Tone) -> float:
        """As `hear`. Returns the information gain in bits: the divergence of what it would predict in the same context,
        now that its quickest memory has learnt the tone, from what it did predict.
        """
        row, memory = self._memories[-1]
        counts, cursors = memory.counts, memory.counts.cursors.copy()
        self.hear(tone)
        if memory.counts is not counts:  # Its successor has just taken over, and numbers its states afresh.
            return 0.0
        cursors[:, CLOCK] = counts.cursors[:, CLOCK]
        tables = counts.states, counts.counts, counts.edges, cursors
        return smoothing.divergence(self._normalised(self._consult(tables, tables, row)), self._merged)

    def hear(self, tone: Tone) -> None:
        symbols = self._symbols
        for index, source in enumerate(self._sources):
            symbols[index] = source.symbol(self._past, tone)
        for row, memory in self._memories:
            memory.hear(symbols, row == SHORT or self.learning)
        self._past.add(tone)

    def study(self, tones: Sequence[Tone]) -> None:
        """Learn a whole melody into long-term memory, between pieces."""
        for symbols in np.array([[*source.every_symbol(tones), END] for source in self._sources], np.int32).T.copy():
            self.long_term.hear(symbols, True)

    def set_learning(self, learning: bool) -> None:
        if self.learning and not learning:  # What is learnt later must not seem to follow what was learnt last.
            self.long_term.hear(np.full(len(self._sources), BREAK, np.int32), True)
        self.learning = learning

    def end(self) -> None:
        if self._past.previous is not None:
            self.long_term.hear(np.full(len(self._sources), END, np.int32), self.learning)
            self._short_term.forget()
            self._past = Past()
