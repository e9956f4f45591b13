"""The songs of each style that melody listeners grow up on, without the tunes that they are measured on."""

import difflib
import functools
import html
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from listener.errors import InputError
from streams import files
from trained.corpora import Split, classical, note_tables, pop, split_of
from trained.corpora.annotated import Annotated
from trained.corpora.twins import Tunebook

FEWEST_NOTES = 20
TITLE_LETTERS, SAME_TITLE = 14, 0.8


def _letters(title: str) -> str:
    return "".join(filter(str.isalpha, html.unescape(title).lower()))


def chorale_paths(data: Path) -> list[Path]:
    return sorted(data.glob("bach370/kern/*.krn"))


@functools.cache
def measured_tunes(data: Path) -> Tunebook:
    """The melodies that listeners rated, and all of Bach's 370 chorales, among which are the 185 of the benchmark."""
    rated = [files.read(path)[0] for path in sorted(data.glob("human_expectation/melody/stimuli/**/*.mid"))]
    chorales = [classical.score(path) for path in chorale_paths(data)]
    if not rated or not chorales:
        raise InputError(f"{data} needs bach370 and human_expectation, so that their tunes can be kept out of training")
    return Tunebook([piece.notes["pitch"] for piece in rated] + list(map(pitches_of, chorales)))


def hymn_paths(data: Path, split: Split) -> list[Path]:
    """One hymn for each tune. A tune that is named after a chorale is left out, however far the two have drifted apart."""
    headers = (path.read_text(encoding="utf-8", errors="replace") for path in chorale_paths(data))
    titles = [
        _letters(title)[:TITLE_LETTERS] for text in headers for title in re.findall(r"^!!!OTL@@DE:(.*)", text, re.M)
    ]
    paths = sorted(data.glob(f"open_hymnal/*{note_tables.SUFFIX}"))
    tunes = {_letters(path.name.removesuffix(note_tables.SUFFIX).rpartition("-")[2]): path for path in paths}
    return [
        path
        for tune, path in tunes.items()
        if split_of(tune) == split and not difflib.get_close_matches(tune[:TITLE_LETTERS], titles, 1, SAME_TITLE)
    ]


def lead_sheet_paths(data: Path, split: Split) -> list[Path]:
    """A file is named for its writers and then its title, which chooses the split."""
    return [path for path in sorted(data.glob("openewld/*.mxl")) if split_of(path.stem.partition("--")[2]) == split]


class Source(NamedTuple):
    paths: Callable[[Path, Split], list[Path]]
    read: Callable[[Path], Annotated]


STYLES = {
    "lieder": Source(classical.lieder_paths, classical.score),
    "quartets": Source(classical.quartet_paths, classical.score),
    "pop": Source(pop.pop909_paths, pop.pop909),
    "hymns": Source(hymn_paths, note_tables.read),
    "lead sheets": Source(lead_sheet_paths, classical.score),
    "irish": Source(lambda data, split: note_tables.paths(data, "ceol_rince", split), note_tables.read),
    "jazz": Source(lambda data, split: note_tables.paths(data, "weimar_jazz", split), note_tables.read),
}


def pitches_of(song: Annotated) -> np.ndarray:
    """Its melody's."""
    return song.piece.notes["pitch"][song.melody]


def read(data: Path, style: str, path: Path) -> Annotated | None:
    """None if it cannot be read, has hardly any melody, or is a twin of a tune that listeners are measured on."""
    measured = measured_tunes(data)
    try:
        song = STYLES[style].read(path)
    except InputError:
        return None
    pitches = pitches_of(song)
    return song if len(pitches) >= FEWEST_NOTES and not measured.has_twin_of(pitches) else None


def tunes(data: Path, style: str, split: Split) -> list[Annotated]:
    """Each song's melody alone."""
    songs = (read(data, style, path) for path in STYLES[style].paths(data, split))
    return [song.only(song.melody) for song in songs if song and song.melody is not None]
