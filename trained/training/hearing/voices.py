"""Examples of melody among accompaniment."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from listener.hearing.onsets import Onset
from trained.corpora import Split, accompaniments, classical, figuration, note_tables, piano, pop, rendering
from trained.corpora.annotated import UNKNOWN, Annotated
from trained.corpora.bands import arranged
from trained.corpora.labels import Labels
from trained.training.hearing.examples import (
    Example,
    Job,
    busy_excerpt,
    jobs,
    onsets_of,
    performances,
    playable,
    record,
)

PLAIN = 0.3
LOWEST_UNLABELLED_TUNE = 55
KEPT_BACK = 14
"""One training piece in so many is kept from the picker, which is surer of what it learnt from than of new music."""


def melody_answers(song: Annotated, onsets: list[Onset]) -> np.ndarray:
    """For each note, whether it is melody. -1 is unknown."""
    labels, notes = Labels(song), [(onset, press) for onset in onsets for press in onset.pitched]
    answers = np.array([labels.holds(press.time, press.pitch) for _, press in notes], int)
    times, pitches = np.array([(press.time, press.pitch) for _, press in notes]).T
    tops = np.array([press is onset.pitched[0] for onset, press in notes]) & (pitches >= LOWEST_UNLABELLED_TUNE)
    answers[labels.resting(times) & tops & (answers == 0)] = UNKNOWN
    return answers[:, None]


def example(song: Annotated) -> Example:
    onsets = onsets_of(song)
    notes, pairs = (np.concatenate([getattr(onset.cues, name) for onset in onsets]) for name in ("notes", "pairs"))
    return Example.of(np.hstack([notes, pairs.reshape(len(notes), -1)]), melody_answers(song, onsets))


def _for_two_hands(song: Annotated, chance: Generator) -> Annotated:
    """Now and then the melody alone, or with the lowest part alone; and as often as not, with no introduction."""
    assert song.melody is not None
    parts, draw = song.piece.notes["part"], chance.random()
    if draw < 0.3 and len(parts) and parts.any():
        song = song.only(song.melody | ((parts == parts.max()) & (draw > 0.05)))
    return rendering.from_the_melody(song, chance) if song.melody.any() and chance.random() < 0.5 else song  # type: ignore[union-attr]


def _pop(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = pop.pop909(path)
    for _ in range(takes):
        yield rendering.vary(_for_two_hands(rendering.remixed(song.bare(), chance), chance), chance)


def _score(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = classical.score(path)
    for _ in range(takes):
        played = _for_two_hands(busy_excerpt(song, chance) if "openscore_quartets" in path.parts else song, chance)
        if playable(played):
            yield rendering.perform(played, chance, PLAIN)


def _piano(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = piano.read(path)
    for _ in range(takes if song.melody is not None and song.melody.any() else 0):
        yield rendering.perform(rendering.excerpt(song, chance, 400), chance, 0.1, pull=0.0, liberty=0.8)


def _hymn(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = note_tables.read(path)
    return (rendering.perform(song, chance, 0.5, pull=0.2) for _ in range(takes if playable(song) else 0))


def _exercise(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Block chords and runs, as people play when they try the listener out. Their top is their tune."""
    for _ in range(takes):
        if chance.random() < 0.3:
            played = figuration.sweeps(chance)
        else:
            played = rendering.excerpt(accompaniments.accompany(sheet, chance, "held"), chance, 96)
            notes = played.piece.notes
            played.melody = np.array(
                [note["pitch"] == notes["pitch"][notes["start"] == note["start"]].max() for note in notes]
            )
        if playable(played):
            yield rendering.perform(played, chance, 0.5, pull=0.0)


def work(data: Path, split: Split) -> list[Job]:
    """Each piece, and how often it is played."""
    sheets = [sheet.beats for sheet in pop.billboard_split(data, split)]
    return [
        *jobs(_pop, pop.pop909_paths(data, split), 6, split),
        *jobs(_score, classical.lieder_paths(data, split), 1, split),
        *jobs(_score, classical.quartet_paths(data, split), 3, split),
        *jobs(_piano, piano.paths(data, split), 5, split),
        *jobs(_hymn, note_tables.paths(data, "open_hymnal", split), 2, split),
        *jobs(_exercise, sheets, 1, split),
    ]


def kept_back(data: Path, bands: float, seed: int) -> list[Annotated]:
    """Performances for what learns from the picker's answers. `bands` is the share that have a channel for each part."""
    chance, songs = np.random.default_rng(seed), performances(work(data, "train")[::KEPT_BACK], seed)
    songs = [song for song in songs if song.melody is not None and song.melody.any() and playable(song)]
    in_parts = [song.parts is not None and np.ptp(song.parts) > 0 and chance.random() < bands for song in songs]
    return [arranged(song, chance) if band else song for song, band in zip(songs, in_parts, strict=True)]


def glissandi(count: int) -> list[Annotated]:
    """Some so quick that several notes fall in one onset."""
    chance = np.random.default_rng(0)
    return [rendering.perform(figuration.sweeps(chance, 0.018), chance, 0.5, pull=0.0) for _ in range(count)]


def examples(data: Path, split: Split) -> list[Example]:
    learnt = [job for index, job in enumerate(work(data, split)) if split != "train" or index % KEPT_BACK]
    return record(example, learnt)
