"""Running music through `listener analyze`, stripped to what a keyboard would send."""

import tempfile
from pathlib import Path

import msgspec

from streams.files.midi_writer import write_midi
from streams.files.timeline import timeline
from tests.harness import command


def write_pieces(folder, pieces):
    paths = [Path(folder) / f"{index:05}.mid" for index in range(len(pieces))]
    for path, piece in zip(paths, pieces, strict=True):
        with path.open("wb") as out:
            write_midi(out, timeline(piece))
    return paths


def analyze_files(paths, *options):
    """Each file's frames."""
    frames = {str(path): [] for path in paths}
    for line in command("analyze", *paths, *options, check=True, timeout=None).stdout.splitlines():
        frame = msgspec.json.decode(line)
        frames[frame["piece"]].append(frame)
    return list(frames.values())


def analyze(pieces, *options):
    with tempfile.TemporaryDirectory() as folder:
        return analyze_files(write_pieces(folder, pieces), *options)
