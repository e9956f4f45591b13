"""Notes and chords spelt in their key. A key is 12 * minor + tonic."""

from listener.theory import QUALITIES

C_MAJOR = 0
"""The key to spell in where there is none."""
FIFTHS = "FCGDAEB"
# Places on the line of fifths, where C is 0. C flat and E sharp are the furthest that a key signature here needs.
FLATTEST, SHARPEST = -7, 11
FLATTEST_TONICS = (-5, -3)
"""D flat major and E flat minor."""
FLATTEST_ROOT, FLATTEST_NOTES = -5, (-3, -5)
"""From the tonic. Roots reach to the Neapolitan, but in a major key a lone chromatic note more often leads upwards."""
FLATTEST_LEADING_NOTE = -1
"""The root of a diminished chord always does."""


def _place(pitch: int, flattest: int) -> int:
    return flattest + (7 * pitch - flattest) % 12


def _spelling(pitch: int, key: int, flattest: int) -> tuple[str, int]:
    """The name, and the semitones by which its letter is altered."""
    tonic = _place(key % 12, FLATTEST_TONICS[key // 12])
    place = _place(pitch, min(max(tonic + flattest, FLATTEST), SHARPEST - 11))
    alteration, letter = divmod(place + 1, 7)
    return FIFTHS[letter] + ("", "#", "b")[alteration], alteration


def class_name(pitch: int, key: int) -> str:
    """As a chord's root or a tonic.

    >>> class_name(1, key=12), class_name(8, key=4)
    ('Db', 'G#')
    """
    return _spelling(pitch, key, FLATTEST_ROOT)[0]


def key_name(key: int) -> str:
    """
    >>> key_name(8), key_name(20)
    ('Ab major', 'G# minor')
    """
    return f"{class_name(key % 12, key)} {'minor' if key >= 12 else 'major'}"


def pitch_name(pitch: int, key: int) -> str:
    """With its octave.

    >>> pitch_name(73, key=0), pitch_name(59, key=15)
    ('C#5', 'Cb4')
    """
    name, alteration = _spelling(pitch, key, FLATTEST_NOTES[key // 12])
    return f"{name}{(pitch - alteration) // 12 - 1}"


def chord_symbol(chord: int, key: int) -> str:
    """
    >>> chord_symbol(1, key=0), chord_symbol(25, key=0)
    ('Db', 'C#dim')
    """
    quality = QUALITIES[chord // 12]
    flattest = FLATTEST_LEADING_NOTE if QUALITIES[quality.triad].name == "dim" else FLATTEST_ROOT
    return _spelling(chord % 12, key, flattest)[0] + quality.symbol


def engraved(name: str) -> str:
    """A note's or a chord's name, with the signs that musicians read."""
    return name.replace("#", "♯").replace("b", "♭")
