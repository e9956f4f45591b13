"""OSC addresses as events: our own, those that the user maps, and presets for senders with a fixed format."""

import asyncio
import fnmatch
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from listener.errors import InputError, nearest
from listener.events import Event, Note, Reset, whole
from streams import decoding
from streams.config import OscMap, Preset
from streams.midi_bytes import DATA_BYTES, EXCLUSIVE

OWN = {f"/{kind}": kind for kind in decoding.KINDS}
PRESETS = {
    "tidal": re.compile(r"/dirt/play"),
    "ableton": re.compile(r"/(Note|Velocity)(\d{1,2})"),
    # Messages of the whole system, such as the clock's, have no channel.
    "osmid": re.compile(r"/midi/(.{1,90}?/\d{1,9})(?:/(\d{1,2}))?/(\w+)"),
    "notochord": re.compile(r"/notochord/(feed|reset)"),
}
TIDAL_OCTAVE = 5
PAIRING_S = 0.01
NOTOCHORD_DRUMS = {*range(129, 257), *range(289, 321)}
OSMID_STATUSES = {
    "note_off": 0x80,
    "note_on": 0x90,
    "control_change": 0xB0,
    "program_change": 0xC0,
    "song_position": 0xF2,
    "clock": 0xF8,
    "start": 0xFA,
    "continue": 0xFB,
    "stop": 0xFC,
}


def _number(fields: dict[str, Any], name: str, low: int, high: int, default: float = 0) -> float:
    """Checked, but not yet rounded."""
    whole(name, fields.get(name, default), low, high)
    return fields.get(name, default)


def _tidal_pitch(fields: dict[str, Any]) -> float | None:
    """SuperDirt works each of these out from the next, unless it is given."""
    if "freq" in fields:
        return 69 + 12 * math.log2(_number(fields, "freq", 8, 13_000) / 440)
    if "midinote" in fields:
        return fields["midinote"]
    for name in ("note", "n"):
        if name in fields:
            return _number(fields, name, -127, 127) + 12 * _number(fields, "octave", 0, 10, TIDAL_OCTAVE)
    return None


class OscMaps:
    def __init__(self, maps: Sequence[OscMap], presets: Sequence[Preset], later: Callable[[Event], None]) -> None:
        self._maps, self._presets, self._later = maps, presets, later
        self._decoder = decoding.Decoder()
        self._pitches: dict[str, int | None] = {}
        self._halves: dict[str, dict[str, Any]] = {}

    def event(self, address: str, arguments: list[Any]) -> Event | None:
        """None if the message is understood and makes no event."""
        for mapped in self._maps:
            if fnmatch.fnmatchcase(address, mapped.address):
                if mapped.arguments is None and not mapped.values:
                    return decoding.from_arguments(mapped.event, arguments)
                names = (
                    mapped.arguments
                    if mapped.arguments is not None
                    else [name for name in decoding.ARGUMENTS[mapped.event] if name not in mapped.values]
                )
                given = {name: value for name, value in zip(names, arguments, strict=False) if name != "_"}
                return decoding.from_fields(mapped.event, mapped.values | given)
        if address in OWN:
            return decoding.from_arguments(OWN[address], arguments)
        for preset, pattern in PRESETS.items():
            if match := pattern.fullmatch(address):
                if preset not in self._presets:
                    raise InputError(
                        f"unknown OSC address {address[:60]!r}; if the sender is {preset}, use --osc-preset {preset}"
                    )
                return getattr(self, f"_{preset}")(arguments, *match.groups())
        raise InputError(
            f"unknown OSC address {address[:60]!r}{nearest(address[:60], [*OWN, *(mapped.address for mapped in self._maps)])}"
        )

    def _tidal(self, arguments: list[Any]) -> Event | None:
        fields = dict(zip(map(str, arguments[::2]), arguments[1::2], strict=False))
        pitch: Any = _tidal_pitch(fields)
        return None if pitch is None else Note(pitch, channel=1 + whole("midichan", fields.get("midichan", 0), 0, 15))

    def _osmid(self, arguments: list[Any], device: str, channel: str | None, kind: str) -> Event | None:
        """It passes on a device's MIDI messages, which are put together again here."""
        if kind not in OSMID_STATUSES:
            return None
        status = OSMID_STATUSES[kind]
        size = DATA_BYTES.get(status, 0)
        if size and len(arguments) != size:
            raise InputError(f"osmid's {kind} takes {size} numbers, not {len(arguments)}")
        if status < EXCLUSIVE:
            status += whole("channel", int(channel or 0), 1, 16) - 1
        data = [whole(f"osmid's {kind}", value, 0, 127) for value in arguments[:size]]
        return next(iter(self._decoder.midi([status, *data], device)), None)

    def _notochord(self, arguments: list[Any], action: str) -> Event:
        if action == "reset":
            return Reset()
        if len(arguments) != 4:
            raise InputError("/notochord/feed takes an instrument, a pitch, a time and a velocity")
        instrument = whole("instrument", arguments[0], 0, 1024)
        channel = 10 if instrument in NOTOCHORD_DRUMS else 1
        return Note(arguments[1], whole("velocity", arguments[3], 0, 127), channel, instrument)

    def _ableton(self, arguments: list[Any], field: str, voice: str) -> Event | None:
        """A voice's pitch and velocity come apart, in either order. A velocity alone is for the voice's last pitch."""
        if len(arguments) != 1:
            raise InputError(f"/{field}{voice} takes one number")
        halves = self._halves.setdefault(voice, {})
        halves[field] = whole(field.lower(), arguments[0], 0, 127)
        if len(halves) == 2:
            return self._pair(voice, halves)
        if field == "Velocity":
            asyncio.get_running_loop().call_later(
                PAIRING_S, lambda: (note := self._pair(voice, halves)) and self._later(note)
            )
        return None

    def _pair(self, voice: str, halves: dict[str, Any]) -> Note | None:
        if self._halves.get(voice) is not halves:
            return None
        del self._halves[voice]
        pitch = self._pitches[voice] = halves.get("Note", self._pitches.get(voice))
        return None if pitch is None else Note(pitch, halves["Velocity"])
