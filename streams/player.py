"""Timed events, played in real time."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable

from listener.events import Chord, Event, Note, Panic, Reset
from streams.files.piece import Piece
from streams.files.timeline import timeline
from streams.service import Service
from streams.stalls import STALL_S

SOURCE = "player"

Music = Piece | AsyncIterable[tuple[float, Event]]
"""A piece, or the timeline of one that is being read elsewhere."""


async def _timeline_of(piece: Piece) -> AsyncIterator[tuple[float, Event]]:
    for timed in timeline(piece):
        yield timed


async def paced(music: Music, speed: float = 1.0) -> AsyncIterator[Event]:
    """Each event at its own time from the start, so that small delays do not add up. A long one is a pause."""
    start = time.perf_counter()
    async for due, event in _timeline_of(music) if isinstance(music, Piece) else music:
        await asyncio.sleep(max(start + due / speed - time.perf_counter(), 0))
        if (late := time.perf_counter() - start - due / speed) > STALL_S:
            start += late
        yield event


class Player:
    """Plays pieces into a service, and gives way as soon as anyone else plays."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._playing: asyncio.Task | None = None
        service.on_event.append(self._give_way)

    def play(self, programme: Iterable[tuple[str, Music]], pause: float = 0.0) -> None:
        self.close()
        self._playing = asyncio.create_task(self._perform(programme, pause))

    def close(self) -> None:
        if self._playing:
            self._playing.cancel()
        self._playing = None

    async def _perform(self, programme: Iterable[tuple[str, Music]], pause: float) -> None:
        for title, piece in programme:
            await asyncio.sleep(pause)
            self._service.take(Reset(), SOURCE)
            self._service.report(SOURCE, True, f"Playing {title}")
            async for event in paced(piece):
                self._service.take(event, SOURCE)
        self._playing = None
        self._service.take(Panic(), SOURCE)
        self._service.report(SOURCE, True, "Finished playing")

    def _give_way(self, event: Event, time: float, source: str) -> None:
        if self._playing and source != SOURCE and isinstance(event, Note | Chord | Reset | Panic):
            self.close()
            self._service.take(Reset(), SOURCE)
            self._service.report(SOURCE, True, "Stopped playing; it is your turn")
