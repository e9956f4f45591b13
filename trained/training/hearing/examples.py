"""What the hearing networks' examples have in common."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from listener.deadlines import perform
from listener.errors import InputError
from listener.hearing.onsets import Onset, Onsets
from listener.settings import Settings
from streams.files.timeline import timeline
from trained.corpora import Split, rendering
from trained.corpora.annotated import Annotated
from trained.parallel import in_parallel

EXCERPT_BEATS = 240


class Example(NamedTuple):
    cues: np.ndarray
    answers: np.ndarray

    @classmethod
    def of(cls, cues: np.ndarray, answers: np.ndarray) -> "Example":
        """In half precision, so that a corpus fits in memory."""
        return cls(cues.astype(np.float16), answers.astype(np.float16))


Player = Callable[[Any, int, Generator], Iterable[Annotated]]
"""Performs a source, such as a file or a chord sheet, so many times."""


class Job(NamedTuple):
    play: Player
    source: Any
    takes: int


def jobs(play: Player, sources: Iterable, takes: int, split: Split) -> list[Job]:
    return [Job(play, source, takes if split == "train" else max(1, takes // 4)) for source in sources]


def onsets_of(song: Annotated) -> list[Onset]:
    return [heard for heard in perform(Onsets(Settings()), timeline(song.piece)) if isinstance(heard, Onset)]


def playable(song: Annotated) -> bool:
    return len(song.piece.notes) > 20 and len(song.beats) > 8


def busy_excerpt(song: Annotated, chance: Generator) -> Annotated:
    """The busier of two, since quartets have fewer onsets to a beat than piano music."""
    excerpts = (rendering.excerpt(song, chance, EXCERPT_BEATS) for _ in range(2))
    return max(excerpts, key=lambda excerpt: len(np.unique(excerpt.piece.notes["start"])))


def _name_of(source: Any) -> str:
    """The same wherever the corpora lie, so that it can seed the performances."""
    if isinstance(source, tuple):
        return " ".join(map(_name_of, source))
    return str(source.parts[-3:] if isinstance(source, Path) else source)


def _played(job: Job, seed: int = 0) -> list[Annotated]:
    play, source, takes = job
    chance = np.random.default_rng(seed + zlib.crc32(f"{play.__module__} {_name_of(source)} {takes}".encode()))
    try:
        return list(play(source, takes, chance))
    except InputError:  # A few of the scores cannot be read.
        return []


def performances(work: Sequence[Job], seed: int) -> list[Annotated]:
    return [song for job in work for song in _played(job, seed)]


def _record(task: tuple[Callable[[Annotated], Example], Job]) -> list[Example]:
    example, job = task
    return list(map(example, _played(job)))


def record(example: Callable[[Annotated], Example], work: Sequence[Job]) -> list[Example]:
    recorded = in_parallel(_record, [(example, job) for job in work], "Hearing")
    return [found for batch in recorded for found in batch]
