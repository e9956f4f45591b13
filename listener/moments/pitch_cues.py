"""What the pitch network is shown of an onset's notes, and of the notes that might have been played in their place.

Everything is seen from the candidate pitch, so no key is special. Only the companion cues know the onset itself.
"""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.kernels import in_place, largest, put, subkernel
from listener.moments.recall import MATCHERS, Recall, vote

F = np.float32
MARGIN = 72
"""Planes reach this far past each end of the keyboard, so that no candidate needs a check."""
NEAR, OCTAVES = (-2, -1, 0, 1, 2), (-12, 12)
# A plane has a value for each pitch. A candidate reads it at these distances from itself.
PLANES = {
    "last_onset": (-7, -5, -4, -3, *NEAR, 3, 4, 5, 7, *OCTAVES),
    "second_last": (*NEAR, *OCTAVES),
    "third_last": NEAR,
    "fourth_last": (0,),
    "last_half_second": (-4, -3, *NEAR, 3, 4, *OCTAVES),
    "last_seconds": (*NEAR, *OCTAVES),
    "last_half_minute": (-1, 0, 1, *OCTAVES),
    "whole_piece": (0,),
    "recency": (0,),
    "followed_last": (0,),
    "followed_second_last": (0,),
    **{f"sequel_{matcher}": (0,) for matcher in range(MATCHERS)},
    **{f"beside_sequel_{matcher}": (0,) for matcher in range(MATCHERS)},
}
PITCH_CUES = CueTable(**{name: len(taps) for name, taps in PLANES.items()}, height=1, above_top=1, above_bottom=1)
CLASS_CUES = CueTable(
    **dict.fromkeys(("last_onset", "instant", "second", "phrase", "passage", "bass"), 12),
    whole_piece=1,
    recency=2,
    followed_last=1,
    sequel=MATCHERS,
    beside_sequel=MATCHERS,
    likeness=MATCHERS,
    wait=3,
    size=2,
    opening=2,
)
COMPANION_INTERVALS = (-12, -4, -3, -2, -1, 1, 2, 3, 4, 12)
COMPANION_CUES = CueTable(
    classes=12, intervals=len(COMPANION_INTERVALS), on_top=1, at_bottom=1, struck_together=1, recalled=MATCHERS, count=1
)
PITCH, CLASS, COMPANION = PITCH_CUES.at, CLASS_CUES.at, COMPANION_CUES.at
PITCH_WIDTH, CLASS_WIDTH, COMPANION_WIDTH = len(PITCH_CUES), len(CLASS_CUES), len(COMPANION_CUES)
PLANE, PLANE_COUNT = CueTable(**dict.fromkeys(PLANES, 1)).at, len(PLANES)
TAPS = np.array([(plane, tap) for plane, taps in enumerate(PLANES.values()) for tap in taps])

PITCH_SPANS_S = (0.5, 3.0, 25.0, 600.0)
CLASS_SPANS_S = (0.3, 1.2, 5.0, 30.0, 2.0, 600.0)
BASS_TRACE, WHOLE_PIECE_TRACE = 4, 5
PAIR_FADE = 0.97
TIME, ONSETS, TOP, BOTTOM = range(4)


class PitchMemory(NamedTuple):
    totals: np.ndarray
    """The last pitched onset's time, how many there have been, and their usual top and bottom pitch."""
    latest: np.ndarray
    """Which pitches each of the last four onsets held, newest first."""
    traces: np.ndarray
    class_traces: np.ndarray
    struck_at: np.ndarray
    class_struck_at: np.ndarray
    followers: np.ndarray
    """For each pitch, what has come in the next onset, in the one after, and in its own. The last column is the count."""
    class_followers: np.ndarray


class PitchCues(NamedTuple):
    classes: np.ndarray
    """A row for each pitch class."""
    pitches: np.ndarray
    """For each note, a row for each candidate."""
    companions: np.ndarray


def new_pitch_memory() -> PitchMemory:
    return PitchMemory(
        totals=np.array([0.0, 0.0, 70.0, 58.0]),
        latest=np.zeros((4, 128), F),
        traces=np.zeros((len(PITCH_SPANS_S), 128), F),
        class_traces=np.zeros((len(CLASS_SPANS_S), 12), F),
        struck_at=np.full(128, -1e4),
        class_struck_at=np.full(12, -1e4),
        followers=np.zeros((3, 128, 129), F),
        class_followers=np.zeros((12, 13), F),
    )


@in_place
def _count(row: np.ndarray, members: np.ndarray) -> None:
    for column in range(len(row)):
        row[column] = row[column] * F(PAIR_FADE) if row[column] > 1e-6 else F(0)
    for member in members:
        row[member] += 1
    row[-1] += 1


@subkernel
def remember(memory: PitchMemory, pitches: np.ndarray, time: float) -> None:
    """Take in a pitched onset, given from the top down."""
    totals, classes = memory.totals, pitches % 12
    wait = min(time - totals[TIME], 3.0)
    for traces, spans in ((memory.traces, np.array(PITCH_SPANS_S)), (memory.class_traces, np.array(CLASS_SPANS_S))):
        for row, seconds in enumerate(spans):
            trace, left = traces[row], F(np.exp(-wait / seconds))
            for column in range(len(trace)):
                trace[column] = trace[column] * left if trace[column] > 1e-6 else F(0)
    for earlier in range(128):
        for back in range(2):
            if memory.latest[back, earlier]:
                _count(memory.followers[back, earlier], pitches)
        if memory.latest[0, earlier]:
            _count(memory.class_followers[earlier % 12], classes)
        for back in range(3, 0, -1):
            memory.latest[back, earlier] = memory.latest[back - 1, earlier]
        memory.latest[0, earlier] = 0
    for pitch in pitches:
        memory.latest[0, pitch] = 1
        memory.struck_at[pitch] = memory.class_struck_at[pitch % 12] = time
        _count(memory.followers[2, pitch], pitches)
        for row in range(len(PITCH_SPANS_S)):
            memory.traces[row, pitch] += 1
        for row in range(len(CLASS_SPANS_S)):
            memory.class_traces[row, pitch % 12] += 1 / (1 + np.exp((pitch - 52) / 4)) if row == BASS_TRACE else 1
    totals[ONSETS] += 1
    rate = max(1 / totals[ONSETS], 0.1)
    totals[TOP] += rate * (pitches[0] - totals[TOP])
    totals[BOTTOM] += rate * (pitches[-1] - totals[BOTTOM])
    totals[TIME] = time


@subkernel
def _planes(memory: PitchMemory, recall: Recall, time: float, wait: float) -> tuple[np.ndarray, np.ndarray]:
    """The planes, and each matcher's best likeness."""
    planes, likeness = np.zeros((PLANE_COUNT, 128 + 2 * MARGIN), F), np.zeros(MATCHERS, F)
    for back in range(4):
        plane, latest = planes[PLANE.last_onset + back, MARGIN:], memory.latest[back]
        for pitch in range(128):
            plane[pitch] = latest[pitch]
    for row in range(len(PITCH_SPANS_S)):
        plane, trace = planes[PLANE.last_half_second + row, MARGIN:], memory.traces[row]
        gain = F(2) / (largest(trace) + F(1))
        for pitch in range(128):
            plane[pitch] = np.sqrt(np.sqrt(trace[pitch] * gain)) if row > 1 else np.sqrt(trace[pitch] * gain)
    for pitch in range(128):
        planes[PLANE.recency, MARGIN + pitch] = 1 / (0.7 + (time - memory.struck_at[pitch]) / 6)
    for back in range(2):
        plane, sources = planes[PLANE.followed_last + back, MARGIN:], memory.latest[back].sum()
        for earlier in range(128):
            if memory.latest[back, earlier]:
                counts = memory.followers[back, earlier]
                gain = F(2) / (sources * (counts[-1] + F(1)))
                for pitch in range(128):
                    plane[pitch] += gain * counts[pitch]
        for pitch in range(128):
            plane[pitch] = np.sqrt(plane[pitch])
    for matcher in range(MATCHERS):
        sequels = planes[PLANE.sequel_0 + matcher, MARGIN:]
        beside = planes[PLANE.beside_sequel_0 + matcher, MARGIN:]
        likeness[matcher] = vote(recall, matcher, wait, sequels, beside)
        sureness = F(2.5) * max(likeness[matcher], F(0)) ** 2
        for pitch in range(128):
            sequels[pitch] = sureness * np.sqrt(sequels[pitch])
            beside[pitch] = F(0.5) * sureness * np.sqrt(beside[pitch])
    return planes, likeness


@subkernel
def _class_cues(memory: PitchMemory, planes: np.ndarray, likeness: np.ndarray, time: float, size: int) -> np.ndarray:
    rows, profiles = np.zeros((12, CLASS_WIDTH), F), np.zeros((1 + len(CLASS_SPANS_S), 12), F)
    for pitch in range(128):
        row = rows[pitch % 12]
        if memory.latest[0, pitch]:
            profiles[0, pitch % 12] = 1
            counts = memory.class_followers[pitch % 12]
            for other in range(12):
                rows[other, CLASS.followed_last] += np.sqrt(counts[other] / (counts[-1] + 1)) / memory.latest[0].sum()
        for matcher in range(MATCHERS):
            row[CLASS.sequel + matcher] = max(
                row[CLASS.sequel + matcher], planes[PLANE.sequel_0 + matcher, MARGIN + pitch]
            )
            beside = planes[PLANE.beside_sequel_0 + matcher, MARGIN + pitch]
            row[CLASS.beside_sequel + matcher] = max(row[CLASS.beside_sequel + matcher], beside)
    for span, trace in enumerate(memory.class_traces):
        put(profiles[1 + span], np.sqrt(F(1.5) * trace / (largest(trace) + F(0.7))))
    wait, onsets = min(max(time - memory.totals[TIME], 0.03), 4.0), memory.totals[ONSETS]
    for pitch_class, row in enumerate(rows):
        for profile in range(len(profiles) - 1):
            for degree in range(12):
                row[CLASS.last_onset + 12 * profile + degree] = profiles[profile, (pitch_class + degree) % 12]
        age = time - memory.class_struck_at[pitch_class]
        row[CLASS.whole_piece] = np.sqrt(profiles[1 + WHOLE_PIECE_TRACE, pitch_class])
        row[CLASS.recency], row[CLASS.recency + 1] = 1 / (0.7 + age / 2), 1 / (0.7 + age / 20)
        for matcher in range(MATCHERS):
            row[CLASS.likeness + matcher] = 2 * max(likeness[matcher], 0) ** 3
        row[CLASS.wait], row[CLASS.wait + 1], row[CLASS.wait + 2] = np.log2(wait / 0.25) / 2, 0.06 / wait, min(wait, 2)
        row[CLASS.size], row[CLASS.size + 1] = size > 1, min(size, 8) / 4
        row[CLASS.opening], row[CLASS.opening + 1] = 4 / (2 + onsets), 60 / (60 + onsets)
    return rows


@in_place
def _companion_cues(
    row: np.ndarray, candidate: int, companions: np.ndarray, memory: PitchMemory, planes: np.ndarray
) -> None:
    row[COMPANION.on_top], row[COMPANION.at_bottom] = candidate > companions[0], candidate < companions[-1]
    row[COMPANION.count] = min(len(companions), 8) / 4
    for companion in companions:
        row[COMPANION.classes + (companion - candidate) % 12] = 1
        for index, interval in enumerate(COMPANION_INTERVALS):
            row[COMPANION.intervals + index] += companion - candidate == interval
        if 0 <= candidate < 128:
            counts = memory.followers[2, companion]
            row[COMPANION.struck_together] += 2 * np.sqrt(counts[candidate] / (counts[-1] + 1)) / len(companions)
        for matcher in range(MATCHERS):
            row[COMPANION.recalled + matcher] += planes[PLANE.sequel_0 + matcher, MARGIN + companion] / len(companions)


@subkernel
def pitch_cues(
    memory: PitchMemory, recall: Recall, pitches: np.ndarray, shifts: np.ndarray, time: float, wait: float
) -> PitchCues:
    """For an onset that is not yet remembered. Each note's candidates lie `shifts` semitones from it."""
    planes, likeness = _planes(memory, recall, time, wait)
    rows = np.empty((len(pitches), len(shifts), PITCH_WIDTH), F)
    companion_rows = np.zeros((len(pitches), len(shifts), COMPANION_WIDTH), F)
    for note, pitch in enumerate(pitches):
        companions = pitches[pitches != pitch]
        for index, shift in enumerate(shifts):
            row, candidate = rows[note, index], pitch + shift
            for column in range(len(TAPS)):
                row[column] = planes[TAPS[column, 0], MARGIN + candidate + TAPS[column, 1]]
            row[PITCH.height] = (candidate - 64) / 20
            row[PITCH.above_top] = (candidate - memory.totals[TOP]) / 12
            row[PITCH.above_bottom] = (candidate - memory.totals[BOTTOM]) / 12
            if len(companions):
                _companion_cues(companion_rows[note, index], candidate, companions, memory, planes)
    return PitchCues(_class_cues(memory, planes, likeness, time, len(pitches)), rows, companion_rows)
