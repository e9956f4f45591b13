"""Passages for the pianos: real pieces played in many ways, and studies in runs, chords and repeated notes.

A passage is rows of onset and offset in seconds, pitch and velocity.
"""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from streams.files.piece import Piece
from trained.corpora import classical, pop
from trained.sounds import log_uniform, wander

SCALE, CHORDS = (0, 2, 4, 5, 7, 9, 11), ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 3, 6, 9), (0, 2, 5, 9))


def _timed(piece: Piece) -> np.ndarray:
    notes = piece.notes
    return np.column_stack([piece.seconds(notes["start"]), piece.seconds(notes["end"]), notes["pitch"]])


def pieces(data: Path) -> list[np.ndarray]:
    """Not those of piano-midi.de, since the piano recordings play them."""
    songs = [classical.score(path) for path in classical.lieder_paths(data, "train")[::2]]
    songs += [pop.pop909(path) for path in pop.pop909_paths(data, "train")[::6]]
    return [_timed(song.piece) for song in songs if len(song.piece.notes) > 100]


def _excerpt(piece: np.ndarray, chance: Generator, seconds: float) -> np.ndarray:
    notes = piece.copy()
    notes[:, :2] = (notes[:, :2] - notes[chance.integers(len(notes) * 3 // 4), 0]) * log_uniform(chance, 0.4, 1.3)
    notes = notes[(notes[:, 0] >= 0) & (notes[:, 0] < seconds)]
    middle = np.median(notes[:, 2])
    notes[:, 2] += 12 * (notes[:, 2] > middle) * (chance.random() < 0.25) - 12 * (notes[:, 2] < middle) * (
        chance.random() < 0.15
    )
    for octave in (-12, 12):
        if chance.random() < 0.2:
            notes = np.concatenate([notes, notes[(notes[:, 2] - middle) * np.sign(octave) > 6] + [0, 0, octave]])
    return notes + np.array([0, 0, chance.integers(-6, 7)])


def _study(chance: Generator, seconds: float) -> np.ndarray:
    """Two hands, each of which changes its figure every second or two."""
    rows = []
    for centre in (chance.uniform(30, 60), chance.uniform(58, 98)):
        time, pulse = 0.0, log_uniform(chance, 0.065, 0.25)
        while time < seconds:
            classes = (SCALE, range(12), *CHORDS)[chance.integers(7)] + chance.integers(12, size=1)
            ladder = np.flatnonzero(np.isin(np.arange(128) % 12, classes % 12))
            place, size = np.searchsorted(ladder, centre + chance.normal(0, 6)), chance.choice([0, 1, 1, 1, 2, 3, 4])
            step_s, move = pulse * chance.choice([1, 2, 4] if size < 2 else [2, 3, 4, 8]), chance.integers(-1, 2)
            for _ in range(int(chance.uniform(0.7, 2) / step_s) + 1):
                place = np.clip(place + (move if chance.random() < 0.7 else chance.integers(-3, 4)), 0, len(ladder) - 1)
                rows += [(time, time + step_s, pitch) for pitch in ladder[place :: 1 + len(classes) // 6][:size]]
                time += step_s
    return np.array(rows, float).reshape(-1, 3)


def _played(notes: np.ndarray, chance: Generator, seconds: float) -> np.ndarray:
    """With touch, dynamics and pedal."""
    starts, ends, pitches = notes.T
    lengths = (ends - starts) * chance.uniform(0.4, 1.1) * chance.lognormal(0, 0.2, len(notes))
    on_top = ~((np.abs(starts - starts[:, None]) < 0.02) & (pitches > pitches[:, None])).any(1)
    velocities = (
        chance.uniform(40, 80) + chance.uniform(3, 16) * wander(chance, 200, 25)[(starts * 10).astype(int).clip(0, 199)]
    )
    velocities += chance.uniform(0, 20) * on_top + chance.normal(0, chance.uniform(3, 10), len(notes))
    starts = starts + np.abs(chance.normal(0, log_uniform(chance, 0.002, 0.025), len(notes)))
    ends = starts + np.maximum(lengths, 0.04)
    if chance.random() < 0.6:
        lifts = np.cumsum(chance.uniform(0.5, 1.5, 100) * log_uniform(chance, 0.5, 2.5))
        span = np.searchsorted(lifts, np.minimum(ends, seconds))
        ends = np.where((chance.random(100) < 0.8)[span], np.maximum(lifts[span], ends), ends)
    return np.column_stack([starts, ends, pitches, velocities.clip(18, 125)])


def passage(music: list[np.ndarray], chance: Generator, seconds: float) -> np.ndarray:
    notes = (
        _study(chance, seconds)
        if chance.random() < 0.25
        else _excerpt(music[chance.integers(len(music))], chance, seconds)
    )
    notes = _played(notes[(notes[:, 2] >= 21) & (notes[:, 2] <= 108) & (notes[:, 0] < seconds)], chance, seconds)
    notes = notes[np.lexsort((notes[:, 0], notes[:, 2]))]
    too_soon = (np.diff(notes[:, 2], prepend=0) == 0) & (np.diff(notes[:, 0], prepend=0) < 0.07)
    notes = notes[~too_soon]
    again = np.flatnonzero(np.diff(notes[:, 2]) == 0)
    notes[again, 1] = np.minimum(notes[again, 1], notes[again + 1, 0])
    return notes
