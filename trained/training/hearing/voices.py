"""Examples of melody among accompaniment."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from listener.hearing.onsets import Onset
from streams import files
from trained.corpora import Split, classical, pop, rendering
from trained.corpora.annotated import UNKNOWN, Annotated
from trained.training.hearing.examples import Example, busy_excerpt, jobs, onsets_of, playable, record

PLAIN = 0.3


def _melody_answers(song: Annotated, onsets: list[Onset]) -> np.ndarray:
    """For each note, whether it is melody. -1 is unknown."""
    melody = song.piece.notes[song.melody]
    labelled = set(zip(melody["pitch"].tolist(), melody["start"].round(6).tolist(), strict=True))
    notes = [(onset, press) for onset in onsets for press in onset.pitched]
    answers = np.array([(press.pitch, press.time) in labelled for _, press in notes], int)
    if song.piece.name.endswith(".mxl"):
        # While the singer rests the piano often has the tune, which no label shows. Its top notes are left unjudged.
        times = np.array([onset.time for onset, _ in notes])
        tops = np.array([press is onset.pitched[0] and press.pitch > 60 for onset, press in notes])
        entries = np.concatenate([[-1e3], melody["start"], [1e9]])
        after = np.searchsorted(entries, times)
        resting = np.minimum(entries[after] - times, times - entries[after - 1]) > 1.5
        answers[resting & tops] = UNKNOWN
    return answers[:, None]


def example(song: Annotated) -> Example:
    onsets = onsets_of(song)
    found = [onset.cues for onset in onsets]
    cues = np.concatenate([np.hstack([cues.notes, cues.pairs.reshape(len(cues.notes), -1)]) for cues in found])
    return Example.of(cues, _melody_answers(song, onsets))


def _for_two_hands(song: Annotated, chance: Generator) -> Annotated:
    """Now and then the melody alone, or with the lowest part alone; and as often as not, with no introduction."""
    assert song.melody is not None
    parts, draw = song.piece.notes["part"], chance.random()
    if draw < 0.3 and len(parts) and parts.any():
        song = song.only(song.melody | ((parts == parts.max()) & (draw > 0.05)))
    return rendering.from_the_melody(song, chance) if song.melody.any() and chance.random() < 0.5 else song  # type: ignore[union-attr]


def _pop(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song, parts = pop.pop909(path), files.read(path)[0].notes["part"]
    for _ in range(takes):
        yield rendering.vary(_for_two_hands(rendering.remixed(song.bare(), parts, chance), chance), chance)


def _score(path: Path, takes: int, chance: Generator) -> Iterator[Annotated]:
    song = classical.score(path)
    for _ in range(takes):
        played = _for_two_hands(busy_excerpt(song, chance) if "openscore_quartets" in path.parts else song, chance)
        if playable(played):
            yield rendering.perform(played, chance, PLAIN)


def examples(data: Path, split: Split) -> list[Example]:
    work = jobs(_pop, pop.pop909_paths(data, split), 10, split)
    work += jobs(_score, classical.lieder_paths(data, split), 3, split)
    work += jobs(_score, classical.quartet_paths(data, split), 4, split)
    return record(example, work)
