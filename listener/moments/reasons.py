"""Why a moment was surprising, in a musician's words. The page, the report and the terminal all show these."""

import numpy as np

from listener.moments.causes import HARMONY, LOUDNESS, PITCH, Verdict
from listener.spelling import chord_symbol, class_name, engraved, pitch_name
from listener.theory import CHORD_TONES, QUALITIES, exact_chord

TRIAD_WORDS = {"maj": "major", "min": "minor"}
LIKELY_CHORDS = np.array([12 * quality + root for quality in (0, 1, 4) for root in range(12)])
"""Major and minor triads and dominant sevenths, by which an expectation is named."""
_SHAPES = CHORD_TONES[LIKELY_CHORDS] / np.sqrt(CHORD_TONES[LIKELY_CHORDS].sum(axis=1, keepdims=True))


def _chord_words(chord: int, key: int) -> str:
    triad = TRIAD_WORDS.get(QUALITIES[chord // 12].name)
    return f"{engraved(class_name(chord % 12, key))} {triad}" if triad else engraved(chord_symbol(chord, key))


def _of_harmony(pitches: list[int], expected: np.ndarray, key: int) -> str:
    chord, likeliest = exact_chord(pitches), int(LIKELY_CHORDS[(_SHAPES @ expected).argmax()])
    if chord is None:
        names = list(dict.fromkeys(engraved(class_name(pitch, key)) for pitch in pitches))
        heard, fits = (
            f"{', '.join(names[:-1])} and {names[-1]}",
            likeliest % 12 == pitches[0] % 12 or CHORD_TONES[likeliest, np.array(pitches) % 12].all(),
        )
    else:
        heard, fits = _chord_words(chord, key), chord % 12 == likeliest % 12
    return heard if fits or not expected.any() else f"{heard}, where {_chord_words(likeliest, key)} was expected"


def _of_pitch(verdict: Verdict, key: int) -> str:
    heard, expected = (engraved(pitch_name(pitch, key)) for pitch in (verdict.pitch, verdict.instead))
    return heard if heard == expected else f"{heard}, where {expected} was expected"


def of_onset(cause: int, verdict: Verdict, pitches: list[int], harmony: np.ndarray, key: int) -> str:
    """`harmony` is what the Jordan net expected."""
    if cause == PITCH:
        return _of_pitch(verdict, key)
    if cause == HARMONY:
        return _of_harmony(pitches, harmony, key)
    thing = "chord" if len(pitches) > 1 else "note" if pitches else "drum stroke"
    if cause == LOUDNESS:
        return f"a sudden {'loud' if verdict.louder else 'soft'} {thing}"
    return f"a {thing} that came {'early' if verdict.early else 'late'}"


def of_silence(held: bool, goes_on: bool) -> str:
    return "a long hold" if held else "a silence that goes on" if goes_on else "a sudden silence"
