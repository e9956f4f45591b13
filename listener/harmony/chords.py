"""One listener's answer to each change of chord, from the same counting engine as melody."""

import math

import numpy as np

from listener import frames, lessons
from listener.contract import Expecter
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


def _guess(chord: int, key: int, probability: float) -> frames.Guess:
    quality = QUALITIES[chord // 12].name
    return frames.Guess(chord_name(chord), roman(chord, key), chord % 12, quality, round(probability, 4))


class Chords(Expecter):
    """A chord's frame also names the likeliest to follow, so the chord is learnt as it is answered."""

    topics = (Change,)

    def __init__(self, listener: str, style: Style, network: Network, stamps: frames.Stamps) -> None:
        self._listener, self._network, self._stamps = listener, network, stamps
        self._counts = Predictor(style, LONG_TERM_CHORDS)
        self.start_piece(0.0)

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._counts.end()
        self._progression = Progression(self._network)
        self._expected = np.full(CHORDS, 1 / CHORDS)
        return []

    def study(self, learnt: np.ndarray) -> None:
        for changes in lessons.pieces(learnt, lessons.CHORD):
            self._counts.study([tone(chord, key) for chord, _, key in changes])

    def set_learning(self, on: bool) -> None:
        self._counts.set_learning(on)

    def answer(self, change: Change, at: float) -> list[frames.Frame]:
        chord, key, expected = change.chord, change.key, self._expected
        coming = self._expected = self._hear(chord, key)
        likeliest = np.argsort(-coming, kind="stable")[:GUESSES].tolist()
        frame = frames.Chord(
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
            next=[_guess(guess, key, coming.item(guess)) for guess in likeliest],
        )
        return [frame]

    def _hear(self, chord: int, key: int) -> np.ndarray:
        """The probability of each chord coming next."""
        self._counts.hear(tone(chord, key))
        logits = self._counts.logits(in_key(key)) + self._progression.hear(chord)
        logits[chord] = -np.inf  # A chord frame is a change, so the same chord cannot come next.
        return (1 - CHORDS * LEAST) * softmax(logits) + LEAST
