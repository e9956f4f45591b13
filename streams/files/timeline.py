"""A piece as the timed events that a listener hears."""

import math
import re
from collections.abc import Iterator

import numpy as np

from listener import events
from streams.files.piece import LYRIC, UNRELEASED, Piece

DRUM_CHANNEL = 10
MELODY_NAMES = re.compile(r"melod|vocal|voice|\blead\b|sopran|canto|cantus|gesang|singstimme", re.IGNORECASE)
SHORTEST_NOTE_S = 0.001
CLOSING_REST_S, REST_S = 2.0, 1.0
MAX_BEATS = 1_000_000
BEAT = np.dtype([("quarter", "f8"), ("time", "f8"), ("position", "i4"), ("per_bar", "i4"), ("length", "f8")])


def pitched(piece: Piece) -> np.ndarray:
    return piece.notes[piece.notes["channel"] != DRUM_CHANNEL]


def pulses(numerators: np.ndarray) -> np.ndarray:
    """Beats in a bar. Compound meters are counted in dotted beats: 6/8 has two."""
    return np.where((numerators % 3 == 0) & (numerators > 3), numerators // 3, numerators)


def beats(piece: Piece) -> np.ndarray:
    """The beats of the written bars, with the length of each in seconds."""
    bars, rows = piece.bars, list[tuple]()
    stops = np.append(
        bars["start"][1:], bars["origin"][-1:] + 4 * bars["numerator"][-1:] / bars["denominator"][-1:]
    ).tolist()
    for (start, origin, _, numerator, denominator, _), count, stop in zip(
        bars.tolist(), pulses(bars["numerator"]).tolist(), stops, strict=True
    ):
        length = 4 * numerator / denominator / count
        steps = range(math.ceil((start - origin) / length - 1e-6), math.ceil((stop - origin) / length - 1e-6))
        rows += [
            (origin + step * length, 0, step % count + 1, count, length) for step in steps[: MAX_BEATS - len(rows)]
        ]
    table = np.array(rows, BEAT)
    table["time"] = piece.seconds(table["quarter"])
    table["length"] = piece.seconds(table["quarter"] + table["length"]) - table["time"]
    return table[table["time"] < piece.seconds(piece.notes["end"].max(initial=-np.inf)) + CLOSING_REST_S]


def melody_part(piece: Piece) -> int | None:
    """The part with words or a melody's name, or else a score's top staff, where there are several parts."""
    notes = pitched(piece)
    if len(piece.parts) < 2:
        return None
    parts = np.unique(notes["part"]).tolist()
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
    lead, last_start = melody_part(piece), -math.inf
    notes, places = piece.notes, _places(piece)
    starts = piece.seconds(notes["start"]).round(6)
    ends = np.maximum(piece.seconds(notes["end"]), starts + SHORTEST_NOTE_S).round(6)
    released = np.flatnonzero(notes["marks"] & UNRELEASED == 0)
    pulse = beats(piece)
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
            _, _, position, per_bar, length = counts[index]
            yield time, events.Beat(position, per_bar, None if piece.is_score else length)
        else:
            _, _, pitch, velocity, channel, part, marks = rows[index]
            if kind and lead is not None:
                if time - last_start > REST_S:  # A long rest may have started a new piece, which forgets the lead.
                    yield time, events.Lead(part=lead)
                last_start = time
            yield (
                time,
                events.Note(pitch, velocity if kind else 0, channel, part, not marks & UNRELEASED, places[index]),
            )
