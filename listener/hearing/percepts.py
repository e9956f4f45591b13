"""What hearing passes on to the models."""

from typing import NamedTuple

import numpy as np

from listener.events import Place


class Sound(NamedTuple):
    pitch: int
    velocity: int
    channel: int
    drum: bool


class Sung(NamedTuple):
    """A note that belongs to a voice."""

    voice: str
    pitch: int
    time: float
    place: Place | None


class Pulse(NamedTuple):
    time: float
    position: int
    beats_per_bar: int
    tempo: float
    key: int
    heard: np.ndarray


class Change(NamedTuple):
    chord: int
    key: int
    since: float


class Silence(NamedTuple):
    since: float
    ic: float


class NewPiece(NamedTuple):
    cause: str


Percept = Sound | Sung | Pulse | Change | Silence | NewPiece
