"""Which channels a stream of MIDI, live or in a file, has declared to be drums: in GM2, Roland's GS or Yamaha's XG."""

import re

CONTROL, PROGRAM, EXCLUSIVE = 0xB0, 0xC0, 0xF0
BANK_SELECT = 0
GM2_DRUM_BANK, GM2_MELODY_BANK, XG_DRUM_BANKS = 120, 121, (126, 127)
GS_CHANNELS = (10, *range(1, 10), *range(11, 17))
"""GS numbers its parts with the usual drum channel first."""

# System exclusive messages, from the byte after F0. The second byte of each is a device number.
GS_RESET = re.compile(rb"\x41.\x42\x12[\x00\x40]\x00\x7f", re.DOTALL)
GM_OR_XG_RESET = re.compile(rb"\x7e.\x09[\x01-\x03]|\x43[\x10-\x1f]\x4c\x00\x00[\x7e\x7f]", re.DOTALL)
GS_RHYTHM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
XG_PART_MODE = re.compile(rb"\x43[\x10-\x1f]\x4c\x08([\x00-\x0f])\x07(.)", re.DOTALL)


class DrumChannels:
    """Keep one for each sender or file, and show it the messages in time order."""

    def __init__(self) -> None:
        self._banks: dict[int, int] = {}
        self._by_bank: dict[int, bool] = {}
        self._by_part: dict[int, bool] = {}
        self._gs = False

    def declared(self, channel: int) -> bool | None:
        """A note's `drum` on this channel: None where nothing has been said."""
        return self._by_bank.get(channel, self._by_part.get(channel))

    def read(self, status: int, data: bytes) -> None:
        """Takes any message: its status byte, and the bytes that follow."""
        kind, channel = status & 0xF0, (status & 0x0F) + 1
        if kind == CONTROL and data[0] == BANK_SELECT:
            self._banks[channel] = data[1]
        elif kind == PROGRAM and channel in self._banks:  # A bank waits for the next change of program.
            self._take_bank(channel, self._banks[channel])
        elif status == EXCLUSIVE:
            self._read_exclusive(data)

    def _take_bank(self, channel: int, bank: int) -> None:
        # In GS, XG's drum banks hold the pitched sounds of older Roland modules.
        if bank == GM2_DRUM_BANK or (bank in XG_DRUM_BANKS and not self._gs):
            self._by_bank[channel] = True
        elif bank == GM2_MELODY_BANK:
            self._by_bank[channel] = False
        else:  # Files select bank 0 on every channel, drums included, so it declares nothing.
            self._by_bank.pop(channel, None)

    def _read_exclusive(self, data: bytes) -> None:
        if part := GS_RHYTHM_PART.match(data):
            self._set_part(GS_CHANNELS[ord(part[1]) & 0x0F], any(part[2]))
        elif part := XG_PART_MODE.match(data):
            self._set_part(ord(part[1]) + 1, any(part[2]))
        elif GS_RESET.match(data) or GM_OR_XG_RESET.match(data):
            self._banks, self._by_bank, self._by_part = {}, {}, {}
            self._gs = GS_RESET.match(data) is not None

    def _set_part(self, channel: int, drums: bool) -> None:
        self._by_part[channel] = drums
        self._by_bank.pop(channel, None)
