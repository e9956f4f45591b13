"""The Jordan net's input: what has been heard of a piece, beat by beat.

It is kept as sounded and turned to the key only as the net reads it, so a modulation re-centres it and loses nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.kernels import in_place, kernel, largest, put, subkernel

RECALLED_BEATS, RECALL_SHARPNESS = 256, 7.0
RECALL_CUES = CueTable(followed=12, match=1)
BEAT_CUES = CueTable(minor=1, position=6, triple_bar=1, last_in_bar=1, chord_age=1, tracked=1)
RECALL, RECALL_WIDTH = RECALL_CUES.at, len(RECALL_CUES)
BEAT, POSITIONS = BEAT_CUES.at, BEAT_CUES.widths["position"]
NO_SEQUELS = np.zeros((0, 0, RECALL_WIDTH))
"""By beat and by decay, recall cues from hindsight, as sounded."""
SEQUEL_ALLOWANCE = 0.2
"""Hindsight matches notes as well as chords, so its cue is read unless the context's own match is this much better."""


def context_cues(harmonies: int, recalls: int, cued: bool) -> CueTable:
    heard = CueTable(harmony=12 * harmonies, recall=RECALL_WIDTH * recalls)
    return heard + BEAT_CUES if cued else heard


class ComingBeat(NamedTuple):
    key: int
    position: int
    beats_per_bar: int
    tracked: bool = False


class ContextMemory(NamedTuple):
    decays: np.ndarray
    harmony: np.ndarray
    """A sum of the beats for each of the `decays`."""
    beats: np.ndarray
    """A ring of the latest beats."""
    recall_decays: np.ndarray
    likeness: np.ndarray
    """For each of the `recall_decays`, how like the present passage is to the one so many beats ago."""


class Context:
    def __init__(self, harmony_decays: Sequence[float], recall_decays: Sequence[float], cued: bool) -> None:
        self._size = len(context_cues(len(harmony_decays), len(recall_decays), cued))
        self.memory = ContextMemory(
            decays=np.array(harmony_decays, float),
            harmony=np.zeros((len(harmony_decays), 12)),
            beats=np.zeros((RECALLED_BEATS, 12)),
            recall_decays=np.array(recall_decays, float),
            likeness=np.zeros((len(recall_decays), RECALLED_BEATS)),
        )
        self.count = 0

    def hear(self, harmony: np.ndarray) -> None:
        hear(self.memory, self.count, harmony)
        self.count += 1

    def read(
        self, key: int, position: int, beats_per_bar: int, tracked: bool = False, sequels: np.ndarray = NO_SEQUELS
    ) -> np.ndarray:
        """The net's input for the coming beat, which is at `position`, apart from the meter context."""
        inputs = np.zeros(self._size, np.float32)
        read(inputs, self.memory, self.count, ComingBeat(key, position, beats_per_bar, tracked), sequels)
        return inputs


@subkernel
def copied(memory: ContextMemory) -> ContextMemory:
    decays, harmony, beats, recall_decays, likeness = memory
    return ContextMemory(decays, harmony.copy(), beats.copy(), recall_decays, likeness.copy())


@kernel
def hear(memory: ContextMemory, count: int, heard: np.ndarray) -> None:
    decays, harmony, beats, recall_decays, likeness = memory
    for index, decay in enumerate(decays):
        for pitch in range(12):
            harmony[index, pitch] = decay * harmony[index, pitch] + heard[pitch]
    for lag in range(1, min(count + 1, RECALLED_BEATS)):
        then, distance = (count - lag) % RECALLED_BEATS, 0.0
        for pitch in range(12):
            distance += (beats[then, pitch] - heard[pitch]) ** 2
        for index, decay in enumerate(recall_decays):
            likeness[index, lag] = decay * likeness[index, lag] + (1 - decay) / (1 + distance)
    put(beats[count % RECALLED_BEATS], heard)


@subkernel
def _recall(row: np.ndarray, scores: np.ndarray, beats: np.ndarray, count: int, key: int, beats_per_bar: int) -> None:
    """What followed the likest passages. Those a whole number of bars ago count most."""
    recalled, total, best = np.zeros(12), 1e-9, largest(scores)
    for lag in range(2, min(count + 1, RECALLED_BEATS)):
        in_step = 1.0 if lag % beats_per_bar == 0 else 0.1
        weight = np.exp(2 * RECALL_SHARPNESS * (scores[lag] - best)) * in_step / (lag + 16)
        total += weight
        for pitch in range(12):
            recalled[pitch] += weight * beats[(count - lag) % RECALLED_BEATS, pitch]
    for degree in range(12):
        row[RECALL.followed + degree] = best * recalled[(degree + key) % 12] / total
    row[RECALL.match] = best


@subkernel
def _chord_age(beats: np.ndarray, count: int) -> int:
    latest, age = beats[(count - 1) % RECALLED_BEATS], 1
    while age < min(count, 8) and np.abs(beats[(count - 1 - age) % RECALLED_BEATS] - latest).sum() < 2:
        age += 1
    return age


@in_place
def _turn(row: np.ndarray, chroma: np.ndarray, tonic: int) -> None:
    for degree in range(12):
        row[degree] = chroma[(degree + tonic) % 12]


@in_place
def _place(row: np.ndarray, coming: ComingBeat) -> None:
    row[BEAT.minor] = coming.key >= 12
    for position in range(POSITIONS):
        row[BEAT.position + position] = position == min(coming.position, POSITIONS) - 1
    row[BEAT.triple_bar] = coming.beats_per_bar == 3
    row[BEAT.last_in_bar] = coming.position == coming.beats_per_bar
    row[BEAT.tracked] = coming.tracked


@kernel
def read(inputs: np.ndarray, memory: ContextMemory, count: int, coming: ComingBeat, sequels: np.ndarray) -> None:
    """In the order of `context_cues`. Each block is cut from the front of `row` once it is written."""
    row = inputs
    for harmony in memory.harmony:
        _turn(row, harmony, coming.key)
        row = row[12:]
    for span, scores in enumerate(memory.likeness):
        if len(sequels) and sequels[0, span, RECALL.match] > max(largest(scores) - SEQUEL_ALLOWANCE, 0):
            _turn(row[RECALL.followed :], sequels[0, span, RECALL.followed :], coming.key)
            row[RECALL.match] = sequels[0, span, RECALL.match]
        else:
            _recall(row, scores, memory.beats, count, coming.key, coming.beats_per_bar)
        row = row[RECALL_WIDTH:]
    if len(row):
        _place(row, coming)
        row[BEAT.chord_age] = np.log2(_chord_age(memory.beats, count))


@subkernel
def read_again(inputs: np.ndarray, key: int, memory: ContextMemory, coming: ComingBeat) -> np.ndarray:
    """A cued net's input, which was read in `key`, as it would have been for another key or place."""
    again, start = inputs.copy(), 0
    for block in range(len(memory.decays) + len(memory.recall_decays)):
        recalled = block >= len(memory.decays)
        chroma = start + RECALL.followed * recalled
        _turn(again[chroma:], inputs[chroma:], coming.key - key)
        start += RECALL_WIDTH if recalled else 12
    _place(again[start:], coming)
    return again
