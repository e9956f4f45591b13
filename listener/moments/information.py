"""The bits of each side of an onset, from what the networks expected.

Each asks how the onset stands beside others that might have come in its place. A raw probability would not do: every
note of a large chord, or of a wide-ranging passage, is unlikely without being a surprise.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, kernel, subkernel
from listener.moments.expression_cues import LOUDNESS_STEP
from listener.moments.net import NEARBY, Mixture
from listener.moments.recall import BY_PITCH, Recall, likest

SHIFTS = np.array([*range(-5, NEARBY - 5), -24, -12, 12, 24, 0])
"""From each note to its rivals: its neighbours, its octaves, and last, what came next in the likest earlier passage."""
PLAYED, RECALLED, FURTHEST_RECALLED = 5, NEARBY + 4, 48
BIT = float(np.log(2))
# A slip lands near its aim, so each further semitone halves a rival's weight.
NEARNESS = -BIT * np.maximum(np.abs(SHIFTS[:NEARBY]) - 1, 0)
DISTANT = -3 * BIT
PRIMING_BITS, PRIMED_ONSETS = 6.0, 30.0
"""The ear expects the pitch classes that it has lately heard, more than the music warrants: by up to so many bits."""
JORDAN_SHARE = 0.15
"""The Jordan net's exponent beside the pitch network's, which gives the fewest bits on validation pieces."""
UNNOTICED_LOUDER, UNNOTICED_SOFTER = 5 / LOUDNESS_STEP, 14 / LOUDNESS_STEP
LEVEL_HOLDS = 0.1
"""The chance set aside for an onset's being as loud as the last, so that a new level surprises once."""
WAITS = np.arange(-3.4, 3.6, 0.1)
SAME_WAIT = 2
"""Waits within so many of those steps, about 15%, are heard as one rhythm."""
LEAST = 1e-12


class Rival(NamedTuple):
    bits: float
    shift: int
    """From what was played to what was likeliest."""


@subkernel
def _against(logits: np.ndarray, played: int, shifts: np.ndarray) -> Rival:
    best = logits.argmax()
    return Rival((np.log(np.exp(logits - logits[best]).sum()) + logits[best] - logits[played]) / BIT, shifts[best])


@subkernel
def unprimed(onsets_since: np.ndarray) -> np.ndarray:
    """What each pitch class's logit loses for not having been heard."""
    return PRIMING_BITS * BIT * (1 - np.exp(-onsets_since / PRIMED_ONSETS))


@subkernel
def shifts_to_rivals(recall: Recall, keys: np.ndarray) -> np.ndarray:
    """Without the recalled note, a wide leap out of a loop would have only rivals as unlikely as itself."""
    shifts, recalled = SHIFTS.copy(), recall.pitches[likest(recall, 2 * BY_PITCH + 1)[0] - 1, 0]
    if recalled >= 0 and recalled not in keys and abs(recalled - keys[0]) <= FURTHEST_RECALLED:
        shifts[RECALLED] = 0 if recalled - keys[0] in SHIFTS else recalled - keys[0]
    return shifts


@subkernel
def note_bits(logits: np.ndarray, pitch: int, shifts: np.ndarray, faded: np.ndarray) -> Rival:
    """A note against its neighbours, its octaves or the recalled note, whichever tells most."""
    primed = logits - faded[(pitch + shifts) % 12]
    rival = _against(primed[:NEARBY] + NEARNESS, PLAYED, shifts)
    primed[RECALLED] += DISTANT
    for others in (np.arange(NEARBY - 1, RECALLED), np.arange(RECALLED - 1, RECALLED + (shifts[RECALLED] != 0))):
        others[0] = PLAYED
        far = _against(primed[others], 0, shifts[others])
        rival = far if far.bits > rival.bits else rival
    return rival


@subkernel
def harmony_bits(logits: np.ndarray, pitches: np.ndarray, faded: np.ndarray, expected: np.ndarray) -> float:
    """The whole onset against its transpositions. `expected` is the Jordan net's activation of each pitch class."""
    held, liking = np.zeros(12), JORDAN_SHARE * np.log(expected + 0.05) - faded
    for pitch in pitches:
        held[pitch % 12] = 1
    whole, share = logits + NEARNESS, 1 / np.sqrt(held.sum())
    for index in range(NEARBY):
        for pitch_class in range(12):
            whole[index] += share * held[pitch_class] * liking[(pitch_class + SHIFTS[index]) % 12]
    return _against(whole, PLAYED, SHIFTS).bits


@kernel
def chance_above(mixture: Mixture, value: float) -> float:
    chance = 0.0
    for index, share in enumerate(mixture.shares):
        distance = (value - mixture.centres[index]) / mixture.spreads[index]
        if distance < -15:
            chance += share
        elif distance < 30:
            chance += share / (1 + np.exp(distance))
    return chance


@in_place
def loudness_bits(mixture: Mixture, loudness: float, last: float) -> tuple[float, bool]:
    """Of being at least this loud, or this soft, whichever tells more; and whether that is the loudness."""
    louder = chance_above(mixture, loudness - UNNOTICED_LOUDER)
    softer = 1 - chance_above(mixture, loudness + UNNOTICED_SOFTER)
    louder += LEVEL_HOLDS * ((last >= loudness - UNNOTICED_LOUDER) - louder)
    softer += LEVEL_HOLDS * ((last <= loudness + UNNOTICED_SOFTER) - softer)
    return -np.log2(max(min(louder, softer, 1.0), LEAST)), louder < softer


@subkernel
def timing_bits(mixture: Mixture, wait: float) -> tuple[float, bool]:
    """Of a wait at least as unexpected as this one; and whether it was shorter than the likeliest."""
    chances, above = np.empty(len(WAITS) + 1), 1.0
    for step, edge in enumerate(WAITS):
        beyond = chance_above(mixture, edge)
        chances[step], above = above - beyond, beyond
    chances[-1] = above
    around = np.empty_like(chances)
    for step in range(len(chances)):
        around[step] = chances[max(step - SAME_WAIT, 0) : step + SAME_WAIT + 1].sum()
    own = (wait > WAITS).sum()
    chance = around[own] + chances[around < around[own]].sum()
    return -np.log2(max(min(chance, 1.0), LEAST)), bool(own < around.argmax())
