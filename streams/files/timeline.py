"""A piece as the timed events that a listener hears."""

import math
import re
from collections.abc import Iterator

import numpy as np

from listener import events
from streams.files.piece import DRUM, LYRIC, NOT_DRUM, SILENT_BARS, UNRELEASED, Piece, Transcription, runs

DRUM_CHANNEL = 10
MELODY_NAMES = [
    re.compile(names, re.IGNORECASE)
    for names in (
        r"melod|(lead|main|solo)[ _-]*(vo[cix]|sing)",
        r"vocal|voice|\bvox\b|sopran(?!o?[ _-]*sax)|canto|cantus|gesang|singstimme",
        r"\blead\b|sopran",
    )
]
"""The surest first: beside "Vocals", "Lead Guitar" is not the melody."""
BACKING_NAMES = re.compile(
    r"back(ing|ground|up|[ _.-]*vo)|\b(bg|bkg|bv|bgv)s?\b|harmon(y|ies)|counter[ _-]*melod|[ao][ao]hs?\b|\bdoos?\b|\bpad\b"
    r"|syn(th)?[ _.-]*vo|(choir|chorus)[ _-]*vo|melodic tom|(2nd|second)[ _-]*(vo|melod)|\(voice\)",
    re.IGNORECASE,
)
"""Among them are General MIDI's names for sounds, such as "Voice Oohs", which sequencers give to tracks."""
DECLARED_DRUM = {0: None, DRUM: True, NOT_DRUM: False}
RELEASE, CONTROLLER, PULSE, ONSET = range(4)
EVENTS_AT_ONCE = 4096
SHORTEST_NOTE_S = 0.001
CLOSING_REST_S, REST_S = 2.0, 1.0
MAX_BEATS = 1_000_000
BEAT = np.dtype([("quarter", "f8"), ("time", "f8"), ("position", "i4"), ("per_bar", "i4"), ("length", "f8")])


def pitched(piece: Piece) -> np.ndarray:
    marks = piece.notes["marks"]
    usual = (piece.notes["channel"] == DRUM_CHANNEL) & (marks & NOT_DRUM == 0)
    return piece.notes[~usual & (marks & DRUM == 0)]


def pulses(numerators: np.ndarray) -> np.ndarray:
    """Beats in a bar. Compound meters are counted in dotted beats: 6/8 has two."""
    return np.where((numerators % 3 == 0) & (numerators > 3), numerators // 3, numerators)


def beats(piece: Piece) -> np.ndarray:
    """The beats of the written bars, with the length of each in seconds. They stop in a long silence."""
    bars, onsets = piece.bars, np.append(-np.inf, np.sort(piece.notes["start"]))
    whole_bars, counts = 4 * bars["numerator"] / bars["denominator"], pulses(bars["numerator"])
    lengths = whole_bars / counts
    stops = np.append(bars["start"][1:], bars["origin"][-1:] + whole_bars[-1:])
    given_up = onsets[np.searchsorted(onsets, stops) - 1] + SILENT_BARS * whole_bars
    stops = np.minimum(stops, np.maximum(given_up, bars["start"] + whole_bars))
    first, last = (np.ceil((edge - bars["origin"]) / lengths - 1e-6).astype(int) for edge in (bars["start"], stops))
    bar, step = runs(np.maximum(last - first, 0), MAX_BEATS)
    step += first[bar]
    table = np.zeros(len(bar), BEAT)
    table["quarter"] = bars["origin"][bar] + step * lengths[bar]
    table["position"], table["per_bar"] = step % counts[bar] + 1, counts[bar]
    table["time"] = piece.seconds(table["quarter"])
    table["length"] = piece.seconds(table["quarter"] + lengths[bar]) - table["time"]
    return table[table["time"] < piece.seconds(piece.notes["end"].max(initial=-np.inf)) + CLOSING_REST_S]


def melody_part(piece: Piece) -> int | None:
    """The part with words or a melody's name, or else a score's top staff, where there are several parts."""
    notes = pitched(piece)
    if len(piece.parts) < 2:
        return None
    parts = np.unique(notes["part"]).tolist()
    fronts = [part for part in parts if not BACKING_NAMES.search(piece.parts[part])]
    sung = np.unique(notes["part"][notes["marks"] & LYRIC > 0]).tolist()
    named = [part for names in MELODY_NAMES for part in fronts if names.search(piece.parts[part])]
    return next(iter((sung if len(sung) == 1 else []) + named + (fronts + parts if piece.is_score else [])), None)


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


def _in_order(piece: Piece, pulse: np.ndarray) -> Iterator[tuple[float, int, int]]:
    """Each event's time, its kind, and its row in the table of that kind."""
    notes = piece.notes
    starts = piece.seconds(notes["start"]).round(6)
    ends = np.maximum(piece.seconds(notes["end"]), starts + SHORTEST_NOTE_S).round(6)
    released, downwards = np.flatnonzero(notes["marks"] & UNRELEASED == 0), np.argsort(-notes["pitch"], kind="stable")
    groups = {
        RELEASE: (ends[released], released),
        CONTROLLER: (piece.seconds(piece.controls["start"]).round(6), np.arange(len(piece.controls))),
        PULSE: (pulse["time"].round(6), np.arange(len(pulse))),
        ONSET: (starts[downwards], downwards),
    }
    times, rows = (np.concatenate(column) for column in zip(*groups.values(), strict=True))
    kinds = np.repeat(np.array(list(groups), np.int8), [len(group[0]) for group in groups.values()])
    order = np.argsort(times, kind="stable")
    for first in range(0, len(order), EVENTS_AT_ONCE):  # As Python objects they take ten times the memory.
        some = order[first : first + EVENTS_AT_ONCE]
        yield from zip(times[some].tolist(), kinds[some].tolist(), rows[some].tolist(), strict=True)


def timeline(piece: Piece) -> Iterator[tuple[float, events.Event]]:
    """In time order. At one instant: releases, controllers, the beat, then new notes from the top down."""
    lead, last_start = melody_part(piece), -math.inf
    places, pulse = _places(piece), beats(piece)
    for time, kind, row in _in_order(piece, pulse):
        if kind == CONTROLLER:
            _, channel, number, value = piece.controls.item(row)
            yield time, events.Control(number, value, channel)
        elif kind == PULSE:
            _, _, position, per_bar, length = pulse.item(row)
            yield time, events.Beat(position, per_bar, None if piece.is_score else length)
        else:
            if kind == ONSET and lead is not None:
                if time - last_start > REST_S:  # A long rest may have started a new piece, which forgets the lead.
                    yield time, events.Lead(part=lead)
                last_start = time
            note = _note(piece.notes.item(row), kind == ONSET, places[row])
            yield _detected(piece, row, time, note) if isinstance(piece, Transcription) else (time, note)


def _detected(piece: Transcription, row: int, time: float, note: events.Note) -> tuple[float, events.Note]:
    note.late = piece.late
    if note.velocity:
        note.confidence, note.cents = piece.confidences.item(row), piece.cents.item(row)
    return round(time + piece.late, 6), note


def _note(row: tuple, struck: bool, place: events.Place | None) -> events.Note:
    _, _, pitch, velocity, channel, part, marks = row
    drum = DECLARED_DRUM[marks & (DRUM | NOT_DRUM)]
    return events.Note(pitch, velocity if struck else 0, channel, part, not marks & UNRELEASED, place, drum)
