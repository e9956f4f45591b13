"""One stream of sound as note events. Files, sound cards and the page's microphone all come through here."""

from collections.abc import Callable

import numpy as np

from listener.audio.transcriber import RATE, Detection, Transcriber
from listener.events import MAX_CENTS, Note
from streams.audio.mono import Mono

HANDOVER_S = 0.02
"""Allowed for a sound card's block, resampling and the work itself. Files wait as long, so they are heard as if live."""

MakeTranscriber = Callable[[str], Transcriber]
"""Takes an instrument's name."""


class Notes:
    def __init__(self, transcriber: Transcriber, rate: int, channels: int) -> None:
        self._transcriber, self._mono = transcriber, Mono(rate, channels, RATE)
        self.late = round(transcriber.delay + HANDOVER_S, 6)
        """Every note is this late, however soon it was detected, so that hearing gets the rhythm as it was played."""

    def hear(self, block: np.ndarray) -> list[tuple[float, Note]]:
        """Takes frames by channels. Each note comes with the time in the sound at which it began or ended."""
        return [(round(found.time, 6), self._note(found)) for found in self._transcriber.hear(self._mono(block))]

    def _note(self, found: Detection) -> Note:
        if not found.velocity:
            return Note(found.pitch, 0, releases=True, late=self.late)
        confidence, cents = round(found.confidence, 4), round(min(max(found.cents, -MAX_CENTS), MAX_CENTS), 1)
        return Note(found.pitch, found.velocity, releases=True, late=self.late, confidence=confidence, cents=cents)
