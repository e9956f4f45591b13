"""Past performances, read back from the journal. This can be done beside a running service, from any thread."""

import heapq
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from listener import events, frames
from listener.deadlines import falling_due
from listener.errors import InputError
from listener.hearing.detected import earlier
from listener.hearing.keyboard import SOSTENUTO, SUSTAIN, USUAL_DRUM_CHANNEL, Keyboard
from listener.hearing.percepts import Sound
from listener.settings import Settings
from streams.state.journal import Journal, Performance, opened

UNRECORDED = (frames.Hello, frames.Pong, frames.Expect, frames.Sound, frames.Status, frames.Error, frames.Level)
RECORDED = tuple(kind for kind in frames.TYPES.values() if kind not in UNRECORDED)
"""The frames that are journalled and exported. A new type is among them unless it is named above."""
TIMES = ("time", "at", "since")
KEYBOARD_SETTINGS = ("pedal", "drum_channels", "mpe")
STRAY_NOTES = 2

Pedal = tuple[str, int, int]
"""Its sender, controller and channel."""


class Recording(NamedTuple):
    """Times are on the stream's clock, as they were broadcast."""

    performance: Performance
    events: list[tuple[float, events.Event]]
    frames: list[frames.Frame]


def is_stray(performance: Performance) -> bool:
    """A key that was brushed, and nothing more."""
    return performance.notes <= STRAY_NOTES and not performance.title


def listed(folder: Path, with_strays: bool = False) -> list[Performance]:
    """Oldest first."""
    with opened(folder) as journal:
        return [performance for performance in journal.performances() if with_strays or not is_stray(performance)]


def load(folder: Path, name: str) -> Recording:
    with opened(folder) as journal:
        return read(journal, find(journal, name))


def find(journal: Journal, name: str) -> Performance:
    """By its number, or as `last`, which is a stray note only if there is nothing else."""
    performances = journal.performances()
    if name.lower() == "last":
        found = [performance for performance in performances if not is_stray(performance)] or performances
    else:
        found = [performance for performance in performances if str(performance.id) == name]
    if not found:
        raise InputError(f"there is no performance {name!r}; `listener export` lists them")
    return found[-1]


def was_deleted(journal: Journal, name: str) -> bool:
    return name.isascii() and name.isdigit() and len(name) < 18 and journal.traces(int(name)) is not None


def read(journal: Journal, performance: Performance) -> Recording:
    recording = Recording(performance, [], [])
    for line in journal.lines(performance.id):
        if isinstance(line, list):
            recording.events.append(msgspec.convert(line, tuple[float, events.Event]))
        else:
            recording.frames.append(msgspec.convert(line, frames.Frame))
    return recording


def piece_frames(recording: Recording) -> Iterator[frames.Frame]:
    """The frames with their piece's name, and on its own clock, which reads 0 at the first note."""
    performance = recording.performance
    piece = performance.title or f"performance {performance.id}"
    for frame in recording.frames:
        changes: dict[str, Any] = {
            name: max(round(getattr(frame, name) - performance.start, 6), 0.0) for name in TIMES if hasattr(frame, name)
        }
        if isinstance(frame, frames.Hello):
            changes |= {"zero": frame.zero + performance.start, "piece_began": None}
        yield msgspec.structs.replace(frame, piece=piece, **changes)


def key_presses(recording: Recording) -> Iterator[tuple[float, events.Note | events.Control]]:
    """From the first note on, with stated chords as notes, and a release for each note that never had one."""
    time = 0.0
    for happened, _, played in _played_again(recording, Settings(pedal=False)):
        time = max(time, happened)  # A note from audio is older than what other inputs sent just before it.
        yield time, _note_of(played) if isinstance(played, Sound) else played


def with_sounds(recording: Recording) -> list[frames.Frame]:
    """`piece_frames`, and among them the `sound` frames, which are not kept but made again from the events."""
    said = list(piece_frames(recording))
    told = next((frame.settings for frame in said if isinstance(frame, frames.Hello)), {})
    settings = msgspec.convert({name: told[name] for name in KEYBOARD_SETTINGS if name in told}, Settings)
    ended = next((frame.time for frame in said if isinstance(frame, frames.Reset)), math.inf)
    sounds: list[frames.Frame] = []
    for time, at, sound in _played_again(recording, settings):
        if isinstance(sound, Sound):
            time, at = round(min(time, ended), 6), round(min(at, ended), 6)
            sounds.append(frames.Sound(seq=len(sounds), time=time, at=at, piece=said[0].piece, **sound._asdict()))
    return [*said[:1], *heapq.merge(sounds, said[1:], key=lambda frame: frame.at)]


def _played_again(recording: Recording, settings: Settings) -> Iterator[tuple[float, float, Sound | events.Control]]:
    """When each happened, and when it was heard."""
    start = latest = recording.performance.start
    keyboard, pedals = Keyboard(settings), set[Pedal]()
    for time, event in [*recording.events, (recording.performance.end + 0.5, events.Panic())]:
        time = latest = max(time, latest)
        for due in falling_due(lambda: keyboard.expiry, time):
            yield from ((due - start, due - start, sound) for sound in list(keyboard.expire(due)))
        yield from ((time - start, time - start, control) for control in _controls(event, pedals))
        late = event.late if isinstance(event, events.Note) else 0.0
        yield from ((earlier(time - start, late), time - start, sound) for sound in keyboard.hear(event, time))


def _note_of(sound: Sound) -> events.Note:
    """Drums that a sender declared go where every reader of MIDI looks for them."""
    return events.Note(sound.pitch, sound.velocity, USUAL_DRUM_CHANNEL if sound.drum else sound.channel)


def _controls(event: events.Event, pedals: set[Pedal]) -> list[events.Control]:
    """A file has no senders to leave, so the pedals that go with one are lifted. `pedals` holds those that are down."""
    if isinstance(event, events.Control):
        pedal = event.sender, event.number, event.channel
        if event.number in (SUSTAIN, SOSTENUTO) and event.value >= 64:
            pedals.add(pedal)
        else:
            pedals.discard(pedal)
        return [event]
    if not isinstance(event, events.Leave | events.Panic):
        return []
    lifted = sorted(pedal for pedal in pedals if isinstance(event, events.Panic) or pedal[0] == event.sender)
    pedals.difference_update(lifted)
    return [events.Control(number, 0, channel) for _, number, channel in lifted]
