"""The melody network's cues about each pitch that might come next."""

import numpy as np

from listener.cues import CueTable
from listener.hearing.percepts import MusicalContext
from listener.kernels import in_place, inlined
from listener.melody.features import (
    EXPERTS,
    HELD,
    LAST_HEARD,
    LATEST,
    OPENED,
    PASSAGE,
    PIECE,
    REACH,
    RECENT,
    TUNES,
    LineMemory,
)
from listener.melody.tune_search import NEXT, VOTES
from listener.theory import CHORD_TONES

CANDIDATE_CUES = CueTable(
    experts=EXPERTS,
    piece_votes=VOTES,
    tunes_votes=VOTES,
    piece_leads_on=1,
    tunes_leads_on=1,
    passage_classes=12,
    recent_class=1,
    recent_class_below=1,
    recent_class_above=1,
    held_class=1,
    recent_pitch=1,
    passage_pitch=1,
    opened_phrases=1,
    followed_last=1,
    recency=1,
    earlier_pitches=LATEST - 1,
    first_pitch=1,
    first_pitch_class=1,
    above_highest=1,
    below_lowest=1,
    from_mean=1,
    pitch=1,
    held_fifth=1,
    held_fourth=1,
    degree=12,
    minor=1,
    in_chord=1,
    chord_root=1,
    last_in_chord=1,
)
AT, WIDTH = CANDIDATE_CUES.at, len(CANDIDATE_CUES)

# Each kernel below fills in its cues for all candidates: a call for each candidate would cost more than the arithmetic.


@inlined
def _within_reach(last: int) -> range:
    return range(max(last - REACH, 0), min(last + REACH + 1, 128))


@in_place
def _advice(cues: np.ndarray, last: int, experts: np.ndarray, votes: np.ndarray) -> None:
    for pitch in _within_reach(last):
        row, onwards = cues[pitch - last + REACH], np.sign(pitch - last)
        for expert in range(EXPERTS):
            row[AT.experts + expert] = max(experts[expert, pitch], -12) / 4 + 1
        for memory, start, leads_on in (
            (PIECE, AT.piece_votes, AT.piece_leads_on),
            (TUNES, AT.tunes_votes, AT.tunes_leads_on),
        ):
            for kind in range(VOTES):
                row[start + kind] = votes[memory, kind, pitch]
            if onwards:  # A passing note leads on to the note that is voted for.
                semitone, tone = (pitch + onwards) % 128, (pitch + 2 * onwards) % 128
                row[leads_on] = max(votes[memory, NEXT, semitone], votes[memory, NEXT, tone])


@in_place
def _pitch_classes(cues: np.ndarray, last: int, memory: LineMemory) -> None:
    classes, sequels = memory.classes, memory.sequels[last % 12]
    followers = sequels.sum() + 0.5
    for pitch in _within_reach(last):
        row = cues[pitch - last + REACH]
        for degree in range(12):
            row[AT.passage_classes + degree] = classes[PASSAGE, (pitch + degree) % 12]
        row[AT.recent_class] = classes[RECENT, pitch % 12]
        row[AT.recent_class_below] = classes[RECENT, (pitch - 1) % 12]
        row[AT.recent_class_above] = classes[RECENT, (pitch + 1) % 12]
        row[AT.held_class] = classes[HELD, pitch % 12]
        row[AT.held_fifth] = classes[HELD, (pitch + 7) % 12]
        row[AT.held_fourth] = classes[HELD, (pitch + 5) % 12]
        row[AT.followed_last] = np.sqrt(sequels[pitch % 12] / followers)


@in_place
def _pitches(cues: np.ndarray, last: int, memory: LineMemory) -> None:
    line, pitches = memory.summary[0], memory.pitches
    spread, passage_notes = np.sqrt(line.variance) + 1, pitches[PASSAGE].sum() + 1
    for pitch in _within_reach(last):
        row, last_heard = cues[pitch - last + REACH], pitches[LAST_HEARD, pitch]
        row[AT.recent_pitch] = np.sqrt(pitches[RECENT, pitch])
        row[AT.passage_pitch] = 2 * np.sqrt(pitches[PASSAGE, pitch] / passage_notes)
        row[AT.opened_phrases] = np.sqrt(pitches[OPENED, pitch]) / 2
        row[AT.recency] = 3 / (3 + line.notes - last_heard) if last_heard else -0.3
        for back in range(1, LATEST):
            row[AT.earlier_pitches + back - 1] = pitch == line.latest[back]
        row[AT.first_pitch] = pitch == line.first
        row[AT.first_pitch_class] = (pitch - line.first) % 12 == 0
        row[AT.above_highest] = min(max(pitch - line.highest, -4), 8) / 4
        row[AT.below_lowest] = min(max(line.lowest - pitch, -4), 8) / 4
        row[AT.from_mean] = min(max((pitch - line.mean) / spread, -5), 5) / 2
        row[AT.pitch] = min(max((pitch - 68) / 16, -2), 2)


@in_place
def _harmony(cues: np.ndarray, last: int, key: int, chord: int) -> None:
    for pitch in _within_reach(last):
        row = cues[pitch - last + REACH]
        row[AT.degree + (pitch - key) % 12] = 1
        row[AT.minor] = key >= 12
        if chord >= 0:
            row[AT.in_chord] = CHORD_TONES[chord, pitch % 12]
            row[AT.chord_root] = (pitch - chord) % 12 == 0
            row[AT.last_in_chord] = CHORD_TONES[chord, last % 12]


@in_place
def renew(
    cues: np.ndarray, memory: LineMemory, experts: np.ndarray, votes: np.ndarray, context: MusicalContext
) -> None:
    """A row for each interval from the last note. `experts` and `votes` are the counting models' and tune memories'."""
    last = memory.summary[0].latest[0]
    cues[:] = 0
    _advice(cues, last, experts, votes)
    _pitch_classes(cues, last, memory)
    _pitches(cues, last, memory)
    _harmony(cues, last, context.key, context.chord)
