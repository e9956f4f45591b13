"""Events from JSON and from positional arguments. Every transport comes through here."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from listener import events
from listener.errors import InputError, nearest
from streams.midi_bytes import MidiParser

MAX_MESSAGE_BYTES = 65536
MAX_EVENTS_PER_MESSAGE = 1024
KINDS: dict[str, type] = {kind.__name__.lower(): kind for kind in events.Event.__args__}
ARGUMENTS = {name: tuple(field for field in kind.__struct_fields__ if field != "place") for name, kind in KINDS.items()}  # type: ignore[attr-defined]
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
    if not len(REQUIRED[kind]) <= len(arguments) <= len(ARGUMENTS[kind]):
        if not ARGUMENTS[kind]:
            return KINDS[kind]()  # Buttons send a value with every address.
        usage = " ".join(name if name in REQUIRED[kind] else f"[{name}]" for name in ARGUMENTS[kind][:3])
        raise InputError(f"{kind} takes {usage}, not {len(arguments)} arguments")
    return KINDS[kind](**dict(zip(ARGUMENTS[kind], arguments, strict=False)))


def _from_object(fields: Any, midi: MidiParser) -> list[events.Event]:
    if not isinstance(fields, dict) or not isinstance(kind := fields.pop("type", None), str):
        raise InputError('an event is a JSON object with a type, such as {"type": "note", "pitch": 60}')
    if kind == "midi":
        if not isinstance(fields.get("bytes"), list):
            raise InputError("a midi event needs bytes, a list of numbers")
        return midi.parse(bytes(events.whole("a MIDI byte", byte, 0, 255) for byte in fields["bytes"]))
    if kind not in KINDS:
        raise InputError(f"unknown event type {kind[:40]!r}{nearest(kind[:40], [*KINDS, 'midi'])}")
    return [from_fields(kind, fields)]


def from_fields(kind: str, fields: dict[str, Any]) -> events.Event:
    for name in fields:
        if name not in ARGUMENTS[kind]:
            raise InputError(f"{kind} has no field {name[:40]!r}{nearest(name[:40], ['type', *ARGUMENTS[kind]])}")
    for name in REQUIRED[kind]:
        if name not in fields:
            raise InputError(f"{kind} needs {name}")
    return KINDS[kind](**fields)


def from_message(data: bytes | str, midi: MidiParser) -> Iterator[Decoded]:
    """JSON, either one event or a list of them; or raw MIDI bytes. `midi` keeps the sender's running status."""
    if len(data) > MAX_MESSAGE_BYTES:
        yield InputError(f"a message may have at most {MAX_MESSAGE_BYTES} bytes")
        return
    try:
        parsed = msgspec.json.decode(data)
    except (ValueError, RecursionError) as error:
        raw = isinstance(data, bytes) and data and (data[0] >= 0x80 or (midi.running and len(data) <= 2))
        yield from midi.parse(data) if raw else [InputError(f"not valid JSON: {error}")]  # type: ignore[arg-type]
        return
    objects = parsed if isinstance(parsed, list) else [parsed]
    if len(objects) > MAX_EVENTS_PER_MESSAGE:
        yield InputError(f"a message may hold at most {MAX_EVENTS_PER_MESSAGE} events")
        return
    for fields in objects:
        try:
            yield from _from_object(fields, midi)
        except InputError as error:
            yield error


def to_json(event: events.Event) -> bytes:
    return msgspec.json.encode(msgspec.structs.replace(event, place=None) if isinstance(event, events.Note) else event)
