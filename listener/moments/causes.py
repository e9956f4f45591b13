"""One onset, judged: the information in each of its sides, and how much of that is felt."""

from typing import NamedTuple

import numpy as np
from numba import njit

from listener.moments import information
from listener.moments.expression_cues import AT, LOUDNESS_STEP, seconds_of
from listener.moments.information import SHIFTS
from listener.moments.net import ForecastWeights, Mixture, PitchWeights, forecast, score_candidates
from listener.moments.texture import Texture, observe

CAUSES = ("pitch", "harmony", "loudness", "timing", "silence")
PITCH, HARMONY, LOUDNESS, TIMING, SILENCE = range(len(CAUSES))
WEIGHTS = np.array([1.0, 1.0, 1.2, 1.0, 1.0])
ONE_GESTURE_S = 0.09
"""Onsets closer than this are a rolled chord or a grace note, and no rhythm."""
MASKED_BELOW, MASKED_BITS = 10.0, 0.1
"""A note so many velocities under the music around it is partly masked, and loses so many bits with each further one."""


class Weights(NamedTuple):
    pitch: PitchWeights
    timing: ForecastWeights
    loudness: ForecastWeights


class Verdict(NamedTuple):
    bits: np.ndarray
    """For each of CAUSES."""
    felt: np.ndarray
    pitch: int
    """The least expected note, and the one that was expected in its place."""
    instead: int
    louder: bool
    early: bool
    next_wait: Mixture


@njit(cache=True, fastmath=True)
def judge(
    texture: Texture,
    weights: Weights,
    keys: np.ndarray,
    velocities: np.ndarray,
    time: float,
    wait: Mixture,
    harmony: np.ndarray,
) -> Verdict:
    """Judge an onset, and take it in. `wait` is what was expected of its timing, and `harmony` by the Jordan net."""
    heard, level = texture.recall.heard[0], LOUDNESS_STEP * texture.expression.usual[0, AT.loudness]
    faded = information.unprimed(texture.onsets_since)
    cues = observe(texture, keys, velocities, SHIFTS, time)
    bits, masked, oddest, instead = np.zeros(len(CAUSES)), 0.0, -1, -1
    if len(cues.scored):
        by_note, whole = score_candidates(cues.pitch, cues.scored, SHIFTS, weights.pitch)
        for note, pitch in enumerate(cues.scored):
            rival, velocity = information.note_bits(by_note[note], pitch, faded), velocities[keys == pitch][0]
            lost = MASKED_BITS * max(level - velocity - MASKED_BELOW, 0.0) * (velocity > 0)
            if oddest < 0 or rival.bits - lost > bits[PITCH] - masked:
                bits[PITCH], masked, oddest, instead = rival.bits, lost, pitch, pitch + rival.shift
        if (cues.scored % 12 != cues.scored[0] % 12).any():
            bits[HARMONY] = information.harmony_bits(whole, cues.scored, faded, harmony)
    loudness = forecast(cues.loudness, weights.loudness)
    bits[LOUDNESS], louder = information.loudness_bits(loudness, cues.values[AT.loudness])
    early = False
    if heard and seconds_of(cues.values[AT.wait]) > ONE_GESTURE_S:
        bits[TIMING], early = information.timing_bits(wait, cues.values[AT.wait])
    felt = bits * WEIGHTS
    felt[PITCH] = max(felt[PITCH] - masked, 0.0)
    return Verdict(bits, felt, oddest, instead, louder, early, forecast(cues.next_wait, weights.timing))
