"""Chord sheets played in generated block, broken and oom-pah patterns, as people play when they try the listener out."""

import itertools

import numpy as np
from numpy.random import Generator

from listener.theory import MAJOR_SCALE, PLAIN_CHORDS, QUALITIES, seen_from
from streams.files import timeline
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table
from trained.corpora.annotated import Annotated, spans

PATTERNS = ("held", "held", "struck", "rising", "alberti", "oom-pah")


def random_sheet(chance: Generator, bars: int = 24) -> np.ndarray:
    """Unrelated chords of every quality, so that rare ones are named for what they are. It has no key."""
    per_bar, lasts = int(chance.choice([3, 4])), chance.choice([1, 2, 4])
    chords = np.where(
        chance.random(bars * 4) < 0.4, chance.integers(0, 24, bars * 4), chance.integers(0, PLAIN_CHORDS, bars * 4)
    )
    return np.array(
        [
            (chords[beat // (lasts if per_bar == 4 or lasts == 1 else 3)], -1, beat % per_bar + 1, per_bar)
            for beat in range(bars * per_bar)
        ]
    )


def modulating(sheet: np.ndarray, chance: Generator) -> np.ndarray:
    """A stretch of the sheet that moves to any other key, with no warning, every eight or twelve bars."""
    bars = np.cumsum(sheet[:, 2] == 1)
    first, span = 8 * chance.integers(max(bars[-1] // 8 - 3, 1)) + 1, chance.choice([8, 12])
    kept = (bars >= first) & (bars < first + 3 * span)
    sheet, shifts = sheet[kept], chance.integers(1, 12, 3).cumsum()[(bars[kept] - first) // span, None]
    sheet[:, :2] = np.where(sheet[:, :2] < 0, sheet[:, :2], seen_from(sheet[:, :2], shifts))
    return sheet


def _voiced(chord: int, floor: int, inverted: bool, bass: bool) -> list[int]:
    pitch_classes = [(chord + step) % 12 for step in QUALITIES[chord // 12].intervals]
    root = floor + (chord - floor) % 12
    # These sets belong to more than one root, so only the bass can name them.
    ambiguous = QUALITIES[chord // 12].name in ("aug", "dim7", "sus2", "sus4")
    lowest = floor if inverted and (bass or not ambiguous) else root
    return [root - 12] * bass + sorted(lowest + (pitch - lowest) % 12 for pitch in pitch_classes)


def accompany(sheet: np.ndarray, chance: Generator, pattern: str | None = None) -> Annotated:
    """`sheet` has a row for each beat: chord, key, position and beats per bar."""
    pattern, floor, parts = (
        pattern or chance.choice(PATTERNS),
        int(chance.integers(48, 64)),
        int(chance.choice([2, 2, 3, 4])),
    )
    inverted, bass, start = chance.random() < 0.5, chance.random() < 0.5, 0
    notes: list[tuple[float, float, int]] = []
    for chord, run in itertools.groupby(sheet[:, 0].tolist()):
        length = len(list(run))
        pitches = _voiced(chord, floor, inverted, bass) if chord >= 0 else []
        strikes = [
            beat for beat in range(start, start + length) if beat == start or sheet[beat, 2] == 1 or pattern != "held"
        ]
        for beat, end in itertools.pairwise([*strikes, start + length]) if pitches else ():
            if pattern in ("held", "struck"):
                notes += [(beat, end, pitch) for pitch in pitches]
            elif pattern == "oom-pah":
                strong = beat == start or sheet[beat, 2] == 1 or tuple(sheet[beat, 2:]) == (3, 4)
                notes += [
                    (beat, end, pitch) for pitch in ([floor - 12 + (chord - floor) % 12] if strong else pitches[bass:])
                ]
            else:
                cycle = (
                    [*pitches, pitches[0] + 12 * (1 + bass)]
                    if pattern == "rising"
                    else [pitches[0], pitches[-1], pitches[-2], pitches[-1], *pitches[1:-2] * 2]
                )
                notes += [
                    (
                        beat + part / parts,
                        beat + (part + 1) / parts,
                        cycle[((beat - start) * parts + part) % len(cycle)],
                    )
                    for part in range(parts)
                ]
        start += length
    tempo = table([(0, chance.uniform(0.4, 1.0))], TEMPO)
    piece = Piece(
        "accompaniment",
        table([(*note, 70, 1, 0, 0) for note in notes], NOTE),
        table([], BAR),
        tempo,
        table([], CONTROL),
        ["piano"],
        True,
    )
    beats = np.array(
        [(beat, 0, position, per_bar, 0) for beat, (_, _, position, per_bar) in enumerate(sheet.tolist())],
        timeline.BEAT,
    )
    changes = np.flatnonzero(np.diff(sheet[:, 0], prepend=-2))
    return Annotated(
        piece, None, beats, spans(enumerate(sheet[:, 1])), spans(zip(changes, sheet[changes, 0], strict=True))
    )


def exercise(sheet: np.ndarray, chance: Generator) -> Annotated:
    """A chord, an oom-pah or a melody note on every beat, and nothing between."""
    sheet, kind = sheet[sheet[:, 0] >= 0].copy(), chance.choice(["struck", "oom-pah", "line"])
    if kind == "struck" and chance.random() < 0.6:
        sheet = sheet[np.flatnonzero(np.diff(sheet[:, 0], prepend=-2))]
        sheet[:, 2:] = [(beat % 4 + 1, 4) for beat in range(len(sheet))]
    elif chance.random() < 0.4:
        sheet = sheet[sheet[:, 2] < 4]
        sheet[:, 3] = sheet[:, 3].clip(max=3)
    song = accompany(sheet, chance, "struck" if kind == "line" else kind)
    if kind == "line":
        steps = np.cumsum(
            chance.integers(-2, 3, len(sheet)) if chance.random() < 0.7 else np.full(len(sheet), chance.integers(2))
        )
        degrees = np.abs(steps % 20 - 10)
        pitches = 60 + 12 * (degrees // 7) + np.array(MAJOR_SCALE)[degrees % 7]
        song.piece.notes = table([(beat, beat + 1, pitch, 70, 1, 0, 0) for beat, pitch in enumerate(pitches)], NOTE)
    return song
