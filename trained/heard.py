"""Training material as the live listener would have heard it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from listener.hearing import percepts
from listener.hearing.ear import Ear
from listener.melody import line
from listener.ppm.viewpoints import Tone
from listener.settings import Settings
from streams.files.piece import Piece
from streams.files.timeline import timeline
from trained import store
from trained.melodies import Polyphony, melodies_of


class Struck(NamedTuple):
    pitch: int
    time: float
    key: int
    """The key as it was heard when this note was being expected."""


@dataclass
class Heard:
    voices: dict[str, list[Struck]] = field(default_factory=lambda: {"melody": [], "bass": []})
    pulses: list[percepts.Pulse] = field(default_factory=list)
    changes: list[percepts.Change] = field(default_factory=list)


def hear(piece: Piece, settings: Settings | None = None) -> list[Heard]:
    """One for each stretch between long silences."""
    ear, stretches = Ear(store.hearing(), settings or Settings()), [Heard()]
    keys: dict[str, int] = {}
    for percept in ear.perform(timeline(piece)):
        if isinstance(percept, percepts.Sung):
            stretches[-1].voices[percept.voice].append(
                Struck(percept.pitch, percept.time, keys.get(percept.voice, ear.key))
            )
            keys[percept.voice] = ear.key
        elif isinstance(percept, percepts.Pulse):
            stretches[-1].pulses.append(percept)
        elif isinstance(percept, percepts.Change):
            stretches[-1].changes.append(percept)
        elif isinstance(percept, percepts.NewPiece):
            stretches.append(Heard())
            keys.clear()
    return [stretch for stretch in stretches if stretch.pulses or stretch.voices["melody"]]


def heard_melodies(piece: Piece) -> list[list[Struck]]:
    return [stretch.voices["melody"] for stretch in hear(piece) if stretch.voices["melody"]]


def written_melodies(polyphony: Polyphony, piece: Piece) -> list[list[Struck]]:
    """Each voice, or the skyline, in the key that the score states or Krumhansl and Schmuckler's method finds."""
    return [
        [
            Struck(tone.cpitch, time, tone.tonic + 12 * bool(tone.mode))
            for tone, time in zip(melody.tones, melody.seconds, strict=True)
        ]
        for melody in melodies_of(piece, polyphony)
    ]


def tones_of(melodies: list[list[Struck]]) -> list[list[Tone]]:
    return [line.tones(melody) for melody in melodies]
