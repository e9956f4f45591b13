import argparse
import gc
import sys
from collections.abc import Iterator

import msgspec

from clients.cli import complain
from clients.options import config_of, models_of
from listener import frames
from listener.errors import InputError
from listener.pipeline import Listener
from streams import files, tables
from streams.files.timeline import timeline

LIVE_ONLY = (frames.Hello, frames.Status, frames.Error)


def run(options: argparse.Namespace) -> int:
    config = config_of(options)
    settings, models = config.settings(), models_of(config)
    kinds = [kind for kind in frames.types_named(options.types) if kind not in LIVE_ONLY]
    refused = []
    gc.freeze()

    def heard() -> Iterator[frames.Frame]:
        for path in options.files:
            try:
                pieces = files.read(path)
            except InputError as error:
                complain(error)
                refused.append(path)
                continue
            for piece in pieces:
                for warning in piece.warnings:
                    complain(f"{path}: {warning}")
                for frame in Listener(*models, settings=settings).perform(timeline(piece)):
                    frame.piece = piece.name
                    yield frame

    wanted = (frame for frame in heard() if type(frame) in kinds)
    if options.format == "csv":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        tables.write_frames(sys.stdout, wanted, kinds)
    else:
        encode = msgspec.json.Encoder().encode
        sys.stdout.buffer.writelines(encode(frame) + b"\n" for frame in wanted)
    sys.stdout.flush()
    return 1 if refused else 0
