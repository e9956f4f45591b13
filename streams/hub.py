"""Frames to any number of websocket subscribers.

Each frame is encoded and framed once, and the frames of one step share one write. `websockets.broadcast` does neither,
and it buffers without limit for a subscriber that has stopped reading.
"""

import asyncio
import struct
import time
from dataclasses import dataclass
from typing import Any

from websockets.protocol import OPEN

MAX_BACKLOG_BYTES = 1 << 20
STALLED_AFTER_S = 10.0
HURRIED_SUBSCRIBERS = 8
PAUSE_PER_SUBSCRIBER_S = 100e-6
LONGEST_PAUSE_S = 0.03
_SHORT, _MEDIUM, _LONG = struct.Struct("!BB").pack, struct.Struct("!BBH").pack, struct.Struct("!BBQ").pack
FINAL_TEXT = 0x81

Filter = frozenset[type]


def framed(data: bytes) -> bytes:
    """An unmasked text frame, as RFC 6455 section 5.2 lays it out."""
    size = len(data)
    if size < 126:
        return _SHORT(FINAL_TEXT, size) + data
    return (_MEDIUM(FINAL_TEXT, 126, size) if size < 65536 else _LONG(FINAL_TEXT, 127, size)) + data


@dataclass(slots=True, eq=False)
class Subscriber:
    transport: Any
    protocol: Any
    wanted: Filter
    stalled_since: float | None = None


class Hub:
    def __init__(self) -> None:
        self._groups: dict[Filter, list[Subscriber]] = {}
        self._queued: list[tuple[type, bytes]] = []
        self._pause: asyncio.TimerHandle | None = None
        self.subscribers = self.dropped_writes = 0

    def join(self, subscriber: Subscriber, greeting: list[bytes]) -> None:
        self._write()  # What is queued is older than the greeting.
        subscriber.transport.write(b"".join(map(framed, greeting)))
        self._groups.setdefault(subscriber.wanted, []).append(subscriber)
        self.subscribers += 1

    def leave(self, subscriber: Subscriber) -> None:
        self._groups[subscriber.wanted].remove(subscriber)
        if not self._groups[subscriber.wanted]:
            del self._groups[subscriber.wanted]
        self.subscribers -= 1

    def tell(self, subscriber: Subscriber, data: bytes) -> None:
        self._write_to([subscriber], framed(data))

    def dismiss(self) -> None:
        self._write()
        for subscriber in [subscriber for group in self._groups.values() for subscriber in group]:
            subscriber.transport.close()

    def queue(self, kind: type, data: bytes) -> None:
        if self.subscribers:
            self._queued.append((kind, framed(data)))

    def hurry(self) -> None:
        """Write now, unless there are so many subscribers that a second write to each would cost more than it gains."""
        if self.subscribers <= HURRIED_SUBSCRIBERS:
            self._write()

    def send(self) -> None:
        """Write now. With a large audience, frames that follow closely wait a moment and go together."""
        if self._pause is None and self._queued:
            self._write()
            if self.subscribers > HURRIED_SUBSCRIBERS:
                pause = min(self.subscribers * PAUSE_PER_SUBSCRIBER_S, LONGEST_PAUSE_S)
                self._pause = asyncio.get_running_loop().call_later(pause, self._resume)

    def _resume(self) -> None:
        self._pause = None
        self.send()

    def _write(self) -> None:
        queued, self._queued = self._queued, []
        for wanted, group in self._groups.items():
            if data := b"".join([frame for kind, frame in queued if kind in wanted]):
                self._write_to(group, data)

    def _write_to(self, group: list[Subscriber], data: bytes) -> None:
        for subscriber in group:
            transport = subscriber.transport
            if subscriber.protocol.state is not OPEN or transport.is_closing():
                continue
            if transport.get_write_buffer_size() < MAX_BACKLOG_BYTES:
                transport.write(data)
                subscriber.stalled_since = None
            else:
                self._skip(subscriber)

    def _skip(self, subscriber: Subscriber) -> None:
        self.dropped_writes += 1
        if subscriber.stalled_since is None:
            subscriber.stalled_since = time.monotonic()
        elif time.monotonic() - subscriber.stalled_since > STALLED_AFTER_S:
            subscriber.transport.abort()
