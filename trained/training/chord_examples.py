"""Songs of each style as their changes of chord, without the music that listeners rated."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from listener.deadlines import perform
from listener.harmony.progression import NO_BASS, bass_class
from listener.hearing.ear import Ear
from listener.hearing.percepts import Change
from listener.settings import Settings
from listener.theory import CHORD_TONES, chord_of, krumhansl_key, named_chord, seen_from, voicing
from trained.corpora import Split, classical, lead_sheets, pop, rated_chords, styles
from trained.corpora.annotated import Annotated, label_at
from trained.corpora.rated_chords import title_letters
from trained.store import catalogue

Song = np.ndarray
"""A row for each change: its chord, its key and the pitch class of its bass."""
CHORD, KEY, BASS = range(3)
FEWEST_CHANGES = 4
CHORUS_CHANGES = 80
"""A jazz solo goes round the same changes many times."""
STRUCK_WITHIN_QUARTERS = 0.1
COMMONPLACE_SONGS = 5
"""A progression that so many songs hold belongs to the style, and to none of them."""


def _changes(rows: Iterable[Iterable[int]]) -> Song:
    """A chord keeps the bass that it began with, as hearing reports it."""
    known = np.array(list(rows), int).reshape(-1, 3)
    known = known[known[:, CHORD] >= 0]
    return known[np.diff(known[:, CHORD], prepend=-1) != 0]


def _annotated(song: Annotated) -> Song:
    notes, starts = song.piece.notes, song.chords["start"]
    at = starts[:, None] + STRUCK_WITHIN_QUARTERS
    lowest = np.where((notes["start"] <= at) & (notes["end"] > at), notes["pitch"], 128).min(axis=1)
    basses = np.where(lowest < 128, lowest % 12, NO_BASS)
    return _changes(zip(song.chords["label"], label_at(song.keys, starts).clip(0), basses, strict=True))


def _stated(symbols: list[str]) -> Song:
    """In the key that fits the whole song."""
    song = _changes((named_chord(symbol), 0, voicing(symbol)[0] % 12) for symbol, _ in itertools.groupby(symbols))
    song[:, KEY] = krumhansl_key(CHORD_TONES[song[:, CHORD]].sum(axis=0))
    return song


def heard(song: Annotated | None) -> Song:
    ear = Ear(catalogue.hearing(), Settings(texture="mono"))
    percepts = perform(ear, song.bare().events(with_beats=False)) if song else ()
    return _changes((each.chord, each.key, bass_class(each.bass)) for each in percepts if isinstance(each, Change))


class Titled(NamedTuple):
    song: Song
    title: str = ""


def _billboard(data: Path, split: Split) -> Iterator[Titled]:
    for sheet in pop.billboard_split(data, split):
        yield Titled(_changes(np.column_stack([sheet.coloured, sheet.beats[:, 1], sheet.bass])))


def _chinese_pop(data: Path, split: Split) -> Iterator[Titled]:
    return (Titled(_annotated(pop.pop909_cl(path))) for path in pop.pop909_cl_paths(data, split))


def _analyses(data: Path, split: Split) -> Iterator[Titled]:
    return (Titled(_annotated(classical.analysed(path))) for path in classical.analysis_paths(data, split))


def _lieder(data: Path, split: Split) -> Iterator[Titled]:
    """As hearing delivers them, so that the models know its mistakes, and a lowest note that is no bass."""
    return (Titled(heard(styles.read(data, "lieder", path))) for path in classical.lieder_paths(data, split)[::2])


def _hymns(data: Path, split: Split) -> Iterator[Titled]:
    """Nobody has annotated their chords, but hearing makes few mistakes in four plain parts."""
    return (Titled(heard(styles.read(data, "hymns", path))) for path in styles.hymn_paths(data, split))


def _lead_sheets(data: Path, split: Split) -> Iterator[Titled]:
    for path in styles.lead_sheet_paths(data, split):
        yield Titled(_stated(lead_sheets.lead_sheet(path)), lead_sheets.lead_sheet_title(path))


def _jazz(data: Path, split: Split) -> Iterator[Titled]:
    for path in lead_sheets.standard_paths(data, split):
        yield Titled(_stated(lead_sheets.standard(path))[:CHORUS_CHANGES], lead_sheets.standard_title(path))


STYLES: dict[str, Callable[[Path, Split], Iterator[Titled]]] = {
    "Billboard": _billboard,
    "POP909-CL": _chinese_pop,
    "When in Rome": _analyses,
    "Lieder": _lieder,
    "Hymns": _hymns,
    "Lead sheets": _lead_sheets,
    "Jazz": _jazz,
}


def runs(chords: np.ndarray, length: int) -> set[bytes]:
    """Each stretch of this many chords, whatever its key."""
    stretches = chords[np.arange(len(chords) - length + 1)[:, None] + np.arange(length)]
    return set(map(bytes, seen_from(stretches, stretches[:, :1]).astype(np.uint8)))


def without_twins(found: dict[str, list[Titled]], rated: list[rated_chords.Stimulus]) -> dict[str, list[Song]]:
    """A twin has a rated song's title, or holds a rated progression in any key, unless that is a commonplace."""
    titles = {stimulus.title for stimulus in rated}
    progressions = [_changes((chord_of(pitches), 0, 0) for pitches in each.voicings)[:, CHORD] for each in rated]
    songs = [(style, *titled) for style, corpus in found.items() for titled in corpus]
    twins = {index for index, (_, _, title) in enumerate(songs) if title_letters(title) in titles}
    for length in set(map(len, progressions)):
        held = [runs(song[:, CHORD], length) for _, song, _ in songs]
        for run in set().union(*(runs(chords, length) for chords in progressions if len(chords) == length)):
            holders = {index for index, own in enumerate(held) if run in own}
            twins |= holders if len(holders) < COMMONPLACE_SONGS else set()
    kept = [(style, song) for index, (style, song, _) in enumerate(songs) if index not in twins]
    return {name: [song for style, song in kept if style == name and len(song) >= FEWEST_CHANGES] for name in found}


def corpora(data: Path, split: Split) -> dict[str, list[Song]]:
    return without_twins({name: list(read(data, split)) for name, read in STYLES.items()}, rated_chords.stimuli(data))
