"""Model-written parts for a song whose chords are known: broken chords, boogie basses, stabs and a tune."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from listener.theory import CHORD_TONES, QUALITIES
from trained.corpora.annotated import Annotated, label_at
from trained.corpora.tonics import SCALES

# A figure is a word for each step: the notes struck, `-` to hold them, or `.` for a rest.
# Here the numbers count the chord's notes upwards from its bass.
BROKEN = (
    *("0 2 1 2", "0 2 1 2", "0 2 1 2 1 2", "0 1 2", "0 1 2 1", "0 1 2 3", "0 2 3 2", "0 3", "0,1 2", "0,1,2", "0,1"),
    *("0 1,2 1,2 1,2", "0 1,2 1,2", "0 1,2", "0,1,2 - . .", "0 - . .", "0,3 - - -", "0 - 1,2 -"),
)
# Here they are semitones above the root.
BOOGIES = (
    *("0,7 0,7 0,9 0,9", "0,7 0,7 0,9 0,9 0,10 0,10 0,9 0,9", "0,7 - 0,9 -", "0,7 0,7 0,9 0,7", "0,7 0,7 3 4"),
    *(
        "0 - 4 - 7 - 9 - 10 - 9 - 7 - 4 -",
        "0 - 4 - 7 - 9 -",
        "0 0 4 4 7 7 9 9",
        "0 12 4 16 7 19 9 21",
        "0 0 3 4 7 7 9 7",
    ),
    *("0 - - 4 - - 7 -", "0 0 12 12 10 10 7 7", "0,10 - - -", "0 - 7 -"),
)
WALKS = ("0 - 7 - 12 - 7 -", "0 - 4 - 7 - 4 -", "0 - - - 7 - - -", "0 - 2 - 4 - 7 -", "0 - - - - - - -", "0,7 - - -")
STABS = ("x - - x - - . .", "x - - -", "x - - - - - - -", ". x", ". . x .", "x .", "x - . . . . . .", "x x")
LOUDNESS = 70
JAZZ_SWING = 0.12
"""How late the second half of a beat comes, in beats."""

Voicing = Callable[[str, int, float], list[int]]
"""The pitches for a figure's word, in this chord, at this time."""


def _grid(song: Annotated, parts: int, swing: float) -> np.ndarray:
    steps = np.arange(parts * (len(song.beats) - 1) + 1) / parts
    return np.interp(steps + swing * (steps % 1 == 0.5), np.arange(len(song.beats)), song.beats["quarter"])


def _figured(song: Annotated, figure: str, voicing: Voicing, parts: int, swing: float) -> Iterator[tuple]:
    """The figure starts again with each chord."""
    grid, words, step = _grid(song, parts, swing), figure.split(), 0
    chords = label_at(song.chords, grid[:-1]).tolist()
    for chord, run in itertools.groupby(chords):
        played = list(itertools.islice(itertools.cycle(words), len(list(run))))
        for place, word in enumerate(played):
            if chord >= 0 and word not in "-.":
                held = 1 + len(list(itertools.takewhile("-".__eq__, played[place + 1 :])))
                start, end = grid[step + place], grid[step + place + held]
                yield from ((start, end, pitch, LOUDNESS, 1, 0, 0) for pitch in voicing(word, chord, grid[step]))
        step += len(played)


def _upwards(chord: int, lowest: int) -> list[int]:
    return [pitch for pitch in range(lowest, lowest + 24) if CHORD_TONES[chord, pitch % 12]]


def with_broken_chords(song: Annotated, chance: Generator) -> Annotated:
    """The tune over a keyboard's left hand, in place of the lower parts. It keeps their bass."""
    assert song.melody is not None
    notes, floor = song.piece.notes, int(chance.integers(43, 56))
    rows: list[tuple] = []

    def voicing(word: str, chord: int, began: float) -> list[int]:
        sounding = notes["pitch"][(notes["start"] < began + 0.3) & (notes["end"] > began + 1e-3)]
        bass = int(sounding.min()) if len(sounding) else chord
        tones = _upwards(chord, floor + (bass - floor) % 12)
        return [tones[int(number)] for number in word.split(",")]

    quarters = song.beats["quarter"]
    edges = quarters[song.beats["position"] == 1][:: int(chance.choice([4, 8]))]
    for start, end in itertools.pairwise([*edges, np.inf]):
        section = replace(song, beats=song.beats[(quarters >= start) & (quarters <= end)])
        if len(section.beats) > 1:
            figure = str(chance.choice(BROKEN))
            parts = 3 if len(figure.split()) == 3 else int(chance.choice([2, 2, 4]))
            rows += _figured(section, figure, voicing, parts, 0.0)
    return song.only(song.melody).with_notes(rows, melody=False).without_unisons()


def with_bass(song: Annotated, figures: Sequence[str], swing: float, chance: Generator) -> Annotated:
    floor = int(chance.integers(33, 48))

    def voicing(word: str, chord: int, began: float) -> list[int]:
        _, third, fifth, *_ = QUALITIES[chord // 12].intervals
        steps = [int(number) for number in word.split(",")]
        fitted = [step + {4: third - 4, 7: fifth - 7}.get(step % 12, 0) for step in steps]
        return [floor + (chord - floor) % 12 + step for step in fitted]

    return song.with_notes(list(_figured(song, str(chance.choice(figures)), voicing, 2, swing)), melody=False)


def with_stabs(song: Annotated, swing: float, chance: Generator) -> Annotated:
    """Close chords, of which a seventh may lack its root or its fifth."""
    floor, spared = int(chance.integers(50, 64)), chance.choice([0, 7, -1])

    def voicing(word: str, chord: int, began: float) -> list[int]:
        size = len(QUALITIES[chord // 12].intervals)
        return [pitch for pitch in _upwards(chord, floor)[:size] if size == 3 or (pitch - chord) % 12 != spared]

    return song.with_notes(list(_figured(song, str(chance.choice(STABS)), voicing, 2, swing)), melody=False)


def with_rhythm_section(solo: Annotated, chance: Generator) -> Annotated:
    return with_stabs(with_bass(solo, WALKS, JAZZ_SWING, chance), JAZZ_SWING, chance).without_unisons()


def _scale_under(chord: int, key: int) -> np.ndarray:
    """The key's scale, with the chord's own notes in place of those that they alter."""
    diatonic, tones = SCALES[key], CHORD_TONES[chord] > 0
    foreign = tones & ~diatonic
    return np.flatnonzero(tones | diatonic & ~np.roll(foreign, 1) & ~np.roll(foreign, -1))


def with_tune(song: Annotated, scale: np.ndarray | None, swing: float, chance: Generator) -> Annotated:
    """Phrases of two or four bars that move mostly by step, lean towards the chord on beats, and come to rest."""
    grid = _grid(song, 2, swing)
    chords, keys = (label_at(labels, grid).tolist() for labels in (song.chords, song.keys))
    length = 2 * int(song.beats["per_bar"][0]) * int(chance.choice([2, 4]))
    floor, loyalty, busy = int(chance.integers(60, 72)), chance.uniform(0.3, 0.9), chance.uniform(0.2, 0.9)
    pitch, way, rows = floor + 7, 1, []
    for first in range(0, len(grid) - length, length):
        steps = first + np.flatnonzero(chance.random(length - 3) < np.resize([0.4 + 0.6 * busy, busy], length - 3))
        for step, end in itertools.pairwise([*steps, first + length - 1]):
            if chords[step] < 0:
                continue
            resting = step == steps[-1]
            classes = _scale_under(chords[step], keys[step]) if scale is None else scale
            if resting or (step % 2 == 0 and chance.random() < loyalty):
                home = resting and CHORD_TONES[chords[step], keys[step] % 12] and chance.random() < 0.6
                fitting = classes[CHORD_TONES[chords[step], classes] > 0]
                classes = np.array([keys[step] % 12]) if home else fitting if len(fitting) else classes
            way = 1 if pitch < floor else -1 if pitch > floor + 14 else -way if chance.random() < 0.35 else way
            pitch += way * int(((way * (classes - pitch) - 1) % 12).min() + 1)
            rows.append((grid[step], grid[end], pitch, LOUDNESS + 10, 1, 0, 0))
    return song.with_notes(rows, melody=True)
