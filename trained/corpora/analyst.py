"""Keys and chords for scores that nobody has analysed. The labels are a model's, and are never measured against.

The analyst has what a listener lacks: the bar lines, and the notes still to come. It cuts the score into chords by a
semi-Markov model, whose progressions and inversions are counted in people's analyses.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba import njit

from listener.theory import CHORD_TONES, PLAIN_CHORDS, seen_from
from streams.files.piece import runs
from trained.corpora.annotated import UNKNOWN, Annotated, label_at, spans

VOCABULARY, LONGEST_CELLS = 30, 12
SUSPENDED, MAJOR_SEVENTHS = 12 * 9, slice(12 * 5, 12 * 6)
TONES = CHORD_TONES[:PLAIN_CHORDS]
SEVENTHS = TONES.sum(axis=1) - 3
ABOVE_ROOT = (np.arange(12) - np.arange(PLAIN_CHORDS)[:, None]) % 12


# Costs, in nats. These and the shares below were chosen on validation pieces.
FOREIGN_NOTE, REPEAT, MODULATION = 20.0, 0.75, 12.0
CHANGE = (0.0, 0.6, 0.8)
"""At a bar line, on another beat, and between beats."""
MISSING = TONES * np.array([3.0, 0, 0, 2.5, 2.5, 0, 0.2, 0.2, 0.2, 3.0, 3.0, 3.0])[ABOVE_ROOT]
"""For each chord's root, third, fifth and seventh, where it does not sound."""
INVERSION_WEIGHT, SCALE_WEIGHT, FOURTH_TONE = 0.75, 0.5, 0.06
# How much a note counts.
LEFT_BY_STEP, REACHED_BY_STEP, HELD_OVER, IN_BASS, ON_TOP, ON_BEAT = 0.4, 0.7, 0.5, 0.7, 0.8, 1.3


class Habits(NamedTuple):
    """By mode: the commonest chords as seen from the tonic, and log chances."""

    chords: np.ndarray
    usual: np.ndarray
    following: np.ndarray
    basses: np.ndarray
    """By chord and interval above its root."""
    degrees: np.ndarray


def _log_shares(counts: np.ndarray) -> np.ndarray:
    return np.log(counts / counts.sum(-1, keepdims=True))


def habits_of(songs: Iterable[Annotated]) -> Habits:
    pairs, basses, degrees = np.zeros((2, SUSPENDED, SUSPENDED)), np.zeros((2, SUSPENDED, 12)), np.ones((2, 12))
    for song in songs:
        notes, (starts, chords) = song.piece.notes, (song.chords["start"], song.chords["label"])
        keys = label_at(song.keys, notes["start"])
        np.add.at(degrees, (keys[keys >= 0] // 12, (notes["pitch"] - keys)[keys >= 0] % 12), 1)
        for start, end, chord, after, key in zip(
            starts, starts[1:], chords, chords[1:], label_at(song.keys, starts), strict=False
        ):
            pitches = notes["pitch"][(notes["start"] < min(end, start + 1)) & (notes["end"] > start)]
            if len(pitches) and max(chord, after) < SUSPENDED:
                pairs[key // 12, seen_from(chord, key), seen_from(after, key)] += chord != after
                basses[key // 12, seen_from(chord, key), (pitches.min() - chord) % 12] += 1
    basses[:, MAJOR_SEVENTHS] = 0  # They would explain away every passing note.
    kept = np.argsort(-basses.sum(-1), kind="stable")[:, :VOCABULARY]
    modes = np.arange(2)[:, None]
    usual = _log_shares(basses.sum(-1)[modes, kept] + 1)
    following = pairs[modes[..., None], kept[..., None], kept[:, None]] + 10 * np.exp(usual)[:, None]
    basses = basses[modes, kept] + 0.2 + 2 * TONES[kept - kept % 12]
    return Habits(kept, usual, _log_shares(following), _log_shares(basses), _log_shares(degrees))


class Cells(NamedTuple):
    """A score cut into halves or thirds of beats."""

    edges: np.ndarray
    level: np.ndarray
    """0 at a bar line, 1 on another beat and 2 between beats."""
    weights: np.ndarray
    """Of each pitch class."""
    firm: np.ndarray
    """The same, with less for notes that may be ornaments."""
    lowest: np.ndarray


def _firmness(pitches: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Less for a note that is reached or left by a step, as ornaments are. Times are in beats, in order."""
    reached, left = np.zeros((2, len(pitches)), bool)
    for gap in range(1, min(24, len(pitches))):
        wait, step = starts[gap:] - ends[:-gap], np.abs(pitches[gap:] - pitches[:-gap])
        joined = (step > 0) & (step < 3) & (wait > -0.1) & (wait < 0.3) & (starts[gap:] > starts[:-gap])
        reached[gap:] |= joined
        left[:-gap] |= joined
    return np.where(left, LEFT_BY_STEP, 1) * np.where(reached, REACHED_BY_STEP, 1)


def _tallies(pitches: np.ndarray, starts: np.ndarray, ends: np.ndarray, parts: int, count: int) -> tuple:
    """The `weights`, `firm` and `lowest` of so many cells, with `parts` to a beat."""
    first = (parts * starts + 0.1).astype(int).clip(0, count - 1)
    lengths = (np.ceil(parts * ends - 0.2).astype(int) - first).clip(1, count - first)
    note, later = runs(lengths, lengths.sum())
    cell, pitch = first[note] + later, pitches[note]
    weight = (ends - starts).clip(0.05, 1 / parts)[note] ** 0.35 * np.where(later, HELD_OVER, 1)
    (weights, firm), lowest, highest = np.zeros((2, count, 12)), np.full(count, 128), np.zeros(count, int)
    np.add.at(weights, (cell, pitch % 12), weight)
    np.minimum.at(lowest, cell, pitch)
    np.maximum.at(highest, cell, pitch)
    weight *= np.where(pitch == lowest[cell], IN_BASS, 1) * np.where(pitch > highest[cell] - 5, ON_TOP, 1)
    weight *= np.where((later == 0) & (parts * starts - first < 0.1)[note] & (cell % parts == 0), ON_BEAT, 1)
    np.add.at(firm, (cell, pitch % 12), weight * _firmness(pitches, starts, ends)[note])
    return weights, firm, lowest


def _cells(song: Annotated) -> Cells:
    notes, quarters = np.sort(song.piece.notes, order="start"), song.beats["quarter"]
    quarters = np.append(quarters, 2 * quarters[-1] - quarters[-2])
    numbers = np.arange(len(quarters))
    starts, ends = np.interp([notes["start"], notes["end"]], quarters, numbers)
    twelfths = np.bincount(np.rint(12 * starts).astype(int) % 12, minlength=12)
    parts = 3 if twelfths[8] > twelfths[6] else 2
    level = np.full(parts * len(song.beats), 2)
    level[::parts] = song.beats["position"] != 1
    edges = np.interp(np.arange(len(level) + 1) / parts, numbers, quarters)
    return Cells(edges, level, *_tallies(notes["pitch"].astype(int), starts, ends, parts, len(level)))


@njit(cache=True, fastmath=True)
def _best_path(cells: Cells, habits: Habits, chords: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Each cell's key, and its chord's place in the vocabulary. No chord is cut longer than a bar."""
    count, size = len(cells.level), VOCABULARY
    ending, entering = np.full((count + 1, 24, size), -1e12), np.zeros((24, size))
    began, ending[0] = np.zeros((count + 1, 24, size), np.int32), 0.0
    for start in range(count):
        _enter(ending[start], habits, entering)
        entering -= CHANGE[cells.level[start]]
        weights, firm, bass = np.zeros(12), np.zeros(12), 128
        for end in range(start + 1, min(start + LONGEST_CELLS, count) + 1):
            weights += cells.weights[end - 1]
            firm += cells.firm[end - 1]
            bass = min(bass, cells.lowest[end - 1]) if end - start < 3 or bass == 128 else bass
            fits = FOREIGN_NOTE * (TONES @ firm - FOURTH_TONE * firm.sum() * SEVENTHS)
            fits, in_key = fits - MISSING @ np.exp(-16 * firm), scales @ weights
            for key in range(24):
                for place in range(size):
                    chord = chords[key, place]
                    score = entering[key, place] + fits[chord] + in_key[key]
                    score += INVERSION_WEIGHT * habits.basses[key // 12, place, (bass - chord) % 12] * (bass < 128)
                    if score > ending[end, key, place]:
                        ending[end, key, place], began[end, key, place] = score, start
            if end < count and cells.level[end] == 0:
                break
    return _traced(ending, began, habits)


@njit(cache=True, fastmath=True)
def _enter(ended: np.ndarray, habits: Habits, entering: np.ndarray) -> None:
    """The best score with which each chord in each key can begin."""
    modulating = ended.max() - MODULATION
    for key in range(24):
        best, following = entering[key], habits.following[key // 12]
        for place in range(VOCABULARY):
            best[place] = max(modulating + habits.usual[key // 12, place], ended[key, place] - REPEAT)
        for before in range(VOCABULARY):
            if ended[key, before] > modulating - 3:
                for place in range(VOCABULARY):
                    best[place] = max(best[place], ended[key, before] + following[before, place])


@njit(cache=True)
def _traced(ending: np.ndarray, began: np.ndarray, habits: Habits) -> np.ndarray:
    end = len(ending) - 1
    path = np.zeros((end, 2), np.int64)
    key, place = divmod(ending[end].argmax(), VOCABULARY)
    while end:
        start = began[end, key, place]
        path[start:end, 0], path[start:end, 1], end = key, place, start
        scores = ending[end] - MODULATION + habits.usual[key // 12, place]
        scores[key] = ending[end, key] + habits.following[key // 12, :, place]
        scores[key, place] = ending[end, key, place] - REPEAT
        key, place = divmod(scores.argmax(), VOCABULARY)
    return path


def analysed(song: Annotated, habits: Habits) -> Annotated:
    cells, tonics = _cells(song), np.arange(24)[:, None] % 12
    chords = seen_from(habits.chords.repeat(12, axis=0), -tonics % 12)
    scales = SCALE_WEIGHT * np.take_along_axis(habits.degrees.repeat(12, axis=0), (np.arange(12) - tonics) % 12, 1)
    keys, places = _best_path(cells, habits, chords, scales).T

    def changes(labels: np.ndarray) -> np.ndarray:
        changed = np.flatnonzero(np.diff(labels, prepend=-1))
        return spans([*zip(cells.edges[changed], labels[changed], strict=True), (cells.edges[-1], UNKNOWN)])

    return replace(song, keys=changes(keys), chords=changes(chords[keys, places]))
