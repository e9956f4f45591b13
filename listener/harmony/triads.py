"""A chord in two steps: its root and triad, and then its colour, such as a seventh or a ninth.

A chord frame is a change, so the last chord cannot come next, though its triad can in another colour.
"""

import numpy as np

from listener.network import softmax
from listener.theory import CHORDS, QUALITIES

KINDS = sorted({quality.triad for quality in QUALITIES})
"""The qualities that are bare triads."""
TRIADS = 12 * len(KINDS)
"""A triad is the number 12 * kind + root."""
TRIAD_OF = np.array([12 * KINDS.index(quality.triad) + root for quality in QUALITIES for root in range(12)])
_BARE = np.array([12 * kind + root for kind in KINDS for root in range(12)])
_COLOURS = np.bincount(TRIAD_OF)
_LOG_COLOURS = np.log(_COLOURS)

# Fitted models grow sure that a piece without sevenths will have none, yet no musician is shocked by the first one.
USUAL_SHARE = 0.35
"""So this share of the belief in a colour rests on what is usual on that degree of the key, whatever the piece."""
ADDING_SHARE = 0.05
"""And this chance is kept for a bare triad to gain a colour. Both cost bits, and are kept as small as that allows."""


def totals(logs: np.ndarray) -> np.ndarray:
    """Each triad's log chance, from rows of chords' in which a triad's colours share equally."""
    return logs[:, _BARE] + _LOG_COLOURS


def _within_triads(weights: np.ndarray, last: int) -> np.ndarray:
    weights = weights + 1e-30
    weights[last] = 0
    sums = np.bincount(TRIAD_OF, weights)[TRIAD_OF]
    return np.divide(weights, sums, out=np.zeros(CHORDS), where=sums > 0)


def triad_chances(logits: np.ndarray, last: int) -> np.ndarray:
    same = TRIAD_OF[last]
    if _COLOURS[same] == 1:
        return softmax(np.where(np.arange(TRIADS) == same, -np.inf, logits))
    chances = softmax(logits)
    if last // 12 in KINDS:
        chances *= 1 - ADDING_SHARE
        chances[same] += ADDING_SHARE
    return chances


def colour_chances(logits: np.ndarray, usual: np.ndarray, last: int) -> np.ndarray:
    """Each chord's chance once its triad is known. `usual` is how common each chord is in this key."""
    fitted = _within_triads(np.exp(logits - logits.max()), last)
    return (1 - USUAL_SHARE) * fitted + USUAL_SHARE * _within_triads(usual, last)
