"""Earlier passages that the present one may be, in another key or at another place in the bar.

A parallel is a lag in beats and a shift in semitones. After a surprise the likest are sought; they are then followed, and
tell the Jordan net what came next. The settings were chosen on validation sonatas and songs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from listener.harmony.context import RECALL, RECALL_WIDTH
from listener.kernels import in_place, inlined, kernel

REMEMBERED_BEATS, NEAREST_LAG = 1024, 2
"""Enough for a recapitulation to find its exposition."""
FOLLOWED, SHARPNESS = 12, 20.0
"""How many parallels are followed for each span of matching, and how strongly the likest is preferred."""
SHIFT_COST, OUT_OF_STEP_COST = 0.03, 0.05
COMMON_LIKENESS = 0.7
"""Any two passages of a piece may be this alike by chance."""
# A beat is seen as four sets of pitch classes, each as twelve bits.
HARMONY, STRUCK, TOP_NOTES, LAST_STRUCK = range(4)
VIEWS = 4
F = np.float32


class Past(NamedTuple):
    views: np.ndarray
    """By view, and by beats ago. The latest beat that is over comes first."""
    positions: np.ndarray
    decays: np.ndarray
    likeness: np.ndarray
    """By decay, shift and lag."""
    followed: np.ndarray
    """Rows of shift and lag. A row of zeros is empty."""


def bits_of(pitches: Sequence[int]) -> int:
    return sum({1 << pitch % 12 for pitch in pitches})


def no_past(recall_decays: Sequence[float]) -> Past:
    """The decays are squared, since a beat's notes tell as much as the chords of two."""
    return Past(
        views=np.zeros((VIEWS, REMEMBERED_BEATS), np.int32),
        positions=np.zeros(REMEMBERED_BEATS, np.int32),
        decays=np.array(recall_decays, F) ** 2,
        likeness=np.zeros((len(recall_decays), 12, REMEMBERED_BEATS), F),
        followed=np.zeros((len(recall_decays) * FOLLOWED, 2), int),
    )


@inlined
def _lowered(bits: int, shift: int) -> np.int32:
    return np.int32((bits >> shift | bits << 12 - shift) & 0xFFF)


@inlined
def _alike(one: np.int32, other: np.int32) -> np.float32:
    """From the count of bits that differ, taken in a way that vectorises."""
    odd = np.int32(one ^ other)
    odd = np.int32(odd - (odd >> 1 & 0x555))
    odd = np.int32((odd & 0x333) + (odd >> 2 & 0x333))
    return F(2) / F(np.int32(2 + (odd & 15) + (odd >> 4 & 15) + (odd >> 8)))


@kernel
def remember(past: Past, count: int, views: np.ndarray, position: int) -> None:
    """Take in a beat that is over. `count` beats came before it."""
    lags = min(count + 1, REMEMBERED_BEATS)
    for lag in range(lags - 1, 0, -1):
        past.positions[lag] = past.positions[lag - 1]
        for view in range(VIEWS):
            past.views[view, lag] = past.views[view, lag - 1]
    past.positions[0], alike = position, np.empty(lags, F)
    for view in range(VIEWS):
        past.views[view, 0] = views[view]
    for shift in range(12):
        alike[:] = 0
        for view in range(VIEWS):
            now, then = _lowered(views[view], shift), past.views[view]
            for lag in range(lags):
                alike[lag] += _alike(now, then[lag])
        for span, decay in enumerate(past.decays):
            likeness, share = past.likeness[span, shift], F((1 - decay) / VIEWS)
            for lag in range(lags):
                likeness[lag] = decay * likeness[lag] + share * alike[lag]


@in_place
def _cost(past: Past, shift: int, lag: int, position: int) -> float:
    """`position` is that of the first beat that is not over."""
    return SHIFT_COST * (shift != 0) + OUT_OF_STEP_COST * (past.positions[lag - 1] != position)


@kernel
def seek(past: Past, count: int, position: int) -> None:
    """Choose the parallels to follow."""
    for span in range(len(past.decays)):
        scores, weakest = np.full(FOLLOWED, -1.0), 0
        for shift in range(12):
            likeness = past.likeness[span, shift]
            for lag in range(NEAREST_LAG, min(count, REMEMBERED_BEATS)):
                if likeness[lag] <= scores[weakest]:
                    continue
                score, row = likeness[lag] - _cost(past, shift, lag, position), past.followed[span * FOLLOWED + weakest]
                if score > scores[weakest]:
                    scores[weakest], row[0], row[1] = score, shift, lag
                    weakest = int(scores.argmin())


@kernel
def sequels(past: Past, position: int, harmony: int, beats: int) -> np.ndarray:
    """By beat and decay, the net's recall cues, as sounded.

    With no `harmony`, -1, they start at the first beat that is not over. Given that beat's, they start at the next.
    """
    cues, skipped = np.zeros((beats, len(past.decays), RECALL_WIDTH)), int(harmony >= 0)
    for span, decay in enumerate(past.decays):
        totals = np.full(beats, 1e-30)
        for shift, lag in past.followed:
            if not lag:
                continue
            score = past.likeness[span, shift, lag] - _cost(past, shift, lag, position)
            if skipped:
                score += (1 - decay) / 2 * (_alike(_lowered(harmony, shift), past.views[HARMONY, lag - 1]) - score)
            weight = np.exp(SHARPNESS * score) / (lag + 16)
            for beat in range(min(beats, lag - skipped)):
                row, then = cues[beat, span], past.views[HARMONY, lag - 1 - skipped - beat]
                totals[beat], row[RECALL.match] = totals[beat] + weight, max(row[RECALL.match], score)
                for pitch in range(12):
                    row[RECALL.followed + (pitch + shift) % 12] += weight * (then >> pitch & 1)
        for beat in range(beats):
            for pitch in range(12):
                cues[beat, span, RECALL.followed + pitch] *= cues[beat, span, RECALL.match] / totals[beat]
    return cues


@kernel
def likeness_by_position(past: Past, positions: int) -> np.ndarray:
    """Over the longest span: the best of the parallels that would put the beat that is not over at each position."""
    best = np.zeros(positions + 1)
    for shift, lag in past.followed:
        if lag and past.positions[lag - 1] <= positions:
            position = past.positions[lag - 1]
            best[position] = max(best[position], past.likeness[-1, shift, lag])
    return np.maximum(best, COMMON_LIKENESS)
