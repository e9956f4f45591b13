"""Examples of beats and bars."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from listener.hearing import networks
from trained.corpora import Split, accompaniments, classical, figuration, pop, rendering
from trained.corpora.annotated import UNKNOWN, Annotated
from trained.training.hearing.examples import Example, busy_excerpt, jobs, onsets_of, playable, record

ON_BEAT_S = 0.06


def _rhythm_answers(beats: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Columns: place, period, wait, phase, and whether the next beat has an onset. -1 is unknown."""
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
    lengths = [
        np.interp(np.log(seconds.clip(0.01)), np.log(networks.LENGTHS), np.arange(len(networks.LENGTHS)))
        for seconds in (periods, at[current + 1] - times)
    ]
    answers = np.column_stack(
        [
            place,
            *lengths,
            np.rint((times - at[current]) / periods * networks.PHASES) % networks.PHASES,
            struck[current + 1],
        ]
    )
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


def _pop(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = pop.pop909(path)
    return (rendering.vary(song.bare(), chance) for _ in range(takes))


def _score(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song, sung = classical.score(path), "openscore_lieder" in path.parts
    for _ in range(takes):
        played = _for_piano(song if sung else busy_excerpt(song, chance), sung, chance)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.1, pull=0.6, liberty=1.3)


def _sheet(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    for _ in range(takes):
        played = rendering.excerpt(accompaniments.accompany(sheet, chance), chance, 128)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.1, pull=0.6, liberty=1.3)


def _exercise(sheet: np.ndarray, takes: int, chance: Generator) -> Iterator[Annotated]:
    """Real music seldom moves in plain beats, but people trying the listener out do."""
    for _ in range(takes):
        played = rendering.excerpt(accompaniments.exercise(sheet, chance), chance, 96)
        if playable(played):
            yield rendering.perform(played, chance, plain=0.5, pull=0.0)


def examples(data: Path, split: Split) -> list[Example]:
    sheets = [sheet.beats for sheet in pop.billboard_split(data, split)]
    work = jobs(_pop, pop.pop909_paths(data, split), 1, split)
    work += jobs(_score, classical.lieder_paths(data, split), 4, split)
    work += jobs(_score, classical.quartet_paths(data, split), 45, split)
    return record(example, work + jobs(_sheet, sheets, 1, split) + jobs(_exercise, sheets, 8, split))
