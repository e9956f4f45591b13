"""One onset, judged: the information in each of its sides, and how much of that is felt.

The weights were chosen on validation performances.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import kernel, subkernel
from listener.moments import information
from listener.moments.expression_cues import AT, LOUDNESS_STEP, seconds_of
from listener.moments.net import ForecastWeights, Mixture, PitchWeights, forecast, score_candidates
from listener.moments.texture import Texture, observe

CAUSES = ("pitch", "harmony", "loudness", "timing", "silence")
PITCH, HARMONY, LOUDNESS, TIMING, SILENCE = range(len(CAUSES))
LOUDER_WEIGHT, SOFTER_WEIGHT, ORNAMENT_WEIGHT = 1.3, 0.8, 0.5
ONE_GESTURE_S = 0.09
"""Onsets closer than this are a rolled chord or an ornament, and no rhythm."""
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


@subkernel
def _felt_of_note(bits: float, pitch: int, velocity: float, level: float, gesture: np.ndarray) -> float:
    """`level` is the velocity of the music around it, and `gesture` the pitches that it comes straight after."""
    masked = MASKED_BITS * max(level - velocity - MASKED_BELOW, 0.0) if velocity else 0.0
    ornament = (np.abs(gesture - pitch) == 1).any()
    return max(bits - masked, 0.0) * (ORNAMENT_WEIGHT if ornament else 1.0)


@kernel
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
    opening, level = not texture.recall.heard[0], LOUDNESS_STEP * texture.expression.usual[0, AT.loudness]
    faded, gesture = information.unprimed(texture.onsets_since), np.flatnonzero(texture.pitches.latest[0])
    last_loudness = texture.expression.latest[0, AT.loudness]
    shifts = information.shifts_to_rivals(texture.recall, keys)
    cues = observe(texture, keys, velocities, shifts, time)
    bits, felt, oddest, instead, early = np.zeros(len(CAUSES)), np.zeros(len(CAUSES)), -1, -1, False
    if not opening and seconds_of(cues.values[AT.wait]) > ONE_GESTURE_S:
        bits[TIMING], early = information.timing_bits(wait, cues.values[AT.wait])
        gesture = gesture[:0]
    if len(cues.scored):
        by_note, whole = score_candidates(cues.pitch, cues.scored, shifts, weights.pitch)
        for note, pitch in enumerate(cues.scored):
            rival = information.note_bits(by_note[note], pitch, shifts, faded)
            own = _felt_of_note(rival.bits, pitch, velocities[keys == pitch][0], level, gesture)
            if oddest < 0 or own > felt[PITCH]:
                bits[PITCH], felt[PITCH], oddest, instead = rival.bits, own, pitch, pitch + rival.shift
        if (cues.scored % 12 != cues.scored[0] % 12).any():
            bits[HARMONY] = information.harmony_bits(whole, cues.scored, faded, harmony)
    loudness = forecast(cues.loudness, weights.loudness)
    bits[LOUDNESS], louder = information.loudness_bits(loudness, cues.values[AT.loudness], last_loudness)
    felt[LOUDNESS] = bits[LOUDNESS] * (LOUDER_WEIGHT if louder else SOFTER_WEIGHT)
    felt[HARMONY], felt[TIMING] = bits[HARMONY], bits[TIMING]
    return Verdict(bits, felt, oddest, instead, louder, early, forecast(cues.next_wait, weights.timing))
