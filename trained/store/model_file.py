"""The model file: safetensors, with the card and each part's version and settings as JSON in its metadata.

A file holds any of a model's parts, and an array's name begins with its part's.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from listener.errors import InputError
from streams.disk import write_whole
from trained.store import format_1
from trained.store.parts import PARTS
from trained.store.weights import Arrays

FORMAT = 2
MAX_BYTES = 512 * 2**20
METADATA_KEY = "music-listener"
DAMAGE = (OSError, ValueError, KeyError, TypeError, IndexError, RecursionError, safetensors.SafetensorError)

Parts = dict[str, Any]


class Card(msgspec.Struct, kw_only=True):
    """What a user should know about a model."""

    about: str = ""
    corpus: str = ""
    pieces: int = 0
    notes: int = 0
    licence: str = ""
    learns: bool = True
    base: str = "default"
    """The shipped listener that supplies the parts which the file lacks."""
    settings: dict[str, dict[str, Any]] = {}
    """Each part's. This and `format` describe the file that was read."""
    format: int = FORMAT


class _Entry(msgspec.Struct):
    version: int
    settings: dict[str, Any]


class _Header(msgspec.Struct):
    card: Card
    parts: dict[str, _Entry]


def save(path: Path, card: Card, parts: Parts) -> None:
    header = _Header(msgspec.structs.replace(card, settings={}, format=FORMAT), {})
    arrays: Arrays = {}
    for name, part in parts.items():
        settings, own = PARTS[name].codec.pack(part)
        header.parts[name] = _Entry(PARTS[name].version, msgspec.to_builtins(settings))
        arrays |= {f"{name}/{key}": np.ascontiguousarray(array) for key, array in own.items()}
    write_whole(path, safetensors.numpy.save(arrays, {METADATA_KEY: msgspec.json.encode(header).decode()}))


def read_card(path: Path) -> Card:
    return read(path, only=())[0]


def read(path: Path, only: Collection[str] | None = None, without: Collection[str] = ()) -> tuple[Card, Parts]:
    """A part that is not asked for is not checked, so one that this release cannot use locks no other away."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        with safetensors.safe_open(path, "numpy") as source:
            header, parts = _header((source.metadata() or {}).get(METADATA_KEY, "")), {}
            for name, entry in header.parts.items():
                if name not in without and (only is None or name in only):
                    parts[name] = _part(name, entry, _arrays(source, name), header.card.format)
    except DAMAGE as error:
        raise InputError(f"{path} is not a usable model: {error}") from error
    header.card.settings = {name: entry.settings for name, entry in header.parts.items()}
    return header.card, parts


def _header(text: str) -> _Header:
    fields = msgspec.json.decode(text)
    found = fields["card"]["format"]
    if found not in range(1, FORMAT + 1):
        raise InputError(f"it has format {found}, and this release reads up to format {FORMAT}; upgrade music-listener")
    return msgspec.convert(format_1.header(fields) if found == 1 else fields, _Header)


def _arrays(source: Any, part: str) -> Arrays:
    keys = [key for key in source.keys() if key.startswith(f"{part}/")]  # noqa: SIM118
    return {key.partition("/")[2]: source.get_tensor(key) for key in keys}


def _part(name: str, entry: _Entry, arrays: Arrays, file_format: int) -> Any:
    if name not in PARTS:
        raise InputError(f"it has a part that this release does not know, {name!r}; upgrade music-listener")
    if entry.version != PARTS[name].version:
        raise InputError(f"its {name} part has version {entry.version}, and this release reads {PARTS[name].version}")
    if file_format == 1:
        arrays = format_1.arrays(name, entry.settings, arrays)
    return PARTS[name].codec.unpack(entry.settings, arrays)
