"""The melody network's cues about the note just heard. Waits are log2 seconds."""

import numpy as np

from listener.cues import CueTable
from listener.hearing.percepts import MusicalContext
from listener.kernels import in_place, largest
from listener.melody import metrical_position
from listener.melody.candidate_cues import AT as CANDIDATE
from listener.melody.features import EXPERTS, HELD, PIECE, TUNES, LineMemory
from listener.melody.tune_search import BEST_NEXT, NEXT
from listener.network import bumps

NOTE_CUES = (
    CueTable(
        interval=27,
        wait_against_usual=13,
        wait_against_last=13,
        usual_wait=1,
        wait_from_usual=1,
        # How each counting model and tune memory had rated this note, so that trust in them can adapt.
        experts_foresaw=EXPERTS,
        piece_foresaw=1,
        tunes_foresaw=1,
        pitch=1,
        from_mean=1,
        from_first=1,
        first_note=1,
        opening=1,
        notes_so_far=1,
        piece_best_match=1,
        tunes_best_match=1,
        held_classes=12,
        since_long_note=17,
        below_highest=1,
        above_lowest=1,
        first_pitch_class=1,
        spread=1,
        degree=12,
        minor=1,
        beat_phase=2,
        half_beat_phase=2,
        two_beat_phase=2,
        bar_phase=2,
        triple_bar=1,
        beat_given=1,
        beat_length=1,
    )
    + metrical_position.CUES
)
AT, WIDTH = NOTE_CUES.at, len(NOTE_CUES)
WIDEST_INTERVAL = NOTE_CUES.widths["interval"] // 2
RATIO_UNITS, PHRASE_UNITS = NOTE_CUES.widths["wait_against_usual"], NOTE_CUES.widths["since_long_note"]


@in_place
def of_pitch(row: np.ndarray, memory: LineMemory) -> None:
    line = memory.summary[0]
    pitch = line.latest[0]
    if line.notes > 1:
        interval = min(max(pitch - line.latest[1], -WIDEST_INTERVAL), WIDEST_INTERVAL)
        row[AT.interval + WIDEST_INTERVAL + interval] = 1
    row[AT.pitch] = (pitch - 68) / 16
    row[AT.from_mean] = (pitch - line.mean) / 5
    row[AT.from_first] = min(max((pitch - line.first) / 7, -2), 2)
    row[AT.first_pitch_class] = (pitch - line.first) % 12 == 0
    row[AT.below_highest] = min(line.highest - pitch, 18) / 8
    row[AT.above_lowest] = min(pitch - line.lowest, 18) / 8
    row[AT.spread] = np.sqrt(line.variance) / 4
    for degree in range(12):
        row[AT.held_classes + degree] = memory.classes[HELD, (pitch + degree) % 12]


@in_place
def of_time(row: np.ndarray, memory: LineMemory, wait: float, usual: float) -> None:
    line = memory.summary[0]
    row[AT.first_note] = line.notes == 1
    row[AT.opening] = 4 / (3 + line.notes)
    row[AT.notes_so_far] = np.log1p(min(line.notes, 200)) / 4
    bumps(row, AT.since_long_note, PHRASE_UNITS, line.since_long_note)
    if line.notes > 1:
        bumps(row, AT.wait_against_usual, RATIO_UNITS, RATIO_UNITS // 2 + 2.4 * (wait - usual))
        row[AT.usual_wait] = (usual + 1.5) / 3
        row[AT.wait_from_usual] = (wait - usual) / 2
    if line.notes > 2:
        bumps(row, AT.wait_against_last, RATIO_UNITS, RATIO_UNITS // 2 + 2.4 * (wait - line.last_wait))
    line.last_wait = wait


@in_place
def of_foresight(row: np.ndarray, rated: np.ndarray) -> None:
    """`rated` holds the cues that this note had as a candidate."""
    for expert in range(EXPERTS):
        row[AT.experts_foresaw + expert] = rated[CANDIDATE.experts + expert]
    row[AT.piece_foresaw] = rated[CANDIDATE.piece_votes + NEXT]
    row[AT.tunes_foresaw] = rated[CANDIDATE.tunes_votes + NEXT]


@in_place
def of_recognition(row: np.ndarray, votes: np.ndarray) -> None:
    row[AT.piece_best_match] = largest(votes[PIECE, BEST_NEXT])
    row[AT.tunes_best_match] = largest(votes[TUNES, BEST_NEXT])


@in_place
def of_context(row: np.ndarray, pitch: int, context: MusicalContext, usual: float, first: bool) -> None:
    row[AT.degree + (pitch - context.key) % 12] = 1
    row[AT.minor] = context.key >= 12
    if not context.beats_per_bar:
        return
    for start, turns in (
        (AT.beat_phase, context.beats),
        (AT.half_beat_phase, 2 * context.beats),
        (AT.two_beat_phase, context.beats / 2),
        (AT.bar_phase, context.beats / context.beats_per_bar),
    ):
        row[start], row[start + 1] = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
    row[AT.triple_bar] = context.beats_per_bar == 3
    row[AT.beat_given] = context.given
    row[AT.beat_length] = 0 if first else min(max(np.log2(context.period) - usual, -2), 3) / 2
