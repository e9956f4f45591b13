"""Cues and right answers for the melody network, recorded from the live code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from listener.hearing.percepts import VoiceNote
from listener.melody import line as lines
from listener.melody.evidence import Evidence
from listener.melody.features import REACH
from listener.melody.line_predictor import LinePredictor
from listener.melody.net import ESCAPE, WAIT_REACH
from listener.melody.note_cues import NOTE_CUES
from listener.melody.tunes import closed
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import System
from listener.timing import place_of

# None of these depends on the key that the music is played in.
SYSTEM = System(("cpint", "cpint:ioi", "cpintfip", "cpint:cpintfref"))
LONGEST_EXAMPLE = 256
CUE_STEP = 1 / 32
COUNTED_TIME = ("metrical_phases", "metrical_misfit")
HEARD_BEAT = ("beat_phase", "half_beat_phase", "two_beat_phase", "bar_phase", "triple_bar", "beat_given", "beat_length")

Melody = Sequence[VoiceNote]


class Example(NamedTuple):
    """A row for each note but the last. The answers are the next note's candidate, and its wait as a ratio bin."""

    notes: np.ndarray
    candidates: np.ndarray
    answers: np.ndarray
    pitches: np.ndarray

    def compact(self) -> "Example":
        """With the candidates' cues as whole numbers of CUE_STEP, which halves the memory that a large corpus needs."""
        steps = np.rint(self.candidates.astype(np.float32) / CUE_STEP).clip(-127, 127)
        return self._replace(candidates=steps.astype(np.int8))

    def without(self, cues: Sequence[str]) -> "Example":
        """With these of the note's cues at zero."""
        notes = self.notes.copy()
        notes[:, NOTE_CUES.columns(*cues)] = 0
        return self._replace(notes=notes)


def rows_of(melodies: Sequence[Melody]) -> np.ndarray:
    """Melodies as the tune memory stores them."""
    stored = [closed([(note.pitch, note.time) for note in melody]) for melody in melodies]
    return np.concatenate([np.zeros((0, 2), np.float32), *stored])


class Recorder:
    """A listener with this style and these tunes in memory. The melodies that it records must be new to it."""

    def __init__(self, style: Style, known: Sequence[Melody]) -> None:
        self._evidence = Evidence(rows_of(known))
        self._predictor = LinePredictor(Predictor(style), self._evidence)

    def _cues(self, melody: Melody, learning: bool) -> list[np.ndarray]:
        """For each note but the last: its own cues, its candidates', and the wait before it."""
        predictor, evidence, rows = self._predictor, self._evidence, []
        predictor.counts.set_learning(learning)
        predictor.opening()
        for note in melody:
            predictor.hear(note)
            rows.append((evidence.note[0], evidence.candidates.copy(), predictor.last_wait))
        predictor.start_piece()
        return [np.array(column[:-1]) for column in zip(*rows, strict=True)]

    def record(self, melody: Melody, learning: bool = False) -> list[Example]:
        notes, candidates, last_waits = self._cues(melody, learning)
        pitches = np.array([note.pitch for note in melody])
        steps = np.diff(pitches)
        waits = np.array([place_of(wait) for wait in np.diff([note.time for note in melody])]) - last_waits
        answers = np.column_stack(
            [np.where(np.abs(steps) > REACH, ESCAPE, steps + REACH), waits.clip(-WAIT_REACH, WAIT_REACH) + WAIT_REACH]
        )
        spans = (slice(start, start + LONGEST_EXAMPLE) for start in range(0, len(steps), LONGEST_EXAMPLE))
        return [
            Example(*(column[span].astype(np.float16) for column in (notes, candidates, answers, pitches[:-1])))
            for span in spans
        ]


def held_out(
    melodies: Sequence[Melody], wanted: Sequence[int], folds: int, chance: np.random.Generator
) -> Iterator[Example]:
    """The wanted melodies, each as heard by a listener that knows most of the others."""
    style = Style(SYSTEM, lines.ALPHABETS)
    encoded = style.encode([lines.tones(melody) for melody in melodies])
    for fold in np.array_split(chance.permutation(wanted), min(folds, len(wanted))):
        known = sorted(set(range(len(melodies))) - set(fold.tolist()))
        recorder = Recorder(style.trained_on(encoded, known), [melodies[index] for index in known])
        for index in fold:
            yield from recorder.record(melodies[index])
