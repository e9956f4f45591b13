"""The chord sequences whose sixth chord Harrison and Pearce's listeners rated. Nothing may learn from them."""

import csv
import itertools
from pathlib import Path
from typing import NamedTuple

RATED_CHORD = 5


class Stimulus(NamedTuple):
    title: str
    """Of the song that it was taken from, as `title_letters` gives it."""
    voicings: list[list[int]]
    rating: float


def title_letters(title: str) -> str:
    return "".join(filter(str.isalnum, title.lower()))


def _stimulus(rows: list[dict[str, str]]) -> Stimulus:
    title = title_letters(rows[0]["title"].partition(": ")[2])
    voicings = [list(map(int, row["midi"].split())) for row in rows]
    return Stimulus(title, voicings, float(rows[RATED_CHORD]["surprisal_rating_mean"]))


def stimuli(data: Path) -> list[Stimulus]:
    with next(data.glob("human_expectation/chords*/pop-behav.csv")).open(encoding="utf-8") as source:
        grouped = itertools.groupby(csv.DictReader(source), key=lambda row: row["stimulus_label"])
        return [_stimulus(list(rows)) for _, rows in grouped]
