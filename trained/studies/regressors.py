"""Frames as evenly sampled impulses, the form that temporal response functions for EEG take."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from listener import frames
from listener.errors import InputError

LOWEST_HZ, HIGHEST_HZ = 0.01, 10_000
MAX_SAMPLES = 20_000_000
NOTE_MEASURES = ("ic", "entropy", "ic_time", "surprise")
# Each kind of event has a column that counts it, and one for each of these measures.
SHARED = {"onset": (), "moment": ("ic", "surprise")}
OF_EACH_LISTENER = {"melody": NOTE_MEASURES, "bass": NOTE_MEASURES, "chord": ("ic", "entropy"), "beat": ("dre",)}
MEASURES: dict[str, tuple[str, ...]] = {**SHARED, **OF_EACH_LISTENER}


def _event_of(frame: frames.Frame) -> str | None:
    if isinstance(frame, frames.Sound):
        return "onset" if frame.velocity else None
    if isinstance(frame, frames.Note):
        return frame.voice
    return frame.type if frame.type in MEASURES else None


class Regressors:
    def __init__(self, rate: float, listeners: Sequence[str]) -> None:
        if not LOWEST_HZ <= rate <= HIGHEST_HZ:
            raise InputError(f"the rate must be from {LOWEST_HZ} to {HIGHEST_HZ:,} Hz, not {rate}")
        self._rate = rate
        self._names: list[str] = []
        self._first_column: dict[tuple[str | None, str], int] = {}
        for event in SHARED:
            self._add(None, event, event)
        for listener in listeners:
            for event in OF_EACH_LISTENER:
                self._add(listener, event, f"{listener}_{event}" if len(listeners) > 1 else event)
        self.header = ["piece", "time", *self._names]

    def _add(self, listener: str | None, event: str, name: str) -> None:
        self._first_column[listener, event] = len(self._names)
        self._names += [name, *(f"{name}_{measure}" for measure in MEASURES[event])]

    def rows(self, piece: str, said: Iterable[frames.Frame], seconds: float) -> Iterator[list]:
        """From time 0 to `seconds` or the last event. Each event is added to its nearest sample."""
        if seconds * self._rate > MAX_SAMPLES:
            raise InputError(f"{piece}: it would take more than {MAX_SAMPLES:,} samples; lower the rate")
        nothing = [0] * len(self._names)
        samples: dict[int, list[float]] = defaultdict(lambda: list(nothing))
        for frame in said:
            if event := _event_of(frame):
                # A change of chord is recognised some time after it begins.
                time = frame.since if isinstance(frame, frames.Chord) else frame.time
                sample = samples[math.floor(time * self._rate + 0.5)]
                values = [1, *(getattr(frame, measure) for measure in MEASURES[event])]
                for column, value in enumerate(
                    values, self._first_column[None if event in SHARED else frame.listener, event]
                ):
                    sample[column] += value
        for index in range(max([math.ceil(seconds * self._rate), *samples]) + 1):
            yield [piece, round(index / self._rate, 9), *samples.get(index, nothing)]
