"""Counts that can be given away: they hold what many pieces have in common, and nothing that belongs to one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from listener.melody import line
from listener.ppm.style import Style, bag_of
from listener.ppm.system import System
from trained.training.melody_examples import Melody

FEWEST_PIECES = 3

Run = tuple[int, ...]


class Work(NamedTuple):
    """One piece's melodies, and how many times it counts."""

    melodies: Sequence[Melody]
    weight: int = 1


def _runs(sequences: Sequence[list[int]], longest: int) -> set[Run]:
    return {tuple(symbols[max(0, end - longest) : end]) for symbols in sequences for end in range(1, len(symbols) + 1)}


def _counted(pieces: list[set[Run]], weights: list[int]) -> Counter[Run]:
    """A run that too few pieces have loses its first symbols, until enough do."""
    holders = Counter(tail for runs in pieces for tail in {run[cut:] for run in runs for cut in range(len(run))})
    counts: Counter[Run] = Counter()
    for runs, weight in zip(pieces, weights, strict=True):
        for run in runs:
            while len(run) > 1 and holders[run] < FEWEST_PIECES:
                run = run[1:]
            counts[run] += weight
    return counts


def style_of(system: System, works: Sequence[Work], order: int) -> Style:
    """A piece counts once for each run of `order + 1` symbols in it: its own repeats are for short-term memory."""
    style = Style(system, line.ALPHABETS)
    encoded = [style.encode(list(map(line.tones, work.melodies))) for work in works]
    weights = [work.weight for work in works]
    style.corpus = [
        bag_of(_counted([_runs(sequences, order + 1) for sequences in source], weights))
        for source in zip(*encoded, strict=True)
    ]
    return style
