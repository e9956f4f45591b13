"""Learnt recall within a piece: the network looks back for moments like this one, and what came next there gets a vote.

Half of the heads vote for the pitch that came next, and half for the interval.
"""

import numpy as np
from numba import njit

from listener.melody.features import CANDIDATES, REACH

HEADS, WIDTH, SPAN = 4, 12, 128
# What the network says for each head: a query, a key, a bonus for the same pitch, a slope over age, and a score for no match.
SAME_PITCH, AGE, NO_MATCH = range(2 * WIDTH, 2 * WIDTH + 3)
SIZE = HEADS * (NO_MATCH + 1)
LOG_AGES = np.log(np.arange(SPAN, 0, -1, dtype=np.float32))


def memory() -> tuple[np.ndarray, np.ndarray]:
    """The keys and pitches of the latest notes, oldest first. A pitch of -1 is no note."""
    return np.zeros((HEADS, WIDTH, SPAN), np.float32), np.full(SPAN + 1, -1)


@njit(cache=True, fastmath=True)
def votes(said: np.ndarray, pitch: int, keys: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """Each head's vote for each candidate. The memory takes in this note."""
    shares, scores = np.zeros((CANDIDATES, HEADS), np.float32), np.empty(SPAN, np.float32)
    pitches[SPAN], first = pitch, np.argmax(pitches >= 0) if pitches[SPAN - 1] >= 0 else SPAN
    for head in range(HEADS):
        own = said[head * (NO_MATCH + 1) :]
        for earlier in range(SPAN):
            scores[earlier] = 2 * own[SAME_PITCH] * (pitches[earlier] == pitch) + own[AGE] * LOG_AGES[earlier]
        for unit in range(WIDTH):
            key, query = keys[head, unit], np.float32(0.5) * own[unit]
            for earlier in range(SPAN):
                scores[earlier] += query * key[earlier]
            for earlier in range(SPAN - 1):
                key[earlier] = key[earlier + 1]
            key[-1] = own[WIDTH + unit]
        best = max(own[NO_MATCH], scores[first:].max()) if first < SPAN else own[NO_MATCH]
        total = np.exp(own[NO_MATCH] - best)
        for earlier in range(first, SPAN):
            weight, step = (
                np.exp(scores[earlier] - best),
                pitches[earlier + 1] - (pitch if 2 * head < HEADS else pitches[earlier]),
            )
            total += weight
            if abs(step) <= REACH:
                shares[REACH + step, head] += weight
        for candidate in range(CANDIDATES):
            shares[candidate, head] = 2 * np.sqrt(shares[candidate, head] / total + 1e-3)
    for earlier in range(SPAN):
        pitches[earlier] = pitches[earlier + 1]
    return shares
