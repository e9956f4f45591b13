"""WAV, FLAC, Ogg and MP3 files, a block at a time."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from listener.errors import InputError
from streams.audio.mono import Mono
from streams.files import check_seconds
from streams.logs import hushed

BLOCK_S, MAX_BLOCK_SAMPLES = 0.25, 1 << 17
UNKNOWN_LENGTH, NEARLY_ALL = 2**62, 0.95


class SoundFile(soundfile.SoundFile):
    """Its errors are InputErrors, which do not name the file."""

    def __init__(self, path: Path | str) -> None:
        with open(path, "rb") as file:  # libsndfile does not say why it cannot open one.
            if not file.read(1):
                raise InputError("the file is empty")
        try:
            with hushed():
                super().__init__(path)
        except soundfile.LibsndfileError as error:
            raise InputError("it is damaged, or is not WAV, FLAC, Ogg or MP3 sound") from error
        if self.frames < UNKNOWN_LENGTH:
            check_seconds(self.frames / self.samplerate)
        self.seconds_read = 0.0

    @property
    def is_cut_short(self) -> bool:
        """Once it has been read. An MP3 is known by its stated length, and the others by libsndfile's log."""
        missing = self.seconds_read < NEARLY_ALL * self.frames / self.samplerate and self.frames < UNKNOWN_LENGTH
        stated = re.search(r"^\s*(?:data|SSND) : (\d+) \(should be", self.extra_info, re.MULTILINE)
        # A recorder that writes to a pipe states the largest length that there is.
        return missing or "ended unexpectedly" in self.extra_info or bool(stated and int(stated[1]) < 0x7FFF0000)

    def seekable(self) -> bool:
        return False  # Otherwise soundfile seeks after each read, which makes an MP3's decoder click.

    def in_blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels."""
        size = min(int(BLOCK_S * self.samplerate), MAX_BLOCK_SAMPLES // self.channels)
        while len(block := self._next(size)):
            self.seconds_read += len(block) / self.samplerate
            check_seconds(self.seconds_read)
            yield block

    def _next(self, size: int) -> np.ndarray:
        try:
            with hushed():
                return self.read(size, "float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError(f"it is damaged or cut short, after {self.seconds_read:.1f} s") from error


def samples(path: Path | str, rate: int) -> Iterator[np.ndarray]:
    """As a transcriber is given them: one channel at this rate."""
    with SoundFile(path) as file:
        yield from map(Mono(file.samplerate, file.channels, rate), file.in_blocks())
