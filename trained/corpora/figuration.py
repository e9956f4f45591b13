"""Songs and quartets rewritten for piano, which has more notes to a beat: running scales and broken chords."""

import itertools

import numpy as np
from numpy.random import Generator

from listener.theory import MAJOR_SCALE
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table
from streams.files.timeline import BEAT
from trained.corpora.annotated import Annotated
from trained.corpora.rendering import is_compound

QUICKEST_S, SLOWEST_S = 0.065, 0.2
SWEPT_SCALES = (MAJOR_SCALE, MAJOR_SCALE, (1, 3, 6, 8, 10), tuple(range(12)))


def _parts_of_a_beat(quarters: float, seconds: float, chance: Generator) -> int:
    """A division that suits the meter, at a speed that fingers can play; or 0."""
    parts = np.array([3, 6, 12] if is_compound(quarters) or chance.random() < 0.2 else [2, 4, 8])
    playable = parts[(seconds / parts > QUICKEST_S) & (seconds / parts < SLOWEST_S)]
    return int(chance.choice(playable)) if len(playable) else 0


def _run(notes: np.ndarray, beats: np.ndarray, parts: int, high: bool, scales: bool, chance: Generator) -> list[tuple]:
    """Even notes through these beats, on the pitch classes that the score has in each."""
    silent_first = chance.random() < 0.25
    cycle = int(
        chance.choice([length for length in (2, 3, 4, 6, 8, 12) if max(length, parts) % min(length, parts) == 0])
    )
    shapes = (np.arange(cycle), np.minimum(np.arange(cycle), cycle - np.arange(cycle)), chance.integers(0, 4, cycle))
    shape = shapes[chance.integers(3)]
    shape = (shape.max() - shape if high and chance.random() < 0.5 else shape) % 7
    floor = int(chance.integers(58, 76) if high else chance.integers(38, 58))
    scale, pitch, way, added = np.unique(notes["pitch"] % 12), floor + 7, 1, []
    for number, (start, end) in enumerate(itertools.pairwise(beats)):
        sounding = notes[(notes["start"] < end - 1e-6) & (notes["end"] > start + 1e-6)]
        if not len(sounding):
            continue
        lowest = floor if high else floor + (sounding["pitch"].min() - floor) % 12
        chord = lowest + np.flatnonzero(np.isin((lowest + np.arange(29)) % 12, sounding["pitch"] % 12))
        for part in range(parts):
            place = (number * parts + part) % cycle
            if silent_first and place == 0:
                continue
            if not scales:
                pitch = chord[shape[place] % len(chord)]
            elif place == 0:
                pitch = chord[np.abs(chord - pitch - 1.6 * way).argmin()]
            else:
                way = 1 if pitch < floor else -1 if pitch > floor + 20 else -way if chance.random() < 0.25 else way
                pitch += way * int(((way * (scale - pitch) - 1) % 12).min() + 1)
            step = (end - start) / parts
            added.append((start + part * step, start + (part + 1) * step, pitch, sounding["velocity"].mean(), 1, 0, 0))
    return added


def figured(song: Annotated, chance: Generator) -> Annotated:
    """In some stretches, a run takes the place of the inner parts, and sometimes of the tune or the bass too."""
    assert song.melody is not None
    notes, beats, share = song.piece.notes, song.beats, chance.uniform(0.3, 1.2)
    kept, added = np.ones(len(notes), bool), []
    edges = np.flatnonzero(beats["position"] == 1)[:: int(chance.choice([2, 4, 8, 16]))]
    for first, last in itertools.pairwise(edges):
        quarters = beats["quarter"][first : last + 1]
        inside = (notes["start"] >= quarters[0]) & (notes["start"] < quarters[-1])
        parts = _parts_of_a_beat(quarters[1] - quarters[0], beats["length"][first], chance)
        if not (parts and inside.any() and chance.random() < share):
            continue
        high = chance.random() < 0.55
        added += _run(notes[inside], quarters, parts, high, chance.random() < (0.5 if high else 0.15), chance)
        bass = notes["pitch"] <= np.percentile(notes["pitch"][inside], 25)
        thinned = (~bass, ~(bass | song.melody), song.melody if high else ~song.melody)
        kept &= ~(inside & thinned[chance.integers(3)])
    song = song.only(kept).with_notes(added, melody=False)
    return song.only(np.argsort(song.piece.notes["start"], kind="stable")).without_unisons()


def with_arpeggio(song: Annotated, chance: Generator) -> Annotated:
    """Of a bare song: a new part breaks the accompaniment's chords in one figure from start to end, high up."""
    assert song.melody is not None
    beats, others = song.beats["time"], song.piece.notes[~song.melody]
    parts = int(np.clip(2 ** np.rint(np.log2(np.median(np.diff(beats)) / chance.uniform(0.12, 0.35))), 1, 4))
    return song.with_notes(_run(others, beats, parts, True, False, chance), melody=False)


def sweeps(chance: Generator, quickest_s: float = 0.055, count: int = 240) -> Annotated:
    """Scales and glissandi up and down the keyboard, each key held into the next. All of it is melody."""
    scale = np.flatnonzero(np.isin(np.arange(128) % 12, SWEPT_SCALES[chance.integers(len(SWEPT_SCALES))]))
    scale = scale[(scale >= chance.integers(40, 64)) & (scale <= chance.integers(76, 100))]
    steps = np.arange(count) % (2 * len(scale) - 2 if chance.random() < 0.6 else len(scale))
    pitches = scale[np.minimum(steps, 2 * len(scale) - 2 - steps)][:: chance.choice([1, -1])]
    pace, held = np.exp(chance.uniform(np.log(quickest_s), np.log(0.3))), chance.uniform(1, 4)
    notes = [(index / 8, (index + held) / 8, pitch, 70, 1, 0, 0) for index, pitch in enumerate(pitches)]
    piece = Piece(
        "sweeps", table(notes, NOTE), table([], BAR), table([(0, 8 * pace)], TEMPO), table([], CONTROL), ["piano"], True
    )
    beats = np.array([(beat, 8 * pace * beat, beat % 4 + 1, 4, 8 * pace) for beat in range(count // 8 + 1)], BEAT)
    return Annotated(piece, np.ones(count, bool), beats)
