"""The moment networks. One scores candidates for an onset's pitches; two more forecast its loudness and the next wait."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from listener.cues import BIAS, CueAxes, CueTable
from listener.kernels import add, put, subkernel
from listener.moments.expression_cues import EXPRESSION_CUES, LOUDNESS_COUNT, WAIT_COUNT
from listener.moments.pitch_cues import CLASS_CUES, COMPANION_CUES, PITCH_CUES, PitchCues
from listener.moments.texture import Guess
from listener.network import F, Size, check_layout, dense, rectify, softmax

NEARBY = 12
"""The first candidates are this many neighbouring semitones. The rest are octaves of the played note."""
LEAST_SPREAD = 0.035
"""Finer than anyone hears: about 2.5% of a wait, or one velocity. A sequencer's exactness earns no more certainty."""
ANCHORS = {"timing": WAIT_COUNT, "loudness": LOUDNESS_COUNT}


class MomentShape(msgspec.Struct, frozen=True):
    classes: Size
    candidates: Size
    expression: Size

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        size, wide = self.candidates, self.expression
        layout: dict[str, tuple[int, ...]] = {
            "class_entry": (len(CLASS_CUES) + 1, self.classes),
            "class_exit": (self.classes + 1, size),
            "pitch_entry": (len(PITCH_CUES) + 1, size),
            "companion_entry": (len(COMPANION_CUES) + 1, size),
            "note_middle": (size + 1, size),
            "note_head": (size + 1, size // 2),
            "note_exit": (size // 2 + 1, 1),
            "harmony_head": (2 * size + 1, size),
            "harmony_exit": (size + 1, 1),
        }
        for name, anchors in ANCHORS.items():
            layout[f"{name}_entry"] = (len(EXPRESSION_CUES) + 1, wide)
            layout[f"{name}_middle"] = (wide + 1, wide)
            layout[f"{name}_exit"] = (wide + 1, 3 * anchors)
        return layout

    @property
    def cue_axes(self) -> CueAxes:
        tables: dict[str, CueTable] = {"class": CLASS_CUES, "pitch": PITCH_CUES, "companion": COMPANION_CUES}
        tables |= dict.fromkeys(ANCHORS, EXPRESSION_CUES)
        return {f"{name}_entry": {0: table + BIAS} for name, table in tables.items()}


class PitchWeights(NamedTuple):
    class_entry: np.ndarray
    class_exit: np.ndarray
    pitch_entry: np.ndarray
    companion_entry: np.ndarray
    note_middle: np.ndarray
    note_head: np.ndarray
    note_exit: np.ndarray
    harmony_head: np.ndarray
    harmony_exit: np.ndarray


class ForecastWeights(NamedTuple):
    entry: np.ndarray
    middle: np.ndarray
    exit: np.ndarray


class Mixture(NamedTuple):
    """A logistic distribution around each anchor."""

    shares: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray


@dataclass(frozen=True)
class MomentNet:
    shape: MomentShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)

    def for_pitch(self) -> PitchWeights:
        return PitchWeights(*(self.weights[name] for name in PitchWeights._fields))

    def for_forecast(self, name: str) -> ForecastWeights:
        return ForecastWeights(*(self.weights[f"{name}_{layer}"] for layer in ForecastWeights._fields))


@subkernel
def score_candidates(
    cues: PitchCues, pitches: np.ndarray, shifts: np.ndarray, weights: PitchWeights
) -> tuple[np.ndarray, np.ndarray]:
    """Logits for each note's candidates, given the other notes; and for the whole onset, moved by each nearby shift."""
    by_class = dense(dense(cues.classes, weights.class_entry, True), weights.class_exit, False)
    size = by_class.shape[1]
    logits, pooled = np.empty((len(pitches), len(shifts))), np.zeros((NEARBY, 2 * size), F)
    share = F(1 / np.sqrt(len(pitches)))
    for note, pitch in enumerate(pitches):
        alone = dense(cues.pitches[note], weights.pitch_entry, False)
        for index, shift in enumerate(shifts):
            add(alone[index], by_class[(pitch + shift) % 12])
        rectify(alone)
        for index in range(NEARBY):
            row, total, most = alone[index], pooled[index, :size], pooled[index, size:]
            for unit in range(size):
                total[unit] += share * row[unit]
                most[unit] = max(most[unit], row[unit])
        joined = dense(alone, weights.note_middle, False)
        company = dense(cues.companions[note], weights.companion_entry, False)
        for index in range(len(shifts)):
            add(joined[index], company[index])
        rectify(joined)
        hidden = dense(joined, weights.note_head, True)
        put(logits[note], dense(hidden, weights.note_exit, False)[:, 0])
        for index, shift in enumerate(shifts):
            if shift and pitch + shift in pitches:  # One key cannot be struck twice.
                logits[note, index] = -1e4
    return logits, dense(dense(pooled, weights.harmony_head, True), weights.harmony_exit, False)[:, 0]


@subkernel
def forecast(guess: Guess, weights: ForecastWeights) -> Mixture:
    hidden = dense(dense(guess.cues.reshape(1, -1), weights.entry, True), weights.middle, True)
    logits, offsets, spreads = dense(hidden, weights.exit, False).reshape(3, -1).astype(np.float64)
    return Mixture(softmax(logits), guess.anchors + 0.3 * offsets, LEAST_SPREAD + 0.1 * np.exp(np.minimum(spreads, 3)))
