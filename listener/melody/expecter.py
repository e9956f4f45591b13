"""The distribution of a voice's next note: counting models, merged by the network where the model has one."""

import numpy as np

from listener.hearing.percepts import VoiceNote
from listener.melody.line import Line, in_key
from listener.melody.net import MelodyPredictor
from listener.melody.tunes import closed
from listener.ppm.predictor import Predictor
from listener.timing import Timing, place_of

OPENING_WAIT_S = 0.35


class Expecter:
    def __init__(self, counts: Predictor, network: MelodyPredictor | None) -> None:
        self.counts, self.network = counts, network
        self.start_piece()

    def start_piece(self) -> None:
        self.counts.end()
        if self.network:
            self.network.end_piece(self.counts.learning)
        self._line, self.timing = Line(), Timing()

    def study(self, notes: list[tuple[int, float, int]]) -> None:
        """Learn a past piece's pitches, times and keys."""
        line = Line()
        self.counts.study([line.tone(*note) for note in notes])
        if self.network:
            self.network.evidence.tunes.store(closed([note[:2] for note in notes]))

    def opening(self) -> tuple[np.ndarray, np.ndarray]:
        """The pitch and wait of a piece's first note."""
        counted = np.exp(self.counts.predict(in_key(0)))
        return self.network.opening.copy() if self.network else counted, self.timing.waits.copy()

    def hear(self, note: VoiceNote) -> tuple[np.ndarray, np.ndarray, float]:
        """Learn a note. Returns the next one's pitch and wait, and this one's information gain."""
        last_onset = self.timing.last_onset
        self.timing.hear(note.time)
        gain = self.counts.hear_and_measure(self._line.tone(note.pitch, note.time, note.setting.key))
        counted = self.counts.predict(in_key(note.setting.key))
        if self.network is None:
            return np.exp(counted), self.timing.waits.copy(), gain
        last_wait = place_of(OPENING_WAIT_S if last_onset is None else note.time - last_onset)
        pitches, waits = self.network.predict(note, self._line, self.counts.by_viewpoint, counted, last_wait)
        return pitches, self.timing.consult(waits), gain
