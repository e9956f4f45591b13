"""One listener's answer to each change of chord, from the same counting engine as melody."""

import math

import numpy as np

from listener import frames, lessons
from listener.contract import Expecter
from listener.harmony import triads
from listener.harmony.beats import KEYS
from listener.harmony.progression import NO_BASS, SEEN_FROM, Progression, ProgressionNet, bass_class
from listener.hearing.percepts import Change
from listener.melody.line import in_key
from listener.ppm.predictor import Predictor
from listener.ppm.style import Style
from listener.ppm.system import System
from listener.ppm.viewpoints import MINOR_MODE, Tone
from listener.spelling import chord_symbol
from listener.theory import CHORDS, QUALITIES, roman

ALPHABETS = {"chord": list(range(CHORDS)), "mode": [0, MINOR_MODE]}
GUESSES, LEAST = 4, 1e-9
LONG_TERM_CHORDS = 20_000


def tone(chord: int, key: int) -> Tone:
    return in_key(key)._replace(chord=chord)


def _guess(chord: int, key: int, probability: float, basses: np.ndarray) -> frames.Guess:
    quality, bass = QUALITIES[chord // 12].name, int(basses.argmax())
    return frames.Guess(chord_symbol(chord, key), roman(chord, key), chord % 12, quality, round(probability, 4), bass)


def about_triads(system: System) -> np.ndarray:
    """Which counting models predict the triad, long-term ones first. The others predict the colour."""
    return np.tile([source.startswith("triad") for source in system.sources], 2)


class Forecast:
    """Follows one piece's chords, and gives the probability of each one coming next."""

    def __init__(self, counts: Predictor, system: System, net: ProgressionNet) -> None:
        self._counts, self.progression, self._usual = counts, Progression(net), net.usual.astype(float)
        self._about_triads = about_triads(system)
        weights = np.array(system.weights or np.ones(len(self._about_triads)))
        self._triad_weights = np.append(weights[self._about_triads], 1)
        self._colour_weights = np.append(weights[~self._about_triads], 1)

    def opening(self) -> np.ndarray:
        """With no key yet, every root is as likely."""
        qualities = self._usual.reshape(2, -1, 12).sum(axis=(0, 2))
        return np.repeat(qualities / qualities.sum() / 12, 12)

    def opinions(self, chord: int, key: int, bass: int) -> tuple[np.ndarray, np.ndarray]:
        """Hear a chord. Returns logs for the next triad and colour: a row for each counting model, then the network's."""
        self._counts.hear(tone(chord, key))
        self._counts.logits(in_key(key))
        logs = self._counts.by_viewpoint.reshape(-1, CHORDS)
        triad, colour = self.progression.hear(chord, bass)
        counted_triads = triads.totals(logs[self._about_triads])
        return np.vstack([counted_triads, triad]), np.vstack([logs[~self._about_triads], colour])

    def after(self, chord: int, key: int, bass: int) -> np.ndarray:
        """Each chord's chance, in whatever inversion. `bass` is a pitch class."""
        triad_logs, colour_logs = self.opinions(chord, key, bass)
        usual = self._usual[key // 12, SEEN_FROM[key % 12]]
        triad = triads.triad_chances(self._triad_weights @ triad_logs, chord)
        colour = triads.colour_chances(self._colour_weights @ colour_logs, usual, chord)
        return (1 - CHORDS * LEAST) * triad[triads.TRIAD_OF] * colour + LEAST


class Chords(Expecter):
    """A chord's frame also names the likeliest to follow, so the chord is learnt as it is answered."""

    topics, says = (Change,), (frames.Chord,)

    def __init__(self, listener: str, style: Style, network: ProgressionNet, stamps: frames.Stamps) -> None:
        self._listener, self._network, self._stamps = listener, network, stamps
        self._counts, self._system = Predictor(style, LONG_TERM_CHORDS), style.system
        self.start_piece(0.0)

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._counts.end()
        self._forecast = Forecast(self._counts, self._system, self._network)
        self._expected, self._opening = self._forecast.opening(), True
        return []

    def study(self, learnt: np.ndarray) -> None:
        for changes in lessons.pieces(learnt, lessons.CHORD):
            self._counts.study([tone(chord, key) for chord, _, key in changes])

    def set_learning(self, on: bool) -> None:
        self._counts.set_learning(on)

    def answer(self, change: Change, at: float) -> list[frames.Frame]:
        chord, key, expected = change.chord, change.key, self._expected
        bass, basses = bass_class(change.bass), self._forecast.progression.basses
        ic_bass = None if self._opening or bass == NO_BASS else abs(math.log2(basses(chord)[bass]))
        coming = self._forecast.after(chord, key, bass)
        self._expected, self._opening = coming, False
        likeliest = np.argsort(-coming, kind="stable")[:GUESSES].tolist()
        frame = frames.Chord(
            seq=self._stamps.next(frames.Chord, self._listener),
            time=at,
            at=at,
            listener=self._listener,
            since=change.since,
            root=chord % 12,
            quality=QUALITIES[chord // 12].name,
            name=chord_symbol(chord, key),
            roman=roman(chord, key),
            key=KEYS[key],
            ic=-math.log2(expected[chord]),
            entropy=-float(expected.dot(np.log2(expected))),
            next=[_guess(guess, key, coming.item(guess), basses(guess)) for guess in likeliest],
            bass=None if bass == NO_BASS else bass,
            ic_bass=ic_bass,
        )
        return [frame]
