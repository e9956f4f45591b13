"""One listener's answer to each change of chord, from the same counting engine as melody."""

import math

import numpy as np

from listener import frames
from listener.harmony.beats import KEYS
from listener.harmony.progression import Progression
from listener.hearing.percepts import Change
from listener.melody.line import in_key
from listener.network import Network, softmax
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.viewpoints import MINOR_MODE, Tone
from listener.theory import CHORDS, QUALITIES, chord_name, roman

ALPHABETS = {"chord": list(range(CHORDS)), "mode": [0, MINOR_MODE]}
GUESSES, LEAST = 4, 1e-9
LONG_TERM_CHORDS = 20_000


def tone(chord: int, key: int) -> Tone:
    return in_key(key)._replace(chord=chord)


class Chords:
    def __init__(self, listener: str, style: Style, network: Network, stamps: frames.Stamps) -> None:
        self._listener, self._network, self._stamps = listener, network, stamps
        self.counts = Predictor(style, LONG_TERM_CHORDS)
        self.start_piece()

    def start_piece(self) -> None:
        self.counts.end()
        self._progression, self._expected = Progression(self._network), np.full(CHORDS, 1 / CHORDS)

    def answer(self, change: Change, at: float) -> frames.Chord:
        chord, key, expected = change.chord, change.key, self._expected
        self.counts.hear(tone(chord, key))
        logits = self.counts.predict(in_key(key)) + self._progression.hear(chord)
        logits[chord] = -np.inf  # A chord frame is a change, so the same chord cannot come next.
        self._expected = coming = (1 - CHORDS * LEAST) * softmax(logits) + LEAST
        return frames.Chord(
            seq=self._stamps.next(frames.Chord, self._listener),
            time=at,
            at=at,
            listener=self._listener,
            since=change.since,
            root=chord % 12,
            quality=QUALITIES[chord // 12].name,
            name=chord_name(chord),
            roman=roman(chord, key),
            key=KEYS[key],
            ic=-math.log2(expected[chord]),
            entropy=-float(expected.dot(np.log2(expected))),
            next=[
                frames.Guess(
                    chord_name(guess),
                    roman(guess, key),
                    guess % 12,
                    QUALITIES[guess // 12].name,
                    round(coming.item(guess), 4),
                )
                for guess in np.argsort(-coming, kind="stable")[:GUESSES].tolist()
            ],
        )
