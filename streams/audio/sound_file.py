"""WAV, FLAC, Ogg and MP3 files, a block at a time."""

import contextlib
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from listener.errors import InputError
from streams.files import check_seconds
from streams.logs import hushed

BLOCK_S, MAX_BLOCK_SAMPLES = 0.25, 1 << 17
UNKNOWN_LENGTH, NEARLY_ALL = 2**62, 0.95
PIPED_LENGTH = 0x7FFF0000
"""A recorder that writes to a pipe states at least this many bytes."""


class SoundFile(soundfile.SoundFile):
    def __init__(self, source: BinaryIO | Path | str) -> None:
        with hushed():
            super().__init__(source)
        self.seconds_read = 0.0

    def seekable(self) -> bool:
        return False  # Otherwise soundfile seeks after each read, which makes an MP3's decoder click.

    def in_blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels."""
        size = max(min(int(BLOCK_S * self.samplerate), MAX_BLOCK_SAMPLES // self.channels), 1)
        while len(block := self._next(size)):
            self.seconds_read += len(block) / self.samplerate
            check_seconds(self.seconds_read)
            yield block

    def shortfall(self) -> str | None:
        """Once it has been read: why that was not all of it. libsndfile itself just stops."""
        stated = re.search(r"^\s*(?:data|SSND) : (\d+) \(should be", self.extra_info, re.MULTILINE)
        if (
            self.seconds_read * self.samplerate / NEARLY_ALL < self.frames < UNKNOWN_LENGTH
            or "ended unexpectedly" in self.extra_info
            or (stated and int(stated[1]) < PIPED_LENGTH)
        ):
            return f"it is cut short, after {self.seconds_read:.1f} s"
        joinable = self.format in ("MP3", "OGG") and not isinstance(self.name, str)
        if joinable and self.name.tell() < NEARLY_ALL * os.fstat(self.name.fileno()).st_size:
            cause = "it is several files joined, or misstates its length; save it again as FLAC or WAV"
            return f"only its first {self.seconds_read:.1f} s can be read: {cause}"
        return None

    def _next(self, size: int) -> np.ndarray:
        try:
            with hushed():
                return self.read(size, "float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError(f"it is damaged or cut short, after {self.seconds_read:.1f} s") from error


class _Source(io.BufferedReader):
    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        """A damaged header may point anywhere, and an exception in libsndfile's call would be printed with a traceback."""
        with contextlib.suppress(OSError):
            return super().seek(offset, whence)
        return -1


@contextlib.contextmanager
def opened(path: Path | str) -> Iterator[SoundFile]:
    """Its InputErrors do not name the file."""
    with _Source(io.FileIO(path)) as source:
        if not source.peek(1):
            raise InputError("the file is empty")
        with _recognised(source, path) as file:
            if file.frames < UNKNOWN_LENGTH:
                check_seconds(file.frames / file.samplerate)
            yield file


def _recognised(source: BinaryIO, path: Path | str) -> SoundFile:
    """An open file shows how far it was read. But an MP3 with padding at its start is known only by its name."""
    for given in (source, path):
        with contextlib.suppress(soundfile.LibsndfileError, UnicodeError):
            return SoundFile(given)
    raise InputError("it is damaged, or is not WAV, FLAC, Ogg or MP3 sound")
