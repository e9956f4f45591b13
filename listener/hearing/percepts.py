"""What hearing passes on to the models."""

from typing import NamedTuple

import numpy as np

from listener.events import Place


class Sound(NamedTuple):
    pitch: int
    velocity: int
    channel: int
    drum: bool
    cents: float | None = None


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


class Belief(NamedTuple):
    confidence: float = 1.0
    """The chance that the note belongs to the voice."""
    continuity: float = 1.0
    """The chance that it does, that the note before did too, and that none was missed between them."""
    cues: tuple[float, ...] = ()
    """What the network read, for training. A note that nobody could doubt has none."""
    trust: float = 1.0
    """The share of its surprise that is felt: less in a passage that repeats, or if it may not have been played at all."""


CERTAIN = Belief()


class VoiceNote(NamedTuple):
    """A note that belongs to a voice."""

    voice: str
    pitch: int
    time: float
    place: Place | None
    context: MusicalContext
    belief: Belief = CERTAIN
    late: float = 0.0
    """How long before `time` it began, if it was detected in sound."""


class Attack(NamedTuple):
    """All that was struck in one onset, in any voice."""

    time: float
    pitches: dict[int, int]
    """Each one's velocity, from the top down. The notes of a stated chord have 0."""
    drums: dict[int, int]
    place: Place | None
    key: int
    confidences: dict[int, float]
    """For each pitch that may not have been played at all, the chance that it was."""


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
    bass: int = -1
    """The lowest pitch that sounds, if any does."""


class Silence(NamedTuple):
    since: float
    ic: float
    held: bool
    """Whether notes still ring."""


class LastingSilence(NamedTuple):
    """A silence that was noticed has gone on."""

    since: float


class NewPiece(NamedTuple):
    cause: str


Percept = Sound | VoiceNote | Attack | Pulse | Change | Silence | LastingSilence | NewPiece
