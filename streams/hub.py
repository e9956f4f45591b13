"""Frames to any number of websocket subscribers. Each frame is encoded and framed once."""

import struct

from listener import frames
from streams.audience import Audience, Subscriber
from streams.history import Bookmark, History
from streams.latecomers import Latecomers

_SHORT, _MEDIUM, _LONG = struct.Struct("!BB").pack, struct.Struct("!BBH").pack, struct.Struct("!BBQ").pack
FINAL_TEXT = 0x81


def framed(data: bytes) -> bytes:
    """An unmasked text frame, as RFC 6455 section 5.2 lays it out."""
    size = len(data)
    if size < 126:
        return _SHORT(FINAL_TEXT, size) + data
    return (_MEDIUM(FINAL_TEXT, 126, size) if size < 65536 else _LONG(FINAL_TEXT, 127, size)) + data


class Hub:
    """Those who ask for history, as pages do, are an audience apart and come second. So no crowd of them slows a lamp."""

    def __init__(self) -> None:
        self.history = History()
        self._first, self._second = Audience(), Audience()
        self._latecomers = Latecomers(self.history, self._second)
        self._places: dict[Subscriber, Audience | Latecomers] = {}

    @property
    def subscribers(self) -> int:
        return len(self._places)

    @property
    def dropped_writes(self) -> int:
        return self._first.dropped_writes + self._second.dropped_writes

    def join(self, subscriber: Subscriber, greeting: list[bytes], bookmark: Bookmark | None = None) -> None:
        """With a `bookmark`, it reads the history from there before it goes on live."""
        subscriber.transport.write(b"".join(map(framed, greeting)))
        if bookmark:
            self._latecomers.join(subscriber, bookmark)
        else:
            self._first.join(subscriber)
        self._places[subscriber] = self._latecomers if bookmark else self._first

    def leave(self, subscriber: Subscriber) -> None:
        self._places.pop(subscriber).leave(subscriber)

    def tell(self, subscriber: Subscriber, data: bytes) -> None:
        subscriber.offer(framed(data))

    def dismiss(self) -> None:
        self._first.write()
        self._second.write()
        for subscriber in list(self._places):
            subscriber.transport.close()

    def queue(self, frame: frames.Frame, data: bytes) -> None:
        message = framed(data)
        self._first.queue(type(frame), message)
        if type(frame) is frames.Note or type(frame) is frames.Expect:
            self._first.hurry()  # Each leaves before the work that follows it.
        self._second.queue(type(frame), message)
        self.history.add(frame, message)

    def send(self) -> None:
        self._first.send()
        self._second.send()
