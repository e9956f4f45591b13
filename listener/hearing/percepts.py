"""What hearing passes on to the models."""

from typing import NamedTuple

import numpy as np

from listener.events import Place


class Sound(NamedTuple):
    pitch: int
    velocity: int
    channel: int
    drum: bool


class MusicalContext(NamedTuple):
    """Key, chord and meter as they had been heard when a note came."""

    key: int
    chord: int = -1
    beats: float = 0.0
    """Since the downbeat."""
    beats_per_bar: int = 0
    """0 if there is no beat."""
    period: float = 0.5
    given: bool = False


class VoiceNote(NamedTuple):
    """A note that belongs to a voice."""

    voice: str
    pitch: int
    time: float
    place: Place | None
    context: MusicalContext


class Pulse(NamedTuple):
    time: float
    position: int
    beats_per_bar: int
    tempo: float
    key: int
    heard: np.ndarray
    earlier: np.ndarray
    """How likely each pitch class is to have been in the harmony just before this beat."""
    earlier_key: int
    tracked: bool


class Change(NamedTuple):
    chord: int
    key: int
    since: float


class Silence(NamedTuple):
    since: float
    ic: float


class NewPiece(NamedTuple):
    cause: str


Percept = Sound | VoiceNote | Pulse | Change | Silence | NewPiece
