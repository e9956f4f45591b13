"""Learnt recall within a piece: the network looks back for moments like this one, and what came next there gets a vote.

Half of the heads vote for the pitch that came next, and half for the interval.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, largest, subkernel
from listener.melody.features import CANDIDATES, REACH

HEADS, WIDTH, SPAN = 4, 12, 128
# What the network says for each head: a query, a key, a bonus for the same pitch, a slope over age, and a score for no match.
SAME_PITCH, AGE, NO_MATCH = range(2 * WIDTH, 2 * WIDTH + 3)
SIZE = HEADS * (NO_MATCH + 1)
LOG_AGES = np.log(np.arange(SPAN, 0, -1, dtype=np.float32))


class Attended(NamedTuple):
    """The keys and pitches of the latest notes, oldest first. A pitch of -1 is no note."""

    keys: np.ndarray
    pitches: np.ndarray

    @classmethod
    def blank(cls) -> "Attended":
        return cls(np.zeros((HEADS, WIDTH, SPAN), np.float32), np.full(SPAN + 1, -1))


@in_place
def _match(said: np.ndarray, keys: np.ndarray, pitches: np.ndarray, scores: np.ndarray) -> None:
    """One head's score for each earlier note. This note's key then joins theirs."""
    pitch = pitches[SPAN]
    for earlier in range(SPAN):
        scores[earlier] = 2 * said[SAME_PITCH] * (pitches[earlier] == pitch) + said[AGE] * LOG_AGES[earlier]
    for unit in range(WIDTH):
        key, query = keys[unit], np.float32(0.5) * said[unit]
        for earlier in range(SPAN):
            scores[earlier] += query * key[earlier]
        for earlier in range(SPAN - 1):
            key[earlier] = key[earlier + 1]
        key[-1] = said[WIDTH + unit]


@subkernel
def _vote(scores: np.ndarray, no_match: float, pitches: np.ndarray, by_pitch: bool, shares: np.ndarray) -> None:
    """One head's vote for each candidate."""
    first = np.argmax(pitches >= 0)
    best = max(no_match, largest(scores[first:])) if first < SPAN else no_match
    total = np.exp(no_match - best)
    for earlier in range(first, SPAN):
        weight = np.exp(scores[earlier] - best)
        step = pitches[earlier + 1] - pitches[SPAN if by_pitch else earlier]
        total += weight
        if abs(step) <= REACH:
            shares[REACH + step] += weight
    for candidate in range(CANDIDATES):
        shares[candidate] = 2 * np.sqrt(shares[candidate] / total + 1e-3)


@subkernel
def votes(said: np.ndarray, pitch: int, attended: Attended) -> np.ndarray:
    """For each candidate, each head's vote. The memory takes in this note."""
    keys, pitches = attended
    shares, scores = np.zeros((CANDIDATES, HEADS), np.float32), np.empty(SPAN, np.float32)
    pitches[SPAN] = pitch
    for head in range(HEADS):
        own = said[head * (NO_MATCH + 1) :]
        _match(own, keys[head], pitches, scores)
        _vote(scores, own[NO_MATCH], pitches, 2 * head < HEADS, shares[:, head])
    for earlier in range(SPAN):
        pitches[earlier] = pitches[earlier + 1]
    return shares
