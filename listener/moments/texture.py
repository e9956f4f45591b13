"""All that is remembered of a piece's texture, and the cues that it gives for each onset. Training records these."""

from typing import NamedTuple

import numpy as np

from listener.kernels import kernel, put, subkernel
from listener.moments import expression_cues as expression
from listener.moments.expression_cues import AT, LOUDNESS, LOUDNESS_STEP, ONSET_WIDTH, TIMING, ExpressionMemory, Strike
from listener.moments.pitch_cues import PitchCues, PitchMemory, new_pitch_memory, pitch_cues, remember
from listener.moments.recall import MOST_NOTES, Recall, new_recall, store

DRUMS = 128
"""A drum's key is its note number plus this."""
NOVEL_AFTER_S = 2.0


class Texture(NamedTuple):
    recall: Recall
    pitches: PitchMemory
    expression: ExpressionMemory
    last_onset: np.ndarray
    onsets_since: np.ndarray
    """For each pitch class, the pitched onsets since it was last struck, or since the piece began."""
    wait_anchors: np.ndarray
    """Those that were given for the coming wait."""


class Guess(NamedTuple):
    """What a network of timing or loudness is shown."""

    cues: np.ndarray
    anchors: np.ndarray


class OnsetCues(NamedTuple):
    scored: np.ndarray
    """The onset's pitches from the top down, less the middle of a very large chord."""
    pitch: PitchCues
    loudness: Guess
    next_wait: Guess
    values: np.ndarray
    """A row of ONSET."""


def new_texture() -> Texture:
    memories = new_recall(), new_pitch_memory(), expression.new_expression_memory()
    return Texture(*memories, np.zeros(1), np.zeros(12), np.zeros(expression.WAIT_COUNT))


@subkernel
def _strike(texture: Texture, keys: np.ndarray, velocities: np.ndarray, pitches: np.ndarray, time: float) -> Strike:
    last, values = texture.expression.latest[0], np.empty(ONSET_WIDTH)
    struck = velocities > 0
    loudness = velocities[struck] / LOUDNESS_STEP
    values[AT.wait] = expression.log_wait(time - texture.last_onset[0]) if texture.recall.heard[0] else last[AT.wait]
    # The harder notes of a chord count for more, as they do to the ear.
    values[AT.loudness] = np.sqrt((loudness**2).mean()) if len(loudness) else last[AT.loudness]
    values[AT.size], values[AT.drums] = min(len(keys), 8), 1 - len(pitches) / len(keys)
    values[AT.top], values[AT.bottom], values[AT.novelty] = last[AT.top], last[AT.bottom], 0
    if len(pitches):
        values[AT.top], values[AT.bottom] = pitches[0], pitches[-1]
        values[AT.novelty] = (time - texture.pitches.class_struck_at[pitches % 12] > NOVEL_AFTER_S).mean()
    return Strike(values, keys[struck], loudness)


@kernel
def observe(texture: Texture, keys: np.ndarray, velocities: np.ndarray, shifts: np.ndarray, time: float) -> OnsetCues:
    """Take in an onset: its distinct pitches from the top down, and any drums. A stated chord's notes have velocity 0.

    Each cue is made before the memory takes in what that cue is to predict.
    """
    recall, memory, pitches = texture.recall, texture.expression, keys[keys < DRUMS]
    strike = _strike(texture, keys, velocities, pitches, time)
    wait, loudness = strike.values[AT.wait], strike.values[AT.loudness]
    if len(pitches) > MOST_NOTES:
        pitches = np.concatenate((pitches[: MOST_NOTES // 2], pitches[-MOST_NOTES // 2 :]))
    for_pitch = pitch_cues(texture.pitches, recall, pitches, shifts, time, wait)
    if recall.heard[0]:
        expression.judge_anchors(memory, TIMING, texture.wait_anchors, wait)
    if len(pitches):
        remember(texture.pitches, pitches, time)
        for pitch_class in range(12):
            texture.onsets_since[pitch_class] += 1
        for pitch in pitches:
            texture.onsets_since[pitch % 12] = 0
    store(recall, pitches, wait, loudness)
    for_loudness = Guess(*expression.loudness_cues(memory, recall, strike))
    expression.judge_anchors(memory, LOUDNESS, for_loudness.anchors, loudness)
    expression.remember_strike(memory, strike)
    for_wait = Guess(*expression.timing_cues(memory, recall))
    put(texture.wait_anchors, for_wait.anchors)
    texture.last_onset[0] = time
    return OnsetCues(pitches, for_pitch, for_loudness, for_wait, strike.values)
