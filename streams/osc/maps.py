"""OSC addresses as events: our own, those that the user maps, and presets for senders with a fixed format."""

import asyncio
import fnmatch
import re
from collections.abc import Callable, Sequence
from typing import Any

from listener.errors import InputError, nearest
from listener.events import Event, Note, whole
from streams import decoding
from streams.config import OscMap, Preset

OWN = {f"/{kind}": kind for kind in decoding.KINDS}
PRESETS = {
    "tidal": re.compile(r"/dirt/play"),
    "ableton": re.compile(r"/(Note|Velocity)(\d{1,2})"),
    "osmid": re.compile(r"/midi/.+/\d+/(\d{1,2})/(\w+)"),
    "notochord": re.compile(r"/notochord/feed"),
}
TIDAL_OCTAVE = 5
PAIRING_S = 0.01
NOTOCHORD_DRUMS = 128


class OscMaps:
    def __init__(self, maps: Sequence[OscMap], presets: Sequence[Preset], later: Callable[[Event], None]) -> None:
        self._maps, self._presets, self._later = maps, presets, later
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
        if "note" not in fields and "n" not in fields:
            return None
        step = whole("note", fields.get("note", fields.get("n")), -127, 127)
        return Note(step + 12 * whole("octave", fields.get("octave", TIDAL_OCTAVE), 0, 10))

    def _osmid(self, arguments: list[Any], channel: str, kind: str) -> Event | None:
        if kind not in ("note_on", "note_off", "control_change"):
            return None
        if len(arguments) != 2:
            raise InputError(f"osmid's {kind} takes two numbers")
        if kind == "control_change":
            return decoding.from_arguments("control", [*arguments, int(channel)])
        return Note(
            arguments[0], whole("velocity", arguments[1], 0, 127) * (kind == "note_on"), int(channel), releases=True
        )

    def _notochord(self, arguments: list[Any]) -> Event:
        if len(arguments) != 4:
            raise InputError("/notochord/feed takes an instrument, a pitch, a time and a velocity")
        instrument = whole("instrument", arguments[0], 0, 1024)
        channel = 10 if NOTOCHORD_DRUMS < instrument <= 2 * NOTOCHORD_DRUMS else 1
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
