"""The live service: gives the listener its events and its clock, and passes its frames on."""

import asyncio
import importlib.metadata
import logging
import math
import time
from collections.abc import Callable, Iterable

import msgspec

from listener import events, frames
from listener.errors import InputError
from listener.pipeline import Listener
from streams.decoding import Decoded
from streams.limits import Allowance
from streams.web.hub import Hub

log = logging.getLogger("listener")
encode = msgspec.json.Encoder().encode
ERROR_FRAMES_PER_S, ERROR_FRAME_BURST = 20, 200

Batch = list[tuple[frames.Frame, bytes]]


class Service:
    def __init__(self, listener: Listener) -> None:
        self.listener, self.hub = listener, Hub()
        self.followers: list[Callable[[Batch], None]] = []
        """Called with the frames of each step, after subscribers have been sent them."""
        self.on_event: list[Callable[[events.Event, float, str], None]] = []
        self._statuses: dict[str, frames.Status] = {}
        self._errors = Allowance(ERROR_FRAMES_PER_S, ERROR_FRAME_BURST)
        self._loop = asyncio.get_running_loop()
        self._version = importlib.metadata.version("music-listener")
        self._origin, self.zero = time.perf_counter(), time.time()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = math.inf
        self._run(listener.wake(0.0))

    def now(self) -> float:
        """The stream's clock, which the wall clock's changes do not move."""
        return int((time.perf_counter() - self._origin) * 1e6) / 1e6

    def take(self, decoded: Decoded, source: str) -> None:
        if isinstance(decoded, InputError):
            self.refuse(source, str(decoded))
            return
        now = self.now()
        self._run(self.listener.respond(decoded, now))
        for observer in self.on_event:
            observer(decoded, now, source)

    def refuse(self, source: str, cause: str) -> None:
        now = self.now()
        seq = self.listener.stamps.next(frames.Error)  # Counted even if unsent, so that a flood shows as a gap.
        if self._errors.spend(now):
            log.warning("%s refused: %s", source, cause)
            self.publish([frames.Error(seq=seq, time=now, at=now, source=source, cause=cause)])

    def report(self, source: str, ok: bool, cause: str) -> None:
        """Announce an input's or output's state, if that is news."""
        known = self._statuses.get(source)
        if known is None or (known.ok, known.cause) != (ok, cause):
            now, seq = self.now(), self.listener.stamps.next(frames.Status)
            self._statuses[source] = frames.Status(seq=seq, time=now, at=now, source=source, ok=ok, cause=cause)
            log.log(logging.INFO if ok else logging.WARNING, "%s: %s", source, cause)
            self.publish([self._statuses[source]])

    def hello(self, control: bool) -> frames.Hello:
        now = self.now()
        return frames.Hello(
            seq=0,
            time=now,
            at=now,
            protocol=frames.PROTOCOL,
            version=self._version,
            zero=self.zero,
            listeners=[model.name for model in self.listener.models],
            models={model.name: model.card for model in self.listener.models},
            settings=msgspec.to_builtins(self.listener.settings),
            control=control,
            statuses=list(self._statuses.values()),
        )

    def standing(self) -> list[frames.Expect]:
        return self.listener.expectations()

    def publish(self, said: Iterable[frames.Frame]) -> None:
        batch, hub = [], self.hub
        for frame in said:
            data = encode(frame)
            hub.queue(type(frame), data)
            if type(frame) is frames.Note:
                hub.hurry()  # The answer leaves before the listener has learnt from it.
            batch.append((frame, data))
        if batch:
            hub.send()
            for follower in self.followers:
                follower(batch)

    def close(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _run(self, said: Iterable[frames.Frame]) -> None:
        self.publish(said)
        # An alarm that is too early does no harm, so only an earlier deadline moves it.
        if self.listener.deadline < self._alarm_at:
            self.close()
            self._alarm_at = self.listener.deadline
            self._alarm = self._loop.call_later(max(self._alarm_at - self.now(), 0.001), self._wake)

    def _wake(self) -> None:
        self._alarm_at = math.inf
        self._run(self.listener.wake(self.now()))
