"""What a score says, in any notation, and the piece that it makes."""

import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from listener.errors import counted
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table

VELOCITIES = {"ppp": 28, "pp": 38, "p": 50, "mp": 62, "mf": 74, "f": 88, "ff": 102, "fff": 114}
MINOR_MODES = ("minor", "aeolian", "dorian", "phrygian")
PITCHED_CHANNELS = [channel for channel in range(1, 17) if channel != 10]
SAME_TIME = 1e-6


@dataclass
class Head:
    """One written note. Ties make one sound of several."""

    start: float
    end: float
    pitch: int
    part: int
    marks: int = 0
    tied_back: bool = False
    tied_on: bool = False


class Bar(NamedTuple):
    start: float
    length: float
    number: int
    meter: tuple[int, int]
    sharps: int


@dataclass
class Score:
    parts: list[str] = field(default_factory=list)
    heads: list[Head] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    tempos: list[tuple[float, float]] = field(default_factory=list)
    """Positions, and quarters a minute."""
    dynamics: defaultdict[int, list[tuple[float, int]]] = field(default_factory=lambda: defaultdict(list))
    """For each part, positions and velocities."""
    tonic: int | None = None
    minor: bool = False
    warnings: list[str] = field(default_factory=list)


def quarters_in(meter: tuple[int, int]) -> float:
    return 4 * meter[0] / meter[1]


def sounds(heads: Iterable[Head]) -> list[Head]:
    """Tied notes joined, in time order. Each sound is a copy of its first note, made longer."""
    found: list[Head] = []
    waiting: defaultdict[tuple[int, float], list[Head]] = defaultdict(list)
    # Of two voices in unison, the one that shows a tie is the one that takes it.
    for head in sorted(heads, key=lambda head: (round(head.start, 6), not head.tied_back)):
        tied = waiting[head.pitch, round(head.start, 6)]
        sound = next((sound for sound in tied if sound.part == head.part), None)
        if not sound and tied and head.tied_back:  # The tie crosses from another staff.
            sound = tied[0]
        if sound:
            tied.remove(sound)
            sound.end, sound.marks = head.end, sound.marks | head.marks
        else:
            found.append(sound := Head(**vars(head)))
        if head.tied_on:
            waiting[head.pitch, round(head.end, 6)].append(sound)
    return found


def piece_of(name: str, score: Score) -> Piece:
    heard = [sound for sound in sounds(score.heads) if 0 <= sound.pitch < 128]
    beyond = sum(not 0 <= head.pitch < 128 for head in score.heads)
    dynamics = {part: sorted(marks, key=lambda mark: mark[0]) for part, marks in score.dynamics.items()}
    heard.sort(key=lambda sound: sound.part)
    return Piece(
        name=name,
        notes=table([_note(sound, dynamics.get(sound.part, [])) for sound in heard], NOTE),
        bars=table(_bars(score.bars), BAR),
        tempos=table([(start, 60 / per_minute) for start, per_minute in score.tempos if per_minute > 0], TEMPO),
        controls=table([], CONTROL),
        parts=[part or f"part {index + 1}" for index, part in enumerate(score.parts)],
        is_score=True,
        tonic=score.tonic,
        minor=score.minor,
        warnings=score.warnings + ([f"left out {counted(beyond, 'note')} beyond MIDI's range"] if beyond else []),
    )


def _note(sound: Head, dynamics: list[tuple[float, int]]) -> tuple:
    in_force = bisect.bisect(dynamics, sound.start + SAME_TIME, key=lambda mark: mark[0])
    velocity = dynamics[in_force - 1][1] if in_force else VELOCITIES["mf"]
    channel = PITCHED_CHANNELS[sound.part % len(PITCHED_CHANNELS)]
    return sound.start, sound.end, sound.pitch, velocity, channel, sound.part, sound.marks


def _bars(bars: list[Bar]) -> list[tuple]:
    rows, short_by = [], 0.0
    for index, bar in enumerate(bars):
        missing = max(0.0, quarters_in(bar.meter) - bar.length)
        # An upbeat opens the piece, or completes a bar that a repeat sign split.
        upbeat = index == 0 or (short_by > 0 and abs(short_by - bar.length) < SAME_TIME)
        rows.append((bar.start, bar.start - missing if upbeat else bar.start, bar.number, *bar.meter, bar.sharps))
        short_by = 0.0 if upbeat else missing
    return rows
