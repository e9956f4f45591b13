"""The distribution of a voice's next note: counting models, merged by the network where the model has one."""

from typing import NamedTuple

import numpy as np

from listener.hearing.percepts import VoiceNote
from listener.melody.evidence import Evidence
from listener.melody.line import Line, in_key
from listener.melody.net import MelodyNet, MelodyPredictor
from listener.melody.tunes import closed
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.timing import Timing, place_of

OPENING_WAIT_S = 0.35


class NextNote(NamedTuple):
    pitches: np.ndarray
    waits: np.ndarray
    gain: float = 0.0
    """How far the note before it moved the counting models, in bits."""


class LinePredictor:
    """A network needs its `evidence`. Training gives the evidence alone, and reads the cues from it after each note."""

    def __init__(
        self, counts: Predictor, evidence: Evidence | None = None, network: MelodyPredictor | None = None
    ) -> None:
        self.counts, self._evidence, self._network = counts, evidence, network
        self.last_wait = 0.0
        """As a place among the timing model's bins. The network foretells the next wait as a ratio to it."""
        self.start_piece()

    @classmethod
    def of(cls, style: Style, net: MelodyNet | None) -> "LinePredictor":
        if net is None:
            return cls(Predictor(style))
        return cls(Predictor(style), Evidence(net.tunes), MelodyPredictor(net))

    def start_piece(self) -> None:
        self.counts.end()
        if self._evidence:
            self._evidence.end_piece(self.counts.learning)
        if self._network:
            self._network.start_piece()
        self._line, self.timing = Line(), Timing()

    def set_learning(self, on: bool) -> None:
        if self._evidence and on != self.counts.learning:
            self._evidence.end_passage(self.counts.learning)
        self.counts.set_learning(on)

    def study(self, notes: list[tuple[int, float, int]]) -> None:
        """Learn a past piece's pitches, times and keys."""
        line = Line()
        self.counts.study([line.tone(*note) for note in notes])
        if self._evidence:
            self._evidence.tunes.store(closed([note[:2] for note in notes]))

    def opening(self) -> NextNote:
        """A piece's first note."""
        merged = self.counts.predict(in_key(0))
        pitches = self._network.opening.copy() if self._network else np.exp(merged)
        return NextNote(pitches, self.timing.waits.copy())

    def hear(self, note: VoiceNote) -> NextNote:
        """Learn a note."""
        last_onset, key = self.timing.last_onset, note.context.key
        self.timing.hear(note.time)
        gain = self.counts.hear_and_measure(self._line.tone(note.pitch, note.time, key))
        merged = self.counts.predict(in_key(key))
        if self._evidence:
            self.last_wait = place_of(OPENING_WAIT_S if last_onset is None else note.time - last_onset)
            self._evidence.hear(note, self._line, self.counts.by_viewpoint)
            if self._network:
                pitches, waits = self._network.predict(self._evidence, note.pitch, merged, self.last_wait)
                return NextNote(pitches, self.timing.consult(waits), gain)
        return NextNote(np.exp(merged), self.timing.waits.copy(), gain)
