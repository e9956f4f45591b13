"""Twins: one tune in two versions, which may differ in key, rhythm, ornament and repeats."""

from collections.abc import Sequence

import numpy as np
from numba import njit

OPENING = 80
MATCH, MISMATCH, GAP = 2, 3, 2
SAME_START = 20
"""Unrelated tunes often share a passage, but seldom their first."""
TWIN_SCORE = 48
"""As for 24 notes in common, or 14 from the start. It errs towards twins: about one hymn in seven reaches it by chance."""
SILENT = -1


def _outline(pitches: np.ndarray) -> np.ndarray:
    """The pitch classes of a tune's opening, without the repeated notes, which change with the words."""
    pitches = np.asarray(pitches, int)
    return (pitches[np.diff(pitches, prepend=-1) != 0][:OPENING] % 12).astype(np.int16)


@njit(cache=True)
def _alignments(tune: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Smith and Waterman's score against each column of `others`, in the key that suits it best."""
    length, count = others.shape
    best = np.zeros(count, np.int16)
    for shift in range(12):
        above, row = np.zeros((length + 1, count), np.int16), np.zeros((length + 1, count), np.int16)
        for place in range(SAME_START // GAP):
            above[place] = SAME_START - GAP * place
        for pitch in tune:
            row[0] = max(above[0, 0] - GAP, 0)
            moved = np.int16((pitch + shift) % 12)
            for place in range(length):
                theirs, corner, up, left, here = (
                    others[place],
                    above[place],
                    above[place + 1],
                    row[place],
                    row[place + 1],
                )
                for other in range(count):
                    paired = np.int16(corner[other] + (MATCH if theirs[other] == moved else -MISMATCH))
                    here[other] = max(paired, np.int16(max(up[other], left[other]) - GAP), np.int16(0))
                for other in range(count):
                    best[other] = max(best[other], here[other])
            above, row = row, above
    return best


class Tunebook:
    def __init__(self, tunes: Sequence[np.ndarray]) -> None:
        self._outlines = np.full((OPENING, len(tunes)), SILENT, np.int16)
        for column, classes in zip(self._outlines.T, map(_outline, tunes), strict=True):
            column[: len(classes)] = classes

    def has_twin_of(self, pitches: np.ndarray) -> bool:
        return bool(_alignments(_outline(pitches), self._outlines).max() >= TWIN_SCORE)
