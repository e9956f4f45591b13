"""Viewpoints: ways of seeing a note, under IDyOM's names. To add one, add a line to VIEWPOINTS."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from listener.theory import MAJOR_SCALE, QUALITIES, seen_from

MINOR_MODE = 9


class Tone(NamedTuple):
    """One event of a sequence. Times are ticks, 24 to a quarter note; the other fields are IDyOM's."""

    cpitch: int = 0
    onset: int = 0
    bioi: int = 0
    dur: int = 0
    tonic: int = 0
    mode: int = 0
    barlength: int = 96
    pulses: int = 4
    phrase: int = 0
    other: int | None = None
    """The pitch sounding in the other voice."""
    sonority: int = 0
    """The Forte class of everything sounding, as 100 * cardinality + number."""
    chord: int = 0
    """12 * quality + root."""

    @property
    def on_tactus(self) -> bool:
        return self.onset * self.pulses % self.barlength == 0


@dataclass(slots=True)
class Past:
    """The earlier tones that viewpoints refer to."""

    previous: Tone | None = None
    first: Tone | None = None
    phrase_opening: Tone | None = None
    on_tactus: Tone | None = None

    def add(self, tone: Tone) -> None:
        self.previous = tone
        self.first = self.first or tone
        if tone.phrase == 1:
            self.phrase_opening = tone
        if tone.on_tactus:
            self.on_tactus = tone


class Viewpoint(NamedTuple):
    made_from: str
    """The attribute whose every value is tried. For `onset`, the values are gaps since the previous onset."""
    anchor: Callable[[Past, Tone], Any]
    """What the value is measured against, or None where the viewpoint is undefined."""
    value: Callable[[int, Any], int]
    live: bool = True
    """Whether it is known as soon as a key goes down."""


def _always(past: Past, tone: Tone) -> int:
    return 0


def _pitch(tone: Tone | None) -> int | None:
    return tone.cpitch if tone else None


def _previous_pitch(past: Past, tone: Tone) -> int | None:
    return _pitch(past.previous)


def _place_in_bar(past: Past, tone: Tone) -> tuple[int, int]:
    return (tone.onset - tone.bioi) % tone.barlength, tone.barlength


def _minus(value: int, anchor: int) -> int:
    return value - anchor


def _degree(value: int, anchor: int) -> int:
    return (value - anchor) % 12


def _ratio(value: int, anchor: int) -> int:
    """An exact fraction, as one integer."""
    common = math.gcd(value, anchor)
    return (value // common << 24) + anchor // common


def _triad_seen_from(chord: int, anchor: int) -> int:
    return seen_from(12 * QUALITIES[chord // 12].triad + chord % 12, anchor)


# fmt: off
VIEWPOINTS = {
    "cpitch": Viewpoint("cpitch", _always, _minus),
    "cpitch-class": Viewpoint("cpitch", _always, _degree),
    "cpint": Viewpoint("cpitch", _previous_pitch, _minus),
    "cpint-size": Viewpoint("cpitch", _previous_pitch, lambda pitch, before: abs(pitch - before)),
    "cpcint": Viewpoint("cpitch", _previous_pitch, _degree),
    "contour": Viewpoint("cpitch", _previous_pitch, lambda pitch, before: (pitch > before) - (pitch < before)),
    "cpintfip": Viewpoint("cpitch", lambda past, tone: _pitch(past.first), _minus),
    "cpintfref": Viewpoint("cpitch", lambda past, tone: tone.tonic, _degree),
    "inscale": Viewpoint("cpitch", lambda past, tone: tone.tonic - tone.mode,
                         lambda pitch, major_tonic: _degree(pitch, major_tonic) in MAJOR_SCALE),
    "cpintfiph": Viewpoint("cpitch", lambda past, tone: None if tone.phrase == 1 else _pitch(past.phrase_opening),
                           _minus, live=False),
    "thrfiph": Viewpoint("cpitch", lambda past, tone: _pitch(past.phrase_opening) if tone.phrase == 1 else None,
                         _minus, live=False),
    "thrtactus": Viewpoint("cpitch", lambda past, tone: _pitch(past.on_tactus) if tone.on_tactus else None,
                           _minus, live=False),
    "cpint-other": Viewpoint("cpitch", lambda past, tone: tone.other, _minus, live=False),
    "dur": Viewpoint("dur", _always, _minus, live=False),
    "dur-ratio": Viewpoint("dur", lambda past, tone: (past.previous and past.previous.dur) or None, _ratio, live=False),
    "bioi": Viewpoint("bioi", _always, _minus),
    "onset": Viewpoint("onset", lambda past, tone: tone.bioi - tone.onset, _minus, live=False),
    "ioi": Viewpoint("onset", lambda past, tone: 0 if past.previous else None, _minus),
    "ioi-ratio": Viewpoint("onset", lambda past, tone: (past.previous and past.previous.bioi) or None, _ratio),
    "posinbar": Viewpoint("onset", _place_in_bar, lambda gap, bar: (bar[0] + gap) % bar[1], live=False),
    "fib": Viewpoint("onset", _place_in_bar, lambda gap, bar: (bar[0] + gap) % bar[1] == 0, live=False),
    "fiph": Viewpoint("phrase", _always, lambda phrase, _: phrase == 1, live=False),
    "liph": Viewpoint("phrase", _always, lambda phrase, _: phrase == -1, live=False),
    "mode": Viewpoint("mode", _always, _minus),
    "sonority": Viewpoint("sonority", _always, _minus, live=False),
    "chord": Viewpoint("chord", _always, _minus),
    "chord-degree": Viewpoint("chord", lambda past, tone: tone.tonic, seen_from),
    "chord-interval": Viewpoint("chord", lambda past, tone: past.previous and past.previous.chord % 12, seen_from),
    "triad": Viewpoint("chord", _always, _triad_seen_from),
    "triad-degree": Viewpoint("chord", lambda past, tone: tone.tonic, _triad_seen_from),
    "triad-interval": Viewpoint("chord", lambda past, tone: past.previous and past.previous.chord % 12, _triad_seen_from),
}
# fmt: on


def field_of(attribute: str) -> int:
    """Where a tone keeps the value that is tried for this attribute."""
    return Tone._fields.index("bioi" if attribute == "onset" else attribute)
