"""Songs and quartets rewritten for piano, which has more notes to a beat: running scales and broken chords."""

import itertools

import numpy as np
from numpy.random import Generator

from trained.corpora.annotated import Annotated
from trained.corpora.rendering import is_compound

QUICKEST_S, SLOWEST_S = 0.065, 0.2


def _parts_of_a_beat(quarters: float, seconds: float, chance: Generator) -> int:
    """A division that suits the meter, at a speed that fingers can play; or 0."""
    parts = np.array([3, 6, 12] if is_compound(quarters) or chance.random() < 0.2 else [2, 4, 8])
    playable = parts[(seconds / parts > QUICKEST_S) & (seconds / parts < SLOWEST_S)]
    return int(chance.choice(playable)) if len(playable) else 0


def _run(notes: np.ndarray, beats: np.ndarray, parts: int, high: bool, chance: Generator) -> list[tuple]:
    """Even notes through these beats, on the pitch classes that the score has in each."""
    scales, silent_first = chance.random() < (0.5 if high else 0.15), chance.random() < 0.25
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
        added += _run(notes[inside], quarters, parts, high, chance)
        bass = notes["pitch"] <= np.percentile(notes["pitch"][inside], 25)
        thinned = (~bass, ~(bass | song.melody), song.melody if high else ~song.melody)
        kept &= ~(inside & thinned[chance.integers(3)])
    song = song.only(kept).with_notes(added, melody=False)
    return song.only(np.argsort(song.piece.notes["start"], kind="stable")).without_unisons()
