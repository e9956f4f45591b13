"""How a command reports a fault, and keeps what it prints from being obeyed by the terminal."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any, TextIO

from listener.errors import printable


def complain(problem: object) -> None:
    print("listener:", printable(" ".join(str(problem).splitlines())), file=sys.stderr)


def as_text(text: str) -> str:
    return printable(text, keep="\n\r\t")


class _TextOnly:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(as_text(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextlib.contextmanager
def only_text() -> Iterator[None]:
    """Names of files, tracks, ports and models all get printed, and any of them may hold an escape code."""
    out: Any = _TextOnly(sys.stdout)
    errors: Any = _TextOnly(sys.stderr)
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors):
        yield
