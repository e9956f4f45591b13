"""The shipped counting models. They keep only short runs that recur, in sorted order, so they hold no tune."""

from pathlib import Path

from listener.melody import line
from listener.ppm.style import Style
from streams.files.piece import Piece
from trained.corpora import classical, pop, written
from trained.store.historical import CLASSICAL
from trained.store.model_file import Card, Parts
from trained.training.recipes import LIEDER, POP909

STORED_ORDER, LEAST_COUNT = 4, 3


def _lieder(data: Path) -> list[Piece]:
    return [
        song.only(song.melody).piece
        for song in map(classical.score, classical.lieder_paths(data, "train"))
        if song.melody is not None
    ]


def _pop(data: Path) -> list[Piece]:
    return [
        song.only(song.melody).piece
        for song in map(pop.pop909, pop.pop909_paths(data, "train"))
        if song.melody is not None
    ]


def _listener(pieces: list[Piece], card: Card) -> tuple[Card, Parts]:
    melodies = [melody for piece in pieces for melody in written.written_melodies("skyline", piece)]
    card.pieces, card.notes, card.licence = len(pieces), sum(map(len, melodies)), "MIT"
    return card, {"melody": Style.of(CLASSICAL, line.ALPHABETS, written.tones_of(melodies), STORED_ORDER, LEAST_COUNT)}


def lieder(data: Path) -> tuple[Card, Parts]:
    return _listener(_lieder(data), Card(about="Nineteenth-century art song", corpus=LIEDER, learns=False))


def pop_songs(data: Path) -> tuple[Card, Parts]:
    return _listener(_pop(data), Card(about="Chinese pop songs", corpus=POP909, learns=False))


def idyom(data: Path) -> tuple[Card, Parts]:
    return _listener(
        _lieder(data) + _pop(data),
        Card(about="Counting models alone, merged by entropy as in IDyOM", corpus=f"{LIEDER}; {POP909}"),
    )
