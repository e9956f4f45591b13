"""One input's way into the service: it waits its turn, plays under its own name, and lets go when it leaves."""

import asyncio
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from listener.errors import InputError
from listener.events import Leave, Owned
from streams.decoding import MAX_SENDERS, Decoded, Decoder

if TYPE_CHECKING:
    from streams.service import Service

MAX_BACKLOG_BYTES = 4 << 20
BYTES_PER_OFFER = 256
"""What it costs to keep even an empty message waiting."""

Steps = Iterable[Decoded | None]
"""None is a step of work that gave no event."""
_FINISHED: Any = object()


class Inlet:
    """Takes one step in each turn of the loop, so that however much an input sends, the others wait for one event."""

    def __init__(self, service: "Service", source: str, name: str | None = None) -> None:
        """`source` is what frames call it. `name` tells it from other inputs of that source."""
        self._service, self._source, self._name = service, source, name or source
        self._loop = asyncio.get_running_loop()
        self._decoder = Decoder()
        self._backlog: deque[tuple[Steps, int]] = deque()
        self._steps: Iterator[Decoded | None] = iter(())
        self._bytes = 0
        self._senders: set[str] = set()
        self.idle = asyncio.Event()
        self.idle.set()

    def offer(self, steps: Steps, size: int = 0) -> None:
        """With nothing ahead of it, the first step is taken at once. `size` is the bytes that the steps hold on to."""
        if self._bytes + size > MAX_BACKLOG_BYTES:
            self._service.refuse(self._source, "messages come faster than they can be heard, so some were dropped")
        else:
            self._queue(steps, size + BYTES_PER_OFFER)

    def offer_message(self, data: bytes | str) -> None:
        self.offer(self._decoder.message(data), len(data))

    def leave(self) -> None:
        """Once what it has sent is heard. It may come back, and then starts afresh."""
        self._decoder = Decoder()
        self._queue(self._leaving(), 0)

    def _leaving(self) -> Iterator[Leave]:
        for sender in sorted(self._senders):
            yield Leave(sender=sender)

    def _queue(self, steps: Steps, size: int) -> None:
        self._backlog.append((steps, size))
        self._bytes += size
        if self.idle.is_set():
            self.idle.clear()
            self._take_turn()

    def _take_turn(self) -> None:
        try:
            step = self._next_step()
            if step is _FINISHED:
                self.idle.set()
            elif step is not None:
                self._service.take(self._signed(step), self._source)
        finally:  # A fault in one step must not strand the rest.
            if not self.idle.is_set():
                self._loop.call_soon(self._take_turn)

    def _next_step(self) -> Decoded | None:
        step = next(self._steps, _FINISHED)
        if step is not _FINISHED or not self._backlog:
            return step
        steps, size = self._backlog.popleft()
        self._steps, self._bytes = iter(steps), self._bytes - size
        return next(self._steps, None)

    def _signed(self, step: Decoded) -> Decoded:
        """An input may name senders of its own, such as the keyboards of one page, but never another input's."""
        if not isinstance(step, Owned):
            return step
        if type(step) is Leave:
            self._senders.discard(step.sender)
        elif step.sender not in self._senders:
            if len(self._senders) >= MAX_SENDERS:
                return InputError(f"one input may name at most {MAX_SENDERS} senders")
            self._senders.add(step.sender)
        step.sender = f"{self._name}/{step.sender}" if step.sender else self._name
        return step
