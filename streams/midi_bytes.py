"""A MIDI byte stream as events. mido's parser loses notes under running status and around clock bytes."""

from collections.abc import Iterable
from typing import Any

from listener.events import Clock, Control, Event, Note, Panic
from streams.midi_drums import CONTROL, EXCLUSIVE, PROGRAM, DrumChannels

NOTE_OFF, NOTE_ON, CHANNEL_PRESSURE = 0x80, 0x90, 0xD0
TIME_CODE, SONG_POSITION, SONG_SELECT, FIRST_REAL_TIME, SYSTEM_RESET = 0xF1, 0xF2, 0xF3, 0xF8, 0xFF
CLOCK_SIGNALS: dict[int, Any] = {0xF8: "tick", 0xFA: "start", 0xFB: "continue", 0xFC: "stop"}
DATA_BYTES = {status: 1 if status & 0xF0 in (PROGRAM, CHANNEL_PRESSURE) else 2 for status in range(0x80, 0xF0)}
DATA_BYTES |= {TIME_CODE: 1, SONG_POSITION: 2, SONG_SELECT: 1}
KEPT_EXCLUSIVE_BYTES = 16


class MidiParser:
    """Keep one for each sender. Pitch bend is ignored: a note's pitch is the key that was pressed."""

    def __init__(self) -> None:
        self.running = 0
        """The status to which data bytes now belong, or 0."""
        self._data = bytearray()
        self._drums = DrumChannels()

    def parse(self, data: Iterable[int]) -> list[Event]:
        found: list[Event] = []
        for byte in data:
            if byte >= FIRST_REAL_TIME:  # These may fall inside another message.
                found += self._real_time(byte)
            elif byte >= 0x80:
                self._begin(byte)
            elif self.running and len(self._data) < KEPT_EXCLUSIVE_BYTES:
                self._data.append(byte)
                if len(self._data) == DATA_BYTES.get(self.running):
                    found += self._message(self.running, bytes(self._data))
                    self._data.clear()
        return found

    def _real_time(self, byte: int) -> list[Event]:
        if byte == SYSTEM_RESET:
            self._drums = DrumChannels()
            return [Panic()]
        return [Clock(CLOCK_SIGNALS[byte])] if byte in CLOCK_SIGNALS else []

    def _begin(self, status: int) -> None:
        if self.running == EXCLUSIVE:  # Any status byte ends it.
            self._drums.read(EXCLUSIVE, bytes(self._data))
        self.running = status if status in DATA_BYTES or status == EXCLUSIVE else 0
        self._data.clear()

    def _message(self, status: int, data: bytes) -> list[Event]:
        kind, channel = status & 0xF0, (status & 0x0F) + 1
        if kind in (NOTE_OFF, NOTE_ON):
            velocity = data[1] if kind == NOTE_ON else 0
            return [Note(data[0], velocity, channel, releases=True, drum=self._drums.declared(channel))]
        self._drums.read(status, data)
        if kind == CONTROL:
            return [Control(data[0], data[1], channel)]
        if status > EXCLUSIVE:  # Only a channel's messages have running status.
            self.running = 0
        return [Clock("position", data[0] | data[1] << 7)] if status == SONG_POSITION else []
