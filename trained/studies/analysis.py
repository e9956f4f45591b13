"""Music files through fresh listeners, as frames and as tables."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from listener import frames
from listener.errors import InputError
from listener.pipeline import Listener
from listener.settings import Settings
from streams import tables
from streams.files.piece import Piece
from streams.files.timeline import timeline
from trained import audio
from trained.corpora import corpus
from trained.parallel import in_parallel
from trained.store import catalogue
from trained.studies import note_rows, provenance
from trained.studies.regressors import Regressors
from trained.studies.table import Table

LIVE_ONLY = (frames.Hello, frames.Pong, frames.Controls, frames.Status, frames.Error, frames.Level)
TAIL_S = 3.0
BYTES_WORTH_A_POOL = 50_000

Heard = Iterable[tuple[Piece, Iterable[frames.Frame]]]
Rows = tuple[list[str], Iterator[Iterable[Any]]]


def files_in(paths: Iterable[str | Path]) -> list[str]:
    """Files as they were given, and a folder's music in order of name."""
    found: list[str] = []
    for path in map(str, paths):
        inside = list(map(str, corpus.find([path], with_audio=True))) if Path(path).is_dir() else [path]
        if not inside:
            raise InputError(f"{path}: found no music files in this folder")
        found += inside
    return found


def kinds_named(types: str) -> list[type[frames.Base]]:
    return [kind for kind in frames.types_named(types) if kind not in LIVE_ONLY]


class Analysis:
    """Some listeners, and the settings with which they hear each piece."""

    def __init__(self, names: Sequence[str | Path], settings: Settings) -> None:
        self._names, self._settings = tuple(names), settings
        self.models = catalogue.load_several(names)
        self.model_files = {model.name: catalogue.locate(name) for model, name in zip(self.models, names, strict=True)}

    def __reduce__(self) -> tuple:
        return Analysis, (self._names, self._settings)

    def read(self, path: str | Path) -> list[Piece]:
        return audio.read(path, self._settings.instrument)

    def hear(self, piece: Piece, wanted: Collection[type] = ()) -> Iterator[frames.Frame]:
        """If some kinds of frame are `wanted`, others may be left out."""
        name = provenance.encodable(piece.name)
        for frame in Listener(*self.models, settings=self._settings, wanted=wanted).perform(timeline(piece), TAIL_S):
            frame.piece = name
            yield frame

    def table(self, heard: Heard, kinds: Sequence[type[frames.Base]], rate: float | None) -> Rows:
        """A header, and a row for each frame of these kinds or, with a rate, for each sample."""
        if rate is None:
            added = note_rows.COLUMNS if frames.Note in kinds else ()
            header = list(dict.fromkeys([*tables.header_of(kinds), *added]))
            return header, (map(fields.get, header) for fields in _fields(heard, kinds))
        regressors = Regressors(rate, list(self.model_files))
        return regressors.header, _samples(heard, regressors)

    def provenance(self, paths: Iterable[str], **options: Any) -> dict[str, Any]:
        models = {
            model.name: {"sha256": provenance.checksum(self.model_files[model.name]), "card": model.card}
            for model in self.models
        }
        inputs = provenance.checksums(paths)
        return provenance.record("analyze", models=models, settings=self._settings, **options, inputs=inputs)


def _fields(heard: Heard, kinds: Sequence[type[frames.Base]]) -> Iterator[dict[str, Any]]:
    for piece, said in heard:
        played = note_rows.PlayedNotes(piece)
        for frame in said:
            if type(frame) in kinds:
                yield tables.fields_of(frame) | (played.columns(frame) if isinstance(frame, frames.Note) else {})


def _samples(heard: Heard, regressors: Regressors) -> Iterator[list]:
    for piece, said in heard:
        seconds = float(piece.seconds(piece.notes["end"].max(initial=0))) + TAIL_S
        yield from regressors.rows(provenance.encodable(piece.name), said, seconds)


def _rows(analysis: Analysis, kinds: Sequence[type[frames.Base]], rate: float | None, path: str) -> list[list[Any]]:
    heard = ((piece, analysis.hear(piece, () if rate else kinds)) for piece in analysis.read(path))
    return [msgspec.to_builtins(list(row)) for row in analysis.table(heard, kinds, rate)[1]]


def analyze(
    *paths: str | Path,
    model: str | Path | Sequence[str | Path] = "default",
    settings: Settings | None = None,
    types: str = "note",
    rate: float | None = None,
) -> Table:
    """What `listener analyze` writes as CSV: a row for each frame of these `types` or, with a `rate` in Hz, each sample.

    Paths are files or folders. A file that cannot be read raises InputError, so no stimulus goes missing unseen.
    """
    analysis = Analysis([model] if isinstance(model, str | Path) else model, settings or Settings())
    found, kinds = files_in(paths), kinds_named(types)
    header = analysis.table((), kinds, rate)[0]
    places = list(map(Path, found))
    heavy = all(map(Path.is_file, places)) and sum(place.stat().st_size for place in places) > BYTES_WORTH_A_POOL
    rows = in_parallel(functools.partial(_rows, analysis, kinds, rate), found, None, heavy)
    return Table(header, itertools.chain.from_iterable(rows), analysis.provenance(found, types=types, rate=rate))
