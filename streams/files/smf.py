"""Standard MIDI files.

The bytes are walked here because each library refuses files that players accept: mido an impossible key signature,
an unknown chunk or running status across a meta event; symusic a velocity over 127 or a note with no release.
"""

import struct
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from listener.errors import InputError
from streams.files.piece import BAR, CONTROL, DRUM, NOT_DRUM, NOTE, SILENT_BARS, TEMPO, UNRELEASED, Piece, runs, table
from streams.midi_drums import BANK_SELECT, EXCLUSIVE, PROGRAM, DrumChannels

MAX_NOTES = 2_000_000
MAX_BARS = 500_000
META, TRACK_NAME, END_OF_TRACK, SET_TEMPO, TIME_SIGNATURE, KEY_SIGNATURE = 0xFF, 0x03, 0x2F, 0x51, 0x58, 0x59
DRUM_MARKS = {None: 0, True: DRUM, False: NOT_DRUM}
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}


@dataclass
class _Contents:
    """What the tracks hold, with positions in ticks."""

    notes: list[list] = field(default_factory=list)
    controls: list[tuple] = field(default_factory=list)
    setup: list[tuple[int, int, bytes]] = field(default_factory=list)
    """The messages that may declare drums."""
    tempos: list[tuple] = field(default_factory=list)
    meters: dict[int, tuple[int, int]] = field(default_factory=lambda: {0: (4, 4)})
    keys: list[tuple[int, int, int]] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)
    end: int = 0


def read_midi(name: str, data: bytes) -> Piece:
    if data[:4] == b"RIFF":
        data = data[max(data.find(b"MThd"), 0) :]
    if data[:4] != b"MThd" or len(data) < 14:
        raise InputError("not a MIDI file (it does not start with a MIDI header)")
    layout, track_count, division = struct.unpack_from(">HHH", data, 8)
    if not division & (0xFF if division & 0x8000 else 0x7FFF):
        raise InputError("its MIDI header gives no time resolution")
    contents, tick = _Contents(), 0
    for track in _tracks(data):
        # The tracks of a type 2 file are separate sequences, played one after another.
        tick = _read_track(track, tick if layout == 2 else 0, contents)
        contents.end = max(contents.end, tick)
    if len(contents.parts) < track_count:
        raise InputError(f"the file is cut short: it holds {len(contents.parts)} of {track_count} tracks")
    return _piece(name, contents, division)


def _tracks(data: bytes) -> Iterator[bytes]:
    position = 0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from(">4sI", data, position)
        position += 8 + size
        if kind == b"MTrk":
            if position > len(data) + 3:  # Less than this loses only the end-of-track mark.
                raise InputError("the file is cut short in the middle of a track")
            yield data[position - size : position]


def _quantity(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for end in range(position, position + 4):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise InputError("a MIDI track is corrupt (a length of more than four bytes)")


def _messages(data: bytes, tick: int, warnings: set[str]) -> Iterator[tuple[int, int, bytes]]:
    """Tick, status and data bytes. A meta event's data starts with its type."""
    position = running = 0
    try:
        while position < len(data):
            delta, position = _quantity(data, position)
            tick += delta
            status = data[position]
            if status < 0x80:
                if not running:
                    raise InputError("a MIDI track is corrupt (data before any status byte)")
                status = running
            else:
                position += 1
            if status < 0xF0:
                running, size = status, 1 if 0xC0 <= status < 0xE0 else 2
                body = data[position : position + size]
                if body[size - 1] > 127 or body[0] > 127:
                    warnings.add("data bytes over 127 were clipped")
                    body = bytes(min(byte, 127) for byte in body)
                yield tick, status, body
            elif status == META:
                kind = data[position]
                size, position = _quantity(data, position + 1)
                yield tick, status, bytes([kind]) + data[position : position + size]
                if kind == END_OF_TRACK:
                    return
            elif status in (0xF0, 0xF7):
                size, position = _quantity(data, position)
                yield tick, status, data[position : position + size]
            else:
                warnings.add("system messages that do not belong in a file were ignored")
                size = SYSTEM_DATA_BYTES.get(status, 0)
            position += size
    except IndexError:
        warnings.add("a track ends in the middle of a message")


def _read_track(data: bytes, tick: int, contents: _Contents) -> int:
    part = len(contents.parts)
    contents.parts.append("")
    held: defaultdict[tuple[int, int], deque[list]] = defaultdict(deque)
    for tick, status, body in _messages(data, tick, contents.warnings):  # noqa: B020
        kind, channel = status & 0xF0, (status & 0x0F) + 1
        if kind == 0x90 and body[1]:
            note = [tick, tick, body[0], body[1], channel, min(part, 32767), UNRELEASED]
            contents.notes.append(note)
            held[channel, body[0]].append(note)
            if len(contents.notes) > MAX_NOTES:
                raise InputError(f"it has more than {MAX_NOTES:,} notes")
        elif kind in (0x80, 0x90) and held[channel, body[0]]:
            note = held[channel, body[0]].popleft()
            note[1], note[6] = tick, 0
        elif kind == 0xB0:
            contents.controls.append((tick, channel, body[0], body[1]))
        elif status == META:
            _read_meta(tick, body[0], body[1:], contents)
        if kind == PROGRAM or status == EXCLUSIVE or (kind == 0xB0 and body[0] == BANK_SELECT):
            contents.setup.append((tick, status, body))
    return tick


def _read_meta(tick: int, kind: int, body: bytes, contents: _Contents) -> None:
    if kind == TRACK_NAME and not contents.parts[-1]:
        contents.parts[-1] = body.decode("latin-1").strip("\0 ")
    elif kind == SET_TEMPO:
        if len(body) == 3 and any(body):
            contents.tempos.append((tick, int.from_bytes(body) / 1e6))
        else:
            contents.warnings.add("an impossible tempo was ignored")
    elif kind == TIME_SIGNATURE:
        if len(body) >= 2 and body[0] and body[1] <= 6:
            contents.meters[tick] = body[0], 2 ** body[1]
        else:
            contents.warnings.add("an impossible time signature was ignored")
    elif kind == KEY_SIGNATURE:
        sharps = int.from_bytes(body[:1], signed=True)
        if len(body) == 2 and abs(sharps) <= 7 and body[1] <= 1:
            contents.keys.append((tick, sharps, body[1]))
        else:
            contents.warnings.add("an impossible key signature was ignored")


def _mark_drums(notes: np.ndarray, setup: list[tuple[int, int, bytes]]) -> None:
    """A declaration holds for its channel in every track, from its own tick on."""
    drums = DrumChannels()
    changes: defaultdict[int, list[tuple[int, int]]] = defaultdict(lambda: [(-1, 0)])
    for tick, status, body in sorted(setup, key=lambda message: message[0]):
        drums.read(status, body)
        for channel in range(1, 17) if status == EXCLUSIVE else [(status & 0x0F) + 1]:
            mark = DRUM_MARKS[drums.declared(channel)]
            if mark != changes[channel][-1][1]:
                changes[channel].append((tick, mark))
    for channel, rows in changes.items():
        (ticks, marks), played = np.array(rows).T, notes["channel"] == channel
        notes["marks"][played] |= marks[np.searchsorted(ticks, notes["start"][played], side="right") - 1]


def _bars(contents: _Contents, onsets: np.ndarray, ticks_per_quarter: float) -> np.ndarray:
    """Those of long silences are left out, but counted."""
    last = max(contents.end, onsets.max(initial=0) + 1)
    changes = np.array(sorted(tick for tick in contents.meters if tick < last))
    numerators, denominators = np.array([contents.meters[tick] for tick in changes.tolist()]).T
    lengths = ticks_per_quarter * 4 * numerators / denominators
    firsts = np.append(0, np.ceil(np.diff(changes, append=last) / lengths).astype(int).cumsum())
    section = np.searchsorted(changes, onsets, side="right") - 1
    struck = np.unique(np.append(0, firsts[section] + (onsets - changes[section]) // lengths[section])).astype(int)
    counts = np.minimum(np.diff(struck, append=firsts[-1]), SILENT_BARS)
    run, step = runs(counts, MAX_BARS)
    index = struck[run] + step
    section = np.searchsorted(firsts, index, side="right") - 1
    bars = np.zeros(len(index), BAR)
    bars["start"] = bars["origin"] = (
        changes[section] + (index - firsts[section]) * lengths[section]
    ) / ticks_per_quarter
    bars["number"], bars["numerator"], bars["denominator"] = index + 1, numerators[section], denominators[section]
    bars["sharps"] = min(contents.keys, default=(0, 0, 0))[1]
    return bars


def _piece(name: str, contents: _Contents, division: int) -> Piece:
    timecode = bool(division & 0x8000)
    frames_per_second = 256 - (division >> 8)
    # A file timed in video frames has no quarter notes: one second stands in for one.
    unit = (29.97 if frames_per_second == 29 else frames_per_second) * (division & 0xFF) if timecode else division
    notes, controls = table(contents.notes, NOTE), table(contents.controls, CONTROL)
    tempos = table([(0, 1.0)] if timecode else contents.tempos, TEMPO)
    _mark_drums(notes, contents.setup)
    bars = table([], BAR) if timecode else _bars(contents, notes["start"], unit)
    for column in (notes["start"], notes["end"], controls["start"], tempos["start"]):
        column /= unit
    _, sharps, minor = min(contents.keys, default=(0, 0, 0))
    return Piece(
        name=name,
        notes=notes,
        bars=bars,
        tempos=tempos,
        controls=controls,
        parts=[part or f"track {index + 1}" for index, part in enumerate(contents.parts)],
        is_score=False,
        # Sequencers write C major when nobody has chosen a key.
        tonic=(7 * sharps + 9 * minor) % 12 if sharps or minor else None,
        minor=bool(minor),
        warnings=sorted(contents.warnings),
    )
