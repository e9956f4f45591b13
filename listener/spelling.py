"""Notes and chords spelt in their key. A key is 12 * minor + tonic."""

from listener.theory import QUALITIES

FIFTHS = "FCGDAEB"
# Places on the line of fifths, where C is 0. C flat and E sharp are the furthest that a key signature here needs.
FLATTEST, SHARPEST = -7, 11
FLATTEST_TONICS = (-5, -3)
"""D flat major and E flat minor."""
FLATTEST_DEGREE = -5
"""The Neapolitan. The sharpest is then the raised fourth."""


def _place(pitch: int, flattest: int) -> int:
    return flattest + (7 * pitch - flattest) % 12


def _spelling(pitch: int, key: int) -> tuple[str, int]:
    """The letter, and the semitones by which it is altered."""
    tonic = _place(key % 12, FLATTEST_TONICS[key // 12])
    place = _place(pitch, min(max(tonic + FLATTEST_DEGREE, FLATTEST), SHARPEST - 11))
    return FIFTHS[(place + 1) % 7], (place + 1) // 7


def class_name(pitch: int, key: int) -> str:
    """
    >>> class_name(1, key=12), class_name(8, key=4)
    ('Db', 'G#')
    """
    letter, alteration = _spelling(pitch, key)
    return letter + ("", "#", "b")[alteration]


def pitch_name(pitch: int, key: int) -> str:
    """
    >>> pitch_name(78, key=0), pitch_name(59, key=15)
    ('F#5', 'Cb4')
    """
    return f"{class_name(pitch, key)}{(pitch - _spelling(pitch, key)[1]) // 12 - 1}"


def chord_symbol(chord: int, key: int) -> str:
    return class_name(chord % 12, key) + QUALITIES[chord // 12].symbol


def engraved(name: str) -> str:
    """A note's or a chord's name, with the signs that musicians read."""
    return name.replace("#", "♯").replace("b", "♭")
