"""Past performances as a file. In every form, each has its own clock, which reads 0 at its first note."""

import io
from collections.abc import Iterable

import msgspec

from listener import frames
from streams import tables
from streams.files.midi_writer import write_midi
from streams.state.recordings import RECORDED, Recording, key_presses, piece_frames, with_sounds

TABULATED = [kind for kind in RECORDED if kind is not frames.Controls]


def as_midi(recording: Recording) -> bytes:
    out = io.BytesIO()
    write_midi(out, key_presses(recording))
    return out.getvalue()


def _frames(recordings: Iterable[Recording], sounds: bool) -> Iterable[frames.Frame]:
    return (frame for recording in recordings for frame in (with_sounds if sounds else piece_frames)(recording))


def as_csv(recordings: Iterable[Recording], sounds: bool = False) -> bytes:
    out = io.StringIO()
    kinds: list[type[frames.Base]] = [*TABULATED, frames.Sound] if sounds else TABULATED
    tables.write_frames(out, (frame for frame in _frames(recordings, sounds) if type(frame) in kinds), kinds)
    return out.getvalue().encode()


def as_json_lines(recordings: Iterable[Recording], sounds: bool = False) -> bytes:
    return msgspec.json.Encoder().encode_lines(_frames(recordings, sounds))
