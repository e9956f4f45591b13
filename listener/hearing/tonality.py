"""Key and chords."""

from collections import deque

import numpy as np

from listener.events import Chord
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.percepts import Change
from listener.hearing.tonal_cues import RINGING
from listener.hearing.tonal_net import MODE, QUALITY, Stages, TonalityNet, judge
from listener.kernels import kernel, largest, subkernel
from listener.network import softmax
from listener.theory import (
    CHORD_TONES,
    PLAIN_CHORDS,
    PLAIN_QUALITIES,
    QUALITIES,
    chord_of,
    exact_chord,
    named_chord,
    plain,
)

KEY_MARGIN, KEY_SMOOTHING, SETTLED_ONSETS = 0.2, 0.5, 8
FIRST_ROOT, NEW_ROOT, ROOT_MARGIN, RULED_OUT = 0.45, 0.35, 0.2, 0.1
NEW_TRIAD, NEW_COLOUR = 0.55, 0.7
CREDIBLE_ROOT = 0.15
"""Below this chance, notes that spell a chord are taken for ornaments."""
ROLL_S = 0.15
GIVEN_CHORD_S = 10.0
TRIADS = np.array([quality.triad for quality in QUALITIES[:PLAIN_QUALITIES]])
SILENT = np.zeros(12)


@subkernel
def _choose_key(logits: np.ndarray, keys: np.ndarray, key: int, settled: float) -> int:
    """`keys` is the smoothed chance of each. `settled` rises from 0 to 1 over the opening."""
    keys += (1 - settled * (1 - KEY_SMOOTHING)) * (softmax(logits.T.flatten()) - keys)
    return int(keys.argmax()) if largest(keys) > keys[key] + KEY_MARGIN * settled else key


@subkernel
def _choose_chord(chords: np.ndarray, roots: np.ndarray, chord: int) -> int:
    """The likeliest root, then its likeliest triad, then that triad's likeliest quality."""
    triads = np.zeros_like(chords)
    for quality, triad in enumerate(TRIADS):
        for root in range(12):
            triads[triad, root] += chords[quality, root]
    root = int(roots.argmax())
    triad = triads[:, root].argmax()
    quality = (chords[:, root] * (triad == TRIADS)).argmax()
    if chord < 0:
        sure = roots[root] > FIRST_ROOT
    elif root != chord % 12:
        # A chord that the notes have ruled out must go, even if its successor is not yet certain.
        sure = roots[root] > max(NEW_ROOT, roots[chord % 12] + ROOT_MARGIN) or roots[chord % 12] < RULED_OUT
    elif triad != TRIADS[chord // 12]:
        sure = triads[triad, root] > NEW_TRIAD
    else:
        sure = chords[quality, root] > NEW_COLOUR
    return int(12 * quality + root) if sure else chord


@kernel
def _decide(
    cues: np.ndarray, stages: Stages, keys: np.ndarray, key: int, chord: int, settled: float
) -> tuple[int, int, np.ndarray, np.ndarray]:
    """The key and chord in force, and the chance of each pitch class being in the harmony, and being its root.

    Each stays until another is clearly likelier, so neither flickers.
    """
    logits = judge(cues, stages)
    chords = softmax(logits[:, QUALITY].T.flatten())
    harmony, roots = np.zeros(12), np.zeros(12)
    for heard in range(PLAIN_CHORDS):  # numba's sum over an axis takes many times as long.
        roots[heard % 12] += chords[heard]
        for pitch_class in range(12):
            harmony[pitch_class] += chords[heard] * CHORD_TONES[heard, pitch_class]
    key = _choose_key(logits[:, MODE], keys, key, settled)
    return key, _choose_chord(chords.reshape(-1, 12), roots, chord), harmony, roots


class Tonality:
    def __init__(self, network: TonalityNet, keyboard: Keyboard, fixed_key: int | None) -> None:
        self._stages = network.at_rest()
        self._keyboard, self.fixed_key = keyboard, fixed_key
        self._keys, self._key, self._onsets = np.zeros(24), 0, 0
        self._chord = self._announced = -1
        self._given_until = -1.0
        self._pitch_classes: set[int] = set()
        self._struck: list[Press] = []
        self._latest = SILENT
        self._recent: deque[tuple[float, np.ndarray, int]] = deque(maxlen=8)

    @property
    def key(self) -> int:
        return self._key if self.fixed_key is None else self.fixed_key

    @property
    def chord(self) -> int:
        """Without its colour, as the networks know it."""
        return plain(self._chord)

    def give(self, chord: Chord, time: float) -> None:
        """A stated chord is taken at its word."""
        self._chord = (
            -1 if not chord.pitches else chord_of(chord.pitches) if chord.name is None else named_chord(chord.name)
        )
        self._given_until, self._latest = time + GIVEN_CHORD_S, SILENT
        if not chord.pitches:
            self._recent.append((time, SILENT, self.key))

    def let_go(self) -> None:
        self._chord, self._given_until, self._latest = -1, -1.0, SILENT

    def hear(self, presses: list[Press], cues: np.ndarray, time: float) -> Change | None:
        settled = min(self._onsets / SETTLED_ONSETS, 1.0) ** 0.5
        self._onsets += 1
        self._key, chord, harmony, roots = _decide(cues, self._stages, self._keys, self._key, self.chord, settled)
        self._struck = [press for press in self._struck if press.time > time - ROLL_S and not press.given] + presses
        self._pitch_classes.update([press.pitch % 12 for press in presses])
        if len(presses) > 2 and not any(press.given for press in presses):
            self._given_until = -1.0
        # One or two notes of a line are not yet a harmony.
        if time > self._given_until and len(self._pitch_classes) > (2 if len(presses) == 1 else 1):
            spelt = self._spelt_out()
            if spelt is not None and roots[spelt % 12] > CREDIBLE_ROOT:
                self._chord = spelt
            elif chord != self.chord:  # A colour lasts as long as the network hears the same plain chord.
                self._chord = chord
        stated = CHORD_TONES[self.chord] if time <= self._given_until and self._chord >= 0 else harmony
        self._recent.append((time, stated, self.key))
        self._latest = cues[RINGING]
        if self._chord in (self._announced, -1):
            return None
        self._announced = self._chord
        sounding = [press.pitch for press in self._keyboard.sounding.values() if not press.drum]
        return Change(self._chord, self.key, time, min(sounding, default=-1))

    def _spelt_out(self) -> int | None:
        """A block or rolled chord with nothing held below it, if its notes are exactly one chord's."""
        if len(self._struck) < 3 or len(self._keyboard.sounding) < 2:
            return None
        struck = [press.pitch for press in sorted(self._struck, key=lambda press: press.time)]
        lowest = min(struck)
        if any(held.pitch < lowest and held.promised and not held.drum for held in self._keyboard.sounding.values()):
            return None
        chord = exact_chord(struck)
        if chord is None:  # A note that falls by a semitone to a later one is a grace note.
            chord = exact_chord([pitch for order, pitch in enumerate(struck) if pitch - 1 not in struck[order:]])
        return chord

    def before(self, time: float) -> tuple[float, np.ndarray, int]:
        """The last onset up to this time, with its harmony and key."""
        onset, harmony, key = next(
            (heard for heard in reversed(self._recent) if heard[0] <= time), (time, SILENT, self.key)
        )
        return onset, harmony, key if self.fixed_key is None else self.fixed_key

    def in_force(self, time: float, period: float) -> np.ndarray:
        """The chord's pitch classes; before there is one, those that sound; and none once the music has stopped."""
        if (
            time > self._given_until
            and not self._keyboard.audible()
            and time - self._keyboard.last_sound > 0.9 * period
        ):
            return SILENT
        return CHORD_TONES[self.chord] if self._chord >= 0 else (self._latest > 0).astype(float)
