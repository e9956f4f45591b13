"""Examples of keys and chords."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from trained.corpora import (
    Split,
    accompaniments,
    analyst,
    classical,
    comping,
    note_tables,
    pop,
    rendering,
    tonics,
    vamps,
)
from trained.corpora.annotated import Annotated, label_at
from trained.training.hearing.examples import Example, Job, busy_excerpt, jobs, onsets_of, playable, record

EARLY_CHORD_S = 0.05
PLAIN, AS_WRITTEN = 0.1, 0.35
# The analyst's habits are those of common practice. These are the composers who keep to it, and the takes of each piece.
PIANISTS = {"haydn": 14, "beeth": 5, "schubert": 2, "burgm": 3, "mendelssohn": 1, "schumann": 1, "tschai": 1}
QUARTETTERS = {"Haydn": 12, "Mozart": 24, "Beethoven": 8, "Boccherini": 12, "Hoffmeister": 12, "Saint-Georges": 8}


def example(song: Annotated) -> Example:
    onsets = onsets_of(song)
    times = np.array([onset.time for onset in onsets])
    answers = [label_at(labels, times + EARLY_CHORD_S) for labels in (song.keys, song.chords)]
    return Example.of(np.array([onset.cues.tonal for onset in onsets]), np.column_stack(answers))


def _played(score: Annotated, chance: Generator) -> Annotated:
    score = score.only(np.argsort(score.piece.notes["start"], kind="stable"))
    if chance.random() < AS_WRITTEN:
        return rendering.vary(score.bare(), chance, 0.25)
    return rendering.perform(score, chance, PLAIN)


def _arranged(score: Annotated, chance: Generator, broken: float) -> Iterator[Annotated]:
    """Whole; or, as often as `broken` says, its tune over broken chords; or now and then its tune alone."""
    draw = chance.random()
    if draw < broken:
        score = comping.with_broken_chords(score, chance)
    elif draw > 0.92 and score.melody is not None:
        score = score.only(score.melody)
    if playable(score):
        yield _played(score, chance)


def _pop(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Takes after the first are excerpts, played freely."""
    song = tonics.without_false_keys(pop.pop909_cl(path))
    yield rendering.vary(song.bare(), chance)
    for _ in range(1, takes):
        yield rendering.perform(rendering.excerpt(song, chance, 48), chance, PLAIN, pull=0.0, liberty=0.6)


def _analysed(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = classical.analysed(path)
    for _ in range(takes if playable(song) else 0):
        yield from _arranged(song, chance, 0.25)


def _score(habits: analyst.Habits, path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = classical.score(path)
    for _ in range(takes if playable(song) else 0):
        if playable(excerpt := busy_excerpt(song, chance)):
            yield from _arranged(analyst.analysed(excerpt, habits), chance, 0.4)


def _piano(habits: analyst.Habits, path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = note_tables.read(path)
    for _ in range(takes):
        yield _played(analyst.analysed(rendering.excerpt(song, chance, 200), habits), chance)


def _sheet(sheet: np.ndarray | None, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        chords = accompaniments.random_sheet(chance) if sheet is None else sheet
        song = rendering.excerpt(accompaniments.accompany(chords, chance), chance, 128)
        if playable(song):
            with_tune = sheet is not None and chance.random() < 0.4
            yield _played(comping.with_tune(song, None, 0.0, chance) if with_tune else song, chance)


def _modulating(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        yield from _sheet(accompaniments.modulating(sheet, chance), 1, chance)


def _vamp(style: str, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        is_blues = style == "blues"
        sheet, scale = vamps.blues(chance) if is_blues else vamps.modal(chance)
        song, swing = accompaniments.accompany(sheet, chance), chance.choice([0, 1 / 6, 1 / 6]) * is_blues
        if chance.random() < (0.8 if is_blues else 0.3):
            song = song.only(np.zeros(0, int))
            song = comping.with_bass(song, comping.BOOGIES if is_blues else comping.WALKS, swing, chance)
            song = comping.with_stabs(song, swing, chance) if chance.random() < 0.7 else song
        if (draw := chance.random()) < 0.7:
            song = comping.with_tune(song.only(np.zeros(0, int)) if draw < 0.15 else song, scale, swing, chance)
        yield _played(song.without_unisons(), chance)


def _jazz(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    solo = tonics.jazz_solo(path)
    for _ in range(takes if tonics.is_modal(solo) else 1):
        if playable(song := rendering.excerpt(solo, chance, 256)):
            yield rendering.vary(comping.with_rhythm_section(song, chance), chance)


def _irish(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = tonics.irish_tune(path)
    for _ in range(takes if tonics.is_modal(song) else 1):
        yield rendering.vary(song.only(np.arange(min(len(song.piece.notes), 190))), chance, 0.4)


def _model_labelled(data: Path, habits: analyst.Habits) -> list[Job]:
    piano, score = functools.partial(_piano, habits), functools.partial(_score, habits)
    pianists = [(path, tonics.about(path)["composer"]) for path in note_tables.paths(data, "piano_midi_de", "train")]
    quartetters = [(path, path.parts[-3].partition(",")[0]) for path in classical.quartet_paths(data, "train")]
    return [
        *(Job(piano, path, PIANISTS[name]) for path, name in pianists if name in PIANISTS),
        *(Job(score, path, QUARTETTERS[name]) for path, name in quartetters if name in QUARTETTERS),
        *(Job(score, path, 1) for path in classical.lieder_paths(data, "train")[::3]),
    ]


def examples(data: Path, split: Split) -> list[Example]:
    analyses = classical.analysis_paths(data, split)
    work = jobs(_pop, pop.pop909_cl_paths(data, split), 2, split)
    work += jobs(_analysed, analyses, 8, split)
    work += jobs(_sheet, [sheet.beats for sheet in pop.billboard_split(data, split)], 2, split)
    work += jobs(_jazz, note_tables.paths(data, "weimar_jazz", split), 2, split)
    work += jobs(_irish, note_tables.paths(data, "ceol_rince", split), 5, split)
    if split == "train":
        work += [Job(_sheet, None, 700), Job(_vamp, "blues", 350), Job(_vamp, "modal", 650)]
        work += _model_labelled(data, analyst.habits_of(map(classical.analysed, analyses)))
    return record(example, work)


def modulations(data: Path) -> list[Example]:
    """The corpora seldom leave a key abruptly and for good, but players do."""
    return record(example, jobs(_modulating, [sheet.beats for sheet in pop.billboard_split(data, "train")], 3, "train"))
