"""A piece of music as read from any file format. Positions are in quarter notes; `seconds` converts them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

NOTE = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),
        ("pitch", "i2"),
        ("velocity", "i2"),
        ("channel", "i2"),
        ("part", "i2"),
        ("marks", "i2"),
    ]
)
FERMATA, STACCATO, ACCENT, LYRIC, UNRELEASED = 1, 2, 4, 8, 16
DRUM, NOT_DRUM = 32, 64
"""What a MIDI file has declared a note's channel to be."""

# `origin` is where the bar's first beat would be; it lies before `start` in an upbeat bar.
BAR = np.dtype(
    [("start", "f8"), ("origin", "f8"), ("number", "i4"), ("numerator", "i4"), ("denominator", "i4"), ("sharps", "i2")]
)
TEMPO = np.dtype([("start", "f8"), ("seconds_per_quarter", "f8")])
CONTROL = np.dtype([("start", "f8"), ("channel", "i2"), ("number", "i2"), ("value", "i2")])
DEFAULT_SECONDS_PER_QUARTER = 0.5
SILENT_BARS = 64
"""Bars and beats are counted for this long after an onset, so that hours of silence cost nothing."""


@dataclass
class Piece:
    name: str
    notes: np.ndarray
    bars: np.ndarray
    tempos: np.ndarray
    controls: np.ndarray
    parts: list[str]
    is_score: bool
    tonic: int | None = None
    """The opening key's tonic, where the file states one and not only a signature."""
    minor: bool = False
    warnings: list[str] = field(default_factory=list)

    def seconds(self, quarters: ArrayLike) -> np.ndarray:
        starts = np.concatenate([[0.0], self.tempos["start"]])
        paces = np.concatenate([[DEFAULT_SECONDS_PER_QUARTER], self.tempos["seconds_per_quarter"]])
        elapsed = np.concatenate([[0.0], np.cumsum(np.diff(starts) * paces[:-1])])
        positions = np.asarray(quarters, dtype=float)
        span = np.maximum(np.searchsorted(starts, positions, side="right") - 1, 0)
        return elapsed[span] + (positions - starts[span]) * paces[span]


@dataclass(kw_only=True)
class Transcription(Piece):
    """Notes that were detected in sound. A listener hears each one `late` seconds after it began or ended."""

    late: float
    confidences: np.ndarray
    """For each of `notes`."""
    cents: np.ndarray


def table(rows: list, dtype: np.dtype) -> np.ndarray:
    """Rows as an array in time order. Rows that start together keep their order."""
    array = np.array([tuple(row) for row in rows], dtype=dtype)
    return array[np.argsort(array["start"], kind="stable")]


def runs(counts: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Runs of these lengths, end to end, up to `limit` items: each item's run, and its place in that run."""
    ends = np.cumsum(counts)
    items = np.arange(min(counts.sum(), limit))
    run = np.searchsorted(ends, items, side="right")
    return run, items - (ends - counts)[run]
