"""Events from JSON and from positional arguments. Every transport comes through here."""

import codecs
import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from listener import events
from listener.errors import InputError, nearest
from streams.midi_bytes import MidiParser

MAX_MESSAGE_BYTES = 65536
MAX_EVENTS_PER_MESSAGE = 1024
MAX_MIDI_BYTES = 4 * MAX_EVENTS_PER_MESSAGE
MAX_SENDERS, MAX_SENDER_LENGTH = 64, 100
JSON_START = re.compile(rb"""\s*(\[\s*)?\{\s*["']?[A-Za-z]{2}""")
"""As notes, these bytes would be a run in the top octaves, which nobody plays."""
KINDS: dict[str, type] = {kind.__name__.lower(): kind for kind in events.Event.__args__}
ARGUMENTS = {
    name: tuple(field.name for field in msgspec.structs.fields(kind) if field.name not in ("place", "sender"))
    for name, kind in KINDS.items()
}
REQUIRED = {
    name: [field.name for field in msgspec.structs.fields(kind) if field.required] for name, kind in KINDS.items()
}

Decoded = events.Event | InputError
"""Errors travel beside events, so that one bad note does not cost the good ones sent with it."""


def from_arguments(kind: str, arguments: Sequence[Any]) -> events.Event:
    if kind == "chord":
        return (
            events.Chord(name=arguments[0])
            if len(arguments) == 1 and isinstance(arguments[0], str)
            else events.Chord(list(arguments))
        )
    if kind == "title":  # Pure Data and Max send each word as an argument of its own.
        return events.Title(" ".join(f"{word:g}" if isinstance(word, float) else str(word) for word in arguments))
    if not len(REQUIRED[kind]) <= len(arguments) <= len(ARGUMENTS[kind]):
        if not ARGUMENTS[kind]:
            return KINDS[kind]()  # Buttons send a value with every address.
        usage = " ".join(name if name in REQUIRED[kind] else f"[{name}]" for name in ARGUMENTS[kind][:3])
        raise InputError(f"{kind} takes {usage}, not {len(arguments)} arguments")
    return KINDS[kind](**dict(zip(ARGUMENTS[kind], arguments, strict=False)))


def from_fields(kind: str, fields: dict[str, Any]) -> events.Event:
    for name in fields:
        if name not in ARGUMENTS[kind]:
            raise InputError(f"{kind} has no field {name[:40]!r}{nearest(name[:40], ['type', *ARGUMENTS[kind]])}")
    for name in REQUIRED[kind]:
        if name not in fields:
            raise InputError(f"{kind} needs {name}")
    return KINDS[kind](**fields)


def _check_count(count: int) -> None:
    if count > MAX_EVENTS_PER_MESSAGE:
        raise InputError(f"a message may hold at most {MAX_EVENTS_PER_MESSAGE} events")


def _sent_by(sender: str, found: list[events.Event]) -> list[events.Event]:
    for event in found:
        if isinstance(event, events.Owned):
            event.sender = sender
    return found


class Decoder:
    """Keep one for each input: it holds the running status and the drum channels of each of its senders."""

    def __init__(self) -> None:
        self._parsers = {"": MidiParser()}

    def message(self, data: bytes | str) -> Iterator[Decoded | None]:
        """JSON, either one event or a list of them; or raw MIDI bytes. None stands for a part that made no event."""
        if isinstance(data, bytes):
            data = data.removeprefix(codecs.BOM_UTF8)
        try:
            if len(data) > MAX_MESSAGE_BYTES:
                raise InputError(f"a message may have at most {MAX_MESSAGE_BYTES} bytes")
            if isinstance(data, bytes) and self._is_midi(data):
                yield from self.midi(data)
            else:
                yield from self._json(data)
        except InputError as error:
            yield error

    def midi(self, data: Sequence[Any], sender: str = "") -> list[events.Event]:
        if len(data) > MAX_MIDI_BYTES:
            raise InputError(f"raw MIDI may hold at most {MAX_EVENTS_PER_MESSAGE} events and {MAX_MIDI_BYTES} bytes")
        if sender not in self._parsers:
            if len(self._parsers) > MAX_SENDERS:
                del self._parsers[next(filter(None, self._parsers))]
            self._parsers[sender] = MidiParser()
        found = self._parsers[sender].parse([events.whole("a MIDI byte", byte, 0, 255) for byte in data])
        _check_count(len(found))
        return _sent_by(sender, found)

    def _is_midi(self, data: bytes) -> bool:
        """Under running status a message may start with a data byte, and may even happen to be JSON, as "12" is."""
        return bool(data) and (data[0] >= 0x80 or (self._parsers[""].running > 0 and not JSON_START.match(data)))

    def _json(self, data: bytes | str) -> Iterator[Decoded | None]:
        try:
            parsed = msgspec.json.decode(data)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}") from None
        objects = parsed if isinstance(parsed, list) else [parsed]
        _check_count(len(objects))
        for fields in objects:
            try:
                found: Sequence[Decoded | None] = self._object(fields)
            except InputError as error:
                found = [error]
            yield from found or [None]

    def _object(self, fields: Any) -> list[events.Event]:
        if not isinstance(fields, dict) or not isinstance(kind := fields.pop("type", None), str):
            raise InputError('an event is a JSON object with a type, such as {"type": "note", "pitch": 60}')
        sender = fields.pop("sender", "")
        if not isinstance(sender, str) or len(sender) > MAX_SENDER_LENGTH:
            raise InputError(f"sender must be text of at most {MAX_SENDER_LENGTH} characters")
        if kind == "midi":
            if not isinstance(fields.get("bytes"), list):
                raise InputError("a midi event needs bytes, a list of numbers")
            return self.midi(fields["bytes"], sender)
        if kind not in KINDS:
            raise InputError(f"unknown event type {kind[:40]!r}{nearest(kind[:40], [*KINDS, 'midi'])}")
        if kind == "leave" and sender in self._parsers:
            self._parsers[sender] = MidiParser()
        return _sent_by(sender, [from_fields(kind, fields)])


def to_json(event: events.Event) -> bytes:
    return msgspec.json.encode(msgspec.structs.replace(event, place=None) if isinstance(event, events.Note) else event)
