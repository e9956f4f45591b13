"""Writing a study's results: never over an input, never half over an earlier result, and with what made them."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from clients.complaints import complain
from listener.errors import InputError
from streams import files
from streams.disk import write_whole
from streams.files import melody_set


def provenance_path(result: str) -> Path:
    return Path(f"{result}.provenance.json")


def check_output(name: str | Path, inputs: Iterable[str | Path]) -> None:
    """Before the work, so that none is wasted."""
    path = Path(name)
    if not path.parent.is_dir():
        raise InputError(f"{name}: its folder does not exist")
    if path.is_dir():
        raise InputError(f"{name}: it is a folder; name a file")
    if path.suffix.lower() in files.SUFFIXES - {melody_set.SUFFIX} or files.is_audio(path):
        raise InputError(f"{name}: that is a music file's name; choose another for the results")
    if path.exists() and any(os.path.exists(given) and path.samefile(given) for given in inputs):
        raise InputError(f"{name}: it is also an input; write the results somewhere else")


@contextlib.contextmanager
def result_file(name: str, provenance: dict[str, Any]) -> Iterator[TextIO]:
    """The file takes its name only once it is whole. After a fault, what was written stays beside it."""
    if Path(name).exists() and not Path(name).is_file():  # A pipe or a device cannot be replaced.
        with open(name, "w", encoding="utf-8", newline="") as out:
            yield out
        return
    path = Path(name).resolve()
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    out = partial.open("x", encoding="utf-8", newline="")
    try:
        with out:
            yield out
            out.flush()
            os.fsync(out.fileno())
        partial.replace(path)
    except BaseException:
        complain(f"{name} is as it was; the results so far are in {partial}")
        raise
    write_whole(provenance_path(name), json.dumps(provenance, indent=2).encode() + b"\n")
