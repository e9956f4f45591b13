import argparse
import contextlib
import functools
import gc
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec

from clients import compiling, results
from clients.complaints import as_text, complain
from clients.options import config_of, located
from listener import frames
from listener.errors import InputError
from streams import tables
from streams.files.piece import Piece
from trained.parallel import in_parallel
from trained.studies.analysis import Analysis, files_in, kinds_named

FORMATS = {".csv": "csv", ".jsonl": "jsonl"}
BLOCK_BYTES = 1 << 20


class Job(NamedTuple):
    """What is made of each piece."""

    analysis: Analysis
    form: str
    kinds: list[type[frames.Base]]
    rate: float | None
    printed: bool

    def hear(self, piece: Piece) -> Iterator[frames.Frame]:
        return self.analysis.hear(piece, () if self.rate else self.kinds)

    def _csv(self, rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
        return map(str.encode, map(as_text, tables.lines(rows)) if self.printed else tables.lines(rows))

    def heading(self) -> Iterator[bytes]:
        return self._csv([self.analysis.table((), self.kinds, self.rate)[0]] if self.form == "csv" else [])

    def lines(self, piece: Piece, said: Iterator[frames.Frame]) -> Iterator[bytes]:
        if self.form == "csv":
            return self._csv(self.analysis.table([(piece, said)], self.kinds, self.rate)[1])
        encode, kinds = msgspec.json.Encoder().encode, set(self.kinds)
        return (encode(frame) + b"\n" for frame in said if type(frame) in kinds)


Outputs = Iterator[Iterator[bytes]]
"""That of each piece, or of each file that could be read."""


def _format_of(options: argparse.Namespace) -> str:
    chosen = options.format or FORMATS.get(Path(options.output or "").suffix.lower())
    if options.rate and (chosen == "jsonl" or options.types):
        raise InputError("--rate writes CSV with columns of its own, so it goes with neither JSON Lines nor --types")
    if options.output and not chosen and not options.rate:
        raise InputError(f"{options.output}: end the name in .csv or .jsonl, or give --format")
    return chosen or ("csv" if options.rate else "jsonl")


def _pieces(analysis: Analysis, path: str, tell: Callable[[Any], None], refused: list[str]) -> list[Piece]:
    try:
        pieces = analysis.read(path)
    except InputError as error:
        tell(error)
        refused.append(path)
        return []
    for warning in (warning for piece in pieces for warning in piece.warnings):
        tell(f"{path}: {warning}")
    return pieces


def _drawing(said: Iterator[frames.Frame], path: Path, made_by: str) -> Iterator[frames.Frame]:
    """Passes a piece's frames on, and then draws them."""
    from clients import performance_plot

    drawn = []
    for frame in said:
        if type(frame) is not frames.Expect:
            drawn.append(frame)
        yield frame
    title = Path(drawn[0].piece or "").name if drawn else ""
    performance_plot.performance(title, drawn).savefig(path, dpi=200, metadata={"Creator": made_by})


def _in_turn(job: Job, paths: list[str], refused: list[str], plot: str | None, made_by: str) -> Outputs:
    numbers = itertools.count(1)
    for path in paths:
        pieces = _pieces(job.analysis, path, complain, refused)
        for piece in pieces:
            if not plot:
                yield job.lines(piece, job.hear(piece))
                continue
            picture, alone = Path(plot), len(paths) == len(pieces) == 1
            picture = picture if alone else picture.with_stem(f"{picture.stem}-{next(numbers)}")
            yield job.lines(piece, _drawing(job.analysis.hear(piece), picture, made_by))


def _set_down(job: Job, folder: str, path: str) -> tuple[Path, list[Any], list[str]]:
    """A long piece's frames would fill the memory, so they wait in a file. Also gives its complaints and its refusal."""
    complaints: list[Any] = []
    refused: list[str] = []
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as out:
        for piece in _pieces(job.analysis, path, complaints.append, refused):
            out.writelines(job.lines(piece, job.hear(piece)))
    return Path(out.name), complaints, refused


def _side_by_side(job: Job, paths: list[str], refused: list[str]) -> Outputs:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(in_parallel(functools.partial(_set_down, job, folder), paths, None)) as done,
    ):
        for output, complaints, unread in done:
            for complaint in complaints:
                complain(complaint)
            refused += unread
            with output.open("rb") as waiting:
                yield from [] if unread else [iter(functools.partial(waiting.read, BLOCK_BYTES), b"")]
            output.unlink()


def _write(out: BinaryIO, job: Job, outputs: Outputs) -> None:
    out.writelines(itertools.chain(job.heading(), itertools.chain.from_iterable(outputs)))
    out.flush()


def _in_one_line(provenance: dict[str, Any]) -> str:
    models = ", ".join(f"{name} ({model['sha256'][:12]})" for name, model in provenance["models"].items())
    return f"Made by music-listener {provenance['version']} with {models} and {json.dumps(provenance['settings'])}"


def _check(options: argparse.Namespace) -> None:
    _format_of(options)
    kinds_named(options.types)
    if options.plot:
        from clients import plots

        plots.check_format(options.plot)


def _compile(analysis: Analysis) -> None:
    if compiling.is_needed(analysis.models):
        print(compiling.NOTICE, file=sys.stderr, flush=True)
        for _ in compiling.progress():
            time.sleep(compiling.POLL_S)
    gc.freeze()


def run(options: argparse.Namespace) -> int:
    _check(options)
    config, paths = config_of(options), files_in(options.files)
    analysis = Analysis([located(name, config) for name in dict.fromkeys(config.models)], config.settings())
    if options.output:
        results.check_output(options.output, [*paths, *analysis.model_files.values(), options.config or ""])
    provenance = analysis.provenance(paths, types=options.types, rate=options.rate)
    job = Job(analysis, _format_of(options), kinds_named(options.types), options.rate, printed=not options.output)
    made_by = _in_one_line(provenance)
    refused: list[str] = []
    _compile(analysis)
    alone = len(paths) == 1 or options.plot or not all(map(Path.is_file, map(Path, paths)))  # A pipe is ours alone.
    found = _in_turn(job, paths, refused, options.plot, made_by) if alone else _side_by_side(job, paths, refused)
    with contextlib.closing(found):  # type: ignore[type-var]
        first = next(found, None)
        if first is None:  # An earlier result must not give way to an empty one.
            return 1
        outputs = itertools.chain([first], found)
        if options.output:
            # The list is still being filled, and is written last.
            with results.result_file(options.output, provenance | {"refused": refused}) as out:
                _write(out.buffer, job, outputs)
            return 1 if refused else 0
        if options.plot and not options.format and not options.rate and sys.stdout.isatty():
            count = sum(1 for lines in outputs for _ in lines)
            print(f"Drew {count:,} frames in {options.plot}. Add --format jsonl to see them.")
        else:
            _write(sys.stdout.buffer, job, outputs)
    print(made_by, file=sys.stderr)
    return 1 if refused else 0
