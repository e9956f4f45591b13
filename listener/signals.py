"""The plain numbers that can drive a trigger or an output."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from listener import frames

Name = Literal[
    "moment", "surprise", "ic", "ic_time", "entropy", "gain", "dre", "lookahead", "disagreement", "chord_ic", "silence"
]


class Signal(NamedTuple):
    frame: type
    read: Callable[[Any], float]
    top: float
    """The value that an output shows as full, by default."""
    felt: bool = False
    """Whether it is a felt surprise: the share of ordinary music that is less surprising."""


def _lookahead(beat: frames.Beat) -> float:
    """From 0 to 1: how far the harmony is expected to move within a bar, the more so the nearer the move."""
    moves = (
        sum(max(0.0, then - now) for then, now in zip(harmony, beat.heard, strict=True)) / 2 for harmony in beat.ahead
    )
    return min(1.0, max(move * 0.7**beats for beats, move in enumerate(moves)))


SIGNALS: dict[Name, Signal] = {
    "moment": Signal(frames.Moment, lambda moment: moment.surprise, 1.0, felt=True),
    "surprise": Signal(frames.Note, lambda note: note.surprise, 1.0, felt=True),
    "ic": Signal(frames.Note, lambda note: note.ic, 10.0),
    "ic_time": Signal(frames.Note, lambda note: note.ic_time, 10.0),
    "entropy": Signal(frames.Expect, lambda expect: expect.entropy, 5.0),
    "gain": Signal(frames.Expect, lambda expect: expect.gain, 2.0),
    "dre": Signal(frames.Beat, lambda beat: beat.dre, 4.0),
    "lookahead": Signal(frames.Beat, _lookahead, 1.0),
    "disagreement": Signal(frames.Beat, lambda beat: beat.disagreement, 0.2),
    "chord_ic": Signal(frames.Chord, lambda chord: chord.ic, 12.0),
    "silence": Signal(frames.Silence, lambda silence: silence.ic, 10.0),
}


def reading(name: Name, frame: frames.Frame, listener: str) -> float | None:
    """The signal's value in this frame, if it has one. Note signals follow the melody."""
    signal = SIGNALS[name]
    if (
        type(frame) is signal.frame
        and frame.listener in (listener, None)
        and getattr(frame, "voice", "melody") == "melody"
    ):
        return signal.read(frame)
    return None
