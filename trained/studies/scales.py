"""Measure the fixed scales of `listener/surprise.py`: python -m trained.studies.scales DATA

Ordinary music is the validation pieces of three kinds, each with an equal say: pop, piano and plain tunes.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from listener import frames
from listener.pipeline import Listener
from listener.surprise import NOTES
from streams.files.timeline import timeline
from trained.corpora import note_tables, pop
from trained.corpora.annotated import Annotated
from trained.store import catalogue

HALVINGS, PIECES, FIRST_NOTES = 10, {"pop": 24, "piano": 24, "tunes": 130}, 1500


def ordinary_music(data: Path) -> dict[str, Iterator[Annotated]]:
    return {
        "pop": map(pop.pop909, pop.pop909_paths(data, "validation")[: PIECES["pop"]]),
        "piano": map(note_tables.read, note_tables.paths(data, "piano_midi_de", "validation")[: PIECES["piano"]]),
        "tunes": map(note_tables.read, note_tables.paths(data, "ceol_rince", "validation")[: PIECES["tunes"]]),
    }


def _felt_bits(songs: Iterator[Annotated]) -> dict[str, list[float]]:
    felt: dict[str, list[float]] = {"NOTES": [], "MOMENTS": []}
    for song in songs:
        opening = song.only(np.arange(min(len(song.piece.notes), FIRST_NOTES)))
        for frame in Listener(catalogue.load(), wanted=[frames.Note, frames.Moment]).perform(timeline(opening.piece)):
            if isinstance(frame, frames.Moment):
                felt["MOMENTS"].append(max(msgspec.structs.astuple(frame.parts)))
            elif isinstance(frame, frames.Note) and frame.voice == "melody":
                felt["NOTES"].append(NOTES.felt(frame.surprise))
    return felt


def main(data: str) -> None:
    kinds = [_felt_bits(songs) for songs in ordinary_music(Path(data)).values()]
    shares = 1 - 0.5 ** np.arange(HALVINGS + 1)
    for scale in kinds[0]:
        bits = np.concatenate([kind[scale] for kind in kinds])
        weights = np.concatenate([np.full(len(kind[scale]), 1 / len(kind[scale])) for kind in kinds])
        knots = np.quantile(bits, shares, weights=weights, method="inverted_cdf")
        # Rarity never passes the bits, so that a likely event is no surprise, however dull most others are.
        knots = np.maximum(knots, np.arange(HALVINGS + 1))
        print(f"{scale} = Scale({tuple(knots.round(2).tolist())})")


if __name__ == "__main__":
    main(*sys.argv[1:])
