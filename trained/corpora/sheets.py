"""Annotated harmony as chord sheets. A sheet has a row for each beat: chord, key, position and beats per bar."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from trained.corpora import Split, classical, pop
from trained.corpora.annotated import Annotated, label_at


def _sheet_of(song: Annotated) -> np.ndarray:
    at = song.beats["quarter"]
    rows = np.column_stack(
        [label_at(song.chords, at), label_at(song.keys, at).clip(0), song.beats["position"], song.beats["per_bar"]]
    )
    known = np.flatnonzero(rows[:, 0] >= 0)
    return rows[known[0] : known[-1] + 1] if len(known) else rows[:0]


def _sheets(songs: Iterable[Annotated]) -> list[np.ndarray]:
    return [sheet for sheet in map(_sheet_of, songs) if len(sheet) > 8]


def pop_sheets(data: Path, split: Split) -> list[np.ndarray]:
    """POP909-CL's."""
    return _sheets(map(pop.pop909_cl, pop.pop909_cl_paths(data, split)))


def classical_sheets(data: Path, split: Split) -> list[np.ndarray]:
    """When in Rome's."""
    return _sheets(map(classical.analysed, classical.analysis_paths(data, split)))


def analysed_sheets(data: Path, split: Split) -> list[np.ndarray]:
    return pop_sheets(data, split) + classical_sheets(data, split)
