"""What a long-term memory was trained on: symbol sequences for each viewpoint, and the counts made from them."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from listener.ppm import automaton
from listener.ppm.automaton import BREAK, END, Automata
from listener.ppm.source import Alphabets, Source
from listener.ppm.system import System
from listener.ppm.viewpoints import Tone


class Style:
    def __init__(self, system: System, alphabets: Alphabets) -> None:
        self.system, self.alphabets = system, alphabets
        self.sources = [Source(name, system.target, alphabets) for name in system.sources]
        self.corpus = [np.zeros((2, 0), np.int32) for _ in self.sources]
        """For each source, a row of symbols and a row of their weights."""

    @classmethod
    def of(
        cls,
        system: System,
        alphabets: Alphabets,
        melodies: Sequence[Sequence[Tone]],
        order: int | None = None,
        least: int = 1,
    ) -> "Style":
        """With an `order`, only runs of `order + 1` symbols that occur `least` times are kept, in sorted order."""
        style = cls(system, alphabets)
        style.corpus = [
            _whole(sequences) if order is None else _runs(sequences, order + 1, least)
            for sequences in style.encode(melodies)
        ]
        return style

    def encode(self, melodies: Sequence[Sequence[Tone]]) -> list[list[list[int]]]:
        """For each source, each melody's symbols."""
        return [[[*source.symbols(melody), END] for melody in melodies] for source in self.sources]

    def trained_on(self, encoded: list[list[list[int]]], chosen: Sequence[int]) -> "Style":
        """The same viewpoints and symbols, with some of the encoded melodies as the corpus."""
        style = Style(self.system, self.alphabets)
        style.sources, style.corpus = (
            self.sources,
            [_whole(melodies[index] for index in chosen) for melodies in encoded],
        )
        return style

    @functools.cached_property
    def counts(self) -> Automata:
        counts = Automata.empty(len(self.sources), max(rows.shape[1] for rows in self.corpus))

        def study(index: int) -> None:
            symbols, weights = self.corpus[index]
            # A bag of runs has no earlier and later, so nothing in it fades before the music starts.
            forgetting = 0.0 if BREAK in symbols else self.system.ltm.forgetting
            automaton.study(counts, index, symbols, weights, forgetting)
            if not forgetting:
                cursor = counts.cursors[index]
                cursor[automaton.CLOCK] = counts.states[index, : cursor[automaton.STATES], automaton.STAMP] = 0

        with ThreadPoolExecutor() as pool:
            list(pool.map(study, range(len(self.corpus))))
        return counts


def _whole(sequences: Iterable[list[int]]) -> np.ndarray:
    symbols = np.array([symbol for sequence in sequences for symbol in sequence], np.int32)
    return np.stack([symbols, np.ones_like(symbols)])


def _runs(sequences: Iterable[list[int]], longest: int, least: int) -> np.ndarray:
    """A rare run loses its first symbol and counts with the shorter runs."""
    runs = Counter(
        tuple(sequence[max(0, end - longest) : end]) for sequence in sequences for end in range(1, len(sequence) + 1)
    )
    for length in range(longest, 1, -1):
        for run in [run for run, count in runs.items() if len(run) == length and count < least]:
            runs[run[1:]] += runs.pop(run)
    return bag_of(runs)


def bag_of(runs: Mapping[tuple[int, ...], int]) -> np.ndarray:
    """Counted runs as a source's corpus, in sorted order. Each counts for its last symbol alone."""
    symbols, weights = [], []
    for run, count in sorted(runs.items()):
        symbols += [*run, BREAK]
        weights += [0] * (len(run) - 1) + [count, 0]
    return np.array([symbols, weights], np.int32)
