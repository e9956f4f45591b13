"""Examples of keys and chords."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from trained.corpora import Split, accompaniments, classical, pop, rendering
from trained.corpora.annotated import Annotated, label_at
from trained.training.hearing.examples import Example, Job, jobs, onsets_of, playable, record

EARLY_CHORD_S = 0.09
PLAIN = 0.1


def example(song: Annotated) -> Example:
    onsets = onsets_of(song)
    times = np.array([onset.time for onset in onsets])
    answers = [label_at(labels, times + EARLY_CHORD_S) for labels in (song.keys, song.chords)]
    return Example.of(np.array([onset.cues.tonal for onset in onsets]), np.column_stack(answers))


def _pop(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = pop.pop909_cl(path)
    return (rendering.vary(song.bare(), chance) for _ in range(takes))


def _analysed(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = classical.analysed(path)
    return (rendering.perform(song, chance, PLAIN) for _ in range(takes) if playable(song))


def _sheet(sheet: np.ndarray | None, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        chords = accompaniments.random_sheet(chance) if sheet is None else sheet
        played = rendering.excerpt(accompaniments.accompany(chords, chance), chance, 128)
        if playable(played):
            yield rendering.perform(played, chance, PLAIN)


def examples(data: Path, split: Split) -> list[Example]:
    work = jobs(_pop, pop.pop909_cl_paths(data, split), 2, split)
    work += jobs(_analysed, classical.analysis_paths(data, split), 8, split)
    work += jobs(_sheet, [sheet.beats for sheet in pop.billboard_split(data, split)], 2, split)
    work += [Job(_sheet, None, takes) for takes in range(1, 36 if split == "train" else 8)]
    return record(example, work)
