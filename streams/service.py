"""The live service: gives the listener its events and its clock, and passes its frames on."""

import asyncio
import importlib.metadata
import logging
import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from listener import events, frames
from listener.controls import Controls
from listener.errors import InputError
from listener.harmony.beats import KEYS
from listener.pipeline import Listener
from streams.decoding import Decoded
from streams.hub import Hub
from streams.limits import Allowance
from streams.logs import log
from streams.stalls import StallWatch
from streams.transposing import transposed

encode = msgspec.json.Encoder().encode
ERROR_FRAMES_PER_S, ERROR_FRAME_BURST = 20, 200
EVENTS_PER_S, EVENT_BURST = 5000, 50_000
MAX_STATUSES = 512
STUCK_AFTER_S = 2.0

Batch = list[tuple[frames.Frame, bytes]]


class Service:
    def __init__(self, listener: Listener, transpose: Mapping[Any, int] | None = None) -> None:
        self.listener, self.hub = listener, Hub()
        self.followers: list[Callable[[Batch], None]] = []
        """Called with the frames of each step, after subscribers have been sent them."""
        self.on_frame: list[Callable[[frames.Frame, bytes], None]] = []
        """Called with each frame as it is made, before the rest of its step."""
        self.on_event: list[Callable[[events.Event, float, str], None]] = []
        self.make_way: Callable[[events.Event, str], bool] | None = None
        """Called before an event is heard. It returns whether it has taken events of its own."""
        self.can_record = False
        self.own_senders: set[tuple] = set()
        """The addresses of our own OSC outputs."""
        self.counts = dict.fromkeys(("events", "frames", "refusals", "faults"), 0)
        self.stalls = StallWatch(self.now, self.report)
        self._transpose = transpose
        self._melody_part: tuple[int, int] | None = None
        self._statuses: dict[str, frames.Status] = {}
        self._errors = Allowance(ERROR_FRAMES_PER_S, ERROR_FRAME_BURST)
        # A websocket sender is slowed down instead, so nothing of its is lost.
        self._rations = {kind: Allowance(EVENTS_PER_S, EVENT_BURST) for kind in ("osc", "mqtt")}
        self._loop = asyncio.get_running_loop()
        self._version = importlib.metadata.version("music-listener")
        self._origin, self.zero = time.perf_counter(), time.time()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = math.inf
        self._broken = False
        self._controls_seen: Controls | None = None
        self._announced: frames.Controls | None = None
        self._run(listener.wake(0.0))

    def now(self) -> float:
        """The stream's clock, which the wall clock's changes do not move."""
        return int((time.perf_counter() - self._origin) * 1e6) / 1e6

    def take(self, decoded: Decoded, source: str) -> None:
        now = self.now()
        if self.stalls.is_stale(decoded, now):
            return
        try:
            event = self._admitted(decoded, source, now)
        except InputError as error:
            self.refuse(source, str(error))
            return
        if self.make_way and self.make_way(event, source):
            now = self.now()
        self._run(self.listener.respond(event, now))
        self.counts["events"] += 1
        for observer in self.on_event:
            observer(event, now, source)
        if type(event) is events.Learn:
            self.report("learning", True, "on" if self.listener.learning else "off")

    def _admitted(self, decoded: Decoded, source: str, now: float) -> events.Event:
        if source in self._rations and type(decoded) is not events.Leave and not self._rations[source].spend(now):
            raise InputError(f"more than {EVENTS_PER_S} events a second")
        if isinstance(decoded, InputError):
            raise decoded
        if type(decoded) is events.Record and decoded.on and not self.can_record:
            raise InputError("this service was started to store nothing, so it cannot record")
        return transposed(decoded, self._transpose.get(source.partition(" ")[0], 0)) if self._transpose else decoded

    def adjust(self, **changes: str | None) -> None:
        """For the parts of the controls that no event sets: `playing` and `recording_fault`."""
        self.listener.controls = msgspec.structs.replace(self.listener.controls, **changes)
        self._announce_controls()

    def controls_frame(self, time: float) -> frames.Controls:
        """The controls in force, numbered as they were last announced."""
        controls = self.listener.controls
        recording = self.can_record and controls.recording
        return frames.Controls(
            seq=self._announced.seq if self._announced else 0,
            time=time,
            at=time,
            key=None if controls.key is None else KEYS[controls.key],
            learning=self.listener.learning,
            melody_channel=controls.melody_channel,
            recording=recording and not controls.recording_fault,
            recording_fault=controls.recording_fault if recording else None,
            playing=controls.playing,
            title=controls.title,
        )

    def _announce_controls(self) -> None:
        self._controls_seen, last = self.listener.controls, self._announced
        if last is None or last != self.controls_frame(last.time):
            self._announced = self.controls_frame(self.now())
            self._announced.seq = self.listener.stamps.next(frames.Controls)
            self.publish([self._announced])

    def _report_melody(self) -> None:
        self._melody_part = self.listener.melody_part
        channel, part = self._melody_part or (None, 0)
        where = f"channel {channel}" + f", track {part + 1}" * bool(part) if channel else "no one channel"
        self.report("melody", True, f"taken from {where}", logged=False)

    def refuse(self, source: str, cause: str) -> None:
        now = self.now()
        self.counts["refusals"] += 1
        seq = self.listener.stamps.next(frames.Error)  # Counted even if unsent, so that a flood shows as a gap.
        if self._errors.spend(now):
            log.warning("%s refused: %s", source, cause)
            self.publish([frames.Error(seq=seq, time=now, at=now, source=source, cause=cause)])

    def report(self, source: str, ok: bool, cause: str, logged: bool = True) -> None:
        """Announce an input's or output's state, if that is news."""
        known = self._statuses.get(source)
        if known is None or (known.ok, known.cause) != (ok, cause):
            if known is None and len(self._statuses) >= MAX_STATUSES:
                del self._statuses[min(self._statuses.values(), key=lambda status: (status.ok, status.seq)).source]
            now, seq = self.now(), self.listener.stamps.next(frames.Status)
            self._statuses[source] = frames.Status(seq=seq, time=now, at=now, source=source, ok=ok, cause=cause)
            if logged:
                log.log(logging.INFO if ok else logging.WARNING, "%s: %s", source, cause)
            self.publish([self._statuses[source]])

    def fault(self) -> str | None:
        """Why the pipeline has stopped, if it has."""
        if self._broken:
            return "the listener failed and could not start a new piece"
        return (
            "the listener has not been woken on time" if self.now() > self.listener.deadline + STUCK_AFTER_S else None
        )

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
            piece_began=self.hub.history.piece_began,
        )

    def standing(self) -> list[frames.Frame]:
        """The frames that are still in force, for a subscriber who joins late."""
        return [*self.listener.expectations(), *filter(None, [self._announced])]

    def publish(self, said: Iterable[frames.Frame]) -> None:
        batch, hub = [], self.hub
        for frame in said:
            data = encode(frame)
            hub.queue(frame, data)
            for observer in self.on_frame:
                observer(frame, data)
            batch.append((frame, data))
        if batch:
            hub.send()
            self.counts["frames"] += len(batch)
            for follower in self.followers:
                follower(batch)

    def close(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _run(self, said: Iterable[frames.Frame]) -> None:
        try:
            self.publish(said)
        except Exception as error:  # A bug must not end the concert.
            self._recover(error)
        if self.listener.controls is not self._controls_seen:
            self._announce_controls()
        if self.listener.melody_part != self._melody_part:
            self._report_melody()
        # An alarm that is too early does no harm, so only an earlier deadline moves it.
        if self.listener.deadline < self._alarm_at and not self._broken:
            self.close()
            self._alarm_at = self.listener.deadline
            self._alarm = self._loop.call_later(max(self._alarm_at - self.now(), 0.001), self._wake)

    def _recover(self, error: Exception) -> None:
        self.counts["faults"] += 1
        log.error("the listener failed; starting a new piece", exc_info=error)
        try:
            self.publish(self.listener.recover(self.now()))
            self._broken = False
        except Exception:
            self._broken = True

    def _wake(self) -> None:
        self._alarm_at = math.inf
        self._run(self.listener.overdue(self.now()))
