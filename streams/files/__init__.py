"""Music files in, pieces out."""

from pathlib import Path

from listener.errors import InputError
from streams.files import melody_set
from streams.files.piece import Piece
from streams.files.scores import FORMATS, read_scores
from streams.files.smf import read_midi

MIDI_SUFFIXES = {".mid", ".midi", ".smf", ".kar", ".rmi"}
SUFFIXES = MIDI_SUFFIXES | set(FORMATS) | {melody_set.SUFFIX}
MAX_FILE_BYTES = 64 * 2**20
MAX_HOURS = 48


def read(path: Path | str) -> list[Piece]:
    """The pieces in a file. An InputError names the file and what is wrong with it."""
    try:
        pieces = _read(Path(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return pieces if Path(path).suffix.lower() == melody_set.SUFFIX else named(pieces, str(path))


def named(pieces: list[Piece], path: str) -> list[Piece]:
    for number, piece in enumerate(pieces, 1):
        piece.name = path if len(pieces) == 1 else f"{path}#{number}"
    return pieces


def _read(path: Path) -> list[Piece]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
    if not path.stat().st_size and path.suffix.lower() in FORMATS:
        raise InputError("the file is empty")
    if path.is_dir():
        raise InputError("it is a folder; name the files in it")
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"unknown kind of file; use one of {' '.join(sorted(SUFFIXES))}")
    if path.suffix.lower() == melody_set.SUFFIX:
        pieces = melody_set.read_pieces(path)
    else:
        pieces = read_scores(path) if path.suffix.lower() in FORMATS else [read_midi(str(path), path.read_bytes())]
    for piece in pieces:
        check_length(piece)
    return pieces


def check_length(piece: Piece) -> None:
    if piece.seconds(max(piece.notes["end"].max(initial=0), piece.controls["start"].max(initial=0))) > MAX_HOURS * 3600:
        raise InputError(f"it lasts more than {MAX_HOURS} hours")
