"""Examples of beats and bars."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from listener.hearing import networks
from trained.corpora import Split, accompaniments, classical, figuration, meters, note_tables, piano, pop, rendering
from trained.corpora.annotated import UNKNOWN, Annotated
from trained.training.hearing.examples import (
    EXCERPT_BEATS,
    Example,
    Job,
    busy_excerpt,
    jobs,
    onsets_of,
    playable,
    record,
)

ON_BEAT_S = 0.06


def _rhythm_answers(beats: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Columns: place; period; the wait for what comes next, and whether that is a beat with no onset; phase. -1 is unknown."""
    at = beats["time"]
    after = np.searchsorted(times, at).clip(1, len(times) - 1)
    nearest = after - (at - times[after - 1] < times[after] - at)
    struck = np.abs(times[nearest] - at) < ON_BEAT_S
    times = times.copy()
    times[nearest[struck]] = at[struck]
    current = (np.searchsorted(at, times, side="right") - 1).clip(0, len(at) - 2)
    periods = (at[current + 1] - at[current]).clip(0.01)
    place = np.full(len(times), networks.OFF_BEAT)
    folded = [
        (per_bar, position) if per_bar != 6 else (3, (position - 1) % 3 + 1)
        for per_bar, position in beats[["per_bar", "position"]].tolist()
    ]
    place[nearest[struck]] = np.array(
        [networks.PLACES.index(pair) if pair in networks.PLACES else UNKNOWN for pair in folded]
    )[struck]
    to_onset, to_beat = np.diff(times, append=times[-1] + networks.LENGTHS[-1]), at[current + 1] - times
    unstruck = ~struck[current + 1] & (to_beat < to_onset)
    lengths = [
        np.interp(np.log(seconds.clip(0.01)), np.log(networks.LENGTHS), np.arange(len(networks.LENGTHS)))
        for seconds in (periods, np.where(unstruck, to_beat, to_onset))
    ]
    phase = np.rint((times - at[current]) / periods * networks.PHASES) % networks.PHASES
    answers = np.column_stack([place, *lengths, unstruck, phase])
    answers[(times < at[0]) | (times >= at[-1])] = UNKNOWN
    return answers


def example(song: Annotated) -> Example:
    onsets = onsets_of(song)
    times = np.array([onset.time for onset in onsets])
    return Example.of(np.concatenate([onset.cues.rhythm for onset in onsets]), _rhythm_answers(song.beats, times))


def _for_piano(song: Annotated, sung: bool, chance: Generator) -> Annotated:
    """Now and then the melody alone, or a song's piano part alone; and often with running figures."""
    assert song.melody is not None
    draw = chance.random()
    if draw < 0.06:
        return song.only(song.melody)
    if draw < 0.3 and sung:
        return song.only(~song.melody)
    return figuration.figured(song, chance) if draw > 0.6 else song


def _recast(song: Annotated, chance: Generator, share: float) -> Annotated:
    """That share of takes is in odd bars, and half as many are swung. Any may open with an upbeat."""
    draw = chance.random()
    if draw < share and playable(song) and len(song.beats) > 32:
        song = meters.in_odd_bars(song.bare(), chance)
    elif draw < 1.5 * share:
        song = meters.swung(song.bare(), chance)
    return rendering.from_an_upbeat(song, chance) if chance.random() < 0.2 else song


def _pop(source: tuple[Path, Path], takes: int, chance: Generator) -> Iterator[Annotated]:
    song, drummer = pop.pop909(source[0]), note_tables.read(source[1])
    for _ in range(takes):
        played = rendering.vary(rendering.excerpt(song.bare(), chance, 160), chance)
        in_four = (played.beats["per_bar"] == 4).all() and (drummer.beats["per_bar"][:-4] == 4).all()
        if in_four and len(drummer.beats) > 16 and chance.random() < 0.5:
            played = meters.with_drummer(played, drummer)
        if playable(played):
            yield played


def _score(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song, sung = classical.score(path), "openscore_lieder" in path.parts
    for _ in range(takes):
        played = _recast(_for_piano(song if sung else busy_excerpt(song, chance), sung, chance), chance, 0.02)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.1, pull=0.6, liberty=1.3)


def _piano(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Long pieces are played in parts, and more often."""
    song = piano.read(path)
    for _ in range(round(takes * min(len(song.piece.notes) / 2000, 2.0) ** 0.5)):
        played = piano.with_wider_rubato(rendering.excerpt(song, chance, EXCERPT_BEATS), chance)
        if playable(played):
            yield rendering.perform(_recast(played, chance, 0.0), chance, plain=0.04, pull=0.0)


def _tune(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = rendering.excerpt(note_tables.read(path), chance, 128)
    for _ in range(takes if playable(song) else 0):
        yield rendering.perform(_recast(song, chance, 0.04), chance, plain=0.25, pull=0.2, liberty=0.7)


def _as_played(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Drummers and jazz soloists, a little faster or slower."""
    song = note_tables.read(path)
    for _ in range(takes if playable(song) else 0):
        played = rendering.paced(rendering.excerpt(song, chance, 128), chance, 0.1)
        if playable(played):
            yield played if path.parent.name == "groove_midi" else rendering.vary(played, chance, 0.0)


def _sheet(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        played = _recast(rendering.excerpt(accompaniments.accompany(sheet, chance), chance, 128), chance, 0.12)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.2, pull=0.6)


def _exercise(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Real music seldom moves in plain beats, but people trying the listener out do."""
    for _ in range(takes):
        played = _recast(rendering.excerpt(accompaniments.exercise(sheet, chance), chance, 96), chance, 0.12)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.5, pull=0.0)


def _in_odd_bars(source: Path | np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        if isinstance(source, Path):
            song = classical.score(source)
        else:
            song = (accompaniments.exercise if chance.random() < 0.5 else accompaniments.accompany)(source, chance)
        song = rendering.excerpt(song, chance, 128)
        if playable(song) and len(song.beats) > 32 and playable(song := meters.in_odd_bars(song.bare(), chance)):
            yield rendering.perform(song, chance, plain=0.4, pull=0.8, liberty=0.6)


def odd_examples(data: Path, split: Split) -> list[Example]:
    sheets = [sheet.beats for sheet in pop.billboard_split(data, split)]
    lieder = classical.lieder_paths(data, split)
    return record(example, jobs(_in_odd_bars, lieder, 1, split) + jobs(_in_odd_bars, sheets, 4, split))


def work(data: Path, split: Split) -> list[Job]:
    """Each piece, and how often it is played."""
    sheets, drummers = (
        [sheet.beats for sheet in pop.billboard_split(data, split)],
        note_tables.drummer_paths(data, split),
    )
    return [
        *jobs(_pop, zip(pop.pop909_paths(data, split), itertools.cycle(drummers)), 2, split),
        *jobs(_score, classical.lieder_paths(data, split), 3, split),
        *jobs(_score, classical.quartet_paths(data, split), 24, split),
        *jobs(_piano, piano.paths(data, split), 22, split),
        *jobs(_tune, note_tables.paths(data, "open_hymnal", split), 3, split),
        *jobs(_tune, note_tables.paths(data, "ceol_rince", split)[::2], 1, split),
        *jobs(_as_played, drummers, 4, split),
        *jobs(_as_played, note_tables.paths(data, "weimar_jazz", split), 5, split),
        *jobs(_sheet, sheets, 2, split),
        *jobs(_exercise, sheets, 8, split),
    ]


def examples(data: Path, split: Split) -> list[Example]:
    return record(example, work(data, split))
