"""What made a result: the version, the inputs, the models and the settings."""

import contextlib
import hashlib
import importlib.metadata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec


def checksum(path: Path | str) -> str | None:
    """The SHA-256 of a file, if it can be read. A pipe is left alone, since it can be read only once."""
    with contextlib.suppress(OSError):
        if Path(path).is_file():
            with open(path, "rb") as source:
                return hashlib.file_digest(source, "sha256").hexdigest()
    return None


def checksums(paths: Iterable[Path | str]) -> dict[str, str | None]:
    return {encodable(str(path)): checksum(path) for path in paths}


def encodable(name: str) -> str:
    """A file's name that is not UTF-8 cannot go into JSON as it is."""
    return name.encode(errors="replace").decode()


def record(command: str, **facts: Any) -> dict[str, Any]:
    """It holds no date, so the same run gives the same record."""
    version = importlib.metadata.version("music-listener")
    return {"software": "music-listener", "version": version, "command": command} | msgspec.to_builtins(facts)
