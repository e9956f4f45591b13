"""What a listener can be told. Each event checks its values as it is made, so nothing bad gets past the door."""

import math
import numbers
import re
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from listener.errors import InputError
from listener.theory import pitch_class, voicing

DEFAULT_VELOCITY = 80
MAX_BEATS_PER_BAR = 255
LAST_SIXTEENTH = 16383
MAX_TITLE_LENGTH = 200
MAX_LATE_S, MAX_CENTS = 1, 200
SWITCH_WORDS = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}


def within(name: str, value: Any, low: int, high: int) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= value <= high:  # type: ignore[operator]
        raise InputError(f"{name} must be a number from {low} to {high}, not {value!r:.40}")
    return float(value)


def whole(name: str, value: Any, low: int, high: int) -> int:
    """A number within its range, rounded to the nearest whole one, halves upwards."""
    if type(value) is int and low <= value <= high:
        return value
    return math.floor(within(name, value, low, high) + 0.5)


def switch(name: str, value: Any) -> bool:
    value = SWITCH_WORDS.get(value.strip().lower(), value) if isinstance(value, str) else value
    if value not in (0, 1):
        raise InputError(f"{name} must be true or false, on or off, or 1 or 0, not {value!r:.40}")
    return bool(value)


class Place(NamedTuple):
    """Where a note stands in a score."""

    part: str
    bar: int
    beat: float


class Tagged(Struct, tag_field="type", tag=str.lower, omit_defaults=True):
    pass


class Owned(Tagged, kw_only=True):
    sender: str = ""
    """Each sender has its own keys, pedals and clock. The service names them; a file has only one."""


class Note(Owned):
    """A key goes down, or up if the velocity is 0."""

    pitch: int
    velocity: int = DEFAULT_VELOCITY
    channel: int = 1
    part: int = 0
    """Tells apart a file's tracks that share a channel."""
    releases: bool = False
    """The sender promises a release, as MIDI does. Otherwise the listener waits to see whether it sends any."""
    place: Place | None = None
    drum: bool | None = None
    """Whether the sender has declared this channel to be drums. If it has not said, `drum_channels` decides."""
    late: float = 0.0
    """For a note that was detected in sound: the seconds since it began, or since it ended."""
    confidence: float = 1.0
    """The chance that it was really played."""
    cents: float | None = None
    """How far its measured pitch lies from `pitch`, with A at 440 Hz."""

    def __post_init__(self) -> None:
        self.pitch = whole("pitch", self.pitch, 0, 127)
        if isinstance(self.velocity, float) and 0 < self.velocity <= 1:
            self.velocity = max(1, round(self.velocity * 127))
        self.velocity = whole("velocity", self.velocity, 0, 127)
        self.channel = whole("channel", self.channel, 1, 16)
        self.part = whole("part", self.part, 0, 32767)
        self.releases = bool(self.releases)
        self.drum = None if self.drum is None else bool(self.drum)
        if (self.late, self.confidence, self.cents) != (0, 1, None):
            self.late = within("late", self.late, 0, MAX_LATE_S)
            self.confidence = within("confidence", self.confidence, 0, 1)
            self.cents = None if self.cents is None else within("cents", self.cents, -MAX_CENTS, MAX_CENTS)
        else:  # They may have been given as whole numbers, or as true and false.
            self.late, self.confidence = 0.0, 1.0


class Chord(Tagged):
    """Harmony, given as pitches or by name. It holds until the next chord; one with no pitches is a rest."""

    pitches: list[int] = []
    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | None):
            raise InputError(f"a chord's name must be text such as Am7, not {self.name!r:.40}")
        if not isinstance(self.pitches, list | tuple) or len(self.pitches) > 128:
            raise InputError("pitches must be a list of at most 128 numbers")
        named = [] if self.name is None else voicing(self.name)
        self.pitches = sorted({whole("pitch", pitch, 0, 127) for pitch in self.pitches or named})


class Beat(Owned):
    """A beat falls now. While beats are given, the listener does not track its own."""

    position: int | None = None
    """1 is the downbeat."""
    beats_per_bar: int | None = None
    written_length: float | None = None
    """In seconds. It marks a beat from a MIDI file's bars, which is believed only while the notes fit them."""

    def __post_init__(self) -> None:
        if self.position is not None:
            self.position = whole("position", self.position, 1, MAX_BEATS_PER_BAR)
        if self.beats_per_bar is not None:
            self.beats_per_bar = whole("beats_per_bar", self.beats_per_bar, 1, MAX_BEATS_PER_BAR)
        if self.written_length is not None:
            self.written_length = within("written_length", self.written_length, 0, 1_000_000)


class Key(Tagged):
    """Fixes the key of this piece or, before its first note, of the next. With no tonic, the listener finds the key."""

    tonic: int | str | None = None
    mode: str = "major"

    def __post_init__(self) -> None:
        if isinstance(self.tonic, str) and len(words := self.tonic.split()) == 2:
            self.tonic, self.mode = words
        if isinstance(self.tonic, str):
            self.tonic = None if self.tonic.lower() == "auto" else pitch_class(self.tonic)
        elif self.tonic is not None:
            self.tonic = whole("tonic", self.tonic, 0, 127) % 12
        mode = {"major": "major", "maj": "major", "minor": "minor", "min": "minor"}.get(str(self.mode).lower())
        if mode is None:
            raise InputError(f"mode must be major or minor, not {self.mode!r:.40}")
        self.mode = mode

    @classmethod
    def numbered(cls, number: int | None) -> "Key":
        return cls() if number is None else cls(number % 12, "minor" if number >= 12 else "major")

    @property
    def number(self) -> int | None:
        return None if self.tonic is None else int(self.tonic) + 12 * (self.mode == "minor")


class Control(Owned):
    """A MIDI controller. The pedals, the all-off messages and MPE's set-up are heeded."""

    number: int
    value: int
    channel: int = 1

    def __post_init__(self) -> None:
        self.number = whole("number", self.number, 0, 127)
        self.value = whole("value", self.value, 0, 127)
        self.channel = whole("channel", self.channel, 1, 16)


class Clock(Owned):
    """MIDI clock: 24 ticks to a beat."""

    signal: Literal["tick", "start", "continue", "stop", "position"] = "tick"
    sixteenths: int = 0

    def __post_init__(self) -> None:
        if self.signal not in ("tick", "start", "continue", "stop", "position"):
            raise InputError(f"signal must be tick, start, continue, stop or position, not {self.signal!r:.40}")
        self.sixteenths = whole("sixteenths", self.sixteenths, 0, LAST_SIXTEENTH)


class Lead(Tagged):
    """Names the channel, or the part of a file, that has the melody. With neither, the listener finds it."""

    channel: int | None = None
    part: int | None = None

    def __post_init__(self) -> None:
        freed = self.channel is None or str(self.channel).lower() == "auto"
        self.channel = None if freed else whole("channel", self.channel, 1, 16)
        self.part = None if self.part is None else whole("part", self.part, 0, 32767)


class Learn(Tagged):
    """Turns long-term learning on or off."""

    on: bool

    def __post_init__(self) -> None:
        self.on = switch("on", self.on)


class Record(Tagged):
    """Turns a service's recording of performances on or off."""

    on: bool

    def __post_init__(self) -> None:
        self.on = switch("on", self.on)


class Title(Tagged):
    """Names this piece or, before its first note, the next. With no name, it has none."""

    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | None) or len(self.name or "") > MAX_TITLE_LENGTH:
            raise InputError(f"a title is text of at most {MAX_TITLE_LENGTH} characters, not {self.name!r:.40}")
        # It is shown in terminals and on one line, so control codes and line ends become spaces.
        self.name = re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", self.name or "").strip() or None

    @classmethod
    def shortened(cls, name: str) -> "Title":
        return cls(name[:MAX_TITLE_LENGTH])


class Stop(Tagged):
    """Stops the file that a service is playing."""


class Reset(Tagged):
    """A new piece starts."""


class Panic(Tagged):
    """Lets go of every key and pedal."""


class Leave(Owned):
    """A sender has gone, and its keys, pedals and clock go with it."""


Event = Note | Chord | Beat | Key | Control | Clock | Lead | Learn | Record | Title | Stop | Reset | Panic | Leave
