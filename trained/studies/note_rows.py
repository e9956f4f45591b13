"""What a file knows of a note and a live frame cannot: how long it will last."""

import bisect
from collections import defaultdict
from typing import Any, NamedTuple

from listener import frames
from streams.files.piece import UNRELEASED, Piece
from streams.files.timeline import melody_part, pitched

COLUMNS = ("duration", "velocity", "probability")
NEAR_S = 0.1


class _Played(NamedTuple):
    start: float
    duration: float | None
    velocity: int
    part: int


class PlayedNotes:
    """Finds the note of a piece that a `note` frame speaks of."""

    def __init__(self, piece: Piece) -> None:
        self._parts, self._lead = piece.parts, melody_part(piece)
        self._by_pitch: dict[int, list[_Played]] = defaultdict(list)
        notes = pitched(piece)
        starts, ends = piece.seconds(notes["start"]).tolist(), piece.seconds(notes["end"]).tolist()
        details = notes[["pitch", "velocity", "part", "marks"]].tolist()
        for start, end, (pitch, velocity, part, marks) in sorted(zip(starts, ends, details, strict=True)):
            duration = None if marks & UNRELEASED else round(end - start, 6)
            self._by_pitch[pitch].append(_Played(start, duration, velocity, part))

    def columns(self, frame: frames.Note) -> dict[str, Any]:
        known: dict[str, Any] = {"probability": 2**-frame.ic}
        if played := min(self._near(frame), key=lambda note: self._mismatch(note, frame), default=None):
            known |= {"duration": played.duration, "velocity": played.velocity}
        return known

    def _near(self, frame: frames.Note) -> list[_Played]:
        notes = self._by_pitch[frame.pitch]
        first = bisect.bisect(notes, frame.time - NEAR_S, key=lambda note: note.start)
        last = bisect.bisect(notes, frame.time + NEAR_S, key=lambda note: note.start)
        return notes[first:last]

    def _mismatch(self, note: _Played, frame: frames.Note) -> tuple[float, bool, bool]:
        """Where parts double a note, it is the one in the frame's own part."""
        other_part = frame.part is not None and self._parts[note.part] != frame.part
        other_voice = (note.part == self._lead) != (frame.voice == "melody")
        return round(abs(note.start - frame.time), 4), other_part, other_voice
