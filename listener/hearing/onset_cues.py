"""The cues that the hearing networks read at each onset. Training records these very numbers."""

from typing import NamedTuple

import numpy as np

from listener.hearing import history, rhythm_cues, tonal_cues
from listener.hearing.echoes import Echoes
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.note_cues import note_cues
from listener.hearing.note_memory import NoteMemory
from listener.kernels import kernel


class Cues(NamedTuple):
    struck: np.ndarray
    """Each pitched note's pitch, velocity and lateness."""
    notes: np.ndarray
    """A row for each note, from the top down."""
    pairs: np.ndarray
    """For each note, a row for each of the notes before it."""
    echoes: np.ndarray
    """For each note, a row for each earlier note of its pitch."""
    rhythm: np.ndarray
    tonal: np.ndarray
    """Chromas as sounded, a row for each, then a row of numbers about the onset."""


class OnsetMemory(NamedTuple):
    keys: np.ndarray
    history: np.ndarray
    chroma: np.ndarray
    pulse: rhythm_cues.PulseMemory
    notes: NoteMemory
    echoes: Echoes


@kernel
def _observe(notes: np.ndarray, pitched: int, time: float, memory: OnsetMemory) -> tuple:
    strike, usual = history.Strike(time, notes, notes[:pitched], memory.keys), memory.history[0]
    history.arrive(usual, strike)
    rows, pairs, echoes = note_cues(strike, usual, memory.notes, memory.echoes)
    rhythm = rhythm_cues.rhythm_cues(strike, usual, memory.chroma, memory.pulse)
    tonal = tonal_cues.tonal_cues(strike, usual, memory.chroma)
    history.take_in(usual, strike)
    return strike.pitched, rows, pairs, echoes, rhythm, tonal


class OnsetCues:
    def __init__(self, keyboard: Keyboard) -> None:
        self._memory = OnsetMemory(
            keyboard.pitches,
            history.blank(),
            tonal_cues.memory(),
            rhythm_cues.PulseMemory.blank(),
            NoteMemory.blank(),
            Echoes.blank(),
        )

    def observe(self, pitched: list[Press], drums: list[Press], time: float) -> Cues:
        notes = np.array([(press.pitch, press.velocity, press.time - time) for press in pitched + drums], float)
        return Cues(*_observe(notes, len(pitched), time, self._memory))
