"""The plain numbers that can drive a trigger or an output."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from listener import frames
from listener.surprise import MOMENTS

Name = Literal[
    "moment",
    "moment_pitch",
    "moment_harmony",
    "moment_loudness",
    "moment_timing",
    "moment_silence",
    "surprise",
    "ic",
    "ic_time",
    "entropy",
    "gain",
    "pitch",
    "bass",
    "bass_surprise",
    "loudness",
    "beat",
    "downbeat",
    "tempo",
    "key",
    "dre",
    "lookahead",
    "disagreement",
    "chord_root",
    "chord_ic",
    "silence",
]
PITCHES: tuple[Name, ...] = ("key", "chord_root", "pitch", "bass")


class Signal(NamedTuple):
    frame: type
    read: Callable[[Any], float | None]
    range: tuple[float, float] = (0.0, 1.0)
    """The values that an output shows as nothing and as full, by default."""
    course: Literal["lasting", "passing", "pulse"] = "lasting"
    """A lasting value holds until the next. A passing one belongs to an instant, and a pulse is only an instant."""
    felt: bool = False
    """Whether it is a felt surprise: the share of ordinary music that is less surprising."""
    voice: str = "melody"

    @property
    def top(self) -> float:
        return self.range[1]


def _lookahead(beat: frames.Beat) -> float:
    """From 0 to 1: how far the harmony is expected to move within a bar, the more so the nearer the move."""
    moves = (
        sum(max(0.0, then - now) for then, now in zip(harmony, beat.heard, strict=True)) / 2 for harmony in beat.ahead
    )
    return min(1.0, max(move * 0.7**beats for beats, move in enumerate(moves)))


def _cause(name: str) -> Signal:
    """The surprise that a moment would have if this were its only cause."""
    return Signal(
        frames.Moment, lambda moment: MOMENTS.surprise(getattr(moment.parts, name)), course="passing", felt=True
    )


SIGNALS: dict[Name, Signal] = {
    "moment": Signal(frames.Moment, lambda moment: moment.surprise, course="passing", felt=True),
    "moment_pitch": _cause("pitch"),
    "moment_harmony": _cause("harmony"),
    "moment_loudness": _cause("loudness"),
    "moment_timing": _cause("timing"),
    "moment_silence": _cause("silence"),
    "surprise": Signal(frames.Note, lambda note: note.surprise, course="passing", felt=True),
    "ic": Signal(frames.Note, lambda note: note.ic, (0, 10), "passing"),
    "ic_time": Signal(frames.Note, lambda note: note.ic_time, (0, 10), "passing"),
    "entropy": Signal(frames.Expect, lambda expect: expect.entropy, (0, 5)),
    "gain": Signal(frames.Expect, lambda expect: expect.gain, (0, 2)),
    "pitch": Signal(frames.Note, lambda note: note.pitch, (48, 96)),
    "bass": Signal(frames.Note, lambda note: note.pitch, (24, 72), voice="bass"),
    "bass_surprise": Signal(frames.Note, lambda note: note.surprise, course="passing", felt=True, voice="bass"),
    "loudness": Signal(frames.Sound, lambda sound: sound.velocity or None, (0, 127), "passing"),
    "beat": Signal(frames.Beat, lambda beat: 1.0, course="pulse"),
    "downbeat": Signal(frames.Beat, lambda beat: 1.0 if beat.position == 1 else None, course="pulse"),
    "tempo": Signal(frames.Beat, lambda beat: beat.tempo, (40, 200)),
    "key": Signal(frames.Beat, lambda beat: beat.key.tonic, (0, 11)),
    "dre": Signal(frames.Beat, lambda beat: beat.dre, (0, 4)),
    "lookahead": Signal(frames.Beat, _lookahead),
    "disagreement": Signal(frames.Beat, lambda beat: beat.disagreement, (0, 0.2)),
    "chord_root": Signal(frames.Chord, lambda chord: chord.root, (0, 11)),
    "chord_ic": Signal(frames.Chord, lambda chord: chord.ic, (0, 12)),
    "silence": Signal(frames.Silence, lambda silence: silence.ic, (0, 10)),
}


def reading(name: Name, frame: frames.Frame, listener: str) -> float | None:
    """The signal's value in this frame, if it has one."""
    signal = SIGNALS[name]
    if (
        type(frame) is signal.frame
        and frame.listener in (listener, None)
        and getattr(frame, "voice", signal.voice) == signal.voice
    ):
        return signal.read(frame)
    return None
