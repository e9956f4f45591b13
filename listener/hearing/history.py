"""What is usual in the piece so far. Each onset's cues are measured against it."""

from typing import Any, NamedTuple

import numpy as np

from listener.hearing.keyboard import SOUNDING
from listener.kernels import in_place, largest

PITCH, VELOCITY, LATENESS = range(3)
"""The columns of an onset's notes."""
LONGEST_WAIT_S = 4.0
HISTORY = np.dtype(
    [
        ("onsets", float),
        ("began", float),
        ("wait", float),  # Before the present onset, in seconds.
        # Running means over onsets.
        ("usual_log_wait", float),
        ("usual_velocity", float),
        ("usual_loudest", float),
        ("usual_top", float),
        ("usual_bottom", float),
        ("usual_size", float),
        # The onset before the present one.
        ("last_time", float),
        ("last_top", float),
        ("last_bottom", float),
        ("last_sounding", float),
        # For each pitch.
        ("struck_at", float, 128),
        ("recent", float, 128),
    ]
)
History = Any
"""One record of HISTORY, as a kernel sees it."""


class Strike(NamedTuple):
    """An onset, as kernels take it."""

    time: float
    notes: np.ndarray
    """The pitched notes from the top down, then any drums."""
    pitched: np.ndarray
    keys: np.ndarray
    """The keyboard's `pitches`."""


def blank() -> np.ndarray:
    history = np.zeros(1, HISTORY)
    history["struck_at"], history["usual_log_wait"] = -1e3, -1.5
    return history


@in_place
def _move_towards(history: History, notes: np.ndarray, rate: float) -> None:
    history.usual_velocity += rate * (notes[:, VELOCITY].mean() - history.usual_velocity)
    history.usual_loudest += rate * (largest(notes[:, VELOCITY]) - history.usual_loudest)
    history.usual_top += rate * (notes[0, PITCH] - history.usual_top)
    history.usual_bottom += rate * (notes[-1, PITCH] - history.usual_bottom)
    history.usual_size += rate * (len(notes) - history.usual_size)


@in_place
def arrive(history: History, strike: Strike) -> None:
    """Move on to this onset's time. A piece's first onset is measured against itself."""
    if history.onsets:
        history.wait = min(max(strike.time - history.last_time, 0.03), LONGEST_WAIT_S)
    else:
        history.wait, history.began = LONGEST_WAIT_S, strike.time
        history.last_top, history.last_bottom = strike.notes[0, PITCH], strike.notes[-1, PITCH]
        _move_towards(history, strike.notes, 1.0)
    fade = np.exp(-history.wait / 1.5)
    for pitch in range(128):
        history.recent[pitch] *= fade


@in_place
def take_in(history: History, strike: Strike) -> None:
    """Once its cues have been found."""
    for note in strike.pitched:
        history.struck_at[int(note[PITCH])] = strike.time
        history.recent[int(note[PITCH])] += 1
    rate = max(0.06, 1 / (history.onsets + 1))
    _move_towards(history, strike.notes, rate)
    if history.onsets:
        history.usual_log_wait += 2 * rate * (np.log2(history.wait) - history.usual_log_wait)
    history.last_time = strike.time
    history.last_top, history.last_bottom = strike.notes[0, PITCH], strike.notes[-1, PITCH]
    history.last_sounding = strike.keys[SOUNDING].sum()
    history.onsets += 1
