"""Cues to whether a note is melody, from its onset and from the notes before it."""

import numpy as np

from listener.cues import CueTable
from listener.hearing import note_memory as past
from listener.hearing.echo_cues import ECHO_CUES, echo_cues
from listener.hearing.echoes import Echoes
from listener.hearing.history import LATENESS, PITCH, VELOCITY, History, Strike
from listener.hearing.note_memory import PASSAGE, RECENT, NoteMemory
from listener.kernels import in_place, largest, subkernel
from listener.network import bumps

NOTE_CUES = (
    CueTable(
        pitch=1,
        pitch_from_usual_top=1,
        velocity=1,
        velocity_from_usual=1,
        velocity_from_usual_loudest=1,
        velocity_from_loudest=1,
        velocity_from_mean=1,
        lateness=1,
        is_top=1,
        is_bottom=1,
        onset_size=1,
        gap_above=1,
        gap_below=1,
        octaves_below=1,
        velocity_match_below=1,
        log_wait=1,
        wait_from_usual=1,
        wait=1,
        elapsed=5,
        register=11,
        # This very pitch at this very velocity, which in a sequenced file marks a track.
        struck_before=1,
        times_struck=1,
        last_length=1,
        first_struck_early=1,
        since_first_struck=1,
        opening=1,
        # Finished notes that were like this one, over the last few seconds and the last half minute.
        recent_same_pitch=4,
        recent_near_pitch=4,
        recent_higher=4,
        recent_same_velocity=4,
        recent_near_velocity=4,
        passage_same_pitch=4,
        passage_near_pitch=4,
        passage_higher=4,
        passage_same_velocity=4,
        passage_near_velocity=4,
        passage_louder=4,
    )
    + ECHO_CUES
)
# A note beside one of the NEIGHBOURS before it.
PAIR_CUES = CueTable(
    step=1,
    nearness=1,
    unison=1,
    octave=1,
    just_before=1,
    same_onset=1,
    recency=1,
    louder=1,
    velocity_match=1,
    length=1,
    still_down=1,
    just_ended=1,
)
NOTE, NOTE_WIDTH, PAIR, PAIR_WIDTH = NOTE_CUES.at, len(NOTE_CUES), PAIR_CUES.at, len(PAIR_CUES)
NEIGHBOURS, FIRST_ECHO_CUE = 24, NOTE_WIDTH - len(ECHO_CUES)
ELAPSED_UNITS, REGISTER_UNITS = NOTE_CUES.widths["elapsed"], NOTE_CUES.widths["register"]


@in_place
def _within_onset(row: np.ndarray, notes: np.ndarray, index: int) -> None:
    pitch, velocity, last = notes[index, PITCH], notes[index, VELOCITY], len(notes) - 1
    row[NOTE.velocity_from_loudest] = (velocity - largest(notes[:, VELOCITY])) / 15
    row[NOTE.velocity_from_mean] = (velocity - notes[:, VELOCITY].mean()) / 15
    row[NOTE.lateness] = notes[index, LATENESS] * 30
    row[NOTE.is_top] = index == 0
    row[NOTE.is_bottom] = index == last
    row[NOTE.onset_size] = min(len(notes), 8) / 4
    row[NOTE.gap_above] = min(notes[index - 1, PITCH] - pitch, 24) / 8 if index else 0
    row[NOTE.gap_below] = min(pitch - notes[index + 1, PITCH], 24) / 8 if index < last else 0
    for below in range(index + 1, len(notes)):
        row[NOTE.octaves_below] += (notes[below, PITCH] - pitch) % 12 == 0
        match = 1 / (1 + (notes[below, VELOCITY] - velocity) ** 2 / 12)
        row[NOTE.velocity_match_below] = max(row[NOTE.velocity_match_below], match)


@in_place
def _against_usual(row: np.ndarray, pitch: int, velocity: int, history: History) -> None:
    row[NOTE.pitch] = (pitch - 66) / 12
    row[NOTE.pitch_from_usual_top] = (pitch - history.usual_top) / 10
    bumps(row, NOTE.register, REGISTER_UNITS, (pitch - 42) / 5)
    row[NOTE.velocity] = (velocity - 75) / 30
    row[NOTE.velocity_from_usual] = (velocity - history.usual_velocity) / 15
    row[NOTE.velocity_from_usual_loudest] = (velocity - history.usual_loudest) / 15


@in_place
def _wait(row: np.ndarray, history: History) -> None:
    row[NOTE.log_wait] = np.log2(history.wait / 0.25) / 2
    row[NOTE.wait_from_usual] = np.log2(history.wait) - history.usual_log_wait
    row[NOTE.wait] = min(history.wait, 2.0)


@in_place
def _in_the_piece(row: np.ndarray, elapsed: float, known: np.ndarray) -> None:
    """`known` is what is known of this pitch at this velocity."""
    bumps(row, NOTE.elapsed, ELAPSED_UNITS, np.log2(1 + elapsed / 5))
    row[NOTE.opening] = 1 / (1 + elapsed / 100)
    if known[past.TIMES]:
        row[NOTE.struck_before] = 1
        row[NOTE.times_struck] = min(np.log(known[past.TIMES]), 3) / 2
        row[NOTE.last_length] = known[past.LAST_LENGTH]
        row[NOTE.first_struck_early] = 1 / (1 + (known[past.FIRST_AT] / 15) ** 2)
        row[NOTE.since_first_struck] = min(elapsed - known[past.FIRST_AT], 60) / 40


@in_place
def _alike(row: np.ndarray, start: int, tallies: np.ndarray, low: int, high: int, other: float) -> None:
    """How many earlier notes lay in this range; how far `other` is from theirs; how long they were; how often on top."""
    count = total = length = tops = 0.0
    for value in range(max(low, 0), min(high, 127) + 1):
        count += tallies[value, past.COUNT]
        total += tallies[value, past.SUM]
        length += tallies[value, past.LENGTH]
        tops += tallies[value, past.TOPS]
    weight = count + 0.3
    cues = np.log1p(count) / 2, (other * count - total) / weight / 10, length / weight, tops / weight
    for place, cue in enumerate(cues):
        row[start + place] = cue


@in_place
def _like_earlier_notes(row: np.ndarray, pitch: int, velocity: int, memory: NoteMemory) -> None:
    for span, same, near, higher in (
        (RECENT, NOTE.recent_same_pitch, NOTE.recent_near_pitch, NOTE.recent_higher),
        (PASSAGE, NOTE.passage_same_pitch, NOTE.passage_near_pitch, NOTE.passage_higher),
    ):
        tallies = memory.by_pitch[span]
        _alike(row, same, tallies, pitch, pitch, velocity)
        _alike(row, near, tallies, pitch - 4, pitch + 4, velocity)
        _alike(row, higher, tallies, pitch + 1, pitch + 24, velocity)
    for span, same, near in (
        (RECENT, NOTE.recent_same_velocity, NOTE.recent_near_velocity),
        (PASSAGE, NOTE.passage_same_velocity, NOTE.passage_near_velocity),
    ):
        tallies = memory.by_velocity[span]
        _alike(row, same, tallies, velocity - 1, velocity + 1, pitch)
        _alike(row, near, tallies, velocity - 5, velocity + 5, pitch)
    _alike(row, NOTE.passage_louder, memory.by_velocity[PASSAGE], velocity + 4, 127, pitch)


@in_place
def _pair_cues(pairs: np.ndarray, pitch: float, velocity: float, time: float, latest: np.ndarray) -> None:
    for index in range(NEIGHBOURS):
        note, row = latest[past.LATEST - NEIGHBOURS + index], pairs[index]
        age, down = time - note[past.START], note[past.END] == past.STILL_DOWN
        if age >= 30:
            continue
        step, louder = pitch - note[past.PITCH], velocity - note[past.VELOCITY]
        length = age if down else note[past.END] - note[past.START]
        row[PAIR.step] = min(max(step / 8, -3), 3)
        row[PAIR.nearness] = 1 / (1 + step * step / 12)
        row[PAIR.unison] = step == 0
        row[PAIR.octave] = abs(step) == 12
        row[PAIR.just_before] = 1 / (1 + 3 * age)
        row[PAIR.same_onset] = age == 0
        row[PAIR.recency] = 1 / (1 + age / 3)
        row[PAIR.louder] = min(max(louder / 15, -3), 3)
        row[PAIR.velocity_match] = 1 / (1 + louder * louder / 12)
        row[PAIR.length] = 3 * length / (length + 0.4)
        row[PAIR.still_down] = down
        row[PAIR.just_ended] = 0 if down else 1 / (1 + 8 * abs(time - note[past.END]))


@subkernel
def note_cues(strike: Strike, history: History, memory: NoteMemory, echoes: Echoes) -> tuple:
    """Each pitched note's own cues, its pair cues and its echoes. The memory takes in each note in turn."""
    notes, elapsed = strike.pitched, strike.time - history.began
    rows = np.zeros((len(notes), NOTE_WIDTH), np.float32)
    pairs = np.zeros((len(notes), NEIGHBOURS, PAIR_WIDTH), np.float32)
    if len(notes):
        past.finish_notes(memory, strike, history.wait)
        _wait(rows[0], history)
    found = echo_cues(rows[:, FIRST_ECHO_CUE:], strike, memory, echoes)
    for index, row in enumerate(rows):
        pitch, velocity = int(notes[index, PITCH]), int(notes[index, VELOCITY])
        _within_onset(row, notes, index)
        _against_usual(row, pitch, velocity, history)
        _in_the_piece(row, elapsed, memory.strikes[pitch, velocity])
        _like_earlier_notes(row, pitch, velocity, memory)
        _pair_cues(pairs[index], pitch, velocity, strike.time, memory.latest)
        past.start_note(memory, pitch, velocity, strike.time, elapsed, index == 0)
    return np.clip(rows, -6, 6), pairs, found
