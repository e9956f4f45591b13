"""Keeps one socket from taking the loop, the memory or the room of the others."""

import asyncio
from collections import deque
from collections.abc import Callable

from websockets.asyncio.server import ServerConnection

from streams.audience import MAX_BACKLOG_BYTES

BYTES_PER_TURN = 1024
MAX_UNSENT_BYTES = 4 * MAX_BACKLOG_BYTES


class Turnstile:
    """Runs one step in each turn of the loop, however many are waiting."""

    def __init__(self) -> None:
        self._waiting: deque[Callable[[], None]] = deque()

    def queue(self, step: Callable[[], None]) -> None:
        if not self._waiting:
            asyncio.get_running_loop().call_soon(self._turn)
        self._waiting.append(step)

    def _turn(self) -> None:
        step = self._waiting.popleft()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._turn)
        step()


class FairConnection(ServerConnection):
    """The library parses all that one read brings, which can be 40,000 frames. This gives it a little in each turn."""

    turnstile: Turnstile
    """Shared by a site's connections until their requests have been read, since a crowd's can all come at once."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._unparsed = bytearray()
        self._queue_full = self._turn_due = False
        self.recv_messages.pause, self.recv_messages.resume = self._hold_back, self._go_on

    def connection_lost(self, exc: Exception | None) -> None:
        self._unparsed.clear()
        super().connection_lost(exc)
        # With no cycle left it is freed at once, and not in one long collection with a thousand others.
        self.recv_messages.pause = self.recv_messages.resume = lambda: None
        self.protocol.parser.close()

    def data_received(self, data: bytes) -> None:
        self._unparsed += data
        if self.request is None:
            self.transport.pause_reading()
            self._ask_for_turn()
        elif not self._turn_due:
            self._take_turn()

    def _take_turn(self) -> None:
        self._turn_due = False
        if self._unparsed and not self._queue_full:
            part = bytes(self._unparsed[:BYTES_PER_TURN])
            del self._unparsed[:BYTES_PER_TURN]
            super().data_received(part)
        if self.transport.is_closing():
            return
        if self.transport.get_write_buffer_size() > MAX_UNSENT_BYTES:  # Every ping is answered, read or not.
            self.transport.abort()
        elif self._unparsed:
            self.transport.pause_reading()
            self._ask_for_turn()
        else:
            self.transport.resume_reading()

    def _ask_for_turn(self) -> None:
        if not (self._turn_due or self._queue_full):
            self._turn_due = True
            (self.turnstile.queue if self.request is None else self.loop.call_soon)(self._take_turn)

    def _hold_back(self) -> None:
        self._queue_full = True

    def _go_on(self) -> None:
        self._queue_full = False
        self._ask_for_turn()


def at_most(limit: int) -> type[ServerConnection]:
    """A socket counts from the moment it is accepted, whether or not it ever asks for anything."""
    opened: set[ServerConnection] = set()

    class Counted(FairConnection):
        turnstile = Turnstile()

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            opened.add(self)
            if len(opened) > limit:
                self.transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            opened.discard(self)
            super().connection_lost(exc)

    return Counted
