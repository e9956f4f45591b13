"""Sequences of tones for the counting models, from scores and from melody sets in JSON Lines."""

import functools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from listener.errors import InputError
from listener.ppm.viewpoints import MINOR_MODE, Tone
from listener.theory import krumhansl_key
from streams.files import melody_set
from streams.files.melody_set import TICKS_PER_QUARTER
from streams.files.piece import FERMATA, Piece
from streams.files.timeline import pitched, pulses
from trained.corpora import corpus

Polyphony = Literal["voices", "skyline", "sonorities"]
KeySource = Literal["score", "krumhansl"]


class Melody(NamedTuple):
    piece: str
    """Melodies of one piece always share a fold."""
    voice: str
    tones: list[Tone]
    seconds: Sequence[float] = ()


def read_set(path: Path, key: KeySource = "score") -> list[Melody]:
    """One melody a line, with its ticks and its phrase marks as they are given."""
    try:
        return [
            Melody(str(row.id or f"{path}#{number}"), "melody", _tones_of(row, key))
            for number, row in melody_set.lines(path)
        ]
    except InputError as error:
        raise InputError(f"{path}, {error}") from error


def _tones_of(row: melody_set.Line, key: KeySource) -> list[Tone]:
    phrases = row.phrase or [0] * len(row.pitch)
    gaps = np.diff(row.onset, prepend=row.onset[0]).tolist()
    if row.tonic is None or key == "krumhansl":
        tonic, mode = _estimated_key(np.array(row.pitch), np.array(row.dur))
    else:
        tonic, mode = row.tonic, row.mode or 0
    return [
        Tone(pitch, onset, gap, dur, tonic, mode, row.barlength or 96, row.pulses or 4, phrase)
        for pitch, onset, gap, dur, phrase in zip(row.pitch, row.onset, gaps, row.dur, phrases, strict=True)
    ]


def _estimated_key(pitches: np.ndarray, durations: np.ndarray) -> tuple[int, int]:
    minor, tonic = divmod(krumhansl_key(np.bincount(pitches % 12, durations, 12)), 12)
    return tonic, MINOR_MODE * minor


def _key(piece: Piece, notes: np.ndarray, source: KeySource) -> tuple[int, int]:
    if source == "score" and piece.tonic is not None:
        return piece.tonic, MINOR_MODE * piece.minor
    return _estimated_key(notes["pitch"], notes["end"] - notes["start"])


def _ticks(quarters: np.ndarray) -> np.ndarray:
    return np.rint(quarters * TICKS_PER_QUARTER).astype(int)


def top_line(notes: np.ndarray) -> np.ndarray:
    """The highest note at each onset, unless a higher one is held well past that onset."""
    notes = notes[np.lexsort((-notes["pitch"], _ticks(notes["start"])))]
    notes = notes[np.unique(_ticks(notes["start"]), return_index=True)[1]]
    kept, held_until, held_pitch = [], 0.0, -1
    for index, (start, end, pitch) in enumerate(notes[["start", "end", "pitch"]].tolist()):
        if pitch >= held_pitch or held_until - start <= (end - start) / 2:
            kept.append(index)
            held_until, held_pitch = end, pitch
    return notes[kept]


def melodies_of(piece: Piece, polyphony: Polyphony = "voices", key: KeySource = "score") -> list[Melody]:
    notes = pitched(piece)
    if not len(notes):
        return []
    tonic, mode = _key(piece, notes, key)
    if polyphony == "voices":
        lines = notes["part"].astype(int) * 17 + notes["channel"]
        voices = [(piece.parts[line // 17], top_line(notes[lines == line])) for line in np.unique(lines)]
    elif polyphony == "skyline":
        voices = [("skyline", top_line(notes))]
    else:
        voices = [("sonorities", notes[np.unique(_ticks(notes["start"]), return_index=True)[1]])]
    return [
        Melody(
            piece.name, name, _tones(piece, line, notes, tonic, mode, polyphony), piece.seconds(line["start"]).tolist()
        )
        for name, line in voices
    ]


def _tones(
    piece: Piece, line: np.ndarray, notes: np.ndarray, tonic: int, mode: int, polyphony: Polyphony
) -> list[Tone]:
    bars = piece.bars if len(piece.bars) else np.array([(0, 0, 1, 4, 4, 0)], piece.bars.dtype)
    bar = bars[np.maximum(np.searchsorted(bars["start"], line["start"] + 1e-6) - 1, 0)]
    lengths = np.maximum(_ticks(4 * bar["numerator"] / bar["denominator"]), 1)
    starts, durations = _ticks(line["start"]), np.maximum(_ticks(line["end"] - line["start"]), 1)
    # Onsets are moved on by whole or part bars, so that each bar starts on a multiple of its length.
    onsets = starts + -_ticks(bar["origin"]) % lengths
    closes = (line["marks"] & FERMATA > 0) | (
        np.append(starts[1:], np.inf) - starts - durations >= TICKS_PER_QUARTER / 2
    )
    phrases = np.where(np.roll(closes, 1), 1, np.where(closes, -1, 0))
    sounding = _sounding(notes, starts)
    others = [
        next((other for other in together if other != pitch), pitch if len(together) > 1 else None)
        for pitch, together in zip(line["pitch"].tolist(), sounding, strict=True)
    ]
    classes = [_forte(frozenset(p % 12 for p in together)) if polyphony == "sonorities" else 0 for together in sounding]
    columns = (
        line["pitch"],
        onsets,
        np.diff(starts, prepend=starts[0]),
        durations,
        lengths,
        pulses(bar["numerator"]),
        phrases,
    )
    return [
        Tone(pitch, onset, gap, dur, tonic, mode, length, pulse, phrase, other, sonority)
        for pitch, onset, gap, dur, length, pulse, phrase, other, sonority in zip(
            *(column.tolist() for column in columns), others, classes, strict=True
        )
    ]


def _sounding(notes: np.ndarray, onsets: np.ndarray) -> list[list[int]]:
    """The pitches that sound at each onset, lowest first."""
    starts = _ticks(notes["start"])
    spans = np.searchsorted(onsets, [starts, np.maximum(_ticks(notes["end"]), starts + 1)])
    sounding: list[list[int]] = [[] for _ in onsets]
    for pitch, first, last in sorted(zip(notes["pitch"].tolist(), *spans.tolist(), strict=True)):
        for index in range(first, last):
            sounding[index].append(pitch)
    return sounding


@functools.cache
def _forte(pitch_classes: frozenset[int]) -> int:
    from music21.chord import Chord

    address = Chord(sorted(pitch_classes)).chordTablesAddress
    return 100 * address.cardinality + address.forteClass


def _read_sets(paths: Sequence[Path], key: KeySource) -> tuple[list[Melody], list[str]]:
    """The melodies, and why each file that is not a melody set was skipped."""
    melodies, skipped = [], []
    for path in paths:
        try:
            melodies += read_set(path, key)
        except InputError as error:
            skipped.append(str(error))
    return melodies, skipped


def read_melodies(names: Sequence[str], polyphony: Polyphony, key: KeySource) -> corpus.Corpus[Melody]:
    """From melody sets in JSON Lines, and from anything that `corpus.find` knows."""
    paths = corpus.find(names)
    sets, skipped = _read_sets([path for path in paths if path.suffix.lower() == melody_set.SUFFIX], key)
    scores = [path for path in paths if path.suffix.lower() != melody_set.SUFFIX]
    if skipped and not sets and not scores:
        raise InputError("; ".join(skipped))
    for cause in skipped:
        print(f"Skipped {cause}", file=sys.stderr)
    found = (
        corpus.read(scores, functools.partial(melodies_of, polyphony=polyphony, key=key))
        if scores or not sets
        else corpus.Corpus()
    )
    found.items += sets
    found.skipped += skipped
    found.pieces, found.notes = found.pieces + len(sets), found.notes + sum(len(melody.tones) for melody in sets)
    return found
