"""Subscribers who are written to together.

The frames of one step share one write. `websockets.broadcast` does not do that, and it buffers without limit for a
subscriber that has stopped reading.
"""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from websockets.protocol import OPEN

from streams.history import Filter

MAX_BACKLOG_BYTES = 1 << 20
STALLED_AFTER_S = 10.0
HURRIED_SUBSCRIBERS = 8
PAUSE_PER_SUBSCRIBER_S = 50e-6
LONGEST_PAUSE_S = 0.03


@dataclass(slots=True, eq=False)
class Subscriber:
    transport: Any
    protocol: Any
    wanted: Filter
    stalled_since: float | None = None

    def offer(self, data: bytes) -> bool:
        """False if it is too far behind to be given more."""
        transport = self.transport
        if self.protocol.state is not OPEN or transport.is_closing():
            return True
        if transport.get_write_buffer_size() >= MAX_BACKLOG_BYTES:
            self.note_stall()
            return False
        transport.write(data)
        self.stalled_since = None
        return True

    def note_stall(self) -> None:
        if self.stalled_since is None:
            self.stalled_since = time.monotonic()
        elif time.monotonic() - self.stalled_since > STALLED_AFTER_S:
            self.transport.abort()


class Audience:
    def __init__(self) -> None:
        self._groups: dict[Filter, list[Subscriber]] = {}
        self._queued: list[tuple[type, bytes]] = []
        self._pause: asyncio.TimerHandle | None = None
        self.size = self.dropped_writes = 0

    def join(self, subscriber: Subscriber) -> None:
        self.write()  # What is queued is older than what the newcomer has been told.
        self._groups.setdefault(subscriber.wanted, []).append(subscriber)
        self.size += 1

    def leave(self, subscriber: Subscriber) -> None:
        self._groups[subscriber.wanted].remove(subscriber)
        if not self._groups[subscriber.wanted]:
            del self._groups[subscriber.wanted]
        self.size -= 1

    def queue(self, kind: type, message: bytes) -> None:
        if self.size:
            self._queued.append((kind, message))

    def hurry(self) -> None:
        """Write now, unless there are so many subscribers that a second write to each would cost more than it gains."""
        if self._queued and self.size <= HURRIED_SUBSCRIBERS:
            self.write()

    def send(self) -> None:
        """Write now. With a large audience, frames that follow closely wait a moment and go together."""
        if self._pause is None and self._queued:
            self.write()
            if self.size > HURRIED_SUBSCRIBERS:
                pause = min(self.size * PAUSE_PER_SUBSCRIBER_S, LONGEST_PAUSE_S)
                self._pause = asyncio.get_running_loop().call_later(pause, self._resume)

    def _resume(self) -> None:
        self._pause = None
        self.send()

    def write(self) -> None:
        queued, self._queued = self._queued, []
        for wanted, group in self._groups.items():
            if data := b"".join([message for kind, message in queued if kind in wanted]):
                for subscriber in group:
                    if not subscriber.offer(data):
                        self.dropped_writes += 1
