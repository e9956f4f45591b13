"""Keys, chords and their names. Pitch 60 is C4, and pitch classes count from C."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import numpy as np

from listener.errors import InputError

Chords = TypeVar("Chords", int, np.ndarray)

LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
NUMERALS = (
    ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII"),
    ("I", "bII", "II", "III", "#III", "IV", "#IV", "V", "VI", "#VI", "VII", "#VII"),
)
# Krumhansl and Kessler's (1982) probe-tone ratings, major and minor.
KEY_PROFILES = np.array(
    [
        [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
        [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
    ]
)


class Quality(NamedTuple):
    name: str
    intervals: tuple[int, ...]
    symbol: str
    roman: str
    triad: int
    """The index of the triad that it extends."""
    colours: int | None = None
    """For a ninth, a bare fifth and the like: the index of the plain quality that it stands in for."""


QUALITIES = (
    Quality("maj", (0, 4, 7), "", "", 0),
    Quality("min", (0, 3, 7), "m", "", 1),
    Quality("dim", (0, 3, 6), "dim", "o", 2),
    Quality("aug", (0, 4, 8), "aug", "+", 3),
    Quality("7", (0, 4, 7, 10), "7", "7", 0),
    Quality("maj7", (0, 4, 7, 11), "maj7", "maj7", 0),
    Quality("min7", (0, 3, 7, 10), "m7", "7", 1),
    Quality("hdim7", (0, 3, 6, 10), "m7b5", "ø7", 2),
    Quality("dim7", (0, 3, 6, 9), "dim7", "o7", 2),
    Quality("sus4", (0, 5, 7), "sus4", "sus4", 9),
    Quality("sus2", (0, 2, 7), "sus2", "sus2", 10),
    Quality("5", (0, 7), "5", "(5)", 0, 0),
    Quality("add9", (0, 4, 7, 2), "add9", "add9", 0, 0),
    Quality("9", (0, 4, 7, 10, 2), "9", "9", 0, 4),
    Quality("7b9", (0, 4, 7, 10, 1), "7b9", "7b9", 0, 4),
    Quality("7#9", (0, 4, 7, 10, 3), "7#9", "7#9", 0, 4),
    Quality("13", (0, 4, 7, 10, 2, 9), "13", "13", 0, 4),
    Quality("maj9", (0, 4, 7, 11, 2), "maj9", "maj9", 0, 5),
    Quality("min9", (0, 3, 7, 10, 2), "m9", "9", 1, 6),
    Quality("7sus4", (0, 5, 7, 10), "7sus4", "7sus4", 9, 9),
    Quality("9sus4", (0, 5, 7, 10, 2), "9sus4", "9sus4", 9, 9),
)
PLAIN_QUALITIES = sum(quality.colours is None for quality in QUALITIES)
PLAIN_CHORDS = 12 * PLAIN_QUALITIES
"""The networks know only these. A coloured chord is named when it is stated, or struck whole over its root."""
CHORDS = 12 * len(QUALITIES)
"""A chord is the number 12 * quality + root, and a key 12 * minor + tonic."""
CHORD_TONES = np.array(
    [[(pitch - root) % 12 in quality.intervals for pitch in range(12)] for quality in QUALITIES for root in range(12)],
    float,
)
_BITS = (CHORD_TONES @ 2 ** np.arange(12)).astype(int)
_BY_BITS = {bits: np.flatnonzero(bits == _BITS).tolist() for bits in _BITS.tolist()}
KEY_SHAPES = np.array([np.roll((row - row.mean()) / row.std(), tonic) for row in KEY_PROFILES for tonic in range(12)])

_SYMBOL = re.compile(
    r"(?P<root>[A-Ga-g][#b]?):?(?P<triad>maj|Maj|M|Δ|min|m|-|dim|o|°|hdim|ø|aug|\+)?(?P<major>maj|Maj|M|Δ)?(?P<top>69|5|6|7|9|11|13)?"
    r"(?P<changes>(?:alt\.?|sus[24]?|add(?:2|4|9|11)|[#b](?:5|9|11|13))*)(?:/(?P<bass>[A-G][#b]?))?"
)
_NO_CHORD = re.compile(r"N\.?(C\.?)?", re.IGNORECASE)
_DEGREES = {"2": 14, "4": 17, "5": 7, "9": 14, "11": 17, "13": 21}


def pitch_class(name: str) -> int:
    name = name.replace("♯", "#").replace("♭", "b")
    if not re.fullmatch(r"[A-Ga-g][#b]?", name):
        raise InputError(f"{name[:20]!r} is not a note name such as C, F# or Bb")
    return (LETTERS[name[0].upper()] + {"": 0, "#": 1, "b": -1}[name[1:]]) % 12


def krumhansl_key(weights: np.ndarray) -> int:
    """The key whose profile correlates best with these twelve pitch-class weights."""
    return int(np.argmax(KEY_SHAPES @ weights))


def roman(chord: int, key: int) -> str:
    quality = QUALITIES[chord // 12]
    numeral = NUMERALS[key // 12][(chord - key) % 12]
    if quality.triad == 2 and numeral == "#VII":
        numeral = "VII"  # The leading note's chord is written the same in both modes.
    return (numeral.lower() if quality.triad in (1, 2) else numeral) + quality.roman


def plain(chord: int) -> int:
    """The chord without its colour. No chord, -1, stays as it is."""
    return chord if chord < PLAIN_CHORDS else 12 * (QUALITIES[chord // 12].colours or 0) + chord % 12


def seen_from(chord: Chords, origin: Chords | int) -> Chords:
    """The chord with its root measured from this pitch class, or from this chord's root."""
    return chord - chord % 12 + (chord - origin) % 12


def nearest_chord(pitch_classes: Iterable[int], root: int, among: int = PLAIN_CHORDS) -> int:
    """The chord on this root that differs least from these pitch classes."""
    wanted = np.isin(np.arange(12), [pitch % 12 for pitch in pitch_classes])
    return 12 * int(np.abs(CHORD_TONES[root:among:12] - wanted).sum(axis=1).argmin()) + root


def chord_of(pitches: list[int], among: int = CHORDS) -> int:
    """The chord that differs least from these pitches, rooted on the bass where there is a choice."""
    wanted, chords = np.isin(np.arange(12), np.array(pitches) % 12), np.arange(CHORDS)
    extra, missing = (wanted > CHORD_TONES).sum(axis=1), (wanted < CHORD_TONES).sum(axis=1)
    inverted = (chords % 12 != min(pitches) % 12) * np.where(chords < PLAIN_CHORDS, 0.6, 12)
    return int(np.argmin((extra + 1.1 * missing + inverted)[:among]))


def exact_chord(pitches: list[int]) -> int | None:
    """The chord with just these pitch classes. Where several have them, or it is coloured, the bass must be its root."""
    bits, bass = sum({1 << pitch % 12 for pitch in pitches}), min(pitches) % 12
    chords = _BY_BITS.get(bits, ())
    if len(chords) == 1 and chords[0] < PLAIN_CHORDS:
        return chords[0]
    return next((chord for chord in chords if chord % 12 == bass), None) if bits.bit_count() > 2 else None


def named_chord(symbol: str) -> int:
    """The nearest chord that has a name here; -1 for N.C."""
    above_bass = voicing(symbol)[1:]
    return nearest_chord(above_bass, above_bass[0] % 12, CHORDS) if above_bass else -1


def voicing(symbol: str) -> list[int]:
    """The pitches of a chord symbol such as Am7, F#dim or C/E, bass first. N.C., no chord, has none."""
    bare = re.sub(r"[\s(),]", "", symbol).replace("♯", "#").replace("♭", "b") if len(symbol) < 40 else ""
    if _NO_CHORD.fullmatch(bare):
        return []
    match = _SYMBOL.fullmatch(bare)
    if not match:
        raise InputError(f"{symbol[:40]!r} is not a chord symbol such as C, Am7, F#dim or G7/B")
    root, bass = pitch_class(match["root"]), pitch_class(match["bass"] or match["root"])
    return [36 + bass, *sorted(48 + root + tone for tone in _intervals(match))]


def _intervals(symbol: re.Match[str]) -> set[int]:
    """Semitones above the root."""
    triad = symbol["triad"]
    implies_seventh = triad in ("ø", "hdim", "Δ") or symbol["major"] == "Δ"
    top = symbol["top"] or ("7" if implies_seventh else "")
    diminished = triad in ("dim", "o", "°", "hdim", "ø")
    third = 3 if diminished or triad in ("min", "m", "-") else 4
    tones = {0, third, 6 if diminished else 8 if triad in ("aug", "+") else 7} - ({third} if top == "5" else set())
    if top in ("6", "69"):
        tones |= {9, 14} if top == "69" else {9}
    elif top not in ("", "5"):
        major = symbol["major"] or triad in ("maj", "Maj", "M", "Δ")
        seventh = 11 if major else 9 if triad in ("dim", "o", "°") else 10
        tones |= {seventh} if top == "7" else {seventh, _DEGREES["9"], _DEGREES[top]}
    for change, degree in re.findall(r"(alt|sus|add|#|b)(\d*)", symbol["changes"]):
        if change == "alt":  # A dominant seventh with both altered ninths. Its fifth is the player's choice.
            tones = tones - {_DEGREES["5"], _DEGREES["9"]} | {10, 13, 15}
        elif change == "sus":
            tones = tones - {third} | {2 if degree == "2" else 5}
        else:
            tones = tones - {_DEGREES[degree]} | {_DEGREES[degree] + {"add": 0, "#": 1, "b": -1}[change]}
    return tones
