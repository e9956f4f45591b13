"""Fifty model-written progressions, after section 5.1 of Berger and Gang, whose own corpus is unpublished.

Each has four bars in a major key, no upbeat, a first bar of tonic, a new harmony at each bar line and an authentic
cadence. A bar's last chord fills it; a dot holds the chord before.
"""

import random

import numpy as np

from listener.theory import CHORD_TONES

EVENTS = 16
CHORDS = {"I": 0, "ii": 14, "iii": 16, "IV": 5, "V": 7, "vi": 21, "V7": 55, "ii7": 74, "B": 11}
MIDDLE_BARS = {
    4: """IV | V; IV | V7; ii | V; ii | V7; IV | V . V7; ii | V . V7; IV . ii | V; IV . ii | V7; vi | V; vi . IV | V;
        vi . ii | V; vi . ii | V7; IV | I . V; IV | I . V7; ii | I . V7; vi | ii . V; vi | IV . V; IV | ii . V7;
        vi . IV | ii . V; IV . ii7 | V . V7; iii . IV | V; V . I | IV . V; vi iii IV ii | V . V7;
        IV . . ii | V . . V7; IV I ii . | V""",
    3: """IV | V; IV | V7; ii | V; ii | V7; IV | V . V7; ii | V . V7; IV . ii | V; IV . ii | V7; vi | V; vi . IV | V;
        vi . ii | V; vi . ii | V7; IV | I . V; ii | I . V; ii | I V V7; vi | ii . V; vi | IV V; IV | ii V;
        vi IV ii | V; ii . ii7 | V; iii . IV | V; V . I | IV V; ii7 | V; IV I ii | V . V7; vi ii | V""",
}


def beats(text: str, per_bar: int) -> np.ndarray:
    """Rows of twelve pitch classes, then the triple and the quadruple pool. `-` is a silent beat."""
    rows, held = [], "-"
    for bar in text.split("|"):
        names = bar.split()
        names += ["."] * (per_bar - len(names))
        for position, name in enumerate(names):
            held = name if name != "." else held
            harmony = np.zeros(12) if held == "-" else CHORD_TONES[CHORDS[held]]
            rows.append([*harmony, *np.eye(7)[position + (3 if per_bar == 4 else 0)]])
    return np.array(rows, np.float32)


def corpus() -> tuple[np.ndarray, np.ndarray]:
    """The learning set of 40 and the generalisation set of 10, each half triple. Triple ones are padded with zeros."""
    learning, generalisation = [], []
    for per_bar, middles in MIDDLE_BARS.items():
        phrases = [beats(f"I | {middle} | I", per_bar) for middle in middles.split(";")]
        phrases = [np.pad(phrase, ((0, EVENTS - len(phrase)), (0, 0))) for phrase in phrases]
        random.Random(per_bar).shuffle(phrases)
        learning += phrases[:20]
        generalisation += phrases[20:]
    return np.array(learning), np.array(generalisation)
