"""A piece with whatever its corpus says is true of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from listener.events import Beat, Event
from streams.files.piece import BAR, TEMPO, Piece, table
from streams.files.timeline import BEAT, timeline

SPAN = np.dtype([("start", "f8"), ("label", "i4")])
UNKNOWN = -1


def spans(rows: Iterable[tuple[float, int]] = ()) -> np.ndarray:
    """Each label holds until the next."""
    return table(list(rows), SPAN)


def label_at(labelled: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.append(UNKNOWN, labelled["label"])[np.searchsorted(labelled["start"], times + 1e-6)]


@dataclass
class Annotated:
    """Positions are the piece's quarter notes."""

    piece: Piece
    melody: np.ndarray | None = None
    """For each note, whether it is melody."""
    beats: np.ndarray = field(default_factory=lambda: np.zeros(0, BEAT))
    keys: np.ndarray = field(default_factory=spans)
    chords: np.ndarray = field(default_factory=spans)
    parts: np.ndarray | None = None
    """For each note, the part that it belongs to, where the piece does not show that."""

    def warped(self, quarters: np.ndarray, seconds: np.ndarray) -> "Annotated":
        """As a keyboard would send it, at the given times: one channel and no bars. A quarter is now a second."""
        notes, controls, beats, keys, chords = (
            array.copy() for array in (self.piece.notes, self.piece.controls, self.beats, self.keys, self.chords)
        )
        for column in (
            notes["start"],
            notes["end"],
            controls["start"],
            beats["quarter"],
            keys["start"],
            chords["start"],
        ):
            column[:] = np.interp(column, quarters, seconds)
        beats["time"] = beats["quarter"]
        parts = notes["part"].astype(int) if self.parts is None else self.parts
        notes["channel"], notes["part"], controls["channel"] = 1, 0, 1
        piece = Piece(self.piece.name, notes, table([], BAR), table([(0, 1.0)], TEMPO), controls, ["keyboard"], False)
        return Annotated(piece, self.melody, beats, keys, chords, parts)

    def bare(self) -> "Annotated":
        """As `warped`, at the piece's own tempo."""
        quarters = np.concatenate([[0], self.piece.tempos["start"], [1e6]])
        return self.warped(quarters, self.piece.seconds(quarters))

    def events(self, with_beats: bool) -> list[tuple[float, Event]]:
        """Of a bare piece: its key presses, and its annotated beats as if a clock had sent them."""
        beats: list[tuple[float, Event]] = [
            (round(max(time, 0), 6), Beat(position, per_bar)) for _, time, position, per_bar, _ in self.beats.tolist()
        ]
        return sorted([*(beats if with_beats else []), *timeline(self.piece)], key=lambda timed: timed[0])

    def only(self, kept: np.ndarray) -> "Annotated":
        """With these notes alone, by mask or by index."""
        melody, parts = (None if labels is None else labels[kept] for labels in (self.melody, self.parts))
        return replace(self, piece=replace(self.piece, notes=self.piece.notes[kept]), melody=melody, parts=parts)

    def with_notes(self, rows: list[tuple], melody: bool) -> "Annotated":
        """With these notes after its own, all of them melody, or else a part of their own."""
        notes = self.piece.notes
        piece = replace(self.piece, notes=np.concatenate([notes, table(rows, notes.dtype)]))
        flags = None if self.melody is None else np.append(self.melody, np.full(len(rows), melody))
        parts = self.parts
        if parts is not None and rows:
            parts = np.append(parts, np.full(len(rows), parts[self.melody][0] if melody else parts.max() + 1))
        return replace(self, piece=piece, melody=flags, parts=parts)

    def without_unisons(self) -> "Annotated":
        """One key cannot be struck twice at once. Where two parts share a note, the melody keeps it."""
        notes = self.piece.notes
        order = np.arange(len(notes)) if self.melody is None else np.argsort(~self.melody, kind="stable")
        strikes = (np.rint(notes["start"] * 960).astype(int) * 128 + notes["pitch"])[order]
        return self.only(np.sort(order[np.unique(strikes, return_index=True)[1]]))
