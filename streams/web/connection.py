"""Keeps one socket from taking the loop, the memory or the room of the others."""

import asyncio

from websockets.asyncio.server import ServerConnection

from streams.hub import MAX_BACKLOG_BYTES

BYTES_PER_TURN = 2048
MAX_UNSENT_BYTES = 4 * MAX_BACKLOG_BYTES


class FairConnection(ServerConnection):
    """The library parses all that one read brings, which can be 40,000 frames. This gives it a little in each turn."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._unparsed = bytearray()
        self._queue_full = self._turn_due = False
        self.recv_messages.pause, self.recv_messages.resume = self._hold_back, self._go_on

    def connection_lost(self, exc: Exception | None) -> None:
        self._unparsed.clear()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unparsed += data
        if not self._turn_due:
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
            self.loop.call_soon(self._take_turn)

    def _hold_back(self) -> None:
        self._queue_full = True

    def _go_on(self) -> None:
        self._queue_full = False
        self._ask_for_turn()


def at_most(limit: int) -> type[ServerConnection]:
    """A socket counts from the moment it is accepted, whether or not it ever asks for anything."""
    opened: set[ServerConnection] = set()

    class Counted(FairConnection):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            opened.add(self)
            if len(opened) > limit:
                self.transport.abort()

        def connection_lost(self, exc: Exception | None) -> None:
            opened.discard(self)
            super().connection_lost(exc)

    return Counted
