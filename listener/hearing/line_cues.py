"""What the melody so far leads the ear to expect of a note.

No note is simply in the melody or out of it. Each keeps its chance, which the picker revises as later notes come, so
every reading of the line stays alive by its weight and one wrong pick does not spoil the next.
"""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.hearing import echoes
from listener.hearing.echoes import LAG, SERIAL, SUPPORT, Lags
from listener.hearing.history import PITCH, VELOCITY
from listener.hearing.picker import HINDSIGHT
from listener.kernels import in_place, inlined

LINE_CUES = CueTable(
    logit=1,
    first_logit=1,
    rival=1,
    is_top=1,
    # This note's echoes: how well the passage and the line agree with the best, and whether they were melody.
    passage_agrees=1,
    line_agrees=1,
    line_expects=1,
    best_echo_logit=1,
    echoes_logit=1,
    echoes_weight=1,
    # Means over the notes that may have been the melody's last.
    leap=1,
    leap_size=1,
    wait=1,
    louder=1,
    velocity_match=1,
    step_heard=1,
    step_share=1,
    # How often this pitch, this velocity, and both at once have been melody.
    pitch_was_melody=1,
    velocity_was_melody=1,
    both_were_melody=1,
    usual_doubt=1,
    opening=1,
)
AT, WIDTH = LINE_CUES.at, len(LINE_CUES)
REMEMBERED, READINGS = 16384, 32
"""Notes in all, and those that may have been the melody's last."""
LOGIT, NOTE_PITCH, NOTE_VELOCITY, TIME = range(4)
HEARD, LAST_SETTLED, DOUBT = range(3)
MELODY, ALL = range(2)
NO_LOGIT, SHARPNESS, NO_ECHO = -8.0, 6.0, 0.6


class Line(NamedTuple):
    notes: np.ndarray
    """A ring by serial number, in columns LOGIT to TIME."""
    totals: np.ndarray
    """HEARD, the last serial number; LAST_SETTLED, the last pitch that stayed melody; and the usual DOUBT."""
    lags: Lags
    """Each note votes by its chance of being melody, times its echo's."""
    steps: np.ndarray
    """How often the melody has gone from each pitch to each other. The last column is their sum."""
    by_pitch: np.ndarray
    """Fading counts of MELODY notes and of ALL notes."""
    by_velocity: np.ndarray
    by_both: np.ndarray

    @classmethod
    def blank(cls) -> "Line":
        counts = [np.zeros(shape, np.float32) for shape in ((128, 129), (128, 2), (128, 2), (128, 128, 2))]
        return cls(np.zeros((REMEMBERED, TIME + 1)), np.zeros(DOUBT + 1), Lags.blank(), *counts)


@inlined
def chance(logit: float) -> float:
    return 1 / (1 + np.exp(-logit))


@in_place
def _settle(line: Line, note: np.ndarray) -> None:
    """The picker will not judge this note again."""
    pitch, velocity, melody = int(note[NOTE_PITCH]), int(note[NOTE_VELOCITY]), chance(note[LOGIT])
    for counts in (line.by_pitch[pitch], line.by_velocity[velocity], line.by_both[pitch, velocity]):
        counts[MELODY], counts[ALL] = 0.95 * counts[MELODY] + melody, 0.95 * counts[ALL] + 1
    line.totals[DOUBT] += 0.01 * (melody * (1 - melody) - line.totals[DOUBT])
    if melody > 0.5:
        steps = line.steps[int(line.totals[LAST_SETTLED])]
        steps[pitch], steps[-1] = steps[pitch] + melody, steps[-1] + melody
        line.totals[LAST_SETTLED] = pitch


@in_place
def _take_in(line: Line, note: np.ndarray, time: float, logits: np.ndarray) -> None:
    line.totals[HEARD] += 1
    serial = int(line.totals[HEARD])
    row = line.notes[serial % REMEMBERED]
    row[LOGIT], row[NOTE_PITCH], row[NOTE_VELOCITY], row[TIME] = logits[0], note[PITCH], note[VELOCITY], time
    for back in range(1, min(HINDSIGHT + 1, serial)):
        line.notes[(serial - back) % REMEMBERED, LOGIT] = logits[HINDSIGHT + 1 - back]
    if serial > HINDSIGHT:
        _settle(line, line.notes[(serial - HINDSIGHT) % REMEMBERED])


@in_place
def _from_echoes(row: np.ndarray, found: np.ndarray, line: Line) -> None:
    best, total, logits = 0.0, np.exp(SHARPNESS * NO_ECHO), 0.0
    for echo in found:
        if echo[SERIAL] <= max(line.totals[HEARD] - REMEMBERED, 0):
            continue
        logit = min(max(line.notes[int(echo[SERIAL]) % REMEMBERED, LOGIT], -6), 6)
        agreement = echoes.agreement(line.lags, echo[LAG])
        weight = np.exp(SHARPNESS * (echo[SUPPORT] + agreement))
        total, logits = total + weight, logits + weight * logit
        row[AT.line_expects] = max(row[AT.line_expects], 3 * agreement * chance(logit))
        if weight > best:
            best, row[AT.best_echo_logit] = weight, logit / 3
            row[AT.passage_agrees], row[AT.line_agrees] = 2 * echo[SUPPORT], 3 * agreement
    row[AT.echoes_logit], row[AT.echoes_weight] = logits / total / 2, 1 - np.exp(SHARPNESS * NO_ECHO) / total


@in_place
def _after_each_reading(row: np.ndarray, own: np.ndarray, line: Line, before: int) -> None:
    unclaimed = 1.0
    for serial in range(before, max(before - READINGS, 0), -1):
        last = line.notes[serial % REMEMBERED]
        weight = unclaimed * chance(last[LOGIT])
        unclaimed -= weight
        leap, louder = own[NOTE_PITCH] - last[NOTE_PITCH], own[NOTE_VELOCITY] - last[NOTE_VELOCITY]
        steps = line.steps[int(last[NOTE_PITCH])]
        count = steps[int(own[NOTE_PITCH])]
        row[AT.leap] += weight * min(max(leap / 8, -2), 2)
        row[AT.leap_size] += weight * min(abs(leap), 18) / 6
        row[AT.wait] += weight * 2 / (1 + 0.4 / (own[TIME] - last[TIME] + 0.01))
        row[AT.louder] += weight * min(max(louder / 15, -2), 2)
        row[AT.velocity_match] += weight / (1 + louder * louder / 12)
        row[AT.step_heard] += weight * count / (count + 1)
        row[AT.step_share] += weight * 3 * (count + 0.1) / (steps[-1] + 1)


@inlined
def _leaning(counts: np.ndarray) -> float:
    return (2 * counts[MELODY] - counts[ALL]) / (counts[ALL] + 1)


@in_place
def _vote(line: Line, found: np.ndarray, weight: float) -> None:
    echoes.count_voter(line.lags, weight)
    for echo in found:
        if weight > 0.05 and echo[SERIAL] > max(line.totals[HEARD] - REMEMBERED, 0):
            echoes.vote(line.lags, echo[LAG], weight * chance(line.notes[int(echo[SERIAL]) % REMEMBERED, LOGIT]))


@in_place
def line_cues(
    rows: np.ndarray, line: Line, notes: np.ndarray, time: float, logits: np.ndarray, found: np.ndarray
) -> None:
    """Takes in an onset, with the picker's logits and each note's echoes, and fills in a row for each note."""
    before = int(line.totals[HEARD])
    echoes.advance(line.lags, time)
    for index, note in enumerate(notes):
        _take_in(line, note, time, logits[index])
    for index, row in enumerate(rows):
        own, rival = line.notes[(before + 1 + index) % REMEMBERED], NO_LOGIT
        for other in range(len(notes)):
            rival = rival if other == index else max(rival, line.notes[(before + 1 + other) % REMEMBERED, LOGIT])
        pitch, velocity = int(own[NOTE_PITCH]), int(own[NOTE_VELOCITY])
        row[AT.logit], row[AT.first_logit], row[AT.rival] = own[LOGIT] / 3, logits[index, 0] / 3, rival / 4
        row[AT.is_top], row[AT.usual_doubt], row[AT.opening] = index == 0, 20 * line.totals[DOUBT], 60 / (60 + before)
        row[AT.pitch_was_melody] = _leaning(line.by_pitch[pitch])
        row[AT.velocity_was_melody] = _leaning(line.by_velocity[velocity])
        row[AT.both_were_melody] = _leaning(line.by_both[pitch, velocity])
        _from_echoes(row, found[index], line)
        _after_each_reading(row, own, line, before)
    for index, row in enumerate(rows):
        _vote(line, found[index], chance(3 * row[AT.logit]))
