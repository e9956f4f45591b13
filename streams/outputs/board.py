"""Gives each frame to the faders that follow it, and moves them all on one timer."""

import asyncio
import functools
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from listener import frames
from listener.signals import SIGNALS, Name, reading
from listener.triggers import chosen_listener
from streams.outputs.envelope import STEP_S
from streams.outputs.fader import Fader
from streams.outputs.metronome import Metronome

Source = tuple[Name, str]
"""A signal, and whose it is."""


class Board:
    def __init__(self, listeners: Sequence[str]) -> None:
        self._listeners = listeners
        self._by_frame: dict[type, dict[Source, list[Fader]]] = {}
        self._by_trigger: dict[str | None, list[Fader]] = {}
        self._ended_by: dict[type, list[Fader]] = {}
        self._latest: dict[tuple[type, str | None, str | None], frames.Frame] = {}
        self._metronomes: dict[Source, Metronome] = {}
        self._moving: dict[Fader, None] = {}
        self._timer: asyncio.TimerHandle | None = None

    def patch(self, faders: Sequence[Fader]) -> None:
        """These in place of those before."""
        self._by_frame, self._by_trigger = defaultdict(dict), defaultdict(list)
        self._ended_by = {
            frames.Reset: [fader for fader in faders if fader.output.signal],
            frames.Note: [fader for fader in faders if fader.output.signal == "silence"],
        }
        for fader in faders:
            if signal := fader.output.signal:
                source = signal, chosen_listener(fader.output.listener, self._listeners)
                self._by_frame[SIGNALS[signal].frame].setdefault(source, []).append(fader)
            else:
                self._by_trigger[fader.output.trigger].append(fader)
        self._moving = dict.fromkeys(fader for fader in faders if not fader.envelope.at_rest)

    def bring_up_to_date(self, fader: Fader) -> None:
        signal, listener = fader.output.signal, chosen_listener(fader.output.listener, self._listeners)
        if signal and SIGNALS[signal].course == "lasting":
            for frame in self._latest.values():
                if (value := reading(signal, frame, listener)) is not None:
                    fader.take_up(value)

    def follow(self, frame: frames.Frame) -> None:
        kind, now = type(frame), time.perf_counter()
        self._remember(frame)
        for fader in self._ended_by.get(kind, ()):
            fader.rest(now)
            self._keep_moving(fader)
        if type(frame) is frames.Trigger:
            self._give(1.0, self._by_trigger.get(frame.name, ()), now)
        for source in self._by_frame.get(kind, ()):
            if SIGNALS[source[0]].course != "pulse":
                self._read(source, frame)
            elif type(frame) is frames.Beat and frame.listener == source[1]:
                self._metronome(source).hear(frame)

    def _read(self, source: Source, frame: frames.Frame) -> bool:
        signal, listener = source
        value = reading(signal, frame, listener)
        if value is not None:
            self._give(value, self._by_frame[type(frame)].get(source, ()), time.perf_counter())
        return value is not None

    def _metronome(self, source: Source) -> Metronome:
        if source not in self._metronomes:
            self._metronomes[source] = Metronome(functools.partial(self._read, source))
        return self._metronomes[source]

    def _remember(self, frame: frames.Frame) -> None:
        if type(frame) is frames.Reset:
            self._latest.clear()
            for metronome in self._metronomes.values():
                metronome.stop()
        elif type(frame) is not frames.Silence:  # The next note ends it.
            self._latest[type(frame), frame.listener, getattr(frame, "voice", None)] = frame

    def _give(self, value: float, faders: Iterable[Fader], now: float) -> None:
        for fader in faders:
            fader.follow(value, now)
            self._keep_moving(fader)

    def _keep_moving(self, fader: Fader) -> None:
        if not fader.envelope.at_rest:
            self._moving[fader] = None
            self._timer = self._timer or asyncio.get_running_loop().call_later(STEP_S, self._step)

    def _step(self) -> None:
        moving, self._moving, self._timer = self._moving, {}, None
        now = time.perf_counter()
        for fader in moving:
            fader.step(now)
            self._keep_moving(fader)
