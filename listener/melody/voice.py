"""One listener following one voice: its standing expectation, and the answer to each note."""

import math

import numpy as np
from numba import njit

from listener import frames
from listener.hearing.percepts import VoiceNote
from listener.melody.calibration import Calibration
from listener.melody.expecter import Expecter
from listener.ppm.predictor import LONG, SHORT
from listener.timing import place_of

BITS = 1 / math.log(2)
LEAST_PROBABILITY = 1e-9
POWERS_OF_TEN = 10.0 ** np.arange(16)


@njit(cache=True)
def publishable(probabilities: np.ndarray) -> float:
    """Round in place to four significant digits, none of them 0. Returns the entropy of the rounded values."""
    entropy = 0.0
    for index, exact in enumerate(probabilities):
        probability, digits = max(exact, LEAST_PROBABILITY), 4
        while probability * POWERS_OF_TEN[digits] < 1000:
            digits += 1
        probabilities[index] = np.rint(probability * POWERS_OF_TEN[digits]) / POWERS_OF_TEN[digits]
        entropy -= probabilities[index] * np.log2(probabilities[index])
    return entropy


class Voice:
    def __init__(self, name: str, listener: str, expecter: Expecter, stamps: frames.Stamps) -> None:
        self._name, self._listener, self._stamps = name, listener, stamps
        self.expecter, self._calibration = expecter, Calibration()
        self.expectation: frames.Expect | None = None

    def start_piece(self) -> None:
        self.expecter.start_piece()
        self.expectation = None

    def open(self, time: float, at: float) -> frames.Expect:
        """The expectation of a piece's first note."""
        return self._expect(*self.expecter.opening(), 0.0, time, at)

    def learn(self, note: VoiceNote, answer: frames.Note) -> frames.Expect:
        self._calibration.add(answer.ic)
        return self._expect(*self.expecter.hear(note), note.time, answer.at)

    def _expect(self, pitches: np.ndarray, waits: np.ndarray, gain: float, time: float, at: float) -> frames.Expect:
        entropy = publishable(pitches)
        publishable(waits)
        self.expectation = frames.Expect(
            seq=self._stamps.next(frames.Expect, self._listener),
            time=time,
            at=at,
            listener=self._listener,
            voice=self._name,
            pitch=pitches.tolist(),
            entropy=entropy,
            onset=waits.tolist(),
            gain=gain,
        )
        return self.expectation

    def answer(self, note: VoiceNote, at: float) -> frames.Note:
        """Only look-ups: everything was worked out before the note came."""
        expected, pitch, last = self.expectation, note.pitch, self.expecter.timing.last_onset
        assert expected is not None
        ic = abs(math.log2(expected.pitch[pitch]))
        frame = frames.Note(
            seq=self._stamps.next(frames.Note, self._listener),
            time=note.time,
            at=at,
            listener=self._listener,
            voice=self._name,
            pitch=pitch,
            ic=ic,
            entropy=expected.entropy,
            ic_stm=abs(BITS * self.expecter.counts.by_memory.item(SHORT, pitch)),
            ic_ltm=abs(BITS * self.expecter.counts.by_memory.item(LONG, pitch)),
            ic_time=0.0 if last is None else -math.log2(expected.onset[int(place_of(note.time - last) + 0.5)]),
            surprise=self._calibration.rank(ic),
        )
        if note.place:
            frame.part, frame.bar, frame.beat = note.place
        return frame
