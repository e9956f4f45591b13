"""A past performance, read back from the journal."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from listener import events, frames
from listener.deadlines import falling_due
from listener.hearing.keyboard import Keyboard
from listener.settings import Settings
from streams.state.journal import Journal, Performance


class Recording(NamedTuple):
    """Times are on the stream's clock, as they were broadcast."""

    performance: Performance
    events: list[tuple[float, events.Event]]
    frames: list[frames.Frame]


def read(journal: Journal, performance: Performance) -> Recording:
    recording = Recording(performance, [], [])
    for line in journal.lines(performance.id):
        if isinstance(line, list):
            recording.events.append(msgspec.convert(line, tuple[float, events.Event]))
        else:
            recording.frames.append(msgspec.convert(line, frames.Frame))
    return recording


def key_presses(recording: Recording) -> Iterator[tuple[float, events.Note | events.Control]]:
    """From the first note on, with stated chords as notes, and a release for each note that never had one."""
    last_start, keyboard = recording.performance.start, Keyboard(Settings(pedal=False))
    for time, event in [*recording.events, (recording.performance.end + 0.5, events.Panic())]:
        time = last_start = max(time, last_start)
        for due in falling_due(lambda: keyboard.expiry, time):
            yield from (
                (due - recording.performance.start, events.Note(*sound[:3])) for sound in list(keyboard.expire(due))
            )
        if isinstance(event, events.Control):
            yield time - recording.performance.start, event
        yield from (
            (time - recording.performance.start, events.Note(*sound[:3])) for sound in keyboard.hear(event, time)
        )
