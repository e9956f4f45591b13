"""Performances for the moment networks, and their cues, recorded from the live code.

All of it is ordinary music. No wrong note, accent or stop is ever planted in it.
"""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator

from listener.hearing.onsets import CHORD_WINDOW_S
from listener.moments.expression_cues import AT
from listener.moments.texture import DRUMS, new_texture, observe
from streams.files.piece import Piece
from streams.files.timeline import DRUM_CHANNEL
from trained.corpora import Split, accompaniments, corpus, note_tables, pop, styles
from trained.corpora.annotated import Annotated
from trained.corpora.rendering import drift

NEARBY, OCTAVES = 12, 5
LONGEST_TAKE_NOTES = 4000
END_S = 10.0


class Take(NamedTuple):
    """A note in each place, in time order."""

    starts: np.ndarray
    keys: np.ndarray
    velocities: np.ndarray

    def only(self, kept: np.ndarray | slice) -> "Take":
        return Take(*(column[kept] for column in self))


class Serving(NamedTuple):
    """How a corpus is drawn on."""

    share: float
    loosened: float
    """The chance of adding a human touch."""
    slowest: float = 1.0
    """Dance tunes are also played up to so many times slower, as a beginner would."""


class PitchExamples(NamedTuple):
    """A row for each onset in the first two, and for each note in the rest."""

    classes: np.ndarray
    shifts: np.ndarray
    onsets: np.ndarray
    notes: np.ndarray
    pitches: np.ndarray
    companions: np.ndarray


class Guesses(NamedTuple):
    cues: np.ndarray
    anchors: np.ndarray
    answers: np.ndarray


def take_of(song: Annotated) -> Take:
    notes = song.piece.notes
    keys = notes["pitch"] + DRUMS * (notes["channel"] == DRUM_CHANNEL)
    return Take(notes["start"], keys.astype(np.int64), notes["velocity"].astype(float))


def _tune(piece: Piece) -> list[Take]:
    return [take_of(Annotated(piece).bare())]


def corpora(data: Path, split: Split) -> dict[str, list[Take]]:
    songs = [pop.pop909(path) for path in pop.pop909_paths(data, split)]
    found = {
        "pop": list(map(take_of, songs)),
        "pop tunes": [take_of(song.only(song.melody)) for song in songs if song.melody is not None],
    }
    for name in ("piano_midi_de", "weimar_jazz", "ceol_rince", "groove_midi"):
        found[name] = [take_of(note_tables.read(path)) for path in note_tables.paths(data, name, split)]
    found["lead sheets"] = corpus.read(styles.lead_sheet_paths(data, split), _tune).items
    chance, sheets = np.random.default_rng(0), pop.billboard_split(data, split)
    found["chord patterns"] = [take_of(accompaniments.accompany(sheet.beats[:160], chance).bare()) for sheet in sheets]
    return {name: [take for take in takes if len(take.keys) > 8] for name, takes in found.items()}


def _loosened(take: Take, chance: Generator) -> Take:
    """With a pianist's rubato, spread chords and uneven touch."""
    times, onset = np.unique(take.starts.round(2), return_inverse=True)
    freedom, count = chance.uniform(0.3, 1.5), len(times)
    slowing = sum(size * drift(chance, count, span) for size, span in ((0.08, 80), (0.06, 8), (0.05, 1.5)))
    times = np.cumsum(np.diff(times, prepend=0) * np.exp(freedom * slowing))
    times += 0.006 * freedom * chance.standard_t(5, count)
    starts = times[onset] + 0.009 * freedom * chance.standard_t(4, len(onset))
    touch = (
        chance.uniform(2, 7) * chance.normal(size=len(onset)) + chance.uniform(0, 6) * drift(chance, count, 6)[onset]
    )
    return Take(starts, take.keys, take.velocities + touch)


def _looped(take: Take, chance: Generator) -> Take:
    """A few seconds over and over, as a sequencer plays them."""
    times = np.unique(take.starts)
    first = int(chance.integers(max(len(times) - 2, 1)))
    length = times[min(first + int(2 ** chance.uniform(0, 5.5)), len(times) - 1)] - times[first] or 0.5
    loop = take.only((take.starts >= times[first]) & (take.starts < times[first] + length - 0.02))
    loop = loop if len(loop.starts) and length > 0.15 else take.only(slice(1))
    rounds = int(chance.integers(60, 400)) // len(loop.starts) + 2
    starts = (loop.starts + max(length, 0.15) * np.arange(rounds)[:, None]).flatten()
    return Take(starts, np.tile(loop.keys, rounds), np.tile(loop.velocities, rounds))


def varied(take: Take, chance: Generator, serving: Serving) -> Take:
    """Whole, or an excerpt or a loop, at another tempo and level."""
    draw = chance.random()
    length = int(chance.integers(8, 120)) if draw < 0.5 else LONGEST_TAKE_NOTES
    first = chance.integers(max(len(take.starts) - length, 1)) * (chance.random() < 0.7)
    take = _looped(take, chance) if draw > 0.9 else take.only(slice(first, first + length))
    take = _loosened(take, chance) if chance.random() < serving.loosened else take
    velocities = chance.normal(0, 8) + 64 + (take.velocities - 64) * chance.uniform(0.7, 1.2)
    if chance.random() < 0.15:
        velocities[:] = chance.integers(40, 128)
    pace = np.exp(chance.normal(0, 0.18)) * chance.uniform(1, serving.slowest)
    take = Take(pace * take.starts, take.keys, velocities.round().clip(1, 127))
    return take.only(np.argsort(take.starts, kind="stable"))


MIX = {
    "piano_midi_de": Serving(0.36, loosened=0.8),
    "pop": Serving(0.2, loosened=0.3),
    "pop tunes": Serving(0.04, loosened=0.5),
    "lead sheets": Serving(0.16, loosened=0.5),
    "ceol_rince": Serving(0.12, loosened=0.5, slowest=3.0),
    "weimar_jazz": Serving(0.03, loosened=0.1),
    "chord patterns": Serving(0.05, loosened=0.5),
    "groove_midi": Serving(0.04, loosened=0.0),
}


def takes(music: dict[str, list[Take]], chance: Generator) -> Iterator[Take]:
    shares = [serving.share for serving in MIX.values()]
    while True:
        name = chance.choice(list(MIX), p=shares)
        yield varied(music[name][chance.integers(len(music[name]))], chance, MIX[name])


def onsets_of(take: Take) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """Each onset's time, keys and velocities, as hearing gathers them."""
    first, ends = 0, np.searchsorted(take.starts, take.starts + CHORD_WINDOW_S).tolist()
    while first < len(ends):
        keys, velocities = _distinct(take.keys[first : ends[first]], take.velocities[first : ends[first]])
        yield take.starts[first], keys, velocities
        first = ends[first]


@njit(cache=True)
def _distinct(keys: np.ndarray, velocities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hardest = np.zeros(2 * DRUMS)
    for key, velocity in zip(keys, velocities):  # noqa: B905
        hardest[key] = max(hardest[key], velocity)
    found = np.flatnonzero(hardest)[::-1].copy()
    return found, hardest[found]


def _shifts(lowest: int, lowest_octave: int) -> np.ndarray:
    octaves = [12 * octave for octave in range(lowest_octave, lowest_octave + OCTAVES) if octave]
    return np.array([*range(lowest, lowest + NEARBY), *octaves])


# The played note may be anywhere among its candidates, so its place tells the network nothing.
SHIFTS = [_shifts(-lowest, -octave) for lowest, octave in itertools.product(range(NEARBY), range(OCTAVES))]


def pitch_examples(played: Sequence[Take], chance: Generator) -> PitchExamples:
    found = []
    for take in played:
        texture = new_texture()
        for (time, keys, velocities), draw in zip(onsets_of(take), chance.integers(len(SHIFTS), size=len(take.keys))):  # noqa: B905
            cues = observe(texture, keys, velocities, SHIFTS[draw], time)
            if len(cues.scored):
                found.append((SHIFTS[draw], cues.scored, *cues.pitch))
    shifts, notes, classes, pitches, companions = zip(*found, strict=True)
    onsets = np.repeat(np.arange(len(notes)), list(map(len, notes)))
    return PitchExamples(
        np.array(classes), np.array(shifts), onsets, *map(np.concatenate, (notes, pitches, companions))
    )


def expression_examples(played: Sequence[Take]) -> tuple[Guesses, Guesses]:
    """For timing, and for loudness. The wait after a take's last onset is a long one: music does end."""
    timing, loudness, no_shifts = [], [], np.zeros(0, np.int64)
    for take in played:
        texture = new_texture()
        seen = [observe(texture, keys, velocities, no_shifts, time) for time, keys, velocities in onsets_of(take)]
        waits = [cues.values[AT.wait] for cues in seen[1:]] + [np.log2(END_S)]
        timing += [(*cues.next_wait, wait) for cues, wait in zip(seen, waits, strict=True)]
        loudness += [(*cues.loudness, cues.values[AT.loudness]) for cues in seen]
    return _stacked(timing), _stacked(loudness)


def _stacked(rows: list[tuple]) -> Guesses:
    return Guesses(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))
