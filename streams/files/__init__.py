"""Music files in, pieces out."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from listener.errors import InputError
from streams.files import melody_set
from streams.files.piece import Piece
from streams.files.scores import FORMATS, read_scores
from streams.files.smf import read_midi

MIDI_SUFFIXES = {".mid", ".midi", ".smf", ".kar", ".rmi"}
SUFFIXES = MIDI_SUFFIXES | set(FORMATS) | {melody_set.SUFFIX}
AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff"}
"""These need a transcriber, so `trained.read` reads them."""
MAX_FILE_BYTES = 64 * 2**20
MAX_HOURS = 48


def read(path: Path | str) -> list[Piece]:
    """The pieces in a file. An InputError names the file and what is wrong with it."""
    with naming(path):
        pieces = _read(Path(path))
    return pieces if Path(path).suffix.lower() == melody_set.SUFFIX else named(pieces, str(path))


def is_audio(path: Path | str) -> bool:
    return Path(path).suffix.lower() in AUDIO_SUFFIXES


@contextlib.contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """What goes wrong in reading becomes an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def named(pieces: list[Piece], path: str) -> list[Piece]:
    for number, piece in enumerate(pieces, 1):
        piece.name = path if len(pieces) == 1 else f"{path}#{number}"
    return pieces


def _read(path: Path) -> list[Piece]:
    if is_audio(path):
        raise InputError("it is sound, which only analyze, play and train can hear")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
    if not path.stat().st_size and path.suffix.lower() in FORMATS:
        raise InputError("the file is empty")
    if path.is_dir():
        raise InputError("it is a folder; name the files in it")
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"unknown kind of file; use one of {' '.join(sorted(SUFFIXES | AUDIO_SUFFIXES))}")
    if path.suffix.lower() == melody_set.SUFFIX:
        pieces = melody_set.read_pieces(path)
    else:
        pieces = read_scores(path) if path.suffix.lower() in FORMATS else [read_midi(str(path), path.read_bytes())]
    for piece in pieces:
        check_length(piece)
    return pieces


def check_length(piece: Piece) -> None:
    check_seconds(float(piece.seconds(max(piece.notes["end"].max(initial=0), piece.controls["start"].max(initial=0)))))


def check_seconds(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"it lasts more than {MAX_HOURS} hours")
