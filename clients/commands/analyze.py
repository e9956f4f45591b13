import argparse
import gc
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from clients import results
from clients.complaints import complain
from clients.options import announce_compiling, config_of, located
from listener import frames
from listener.errors import InputError
from streams import tables
from streams.files.piece import Piece
from trained.studies.analysis import Analysis, Heard, files_in, kinds_named

FORMATS = {".csv": "csv", ".jsonl": "jsonl"}


def _format_of(options: argparse.Namespace) -> str:
    chosen = options.format or FORMATS.get(Path(options.output or "").suffix.lower())
    if options.rate and (chosen == "jsonl" or options.types):
        raise InputError("--rate writes CSV with columns of its own, so it goes with neither JSON Lines nor --types")
    if options.output and not chosen and not options.rate:
        raise InputError(f"{options.output}: end the name in .csv or .jsonl, or give --format")
    return chosen or ("csv" if options.rate else "jsonl")


def _pieces(analysis: Analysis, paths: list[str], refused: list[str]) -> Iterator[tuple[Piece, bool]]:
    """Each piece, and whether it is the only one."""
    for path in paths:
        try:
            pieces = analysis.read(path)
        except InputError as error:
            complain(error)
            refused.append(path)
            continue
        for piece in pieces:
            for warning in piece.warnings:
                complain(f"{path}: {warning}")
            yield piece, len(paths) == len(pieces) == 1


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


def _heard(analysis: Analysis, pieces: Iterator[tuple[Piece, bool]], plot: str | None, made_by: str) -> Heard:
    for number, (piece, alone) in enumerate(pieces, 1):
        said = analysis.hear(piece)
        if plot:
            path = Path(plot)
            said = _drawing(said, path if alone else path.with_stem(f"{path.stem}-{number}"), made_by)
        yield piece, said


def _write(out: TextIO, analysis: Analysis, heard: Heard, options: argparse.Namespace) -> None:
    kinds = kinds_named(options.types)
    said = (frame for _, of_piece in heard for frame in of_piece if type(frame) in kinds)
    if _format_of(options) == "csv":
        out.reconfigure(encoding="utf-8")  # type: ignore[attr-defined]
        tables.write_rows(out, *analysis.table(heard, kinds, options.rate))
    elif options.plot and not options.format and out.isatty():
        print(f"Drew {sum(1 for _ in said):,} frames in {options.plot}. Add --format jsonl to see them.")
    else:
        encode = msgspec.json.Encoder().encode
        out.buffer.writelines(encode(frame) + b"\n" for frame in said)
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


@announce_compiling()
def run(options: argparse.Namespace) -> int:
    _check(options)
    config, paths = config_of(options), files_in(options.files)
    analysis = Analysis([located(name, config) for name in dict.fromkeys(config.models)], config.settings())
    if options.output:
        results.check_output(options.output, [*paths, *analysis.model_files.values(), options.config or ""])
    provenance = analysis.provenance(paths, types=options.types, rate=options.rate)
    made_by = _in_one_line(provenance)
    refused: list[str] = []
    gc.freeze()
    pieces = _pieces(analysis, paths, refused)
    first = next(pieces, None)
    if first is None:  # An earlier result must not give way to an empty one.
        return 1
    heard = _heard(analysis, itertools.chain([first], pieces), options.plot, made_by)
    if options.output:
        # The list is still being filled, and is written last.
        with results.result_file(options.output, provenance | {"refused": refused}) as out:
            _write(out, analysis, heard, options)
    else:
        _write(sys.stdout, analysis, heard, options)
        print(made_by, file=sys.stderr)
    return 1 if refused else 0
