"""Melody sets in JSON Lines: one melody a line, in IDyOM's fields, at 24 ticks a quarter."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import msgspec
import numpy as np

from listener.errors import InputError
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table

SUFFIX = ".jsonl"
TICKS_PER_QUARTER = 24
WHOLE_NOTE = 4 * TICKS_PER_QUARTER
MAX_TICKS, MAX_BAR_TICKS = 2**30, 100 * WHOLE_NOTE
VELOCITY = 80


class Line(msgspec.Struct):
    pitch: list[int]
    onset: list[int]
    dur: list[int]
    id: str | int | None = None
    keysig: int | None = None
    mode: int | None = None
    barlength: int | None = None
    pulses: int | None = None
    phrase: list[int] | None = None

    def __post_init__(self) -> None:
        if not len(self.pitch) == len(self.onset) == len(self.dur) == len(self.phrase or self.pitch) > 0:
            raise InputError("pitch, onset, dur and phrase must be lists of one length")
        if self.onset != sorted(self.onset) or min(self.dur) < 0 or not all(0 <= pitch < 128 for pitch in self.pitch):
            raise InputError("onsets must not go back, durations must not be negative, and pitches must be 0-127")
        if max(map(abs, self.onset + self.dur)) > MAX_TICKS:
            raise InputError(f"onsets and durations must be within {MAX_TICKS:,} ticks")
        if not all(0 <= (count or 0) <= MAX_BAR_TICKS for count in (self.barlength, self.pulses)):
            raise InputError(f"barlength and pulses must be from 1 to {MAX_BAR_TICKS:,}")

    @property
    def tonic(self) -> int | None:
        return None if self.keysig is None else (7 * self.keysig + (self.mode or 0)) % 12


def lines(path: Path) -> Iterator[tuple[int, Line]]:
    """Each melody, and the number of its line."""
    for number, text in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        if text.strip():
            try:
                yield number, msgspec.json.decode(text, type=Line, strict=False)
            except (ValueError, RecursionError) as error:
                raise InputError(f"line {number}: {error}") from error


def read_pieces(path: Path) -> list[Piece]:
    """A set states no tempo or loudness, so it is played at 120 quarters a minute, evenly."""
    pieces = [_piece(f"{path}#{number if line.id is None else line.id}", line) for number, line in lines(path)]
    if not pieces:
        raise InputError("it has no melodies")
    return pieces


def _piece(name: str, line: Line) -> Piece:
    onsets = np.array(line.onset)
    if onsets[0] < 0:  # An upbeat before zero moves on by whole bars.
        length = line.barlength or WHOLE_NOTE
        onsets -= onsets[0] // length * length
    notes = np.zeros(len(onsets), NOTE)
    notes["start"], notes["end"] = onsets / TICKS_PER_QUARTER, (onsets + line.dur) / TICKS_PER_QUARTER
    notes["pitch"], notes["velocity"], notes["channel"] = line.pitch, VELOCITY, 1
    bars, no_tempos, no_controls = _bars(line, onsets), table([], TEMPO), table([], CONTROL)
    return Piece(name, notes, bars, no_tempos, no_controls, ["melody"], len(bars) > 0, line.tonic, bool(line.mode))


def _bars(line: Line, onsets: np.ndarray) -> np.ndarray:
    """The bars in which a note starts. An upbeat bar is number 0."""
    if not line.barlength:
        return table([], BAR)
    places = np.unique(onsets // line.barlength)
    bars = np.zeros(len(places), BAR)
    bars["start"] = bars["origin"] = places * line.barlength / TICKS_PER_QUARTER
    bars["number"] = places - places[0] + (onsets[0] % line.barlength == 0)
    bars["numerator"], bars["denominator"] = _meter(line.barlength, line.pulses or 4)
    return bars


def _meter(barlength: int, pulses: int) -> tuple[int, int]:
    for numerator in (pulses, 3 * pulses):  # Six-eight may be given as two pulses.
        if numerator * WHOLE_NOTE % barlength == 0:
            return numerator, numerator * WHOLE_NOTE // barlength
    return Fraction(barlength, WHOLE_NOTE).as_integer_ratio()
