"""What the transcribers should say of a synthetic scene, frame by frame."""

from typing import NamedTuple

import numpy as np

from listener.audio.net import SAID_OF_A_PITCH, TranscriberShape
from listener.audio.spectra import FRAME_S, HOP, Spectra
from trained.sounds import F
from trained.sounds.scenes import Scene

BLOCK = 64 * HOP
"""Samples that are analysed at once: few enough to stay in the processor's cache."""


class Example(NamedTuple):
    cues: np.ndarray
    answers: np.ndarray
    """By frame, pitch and field of `Reading`."""
    talking: np.ndarray


def _shares(shape: TranscriberShape, pitch: float) -> list[tuple[int, float]]:
    """The rows that answer for a note. Between two semitones both do, though a piano's keys less readily."""
    below, above = divmod(pitch - shape.lowest, 1)
    share = min(max(0.5 + (above - 0.5) * (1 if shape.one_at_a_time else 2.5), 0), 1)
    rows = (int(below), 1 - share), (int(below) + 1, share)
    return [(row, part) for row, part in rows if part and 0 <= row < shape.pitches]


def example(scene: Scene, shape: TranscriberShape, onset_s: float) -> Example:
    """An onset is a triangle that reaches `onset_s` to either side."""
    spectra = Spectra()
    cues = np.concatenate(
        [spectra.take(scene.samples[at : at + BLOCK])[0] for at in range(0, len(scene.samples), BLOCK)]
    )
    times = np.arange(1, len(cues) + 1) * FRAME_S - shape.lag_s
    answers = np.zeros((len(cues), shape.pitches, SAID_OF_A_PITCH), F)
    onset, sounding, detuning = np.moveaxis(answers, -1, 0)
    for start, end, pitch in scene.notes[np.argsort(scene.notes[:, 0])].tolist():
        early, first, late, last = np.searchsorted(times, [start - onset_s, start, start + onset_s, end])
        triangle, whole = 1 - np.abs(times[early:late] - start) / onset_s, slice(early, max(late, last))
        for row, share in _shares(shape, pitch):
            onset[early:late, row] = np.maximum(onset[early:late, row], share * triangle)
            sounding[first:last, row] = share
            detuning[whole, row] = pitch - shape.lowest - row

    return Example(cues, answers, scene.talking)
