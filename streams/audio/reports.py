"""What the service asks of a process that listens to sound, and what that process says back, a line at a time."""

import msgspec

from listener.events import Note
from streams.audio.meter import State

BYTES_PER_SAMPLE = 2


class Job(msgspec.Struct):
    transcriber: str
    """The function that makes one, as module:name."""
    instrument: str
    device: str | None = None
    """The sound card to open. With none, 16-bit samples come on standard input, at `rate`."""
    rate: int = 0


class Ready(msgspec.Struct, tag=True):
    device: str


class Fault(msgspec.Struct, tag=True):
    cause: str


class Loudness(msgspec.Struct, tag=True):
    peak_db: float
    state: State


class Detected(msgspec.Struct, tag=True):
    notes: list[tuple[float, Note]]
    """Each with the `time.perf_counter` at which it began or ended. All processes share that clock."""


Report = Ready | Fault | Loudness | Detected
