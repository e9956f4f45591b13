"""WAV, FLAC, Ogg and MP3 files, a block at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from listener.errors import InputError
from streams.audio.mono import Mono
from streams.logs import hushed

BLOCK_S, MAX_BLOCK_SAMPLES = 0.25, 1 << 17


class SoundFile(soundfile.SoundFile):
    """Its errors are InputErrors, which do not name the file."""

    def __init__(self, path: Path | str) -> None:
        try:
            with hushed():
                super().__init__(path)
        except soundfile.LibsndfileError as error:
            raise InputError("it is damaged, or is not WAV, FLAC, Ogg or MP3 sound") from error
        self.seconds_read = 0.0

    def seekable(self) -> bool:
        return False  # Otherwise soundfile seeks after each read, which makes an MP3's decoder click.

    def in_blocks(self) -> Iterator[np.ndarray]:
        """Frames by channels."""
        size = min(int(BLOCK_S * self.samplerate), MAX_BLOCK_SAMPLES // self.channels)
        while len(block := self._next(size)):
            self.seconds_read += len(block) / self.samplerate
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
        yield from map(Mono(file.samplerate, rate), file.in_blocks())
