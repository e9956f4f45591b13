"""A short-term memory of the piece, which finds earlier passages like this one and lets what came next there vote.

Passages are compared onset by onset in three ways: by their very pitches, by their pitch classes, and by their shapes
in any key. Each is judged over a short and a long span. A comparison survives an onset that was added or left out, as
when a chord is rolled one time and struck together the next.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, inlined, put, subkernel

F = np.float32
SPAN = 2048
"""Onsets remembered: about four minutes of quick piano playing."""
MOST_NOTES = 10
BY_PITCH, BY_CLASS, BY_SHAPE = range(3)
KEPT = (0.55, 0.9)
"""The share of a passage's likeness that is left after one more onset, over the short span and the long."""
MATCHERS = 3 * len(KEPT)
"""Matcher 2 * way + span."""
SLIP, WAIT_SHARE = 0.5, 0.3
SHARPNESS, REACH, MOST_VOTERS = 20.0, 0.2, 24
# Of two passages that are equally alike, the later is a little more likely to be repeated.
STALENESS = (0.012 * np.log(1 + np.arange(SPAN + 2))).astype(F)


class Recall(NamedTuple):
    """Each onset is stored twice, SPAN apart and newest first, so that the latest SPAN always lie side by side."""

    heard: np.ndarray
    """One number: how many onsets have been stored."""
    holds: np.ndarray
    """Whether the onset holds each pitch, each pitch class, and each interval below its top note."""
    sizes: np.ndarray
    """How many of each of those it holds."""
    pitches: np.ndarray
    """From the top down, ending in -1."""
    steps: np.ndarray
    """From the top note before, and from the bottom note before."""
    waits: np.ndarray
    loudness: np.ndarray
    likeness: np.ndarray
    """For each matcher and lag, from 0 to 1: how like the present the passage was that ended so many onsets ago."""


def new_recall() -> Recall:
    return Recall(
        heard=np.zeros(1, np.int64),
        holds=np.zeros((3, 128, 2 * SPAN), np.uint8),
        sizes=np.zeros((3, 2 * SPAN), F),
        pitches=np.full((2 * SPAN, MOST_NOTES + 1), -1, np.int16),
        steps=np.zeros((2, 2 * SPAN), F),
        waits=np.zeros(2 * SPAN, F),
        loudness=np.zeros(2 * SPAN, F),
        likeness=np.zeros((MATCHERS, SPAN + 2), F),
    )


@inlined
def _extent(recall: Recall) -> tuple[int, int]:
    """Where the latest onset is stored, and how many can be compared."""
    return -recall.heard[0] % SPAN, min(recall.heard[0], SPAN - 1)


@inlined
def _alike(wait: np.float32, other: np.float32) -> np.float32:
    return F(1) / (F(1) + F(12) * (wait - other) * (wait - other))


@inlined
def _member(pitch: int, top: int, way: int) -> int:
    return pitch if way == BY_PITCH else pitch % 12 if way == BY_CLASS else top - pitch


@subkernel
def _members(pitches: np.ndarray, way: int) -> np.ndarray:
    found = np.zeros(128, np.bool_)
    for pitch in pitches:
        found[_member(pitch, pitches[0], way)] = True
    return found


@subkernel
def _similarities(recall: Recall, members: np.ndarray, way: int, steps: tuple, wait: np.float32) -> np.ndarray:
    """From 0 to 1, between this onset and each stored one, newest first."""
    newest, count = _extent(recall)
    shared, size = np.zeros(count, F), F(members.sum())
    for member in range(128):
        if members[member]:
            holds = recall.holds[way, member, newest:]
            for back in range(count):
                shared[back] += holds[back]
    sizes, waits = recall.sizes[way, newest:], recall.waits[newest:]
    for back in range(count):
        shared[back] = (F(2) * shared[back] + F(1e-3)) / (size + sizes[back] + F(1e-3))
    if way == BY_SHAPE:
        tops, bottoms = recall.steps[0, newest:], recall.steps[1, newest:]
        for back in range(count):
            shared[back] *= F(0.1) + F(0.55) * F(tops[back] == steps[0]) + F(0.35) * F(bottoms[back] == steps[1])
    for back in range(count):
        shared[back] = F(1 - WAIT_SHARE) * shared[back] + F(WAIT_SHARE) * _alike(wait, waits[back])
    return shared


@subkernel
def _extend(likeness: np.ndarray, similarities: np.ndarray, kept: np.float32) -> None:
    count, added = len(similarities), F(1) - kept
    before = likeness[: count + 2].copy()
    nearer, same, further, now = before[:count], before[1:], before[2:], likeness[1:]
    for back in range(count):
        slipped = max(nearer[back], further[back]) - F(SLIP) * (added + F(0.15))
        now[back] = kept * max(same[back], slipped) + added * similarities[back]


@subkernel
def store(recall: Recall, pitches: np.ndarray, wait: float, loudness: float) -> None:
    """Take in an onset. `pitches` runs from the top down, and is empty for drums alone. `wait` is a log wait."""
    newest, _ = _extent(recall)
    last, steps = recall.pitches[newest], (F(0), F(0))
    if len(pitches) and last[0] >= 0:
        steps = F(pitches[0] - last[0]), F(pitches[-1] - last[np.argmin(last) - 1])
    place = (newest - 1) % SPAN
    for way in range(3):
        members = _members(pitches, way)
        similarities = _similarities(recall, members, way, steps, F(wait))
        for span, kept in enumerate(KEPT):
            _extend(recall.likeness[2 * way + span], similarities, F(kept))
        for copy in (place, place + SPAN):
            recall.sizes[way, copy] = members.sum()
            for earlier in recall.pitches[copy]:  # Only what was set is cleared, since each member is a cache line.
                if earlier >= 0:
                    recall.holds[way, _member(earlier, recall.pitches[copy, 0], way), copy] = 0
            for pitch in pitches:
                recall.holds[way, _member(pitch, pitches[0], way), copy] = 1
    for copy in (place, place + SPAN):
        recall.pitches[copy] = -1
        put(recall.pitches[copy], pitches)
        recall.steps[0, copy], recall.steps[1, copy] = steps
        recall.waits[copy], recall.loudness[copy] = wait, loudness
    recall.heard[0] += 1


@in_place
def likest(recall: Recall, matcher: int) -> tuple[int, float]:
    """Where the onset is stored that ended the passage most like the present, and its likeness. Its sequel is one before."""
    newest, count = _extent(recall)
    likeness, best, lag = recall.likeness[matcher], F(-1), 1
    for other in range(1, count):
        if likeness[other] - STALENESS[other] > best:
            best, lag = likeness[other] - STALENESS[other], other
    return newest + lag, likeness[lag]


@subkernel
def vote(recall: Recall, matcher: int, wait: float, sequels: np.ndarray, neighbours: np.ndarray) -> float:
    """Each pitch's share of the votes for an onset that comes after this wait, and for the onsets on either side of it.

    Returns the likeness of the best passage.
    """
    newest, count = _extent(recall)
    if count < 2:
        return 0.0
    likeness, waits, staleness = recall.likeness[matcher, 1:], recall.waits[newest:], STALENESS[1:]
    timing, scores = F(0.08 + 0.3 * (1 - KEPT[matcher % 2])), np.empty(count - 1, F)
    for back in range(count - 1):
        scores[back] = likeness[back] - staleness[back] + timing * (_alike(F(wait), waits[back]) - F(1))
    best = scores.argmax()
    voters, total, least = 0, 0.0, scores[best] - F(REACH)
    for back in range(count - 1):
        if scores[back] > least and (voters < MOST_VOTERS or back == best):
            weight = np.exp(SHARPNESS * (scores[back] - scores[best]))
            place, voters, total = newest + back, voters + 1, total + weight
            shift = recall.pitches[newest, 0] - recall.pitches[place + 1, 0] if matcher // 2 == BY_SHAPE else 0
            _add(sequels, recall.pitches[place], shift, weight)
            _add(neighbours, recall.pitches[place + 1], shift, weight)
            if back:
                _add(neighbours, recall.pitches[place - 1], shift, weight)
    for pitch in range(128):
        sequels[pitch] /= total
        neighbours[pitch] /= total
    return scores[best] + staleness[best]


@in_place
def _add(votes: np.ndarray, pitches: np.ndarray, shift: int, weight: float) -> None:
    for pitch in pitches:
        if pitch < 0:
            break
        if 0 <= pitch + shift < 128:
            votes[pitch + shift] += weight
