"""Training material as the live listener would have heard it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from listener.deadlines import perform
from listener.events import Event
from listener.hearing import percepts
from listener.hearing.ear import Ear
from listener.hearing.percepts import VoiceNote
from listener.settings import Settings
from streams.files.piece import Piece
from streams.files.timeline import timeline
from trained.store import catalogue


@dataclass
class Heard:
    voices: dict[str, list[VoiceNote]] = field(default_factory=lambda: {"melody": [], "bass": []})
    pulses: list[percepts.Pulse] = field(default_factory=list)


def hear(timed: Iterable[tuple[float, Event]], settings: Settings | None = None) -> list[Heard]:
    """One for each stretch between long silences."""
    stretches = [Heard()]
    for percept in perform(Ear(catalogue.hearing(), settings or Settings()), timed):
        if isinstance(percept, VoiceNote):
            stretches[-1].voices[percept.voice].append(percept)
        elif isinstance(percept, percepts.Pulse):
            stretches[-1].pulses.append(percept)
        elif isinstance(percept, percepts.NewPiece):
            stretches.append(Heard())
    return [stretch for stretch in stretches if stretch.pulses or stretch.voices["melody"]]


def heard_melodies(piece: Piece) -> list[list[VoiceNote]]:
    return [stretch.voices["melody"] for stretch in hear(timeline(piece)) if stretch.voices["melody"]]
