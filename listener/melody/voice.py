"""One listener following one voice: its standing expectation, and the answer to each note."""

import math

import numpy as np

from listener import frames, lessons
from listener.contract import Expecter
from listener.hearing.percepts import VoiceNote
from listener.kernels import kernel_with
from listener.melody.line_predictor import LinePredictor, NextNote
from listener.ppm.smoothing import LONG, SHORT
from listener.surprise import NOTES, settled
from listener.timing import place_of

BITS = 1 / math.log(2)
LEAST_PROBABILITY = 1e-9
DOUBT = 5.0
"""A note's bits are felt in proportion to this power of the chance that its step was rightly heard.

It is high because mishearings make the most bits. This one puts the most true surprises on top in validation music.
"""
POWERS_OF_TEN = 10.0 ** np.arange(16)


@kernel_with(fastmath=False)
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


class Voice(Expecter):
    """One that is not `always_present`, such as the bass, is expected only once the music turns out to have it."""

    says = (frames.Note, frames.Expect)

    def __init__(
        self, name: str, listener: str, predictor: LinePredictor, stamps: frames.Stamps, always_present: bool = False
    ) -> None:
        self.topics = (name,)
        self._name, self._listener, self._stamps = name, listener, stamps
        self._predictor, self._always_present = predictor, always_present
        self._expectation: frames.Expect | None = None

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._predictor.start_piece()
        self._expectation = None
        return [self._expect(self._predictor.opening(), at, at)] if self._always_present else []

    def answer(self, note: VoiceNote, at: float) -> list[frames.Frame]:
        if self._expectation is not None:
            return [self._score(note, self._expectation, at)]
        opening = self._expect(self._predictor.opening(), note.time, at)
        return [opening, self._score(note, opening, at)]

    def learn(self, note: VoiceNote, at: float) -> list[frames.Frame]:
        return [self._expect(self._predictor.hear(note), note.time, at)]

    def study(self, learnt: np.ndarray) -> None:
        for notes in lessons.pieces(learnt, lessons.VOICES[self._name]):
            self._predictor.study(notes)

    def set_learning(self, on: bool) -> None:
        self._predictor.set_learning(on)

    def standing(self) -> list[frames.Expect]:
        return [self._expectation] if self._expectation else []

    def _expect(self, coming: NextNote, time: float, at: float) -> frames.Expect:
        entropy = publishable(coming.pitches)
        publishable(coming.waits)
        self._expectation = frames.Expect(
            seq=self._stamps.next(frames.Expect, self._listener),
            time=time,
            at=at,
            listener=self._listener,
            voice=self._name,
            pitch=coming.pitches.tolist(),
            entropy=entropy,
            onset=coming.waits.tolist(),
            gain=coming.gain,
        )
        return self._expectation

    def _score(self, note: VoiceNote, expected: frames.Expect, at: float) -> frames.Note:
        """Only look-ups: everything was worked out before the note came."""
        pitch, last = note.pitch, self._predictor.timing.last_onset
        by_memory = self._predictor.counts.by_memory
        ic = abs(math.log2(expected.pitch[pitch]))
        felt = ic * note.belief.continuity**DOUBT * settled(self._predictor.timing.heard + (last is not None))
        frame = frames.Note(
            seq=self._stamps.next(frames.Note, self._listener),
            time=note.time,
            at=at,
            listener=self._listener,
            voice=self._name,
            pitch=pitch,
            ic=ic,
            entropy=expected.entropy,
            ic_stm=abs(BITS * by_memory.item(SHORT, pitch)),
            ic_ltm=abs(BITS * by_memory.item(LONG, pitch)),
            ic_time=0.0 if last is None else -math.log2(expected.onset[int(place_of(note.time - last) + 0.5)]),
            surprise=NOTES.surprise(felt * note.belief.trust),
            confidence=round(note.belief.confidence, 4),
        )
        if note.place:
            frame.part, frame.bar, frame.beat = note.place
        return frame
