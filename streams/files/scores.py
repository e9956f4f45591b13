"""MusicXML, kern and ABC. Repeats are read once, as written; grace notes are left out."""

import contextlib
import io
import warnings
from pathlib import Path

from listener.errors import InputError
from streams.files.notation import Score, piece_of
from streams.files.piece import Piece

FORMATS = {".mxl": "MusicXML", ".musicxml": "MusicXML", ".xml": "MusicXML", ".krn": "kern", ".abc": "ABC"}


def read_scores(path: Path) -> list[Piece]:
    """Every piece in the file that has notes: an ABC file may hold a whole tune book."""
    notation = FORMATS[path.suffix.lower()]
    try:
        # The libraries print and warn about signs that no listener hears. The readers report what costs notes.
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            pieces = [piece_of(str(path), score) for score in _scores(path, notation)]
    except (InputError, OSError):
        raise
    except Exception as error:  # Their parsers raise whatever their internals happen to hit.
        raise InputError(f"not a readable {notation} score ({error})") from error
    sounding = [piece for piece in pieces if len(piece.notes)]
    lost = [warning for piece in pieces if not len(piece.notes) for warning in piece.warnings]
    if not sounding:
        raise InputError("; ".join(["the score has no notes", *lost[:3]]))
    sounding[0].warnings += lost
    return sounding


def _scores(path: Path, notation: str) -> list[Score]:
    # Each reader is imported when it is needed, because its library takes half a second to load.
    if notation == "MusicXML":
        from streams.files import musicxml

        return [musicxml.read(musicxml.document(path))]
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").split("\n")]
    if notation == "kern":
        from streams.files import kern

        return kern.read(lines)
    from streams.files import abc

    return abc.read(lines)
