"""Parsed scores kept on disk, because reading takes up to seconds for each. The cache can be deleted at any time."""

import contextlib
import hashlib
import os
from pathlib import Path

import msgspec
import numpy as np
import platformdirs

from streams import files
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece

VERSION = 2
"""Raise it whenever a score would be read differently. Historical listeners are then built again too."""
TABLES = {"notes": NOTE, "bars": BAR, "tempos": TEMPO, "controls": CONTROL}


def cache_folder() -> Path:
    return Path(os.environ.get("LISTENER_CACHE") or platformdirs.user_cache_path("music-listener"))


def read(path: Path) -> list[Piece]:
    """As `streams.files.read`, through the cache."""
    if path.suffix.lower() not in files.FORMATS or not os.access(path, os.R_OK):
        return files.read(path)
    with path.open("rb") as source:
        entry = cache_folder() / f"scores-{VERSION}" / hashlib.file_digest(source, "sha256").hexdigest()
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        return files.named([_piece(fields) for fields in msgspec.msgpack.decode(entry.read_bytes())], str(path))
    pieces = files.read(path)
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        entry.write_bytes(msgspec.msgpack.encode(pieces, enc_hook=np.ndarray.tobytes))
    return pieces


def _piece(fields: dict) -> Piece:
    fields.update({name: np.frombuffer(fields[name], dtype).copy() for name, dtype in TABLES.items()})
    return Piece(**fields)
