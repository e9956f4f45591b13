"""Finding and reading a corpus: files, folders and music21's collections."""

import importlib.util
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from tqdm import tqdm

from listener.errors import InputError, counted, nearest
from streams import files
from streams.files.piece import Piece
from trained.corpora import score_cache

T = TypeVar("T")
U = TypeVar("U")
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


def _end_with_parent() -> None:
    """Quietly, on Ctrl-C; and if the parent is killed, which would leave a worker waiting for ever."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def in_parallel(
    work: Callable[[T], U], jobs: Sequence[T], title: str | None, worthwhile: bool = True
) -> Generator[U, None, None]:
    """In order, on every core, with a progress bar if it has a title. `work` must be picklable."""
    workers = int(os.environ.get("LISTENER_WORKERS") or min(os.cpu_count() or 1, 8))
    progress = partial(
        tqdm,
        total=len(jobs),
        desc=title,
        unit="file",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        disable=not title,
    )
    if workers == 1 or len(jobs) < 2 or not worthwhile:
        yield from progress(map(work, jobs))
        return
    pool = ProcessPoolExecutor(min(workers, len(jobs)), initializer=_end_with_parent)
    try:
        yield from progress(pool.map(work, jobs, chunksize=max(1, min(8, len(jobs) // 50))))
    except BrokenProcessPool:
        raise InputError(
            "a reading process died, perhaps for want of memory, so the corpus was not read in full"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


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
