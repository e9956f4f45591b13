"""One output's level, from 0 to 1, as it follows its signal or trigger."""

import asyncio
import math
import time
from collections.abc import Callable

from listener import frames
from listener.signals import SIGNALS, reading
from streams.config import Output

STEP_S = 0.025
SETTLED = 0.004
TIME_CONSTANTS = 3  # An attack or release is 95% done in its stated time.


class Envelope:
    def __init__(self, output: Output, listener: str, send: Callable[[float], None]) -> None:
        self._output, self._listener, self._send = output, listener, send
        self._low, self._high = output.range or (0.0, SIGNALS[output.signal].top if output.signal else 1.0)
        self._level = self._target = self._stepped_at = 0.0
        self._stepping: asyncio.TimerHandle | None = None
        self._holding: asyncio.TimerHandle | None = None

    def follow(self, frame: frames.Frame) -> None:
        output = self._output
        if output.signal is None:
            if type(frame) is frames.Trigger and frame.name == output.trigger:
                if self._holding:
                    self._holding.cancel()
                self._aim(1.0)
                self._holding = asyncio.get_running_loop().call_later(output.attack + output.hold, self._aim, 0.0)
        elif (value := reading(output.signal, frame, self._listener)) is not None:
            self._aim(min(max((value - self._low) / (self._high - self._low), 0.0), 1.0))
        elif self._target and type(frame) in (
            (frames.Note, frames.Reset) if output.signal == "silence" else (frames.Reset,)
        ):
            self._aim(0.0)

    def close(self) -> None:
        for timer in (self._stepping, self._holding):
            if timer:
                timer.cancel()
        if self._level:
            self._send(0.0)

    def _aim(self, target: float) -> None:
        self._target = target
        if self._stepping and self._seconds():
            return
        if self._stepping:
            self._stepping.cancel()
        self._stepped_at = time.perf_counter() - STEP_S
        self._step()

    def _seconds(self) -> float:
        return self._output.attack if self._target > self._level else self._output.release

    def _step(self) -> None:
        seconds, now = self._seconds(), time.perf_counter()
        left = (
            (self._level - self._target) * math.exp(-TIME_CONSTANTS * (now - self._stepped_at) / seconds)
            if seconds
            else 0.0
        )
        moving = abs(left) > SETTLED
        self._level, self._stepped_at = self._target + left * moving, now
        self._stepping = asyncio.get_running_loop().call_later(STEP_S, self._step) if moving else None
        self._send(self._level)
