"""Subscribers who are still reading the piece so far. However many there are, they share a millisecond at a time."""

import asyncio
import time
from collections import OrderedDict

from streams.audience import Audience, Subscriber
from streams.history import Bookmark, History

TURN_S = REST_S = 0.001
REST_WHEN_ALL_ARE_FULL_S = 0.01


class Latecomers:
    def __init__(self, history: History, audience: Audience) -> None:
        """Each joins `audience` at the instant when it has read everything, so no frame is missed or repeated."""
        self._history, self._audience = history, audience
        self._reading: OrderedDict[Subscriber, Bookmark] = OrderedDict()
        self._turn_due = False

    def join(self, subscriber: Subscriber, bookmark: Bookmark) -> None:
        self._reading[subscriber] = bookmark
        self._ask_for_turn(0)

    def leave(self, subscriber: Subscriber) -> None:
        if self._reading.pop(subscriber, None) is None:
            self._audience.leave(subscriber)

    def _ask_for_turn(self, rest: float) -> None:
        if self._reading and not self._turn_due:
            self._turn_due = True
            asyncio.get_running_loop().call_later(rest, self._take_turn)

    def _take_turn(self) -> None:
        self._turn_due = False
        end, passed_over = time.perf_counter() + TURN_S, 0
        while passed_over < len(self._reading) and time.perf_counter() < end:
            subscriber = next(iter(self._reading))
            self._reading.move_to_end(subscriber)
            passed_over = 0 if self._feed(subscriber) else passed_over + 1
        self._ask_for_turn(REST_S if passed_over < len(self._reading) else REST_WHEN_ALL_ARE_FULL_S)

    def _feed(self, subscriber: Subscriber) -> bool:
        """One block, if the last has left."""
        bookmark, transport = self._reading[subscriber], subscriber.transport
        if self._history.is_outrun(bookmark):
            transport.abort()
        if transport.is_closing():
            return False
        if transport.get_write_buffer_size():
            subscriber.note_stall()
            return False
        subscriber.offer(bookmark.read(subscriber.wanted))
        if bookmark.at_end:
            del self._reading[subscriber]
            self._audience.join(subscriber)
        return True
