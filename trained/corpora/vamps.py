"""Model-written chord sheets of the blues and of modal music, where the tonic is not where a major scale would put it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from listener.theory import MAJOR_SCALE, named_chord, plain, seen_from

# All are on C, a bar to a word. A comma divides a bar.
BLUES = (
    "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7",
    "C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 G7",
    "C7 F7 C7 C7 F7 F7 C7 C7 G7 F7 C7,F7 C7,G7",
    "C7 F7 C7 C7 F7 F7 C7 C7 G7 G7 C7 C7",
    "C C C C7 F7 F7 C C G7 F7 C G7",
    "C C C C F F C C G F C C",
    "C7 F7 C7 Gm7,C7 F7 F#dim7 C7 A7 Dm7 G7 C7,A7 D7,G7",
    "C7 G7 F7 F7 C7 G7 C7,F7 C7,G7",
    "C7 C7 F7 F7 C7 G7 C7 G7",
    "C7 C7 C7 C7 C7 C7 C7 C7 F7 F7 C7 C7 G7 F7 C7 C7",
    "Cm7 Cm7 Cm7 Cm7 Fm7 Fm7 Cm7 Cm7 Ab7 G7 Cm7 G7",
    "Cm Fm Cm Cm Fm Fm Cm Cm Gm Fm Cm Cm",
)
BLUES_SCALE = (0, 3, 5, 6, 7, 10)
# Each mode's first degree in the major scale, and its vamps.
MODES = {
    "dorian": (1, "Cm F; Cm7 F7; Cm Dm; Cm7 Dm7; Cm Bb; Cm Eb F Cm; Cm Bb F Cm; Cm Cm Gm F; Cm Eb Bb F; Cm7; Cm"),
    "phrygian": (2, "Cm Db; Cm Bbm; Cm Db Eb Db; Cm Cm Db Bbm; Cm Fm Db Cm; Cm"),
    "lydian": (3, "C D; Cmaj7 D; C C D Bm; Cmaj7"),
    "mixolydian": (4, "C Bb; C Bb F C; C C Bb F; C Gm; C7 Gm7; C F Bb C; C C Bb C; C Gm F C; C7; C7 F7"),
    "aeolian": (5, "Cm Bb; Cm Bb Ab Bb; Cm Fm; Cm Gm; Cm Ab Bb Cm; Cm Fm Gm Cm; Cm"),
}


class Vamp(NamedTuple):
    sheet: np.ndarray
    """A row for each beat: chord, key, position and beats per bar."""
    scale: np.ndarray
    """The pitch classes that a tune over it takes."""


def _vamp(bars: list[str], scale: np.ndarray, per_bar: int, chance: Generator) -> Vamp:
    tonic, minor = int(chance.integers(12)), bars[0] in ("Cm", "Cm7")
    rows = [
        (plain(named_chord(names[beat * len(names) // per_bar])), tonic + 12 * minor, beat + 1, per_bar)
        for names in (bar.split(",") for bar in bars)
        for beat in range(per_bar)
    ]
    sheet = np.array(rows)
    sheet[:, 0] = seen_from(sheet[:, 0], -tonic)
    return Vamp(sheet, (scale + tonic) % 12)


def blues(chance: Generator) -> Vamp:
    bars = str(chance.choice(BLUES)).split()
    scale = BLUES_SCALE if "m" in bars[0] or chance.random() < 0.7 else (0, 2, 3, 4, 7, 9)
    return _vamp(bars * int(chance.integers(2, 5)), np.array(scale), 4, chance)


def modal(chance: Generator) -> Vamp:
    """Two vamps of one mode, in turn."""
    degree, vamps = MODES[chance.choice(list(MODES), p=(0.35, 0.12, 0.08, 0.3, 0.15))]
    held = int(chance.choice([1, 1, 2]))
    sections = [np.resize(np.repeat(vamp.split(), held), 8).tolist() for vamp in chance.choice(vamps.split(";"), 2)]
    bars = [bar for section in (0, chance.integers(2), 1, 0) for bar in sections[section]]
    return _vamp(bars, np.array(MAJOR_SCALE) - MAJOR_SCALE[degree], int(chance.choice([3, 4, 4])), chance)
