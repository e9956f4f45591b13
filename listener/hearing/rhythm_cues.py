"""Cues to whether an onset is a beat, and where it falls in the bar."""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.hearing.history import PITCH, VELOCITY, History, Strike
from listener.hearing.keyboard import DOWN, LIFTED_AT, SOUNDING
from listener.hearing.tonal_cues import HALF_SECOND, RECENT_BASS, TWO_SECONDS
from listener.kernels import in_place, largest, subkernel
from listener.network import bumps

PERIODS = 0.15 * 2 ** (np.arange(28) / 6)
GROUPS = np.array([2, 3, 4, 6, 8, 12, 16])
"""Numbers of onsets in which figures usually come."""
RHYTHM_CUES = CueTable(
    log_wait=1,
    wait=1,
    wait_from_usual=1,
    onset_size=1,
    size_from_usual=1,
    first_onset=1,
    loudest_from_usual=1,
    bottom_velocity_from_usual=1,
    top=1,
    bottom=1,
    top_from_usual=1,
    bottom_from_usual=1,
    top_step=1,
    bottom_step=1,
    sounding_change=1,
    held_below=1,
    held_above=1,
    released=1,
    longest_released=1,
    latest_release=1,
    recent_below=1,
    novelty_in_half_second=1,
    novelty_in_two_seconds=1,
    bottom_was_bass=1,
    top_repeats=1,
    bottom_repeats=1,
    pitched=1,
    # How hard a bass drum, a snare and any other drum were struck.
    drums=3,
    wait_size=18,
    # For each of GROUPS: how well the latest onsets repeat those so many before; that onset's accent; the time since it.
    group_repeats=len(GROUPS),
    group_accent=len(GROUPS),
    group_length=len(GROUPS),
    resonators=3 * len(PERIODS),
)
AT, WIDTH = RHYTHM_CUES.at, len(RHYTHM_CUES)
WAIT_SIZES = RHYTHM_CUES.widths["wait_size"]
PHASE, WEIGHT = range(2)
TIME, ACCENT, LOG_WAIT, TOP_STEP, BOTTOM_STEP = range(5)
LATEST = int(GROUPS[-1])
BASS_DRUMS, SNARES = (35, 36), (37, 38, 39, 40)
"""General MIDI's numbers."""


class PulseMemory(NamedTuple):
    resonators: np.ndarray
    """For each period, the sum of earlier accents by their phase in it, and their plain sum."""
    latest: np.ndarray
    """The latest onsets in a ring, in columns TIME to BOTTOM_STEP."""
    repeats: np.ndarray
    """For each of GROUPS, a running mean."""

    @classmethod
    def blank(cls) -> "PulseMemory":
        return cls(np.zeros((2, len(PERIODS)), complex), np.zeros((LATEST, BOTTOM_STEP + 1)), np.zeros(len(GROUPS)))


@in_place
def _timing_and_force(row: np.ndarray, notes: np.ndarray, history: History) -> None:
    wait = history.wait
    row[AT.log_wait] = np.log2(wait / 0.25) / 2
    row[AT.wait] = 2 * min(wait, 2)
    row[AT.wait_from_usual] = np.log2(wait) - history.usual_log_wait
    bumps(row, AT.wait_size, WAIT_SIZES, 3 * np.log2(wait / 0.045))
    row[AT.onset_size] = min(len(notes), 8) / 3
    row[AT.size_from_usual] = (len(notes) - history.usual_size) / 2
    row[AT.first_onset] = history.onsets == 0
    row[AT.loudest_from_usual] = (largest(notes[:, VELOCITY]) - history.usual_loudest) / 15
    row[AT.bottom_velocity_from_usual] = (notes[-1, VELOCITY] - history.usual_velocity) / 15


@in_place
def _outer_notes(row: np.ndarray, top: float, bottom: float, history: History) -> None:
    row[AT.top] = (top - 72) / 12
    row[AT.bottom] = (bottom - 54) / 12
    row[AT.top_from_usual] = (top - history.usual_top) / 10
    row[AT.bottom_from_usual] = (bottom - history.usual_bottom) / 10
    row[AT.top_step] = np.tanh((top - history.last_top) / 4)
    row[AT.bottom_step] = np.tanh((bottom - history.last_bottom) / 6)
    row[AT.top_repeats] = min(history.recent[int(top)], 2)
    row[AT.bottom_repeats] = min(history.recent[int(bottom)], 2)
    row[AT.recent_below] = 0.4 * history.recent[: int(bottom)].sum()


@in_place
def _held_and_released(row: np.ndarray, strike: Strike, history: History) -> None:
    keys, struck, wait = strike.keys, strike.notes[:, PITCH], history.wait
    previous = strike.time - wait
    row[AT.sounding_change] = np.tanh((keys[SOUNDING].sum() - len(struck) - history.last_sounding) / 3)
    for pitch in range(128):
        lifted_at = keys[LIFTED_AT, pitch]
        if keys[DOWN, pitch] and pitch not in struck:
            row[AT.held_above if pitch > struck[0] else AT.held_below] += 0.4
        elif lifted_at > previous + 0.04 and lifted_at > history.struck_at[pitch]:
            length = min(lifted_at - history.struck_at[pitch], 4)
            row[AT.released] += 0.3
            row[AT.longest_released] = max(row[AT.longest_released], np.log1p(4 * length))
            row[AT.latest_release] = max(row[AT.latest_release], min((lifted_at - previous) / wait, 1.0))


@subkernel
def _novelty(classes: np.ndarray, remembered: np.ndarray) -> float:
    lengths = np.sqrt((classes**2).sum() * (remembered**2).sum())
    return 1 - (classes * remembered).sum() / (lengths + 0.05)


@subkernel
def _harmony(row: np.ndarray, strike: Strike, chroma: np.ndarray) -> None:
    classes = np.zeros(12)
    for note in strike.pitched:
        classes[int(note[PITCH]) % 12] = 1
    row[AT.novelty_in_half_second] = _novelty(classes, chroma[HALF_SECOND])
    row[AT.novelty_in_two_seconds] = _novelty(classes, chroma[TWO_SECONDS])
    row[AT.bottom_was_bass] = chroma[RECENT_BASS, int(strike.notes[-1, PITCH]) % 12]


@in_place
def _drums(row: np.ndarray, strike: Strike) -> None:
    row[AT.pitched] = len(strike.pitched) > 0
    for note in strike.notes[len(strike.pitched) :]:
        kind = 0 if int(note[PITCH]) in BASS_DRUMS else 1 if int(note[PITCH]) in SNARES else 2
        row[AT.drums + kind] = max(row[AT.drums + kind], note[VELOCITY] / 64)


@in_place
def _accent(row: np.ndarray, size: int) -> float:
    depth, force = max(0.0, -row[AT.bottom_from_usual]), min(max(row[AT.loudest_from_usual], -2), 2)
    return (0.3 + min(size, 5) / 3 + depth) * np.exp(0.3 * force)


@subkernel
def _groups(row: np.ndarray, accent: float, time: float, onsets: int, memory: PulseMemory) -> None:
    """Counting onsets finds a figure's period however freely it is played."""
    own = np.array([time, accent, row[AT.log_wait], row[AT.top_step], row[AT.bottom_step]])
    for index, group in enumerate(GROUPS):
        if group > onsets:
            break
        earlier, unlike = memory.latest[(onsets - group) % LATEST], 0.0
        for column in range(ACCENT, BOTTOM_STEP + 1):
            unlike += abs(own[column] - earlier[column])
        memory.repeats[index] += 0.12 * (2 / (1 + unlike) - memory.repeats[index])
        row[AT.group_repeats + index] = 3 * (memory.repeats[index] - memory.repeats.mean())
        row[AT.group_accent + index] = earlier[ACCENT] - 1.2
        row[AT.group_length + index] = np.log2(time - earlier[TIME] + 0.03) / 1.5
    for column in range(len(own)):
        memory.latest[onsets % LATEST, column] = own[column]


@in_place
def _resonate(row: np.ndarray, accent: float, wait: float, sums: np.ndarray) -> None:
    """Each resonator's angle says where this onset falls in its period. It then takes in this onset's accent."""
    for index, period in enumerate(PERIODS):
        fade = np.exp(-wait / (2.5 * period + 0.6))
        sums[PHASE, index] *= fade * np.exp(2j * np.pi * wait / period)
        sums[WEIGHT, index] *= fade
        phase = 3 * (sums[PHASE, index] / (sums[WEIGHT, index].real + 1))
        for place, value in enumerate((phase.real, phase.imag, abs(phase))):
            row[AT.resonators + 3 * index + place] = value
        sums[PHASE, index] += accent
        sums[WEIGHT, index] += accent


@subkernel
def rhythm_cues(strike: Strike, history: History, chroma: np.ndarray, memory: PulseMemory) -> np.ndarray:
    """One row. `chroma` is the tonal cues' memory before this onset."""
    cues, notes = np.zeros((1, WIDTH), np.float32), strike.notes
    row = cues[0]
    _timing_and_force(row, notes, history)
    _outer_notes(row, notes[0, PITCH], notes[-1, PITCH], history)
    _held_and_released(row, strike, history)
    _harmony(row, strike, chroma)
    _drums(row, strike)
    accent = _accent(row, len(notes))
    _groups(row, accent, strike.time, int(history.onsets), memory)
    _resonate(row, accent, history.wait, memory.resonators)
    return np.clip(cues, -6, 6)
