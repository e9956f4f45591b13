"""A sound file as a piece."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from listener.audio.transcriber import Transcriber
from listener.errors import InputError
from listener.events import Note
from streams import files
from streams.audio.meter import FLOOR_DB, QUIET_DB, Meter
from streams.audio.notes import Notes
from streams.audio.sound_file import SoundFile, opened
from streams.files.piece import BAR, CONTROL, DEFAULT_SECONDS_PER_QUARTER, NOTE, TEMPO, Transcription, table

CLIPPING_WORTH_A_WORD = 0.2
"""The share of a file for which a meter would show it."""
DETECTED_NOTE = np.dtype([*NOTE.descr, ("confidence", "f8"), ("cents", "f8")])


class _Levels:
    def __init__(self, rate: int) -> None:
        self._meter, self._states, self._peak_db = Meter(rate), Counter[str](), FLOOR_DB

    def hear(self, block: np.ndarray) -> None:
        for peak_db, state in self._meter.hear(block):
            self._states[state] += 1
            self._peak_db = max(self._peak_db, peak_db)

    def fault(self) -> str | None:
        if self._states and self._peak_db < QUIET_DB:
            loudest = "it is silent" if self._peak_db == FLOOR_DB else f"its peak is {self._peak_db:.0f} dB"
            return f"it is too quiet to be heard well: {loudest}"
        if self._states["clipping"] > CLIPPING_WORTH_A_WORD * self._states.total():
            return "it clips, which makes false notes"
        return None


def transcribe(path: Path | str, transcriber: Transcriber) -> Transcription:
    """An InputError names the file and what is wrong with it."""
    with files.naming(path), opened(path) as file:
        notes, levels = Notes(transcriber, file.samplerate, file.channels), _Levels(file.samplerate)
        found = _paired(_detected(file, notes, levels))
        if not file.seconds_read:
            raise InputError("it holds no sound")
        shortfall = file.shortfall()
    found = found[found["start"] < file.seconds_read]
    found["end"] = np.minimum(found["end"], file.seconds_read)
    for edge in ("start", "end"):
        found[edge] /= DEFAULT_SECONDS_PER_QUARTER
    warning = shortfall or levels.fault() or (None if len(found) else "no notes were heard in it")
    return Transcription(
        str(path),
        found[list(NOTE.fields or ())].astype(NOTE),
        table([], BAR),
        table([], TEMPO),
        table([], CONTROL),
        parts=["audio"],
        is_score=False,
        warnings=[warning] if warning else [],
        late=notes.late,
        confidences=found["confidence"],
        cents=found["cents"],
    )


def _detected(file: SoundFile, notes: Notes, levels: _Levels) -> Iterator[tuple[float, Note]]:
    seconds, shown = round(file.frames / file.samplerate), "Finding the notes: {percentage:.0f}%, {remaining} left"
    with tqdm(total=seconds, bar_format=shown, delay=2, leave=False, disable=None) as progress:
        for block in file.in_blocks():
            progress.update(int(file.seconds_read) - progress.n)
            levels.hear(block)
            yield from notes.hear(block)
    yield from notes.hear(np.zeros((round(notes.late * file.samplerate), file.channels), np.float32))


def _paired(detected: Iterable[tuple[float, Note]]) -> np.ndarray:
    """Each note with its end, in seconds. One that is never released has an infinite one."""
    return np.sort(np.fromiter(_rows(detected), DETECTED_NOTE), order="start")


def _rows(detected: Iterable[tuple[float, Note]]) -> Iterator[tuple]:
    def row(start: float, note: Note, end: float) -> tuple:
        return start, end, note.pitch, note.velocity, note.channel, 0, 0, note.confidence, note.cents

    held: dict[int, tuple[float, Note]] = {}
    for time, note in detected:
        if note.pitch in held:
            yield row(*held.pop(note.pitch), time)
        if note.velocity:
            held[note.pitch] = time, note
    yield from (row(*begun, np.inf) for begun in held.values())
