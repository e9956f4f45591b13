import argparse
import gc
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from clients.complaints import complain
from clients.options import announce_compiling, config_of, models_of
from listener import frames
from listener.errors import InputError
from listener.pipeline import Listener
from streams import files, tables
from streams.files.piece import Piece
from streams.files.timeline import timeline

LIVE_ONLY = (frames.Hello, frames.Pong, frames.Controls, frames.Status, frames.Error)


def _pieces(paths: list[str], refused: list[str]) -> Iterator[tuple[Piece, bool]]:
    """Each piece, and whether it is the only one."""
    for path in paths:
        try:
            pieces = files.read(path)
        except InputError as error:
            complain(error)
            refused.append(path)
            continue
        for piece in pieces:
            for warning in piece.warnings:
                complain(f"{path}: {warning}")
            yield piece, len(paths) == len(pieces) == 1


def _print(said: Iterator[frames.Frame], kinds: list[type[frames.Base]], options: argparse.Namespace) -> None:
    if options.format == "csv":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        tables.write_frames(sys.stdout, said, kinds)
    elif options.plot and not options.format and sys.stdout.isatty():
        print(f"Drew {sum(1 for _ in said):,} frames in {options.plot}. Add --format jsonl to see them.")
    else:
        encode = msgspec.json.Encoder().encode
        sys.stdout.buffer.writelines(encode(frame) + b"\n" for frame in said)
    sys.stdout.flush()


@announce_compiling()
def run(options: argparse.Namespace) -> int:
    if options.plot:
        from clients import performance_plot, plots

        plots.check_format(options.plot)
    config = config_of(options)
    settings, models = config.settings(), models_of(config)
    kinds = [kind for kind in frames.types_named(options.types) if kind not in LIVE_ONLY]
    refused: list[str] = []
    gc.freeze()

    def heard() -> Iterator[frames.Frame]:
        for number, (piece, alone) in enumerate(_pieces(options.files, refused), 1):
            # A name that is not UTF-8 cannot go into JSON as it is.
            name, drawn = piece.name.encode(errors="replace").decode(), []
            for frame in Listener(*models, settings=settings).perform(timeline(piece)):
                frame.piece = name
                if options.plot and type(frame) is not frames.Expect:
                    drawn.append(frame)
                if type(frame) in kinds:
                    yield frame
            if options.plot:
                plot = Path(options.plot)
                performance_plot.performance(Path(name).name, drawn).savefig(
                    plot if alone else plot.with_stem(f"{plot.stem}-{number}"), dpi=200
                )

    _print(heard(), kinds, options)
    return 1 if refused else 0
