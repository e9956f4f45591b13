"""Finding and reading a corpus: files, folders and music21's collections."""

import importlib.util
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from tqdm import tqdm

from listener.errors import InputError, counted, nearest
from streams import files
from streams.files.piece import Piece
from trained.corpora import score_cache
from trained.parallel import in_parallel

T = TypeVar("T")
Reader = Callable[[Path], list[Piece]]
FILES_WORTH_A_POOL = 12


def music21_folder() -> Path:
    spec = importlib.util.find_spec("music21")
    assert spec and spec.origin
    return Path(spec.origin).parent / "corpus"


def _place(name: str) -> Path:
    if Path(name).exists():
        return Path(name)
    collections = {
        path.name.lower(): path for path in music21_folder().iterdir() if path.is_dir() and path.name[0] != "_"
    }
    collections["essen"] = collections["essenfolksong"]
    collection, _, inside = name.removeprefix("music21:").partition("/")
    if collection.lower() in collections and (collections[collection.lower()] / inside).exists():
        return collections[collection.lower()] / inside
    raise InputError(
        f"{name}: no such file, folder or music21 collection{nearest(name, collections) if name.isalpha() else ''}"
    )


def find(names: Iterable[str], with_audio: bool = False) -> list[Path]:
    """Each name is a file, a folder, or a collection of music21's such as `bach` or `music21:bach`."""
    found: list[Path] = []
    suffixes = files.SUFFIXES | files.AUDIO_SUFFIXES if with_audio else files.SUFFIXES
    for path in map(_place, names):
        inside = (file for file in path.rglob("*") if file.suffix.lower() in suffixes and not file.name.startswith("."))
        found += sorted(file for file in inside if file.is_file()) if path.is_dir() else [path]
    return list({path.resolve(): path for path in found}.values())


@dataclass
class Corpus(Generic[T]):
    items: list[T] = field(default_factory=list)
    pieces: int = 0
    notes: int = 0
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return f"Read {counted(self.pieces, 'piece')} and {counted(self.notes, 'note')}; skipped {counted(len(self.skipped), 'file')}."


def _read_one(reader: Reader, extract: Callable[[Piece], list[T]], path: Path) -> Corpus[T]:
    try:
        pieces = reader(path)
        found = [(piece, items) for piece in pieces if len(piece.notes) and (items := extract(piece))]
    except InputError as error:
        return Corpus(skipped=[str(error)])
    return Corpus(
        [item for _, items in found for item in items],
        len(found),
        sum(len(piece.notes) for piece, _ in found),
        [] if found else [f"{path}: it has no usable notes"],
        [f"{path}: {warning}" for piece in pieces for warning in piece.warnings],
    )


def read(paths: Sequence[Path], extract: Callable[[Piece], list[T]], reader: Reader = score_cache.read) -> Corpus[T]:
    """What `extract` makes of each piece. Each file that cannot be used is named on standard error and skipped."""
    corpus: Corpus[T] = Corpus()
    slow = sum(path.suffix.lower() in files.FORMATS or files.is_audio(path) for path in paths)
    heavy = len(paths) >= FILES_WORTH_A_POOL or slow > 1
    for part in in_parallel(partial(_read_one, reader, extract), paths, "Reading", heavy):
        corpus.items += part.items
        corpus.skipped += part.skipped
        corpus.pieces, corpus.notes = corpus.pieces + part.pieces, corpus.notes + part.notes
        for line in (*part.warnings, *(f"Skipped {cause}" for cause in part.skipped)):
            tqdm.write(line, sys.stderr)
    if not corpus.items:
        raise InputError(f"none of the {len(paths)} files was usable" if paths else "found no music files")
    return corpus
