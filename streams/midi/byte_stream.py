"""A MIDI byte stream as events. mido's parser loses notes under running status and around clock bytes."""

from listener.events import Clock, Control, Event, Note, Panic

REAL_TIME: dict[int, Event] = {
    0xF8: Clock("tick"),
    0xFA: Clock("start"),
    0xFB: Clock("continue"),
    0xFC: Clock("stop"),
    0xFF: Panic(),
}
SONG_POSITION = 0xF2


class MidiParser:
    """Keep one for each sender. Pitch bend is ignored: a note's pitch is the key that was pressed."""

    def __init__(self) -> None:
        self.running = 0
        self._first: int | None = None

    def parse(self, data: bytes | list[int]) -> list[Event]:
        found: list[Event] = []
        for byte in data:
            if byte >= 0xF8:  # Real-time bytes may fall inside another message.
                found += [REAL_TIME[byte]] if byte in REAL_TIME else []
            elif byte >= 0x80:
                self.running, self._first = byte if byte < 0xF0 or byte == SONG_POSITION else 0, None
            elif self._first is None:
                self._first = byte
            else:
                found += self._message(self._first, byte)
                self._first = None
        return found

    def _message(self, first: int, second: int) -> list[Event]:
        kind, channel = self.running & 0xF0, (self.running & 0x0F) + 1
        if kind in (0x80, 0x90):
            return [Note(first, second if kind == 0x90 else 0, channel, 0, True)]
        if kind == 0xB0:
            return [Control(first, second, channel)]
        if self.running == SONG_POSITION:
            self.running = 0
            return [Clock("position", first | second << 7)]
        return []
