"""Events moved by some semitones, for a sender that counts its octaves or keys otherwise."""

import re

from msgspec.structs import replace

from listener import events
from listener.spelling import C_MAJOR, class_name
from listener.theory import pitch_class

ROOT_AND_BASS = re.compile(r"(?P<root>[A-Ga-g][#b♯♭]?):?(?P<quality>[^/]*)(?:/(?P<bass>.+))?")


def transposed(event: events.Event, semitones: int) -> events.Event:
    """Raises InputError if a pitch would leave MIDI's range."""
    if not semitones:
        return event
    if isinstance(event, events.Note):
        return replace(event, pitch=events.whole("the transposed pitch", event.pitch + semitones, 0, 127))
    if isinstance(event, events.Chord):
        name = event.name and _symbol(event.name, semitones)
        return events.Chord([pitch + semitones for pitch in event.pitches], name)
    if isinstance(event, events.Key) and event.tonic is not None:
        return events.Key((int(event.tonic) + semitones) % 12, event.mode)
    return event


def _symbol(name: str, semitones: int) -> str:
    def moved(letter: str) -> str:
        return class_name(pitch_class(letter) + semitones, C_MAJOR)

    parts = ROOT_AND_BASS.fullmatch(re.sub(r"[\s(),]", "", name))
    assert parts  # The event has checked its name.
    # Without a colon, Eb#9 a semitone higher would be read as a ninth on E sharp.
    colon = ":" if parts["quality"].startswith(tuple("#b♯♭")) else ""
    return moved(parts["root"]) + colon + parts["quality"] + (f"/{moved(parts['bass'])}" if parts["bass"] else "")
