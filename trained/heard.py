"""Training material as the live listener would have heard it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from listener.events import Event
from listener.hearing import percepts
from listener.hearing.ear import Ear
from listener.hearing.percepts import Setting, Sung
from listener.melody import line
from listener.ppm.viewpoints import Tone
from listener.settings import Settings
from streams.files.piece import Piece
from streams.files.timeline import timeline
from trained import store
from trained.melodies import Polyphony, melodies_of


@dataclass
class Heard:
    voices: dict[str, list[Sung]] = field(default_factory=lambda: {"melody": [], "bass": []})
    pulses: list[percepts.Pulse] = field(default_factory=list)


def hear(timed: Iterable[tuple[float, Event]], settings: Settings | None = None) -> list[Heard]:
    """One for each stretch between long silences."""
    stretches = [Heard()]
    for percept in Ear(store.hearing(), settings or Settings()).perform(timed):
        if isinstance(percept, Sung):
            stretches[-1].voices[percept.voice].append(percept)
        elif isinstance(percept, percepts.Pulse):
            stretches[-1].pulses.append(percept)
        elif isinstance(percept, percepts.NewPiece):
            stretches.append(Heard())
    return [stretch for stretch in stretches if stretch.pulses or stretch.voices["melody"]]


def heard_melodies(piece: Piece) -> list[list[Sung]]:
    return [stretch.voices["melody"] for stretch in hear(timeline(piece)) if stretch.voices["melody"]]


def written_melodies(polyphony: Polyphony, piece: Piece) -> list[list[Sung]]:
    """Each voice, or the skyline, in the key that the score states or Krumhansl and Schmuckler's method finds."""
    return [
        [
            Sung("melody", tone.cpitch, time, None, Setting(tone.tonic + 12 * bool(tone.mode)))
            for tone, time in zip(melody.tones, melody.seconds, strict=True)
        ]
        for melody in melodies_of(piece, polyphony)
    ]


def tones_of(melodies: list[list[Sung]]) -> list[list[Tone]]:
    return list(map(line.tones, melodies))
