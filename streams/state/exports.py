"""A past performance as a file. Every form has the same clock, which reads 0 at the first note."""

import io
from collections.abc import Callable

import msgspec

from listener import frames
from streams import tables
from streams.files.midi_writer import write_midi
from streams.state.recordings import RECORDED, Recording, key_presses, piece_frames

TABULATED = [kind for kind in RECORDED if kind is not frames.Controls]


def as_midi(recording: Recording) -> bytes:
    out = io.BytesIO()
    write_midi(out, key_presses(recording))
    return out.getvalue()


def as_csv(recording: Recording) -> bytes:
    out = io.StringIO()
    tables.write_frames(out, (frame for frame in piece_frames(recording) if type(frame) in TABULATED), TABULATED)
    return out.getvalue().encode()


def as_json_lines(recording: Recording) -> bytes:
    return msgspec.json.Encoder().encode_lines(piece_frames(recording))


FORMS: dict[str, Callable[[Recording], bytes]] = {"midi": as_midi, "csv": as_csv, "jsonl": as_json_lines}
