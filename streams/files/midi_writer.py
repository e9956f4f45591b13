"""Timed events as a standard MIDI file."""

from collections.abc import Iterable
from typing import BinaryIO

import mido

from listener.events import Control, Event, Note

TICKS_PER_QUARTER, TICKS_PER_S = 5000, 10_000


def write_midi(out: BinaryIO, timed: Iterable[tuple[float, Event]]) -> None:
    """One track at MIDI's default tempo, to a tenth of a millisecond. Only notes and controllers have a MIDI form."""
    track, written = mido.MidiTrack(), 0
    for time, event in timed:
        delta = round(time * TICKS_PER_S) - written
        if isinstance(event, Note):
            track.append(
                mido.Message(
                    "note_on", note=event.pitch, velocity=event.velocity, channel=event.channel - 1, time=delta
                )
            )
        elif isinstance(event, Control):
            track.append(
                mido.Message(
                    "control_change", control=event.number, value=event.value, channel=event.channel - 1, time=delta
                )
            )
        else:
            continue
        written += delta
    mido.MidiFile(type=0, ticks_per_beat=TICKS_PER_QUARTER, tracks=[track]).save(file=out)
