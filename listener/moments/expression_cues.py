"""What the networks of timing and loudness are shown. Each also gets anchors: plain guesses that it weighs and corrects.

Waits are log waits, and loudness is in steps of LOUDNESS_STEP velocities, so that both have a like spread.
"""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.kernels import in_place, kernel, put, subkernel
from listener.moments.recall import Recall, likest

F = np.float32
WAIT_OFFSET_S, LONGEST_WAIT_S = 0.06, 12.0
LOUDNESS_STEP = 24.0
LATEST = 8
OPENING_WAIT_S, OPENING_LOUDNESS = 0.3, 72 / LOUDNESS_STEP
RECALLED = (0, 1, 3, 5)
"""The matchers whose best passages serve as anchors."""
RATES = (0.25, 0.03)
MULTIPLES = (0.5, 2.0, 3.0)

ONSET = CueTable(wait=1, loudness=1, size=1, top=1, bottom=1, drums=1, novelty=1)
WAIT_ANCHORS = CueTable(recalled=len(RECALLED), latest=4, multiples=len(MULTIPLES), usual=len(RATES), plain=1)
LOUDNESS_ANCHORS = CueTable(
    recalled=len(RECALLED), latest=2, same_pitches=1, same_register=1, usual=len(RATES), plain=1
)
AT, ONSET_WIDTH = ONSET.at, len(ONSET)
WAIT_ANCHOR, LOUDNESS_ANCHOR = WAIT_ANCHORS.at, LOUDNESS_ANCHORS.at
WAIT_COUNT, LOUDNESS_COUNT = len(WAIT_ANCHORS), len(LOUDNESS_ANCHORS)
MOST_ANCHORS = max(WAIT_COUNT, LOUDNESS_COUNT)
EXPRESSION_CUES = CueTable(
    latest=LATEST * ONSET_WIDTH,
    same_wait=LATEST - 1,
    usual=len(RATES) * ONSET_WIDTH,
    spread=len(RATES) * ONSET_WIDTH,
    likeness=len(RECALLED),
    anchors=MOST_ANCHORS,
    anchor_misses=len(RATES) * MOST_ANCHORS,
    nearest_miss=len(RATES),
    opening=3,
)
CUE, WIDTH = EXPRESSION_CUES.at, len(EXPRESSION_CUES)
TIMING, LOUDNESS = range(2)
# How much of each of an onset's values counts as one unit of a cue.
SCALES = np.array([1.0, 0.7, 2.0, 12.0, 12.0, 1.0, 0.5])


class ExpressionMemory(NamedTuple):
    heard: np.ndarray
    """One number: how many onsets there have been."""
    latest: np.ndarray
    """A row of ONSET for each of the last few, newest first."""
    usual: np.ndarray
    """A row of ONSET for each rate."""
    spread: np.ndarray
    misses: np.ndarray
    """For timing and loudness, and each rate: how well each anchor has done lately, and last, the nearest of them."""
    key_loudness: np.ndarray
    """How hard each pitch, and then each drum, has been struck lately; 0 if never."""


class Strike(NamedTuple):
    """An onset as timing and loudness see it."""

    values: np.ndarray
    """A row of ONSET."""
    keys: np.ndarray
    """Its pitches, and its drums from 128 up."""
    loudness: np.ndarray


def new_expression_memory() -> ExpressionMemory:
    plain = np.zeros(ONSET_WIDTH)
    plain[[AT.wait, AT.loudness]] = log_wait(OPENING_WAIT_S), OPENING_LOUDNESS
    plain[[AT.size, AT.top, AT.bottom]] = 1, 66, 66
    return ExpressionMemory(
        heard=np.zeros(1, np.int64),
        latest=np.tile(plain, (LATEST, 1)),
        usual=np.tile(plain, (len(RATES), 1)),
        spread=np.tile(0.3 * SCALES, (len(RATES), 1)),
        misses=np.full((2, len(RATES), MOST_ANCHORS + 1), 0.5),
        key_loudness=np.zeros(256),
    )


@kernel
def log_wait(seconds: float) -> float:
    """In octaves, but for short waits, where a few milliseconds are no more audible than in long ones."""
    return np.log2(min(seconds, LONGEST_WAIT_S) + WAIT_OFFSET_S)


@in_place
def seconds_of(wait: float) -> float:
    return 2**wait - WAIT_OFFSET_S


@in_place
def _recalled(recall: Recall, values: np.ndarray, sequel: int, anchors: np.ndarray, likeness: np.ndarray) -> None:
    """What each best passage had, moved by how the present has differed from it: in tempo, or in level."""
    newest = -recall.heard[0] % (len(values) // 2)
    for index, matcher in enumerate(RECALLED):
        place, likeness[index] = likest(recall, matcher)
        if recall.heard[0] > 1:
            drift, compared = 0.0, min(4, newest + recall.heard[0] - place - 1, len(values) - place - 1)
            for back in range(1 - sequel, compared + 1 - sequel):
                drift += min(max(values[newest + back] - values[place + back], -0.25), 0.25) / (compared + 1)
            anchors[index] = values[place - sequel] + drift


@subkernel
def _cues(
    memory: ExpressionMemory, kind: int, anchors: np.ndarray, likeness: np.ndarray, latest: np.ndarray
) -> np.ndarray:
    row, usual, heard = np.zeros(WIDTH, F), memory.usual[0], memory.heard[0]
    for value in range(ONSET_WIDTH):
        for back in range(LATEST):
            row[CUE.latest + back * ONSET_WIDTH + value] = (latest[back, value] - usual[value]) / SCALES[value]
        plain = (0.0, 3.0, 1.0, 66.0, 56.0, 0.0, 0.0)[value] - 1.5 * (value == AT.wait)
        row[CUE.usual + value] = (usual[value] - plain) / SCALES[value]
        row[CUE.usual + ONSET_WIDTH + value] = (memory.usual[1, value] - usual[value]) / SCALES[value]
        for rate in range(len(RATES)):
            row[CUE.spread + rate * ONSET_WIDTH + value] = 1.5 * np.sqrt(memory.spread[rate, value] / SCALES[value])
    for back in range(1, LATEST):
        row[CUE.same_wait + back - 1] = 1 / (1 + 30 * (latest[back, AT.wait] - latest[0, AT.wait]) ** 2)
    for index in range(len(RECALLED)):
        row[CUE.likeness + index] = 2 * likeness[index] ** 3
    for index, anchor in enumerate(anchors):
        row[CUE.anchors + index] = anchor - usual[AT.wait if kind == TIMING else AT.loudness]
    for rate, misses in enumerate(memory.misses[kind]):
        for index in range(len(anchors)):
            row[CUE.anchor_misses + rate * MOST_ANCHORS + index] = 2 * np.sqrt(misses[index]) - 1
        row[CUE.nearest_miss + rate] = 3 * np.sqrt(misses[-1]) - 1
    row[CUE.opening], row[CUE.opening + 1], row[CUE.opening + 2] = heard < 2, 6 / (3 + heard), 60 / (60 + heard)
    return np.clip(row, -5, 5)


@subkernel
def timing_cues(memory: ExpressionMemory, recall: Recall) -> tuple[np.ndarray, np.ndarray]:
    """The cues and anchors for the wait after the latest onset, which both memories have taken in."""
    last = memory.latest[0, AT.wait]
    anchors, likeness = np.full(WAIT_COUNT, last), np.zeros(len(RECALLED))
    _recalled(recall, recall.waits, 1, anchors[WAIT_ANCHOR.recalled :], likeness)
    for back in range(WAIT_ANCHOR.multiples - WAIT_ANCHOR.latest):
        anchors[WAIT_ANCHOR.latest + back] = memory.latest[back, AT.wait]
    for index, multiple in enumerate(MULTIPLES):
        anchors[WAIT_ANCHOR.multiples + index] = log_wait(multiple * seconds_of(last))
    for rate in range(len(RATES)):
        anchors[WAIT_ANCHOR.usual + rate] = memory.usual[rate, AT.wait]
    anchors[WAIT_ANCHOR.plain] = log_wait(OPENING_WAIT_S)
    return _cues(memory, TIMING, anchors, likeness, memory.latest), anchors


@subkernel
def loudness_cues(memory: ExpressionMemory, recall: Recall, strike: Strike) -> tuple[np.ndarray, np.ndarray]:
    """The cues and anchors for an onset's loudness, given all else about it. Only `recall` has taken it in."""
    usual = memory.usual[0, AT.loudness]
    anchors, likeness = np.full(LOUDNESS_COUNT, usual), np.zeros(len(RECALLED))
    _recalled(recall, recall.loudness, 0, anchors[LOUDNESS_ANCHOR.recalled :], likeness)
    for back in range(LOUDNESS_ANCHOR.same_pitches - LOUDNESS_ANCHOR.latest):
        anchors[LOUDNESS_ANCHOR.latest + back] = memory.latest[back, AT.loudness]
    for anchor, reach in ((LOUDNESS_ANCHOR.same_pitches, 0), (LOUDNESS_ANCHOR.same_register, 3)):
        total, count = 0.01 * usual, 0.01
        for key in strike.keys:
            for known in memory.key_loudness[max(key - reach, 0) : key + reach + 1]:
                total, count = total + known, count + (known > 0)
        anchors[anchor] = total / count
    for rate in range(len(RATES)):
        anchors[LOUDNESS_ANCHOR.usual + rate] = memory.usual[rate, AT.loudness]
    anchors[LOUDNESS_ANCHOR.plain] = OPENING_LOUDNESS
    latest = np.empty_like(memory.latest)
    for back in range(LATEST):
        put(latest[back], memory.latest[back - 1] if back else strike.values)
    latest[0, AT.loudness] = usual
    return _cues(memory, LOUDNESS, anchors, likeness, latest), anchors


@in_place
def judge_anchors(memory: ExpressionMemory, kind: int, anchors: np.ndarray, value: float) -> None:
    for rate, misses in zip(RATES, memory.misses[kind]):  # noqa: B905
        share, nearest = max(rate, 1 / (memory.heard[0] + 2)), 1.0
        for index, anchor in enumerate(anchors):
            miss = min(abs(anchor - value), 1.0)
            misses[index] += share * (miss - misses[index])
            nearest = min(nearest, miss)
        misses[-1] += share * (nearest - misses[-1])


@in_place
def remember_strike(memory: ExpressionMemory, strike: Strike) -> None:
    memory.heard[0] += 1
    for value in range(ONSET_WIDTH):
        # The first onset has no wait, so the second's stands for it.
        first = memory.heard[0] == (2 if value == AT.wait else 1)
        for back in range(LATEST - 1, -1, -1):
            memory.latest[back, value] = strike.values[value] if first or not back else memory.latest[back - 1, value]
        for index, rate in enumerate(RATES):
            share, miss = max(rate, 1 / memory.heard[0]), strike.values[value] - memory.usual[index, value]
            memory.usual[index, value] += miss if first else share * miss
            memory.spread[index, value] += 0.0 if first else share * (abs(miss) - memory.spread[index, value])
    for key, loudness in zip(strike.keys, strike.loudness):  # noqa: B905
        known = memory.key_loudness[key]
        memory.key_loudness[key] = 0.4 * known + 0.6 * loudness if known else loudness
