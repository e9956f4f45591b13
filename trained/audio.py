"""The shipped transcribers, and music files of every kind, sound among them."""

from pathlib import Path

from listener.audio.transcriber import Transcriber
from listener.settings import USUAL_INSTRUMENT, Instrument
from streams import files
from streams.files.piece import Piece
from trained.store import catalogue


def transcriber(instrument: str) -> Transcriber:
    """For one stream of `piano`, `solo` or `voice`."""
    return Transcriber(catalogue.transcribers(), instrument)


def read(path: Path | str, instrument: Instrument | None = None) -> list[Piece]:
    """The pieces in a file. Sound is heard as a piano, unless another instrument is named.

    An InputError names the file and what is wrong with it.
    """
    if not files.is_audio(path):
        return files.read(path)
    from streams.audio.transcription import transcribe

    return [transcribe(path, transcriber(instrument or USUAL_INSTRUMENT))]
