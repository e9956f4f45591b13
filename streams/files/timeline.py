"""A piece as the timed events that a listener hears."""

import re
from collections.abc import Iterator

import numpy as np

from listener import events
from streams.files.piece import LYRIC, UNRELEASED, Piece

DRUM_CHANNEL = 10
MELODY_NAMES = re.compile(r"melod|vocal|voice|\blead\b|sopran|canto|cantus|gesang|singstimme", re.IGNORECASE)
SHORTEST_NOTE_S = 0.001
LEAST_GRID_FIT = 0.3
MAX_BEATS = 1_000_000
BEAT = np.dtype([("quarter", "f8"), ("time", "f8"), ("position", "i4"), ("per_bar", "i4")])


def pitched(piece: Piece) -> np.ndarray:
    return piece.notes[piece.notes["channel"] != DRUM_CHANNEL]


def pulses(numerators: np.ndarray) -> np.ndarray:
    """Beats in a bar. Compound meters are counted in dotted beats: 6/8 has two."""
    return np.where((numerators % 3 == 0) & (numerators > 3), numerators // 3, numerators)


def beats(piece: Piece) -> np.ndarray:
    """The beats of the written bars, from the first note's bar to the last note's end."""
    bars, rows = piece.bars, list[tuple]()
    end = np.maximum(piece.notes["end"], piece.notes["start"] + 1e-3).max(initial=0)
    first = piece.notes["start"].min(initial=np.inf)
    stops = np.minimum(np.append(bars["start"][1:], end), end).tolist()
    for (start, origin, _, numerator, denominator, _), count, stop in zip(
        bars.tolist(), pulses(bars["numerator"]).tolist(), stops, strict=False
    ):
        length = 4 * numerator / denominator / count
        steps = range(int(np.ceil((start - origin) / length - 1e-6)), int(np.ceil((stop - origin) / length - 1e-6)))
        if stop > first:
            rows += [(origin + step * length, 0, step % count + 1, count) for step in steps[: MAX_BEATS - len(rows)]]
    table = np.array(rows, BEAT)
    table["time"] = piece.seconds(table["quarter"])
    return table


def bars_fit(piece: Piece) -> bool:
    """Whether the notes were played to the file's bars. Without a click they fall anywhere in the beat."""
    if piece.is_score or not len(piece.bars):
        return bool(len(piece.bars))
    onsets = np.unique(piece.notes["start"].round(3))
    grid = beats(piece)["quarter"]
    if len(grid) < 2:
        return True
    phases = np.interp(onsets[onsets <= grid[-1]], grid, np.arange(len(grid)))
    # Against a click, onsets cluster on some subdivision of the beat, and the beat itself is among the busiest.
    clustering = max(np.cos(2 * np.pi * parts * phases).mean() for parts in (1, 2, 3, 4, 6, 8, 12))
    near = [np.mean(np.abs((phases - phase + 0.5) % 1 - 0.5) < 0.05) for phase in np.arange(24) / 24]
    return bool(clustering > max(LEAST_GRID_FIT, min(0.9, 2.2 / np.sqrt(len(phases)))) and near[0] > 0.4 * max(near))


def melody_part(piece: Piece) -> int | None:
    """The part with words or a melody's name, or else a score's top staff, where there are several parts."""
    notes = pitched(piece)
    parts = np.unique(notes["part"]).tolist()
    if len(parts) < 2:
        return None
    sung = np.unique(notes["part"][notes["marks"] & LYRIC > 0]).tolist()
    named = [part for part in parts if MELODY_NAMES.search(piece.parts[part])]
    return next(iter((sung if len(sung) == 1 else []) + named + (parts if piece.is_score else [])), None)


def _places(piece: Piece) -> list[events.Place | None]:
    if not piece.is_score:
        return [None] * len(piece.notes)
    bars = piece.bars if len(piece.bars) else np.array([(0, 0, 1, 4, 4, 0)], piece.bars.dtype)
    bar = bars[np.maximum(np.searchsorted(bars["start"], piece.notes["start"] + 1e-6) - 1, 0)]
    beat = 1 + (piece.notes["start"] - bar["origin"]) * bar["denominator"] * pulses(bar["numerator"]) / (
        4 * bar["numerator"]
    )
    columns = piece.notes["part"].tolist(), bar["number"].tolist(), beat.round(4).tolist()
    return [events.Place(piece.parts[part], number, within) for part, number, within in zip(*columns, strict=True)]


def timeline(piece: Piece) -> Iterator[tuple[float, events.Event]]:
    """In time order. At one instant: releases, controllers, the beat, then new notes from the top down."""
    part = melody_part(piece)
    if part is not None:
        yield 0.0, events.Lead(part=part)
    notes, places = piece.notes, _places(piece)
    starts = piece.seconds(notes["start"]).round(6)
    ends = np.maximum(piece.seconds(notes["end"]), starts + SHORTEST_NOTE_S).round(6)
    released = np.flatnonzero(notes["marks"] & UNRELEASED == 0)
    pulse = beats(piece) if bars_fit(piece) else np.zeros(0, BEAT)
    groups = [
        (ends[released], released),
        (piece.seconds(piece.controls["start"]).round(6), np.arange(len(piece.controls))),
        (pulse["time"].round(6), np.arange(len(pulse))),
        (starts[(downwards := np.argsort(-notes["pitch"], kind="stable"))], downwards),
    ]
    times, indices = (np.concatenate(column) for column in zip(*groups, strict=True))
    kinds = np.repeat(np.arange(4), [len(group[0]) for group in groups])
    order = np.argsort(times, kind="stable")
    rows, controls, counts = notes.tolist(), piece.controls.tolist(), pulse.tolist()
    for time, kind, index in zip(times[order].tolist(), kinds[order].tolist(), indices[order].tolist(), strict=True):
        if kind == 1:
            _, channel, number, value = controls[index]
            yield time, events.Control(number, value, channel)
        elif kind == 2:
            yield time, events.Beat(*counts[index][2:])
        else:
            _, _, pitch, velocity, channel, part, marks = rows[index]
            yield (
                time,
                events.Note(pitch, velocity if kind else 0, channel, part, not marks & UNRELEASED, places[index]),
            )
