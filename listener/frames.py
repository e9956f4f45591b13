"""What a listener says: the one definition of the wire format.

Information is in bits and time in seconds on the stream's clock. Pitch 60 is C4; pitch classes are 0-11 from C.
"""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from listener.errors import InputError, nearest

PROTOCOL = 1


class Base(Struct, tag_field="type", tag=str.lower, omit_defaults=True, kw_only=True, gc=False):
    seq: int
    time: float
    at: float
    listener: str | None = None
    piece: str | None = None

    @property
    def type(self) -> str:
        return self.__struct_config__.tag  # type: ignore[return-value]


class Expect(Base, kw_only=True):
    """The next note of a voice: 128 pitch probabilities, and 48 for the wait until it, where bin k is 2^(k/6)/32 s.

    `gain` is how far the note before moved the counting models.
    """

    voice: str
    pitch: list[float]
    entropy: float
    onset: list[float]
    gain: float


class Note(Base, kw_only=True):
    """A melody or bass note, and how far it was from what was expected."""

    voice: str
    pitch: int
    ic: float
    entropy: float
    ic_stm: float
    ic_ltm: float
    ic_time: float
    surprise: float
    confidence: float | None = None
    """Left out only of recordings that were made before there was one."""
    part: str | None = None
    bar: int | None = None
    beat: float | None = None


class Sound(Base, kw_only=True):
    """Any note starts, or stops sounding (velocity 0).

    From audio, `cents` is how far the measured pitch lies from `pitch`, with A at 440 Hz.
    """

    pitch: int
    velocity: int
    channel: int
    drum: bool = False
    cents: float | None = None


class Level(Base, kw_only=True):
    """How loud a live audio input is, five times a second. `peak` is in decibels from full scale, down to -100."""

    source: str
    peak: float
    state: Literal["good", "quiet", "clipping"]


class Key(Struct, frozen=True):
    tonic: int
    mode: Literal["major", "minor"]

    @property
    def number(self) -> int:
        return self.tonic + 12 * (self.mode == "minor")


class Beat(Base, kw_only=True):
    """A beat, with the harmony that the Jordan net expected on it and the harmony that was heard."""

    position: int
    meter: dict[str, list[float]]
    tempo: float
    key: Key
    expected: list[float]
    heard: list[float]
    next: list[float]
    dre: float
    strength: float
    specificity: float
    state: Literal["specific", "ambiguous", "vague"]
    cross_entropy: float
    cosine: float
    disagreement: float
    ahead: list[list[float]]


class Hindsight(Base, kw_only=True):
    """What the harmonic surprise on the beat at `since` turned out to be, at most two bars later.

    `key` is the one that the Jordan net goes on in. `dre` is that beat's as it was sent, and `dre_now` as it is re-read.
    """

    since: float
    reading: Literal["passing", "modulation", "new meter"]
    key: Key
    dre: float
    dre_now: float


class Guess(Struct, frozen=True):
    name: str
    roman: str
    root: int
    quality: str
    probability: float
    bass: int | None = None
    """The pitch class that is likeliest beneath it."""


class Chord(Base, kw_only=True):
    """The harmony has changed. It began at `since`."""

    since: float
    root: int
    quality: str
    name: str
    roman: str
    key: Key
    ic: float
    entropy: float
    next: list[Guess]
    bass: int | None = None
    """The pitch class of the lowest note that sounds, if any does."""
    ic_bass: float | None = None
    """That bass's information, once the chord is known; `ic` is the chord's in any inversion. A first chord has none."""


class Silence(Base, kw_only=True):
    """An expected onset has not come. `ic` is that of so long a wait; the music stopped at `since`."""

    since: float
    ic: float


class Parts(Struct, frozen=True):
    """The bits that are felt of each cause."""

    pitch: float
    harmony: float
    loudness: float
    timing: float
    silence: float


class Moment(Base, kw_only=True):
    """An onset in any voice, or a silence, and how surprising it was to someone who hears the piece for the first time.

    `cause` is the largest of `parts`, and `ic` its information as the model gave it. `why` puts a high surprise in words.
    """

    pitches: list[int]
    ic: float
    surprise: float
    parts: Parts
    cause: Literal["pitch", "harmony", "loudness", "timing", "silence"]
    why: str | None = None
    bar: int | None = None
    beat: float | None = None


class Reset(Base, kw_only=True):
    """A new piece starts."""

    cause: str


class Trigger(Base, kw_only=True):
    """A configured threshold was crossed."""

    name: str
    value: float


class Status(Base, kw_only=True):
    """An input, an output or the recording has changed state."""

    source: str
    ok: bool
    cause: str


class Controls(Base, kw_only=True):
    """The operator's controls, as they are in force. It is sent on connecting, and whenever one changes.

    `key` and `melody_channel` are null while the listener finds them. `recording` is false while it is turned off, and
    also while it is on but cannot be done, when `recording_fault` says why. `playing` is the title of the file that the
    service is playing, and `title` that of the piece.
    """

    key: Key | None
    learning: bool
    melody_channel: int | None
    recording: bool
    recording_fault: str | None
    playing: str | None
    title: str | None


class Error(Base, kw_only=True):
    """An input was refused."""

    source: str
    cause: str


class Hello(Base, kw_only=True):
    """The first message on a connection. `zero` is the Unix time at which the stream's clock read 0."""

    protocol: int
    version: str
    zero: float
    listeners: list[str]
    models: dict[str, Any]
    settings: dict[str, Any]
    control: bool
    statuses: list[Status]
    piece_began: float | None = None
    """The time of the first note of the piece that is being played, if one is."""


class Pong(Base, kw_only=True):
    """The answer to {"type": "ping"}, sent to that client alone."""


Frame = (
    Hello
    | Pong
    | Expect
    | Note
    | Sound
    | Beat
    | Chord
    | Silence
    | Moment
    | Hindsight
    | Reset
    | Trigger
    | Controls
    | Status
    | Error
    | Level
)
TYPES: dict[str, type[Base]] = {kind.__name__.lower(): kind for kind in Frame.__args__}


def types_named(names: str) -> list[type[Base]]:
    """The types in a comma-separated list; an empty one means all."""
    wanted = [name for name in names.lower().replace(" ", "").split(",") if name]
    for name in wanted:
        if name not in TYPES:
            raise InputError(f"unknown frame type {name[:40]!r}{nearest(name[:40], TYPES)}")
    return [TYPES[name] for name in wanted or TYPES]


def schema() -> dict[str, Any]:
    """The JSON Schema of a frame."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Frame"} | msgspec.json.schema(Frame)


class Stamps:
    """Numbers frames, apart for each type and listener."""

    def __init__(self) -> None:
        self._counts: dict[tuple[type, str | None], int] = {}

    def next(self, kind: type, listener: str | None = None) -> int:
        seq = self._counts.get((kind, listener), 0)
        self._counts[kind, listener] = seq + 1
        return seq
