"""Timed events, played in real time."""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable

from listener import frames
from listener.events import Chord, Event, Key, Note, Panic, Reset, Stop, Title
from streams.files.piece import Piece
from streams.files.timeline import timeline
from streams.service import Batch, Service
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
        self._task: asyncio.Task | None = None
        self._owns_piece = False
        """From a file's first note until the next piece, which may be some seconds after its last."""
        self._title: str | None = None
        self._guests: dict[str, str] = {}
        """The files that clients are playing themselves. They give way only to `Stop`, which they learn of from `controls`."""
        service.make_way = self._make_way
        service.followers.append(self._note_new_piece)

    def play(self, programme: Iterable[tuple[str, Music]], pause: float = 0.0) -> None:
        """A title that the operator has given to the coming piece stands in place of the programme's."""
        self.close()
        self._task = asyncio.create_task(self._perform(programme, pause))

    def show_guest(self, client: str, title: str | None) -> None:
        if title:
            self._guests[client] = title
        elif not self._guests.pop(client, None):
            return
        self._show()

    def close(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _perform(self, programme: Iterable[tuple[str, Music]], pause: float) -> None:
        for title, music in programme:
            await asyncio.sleep(pause)
            await self._play_one(Title.shortened(title), music)
        self._service.take(Panic(), SOURCE)
        self._task = None
        self._announce(None, "Finished playing")

    async def _play_one(self, title: Title, music: Music) -> None:
        service = self._service
        service.take(Reset(), SOURCE)
        title = Title(service.listener.controls.title or title.name)
        self._announce(title.name, f"Playing {title.name}")
        async for event in paced(music):
            # Not before: a file that is stopped sooner would leave its title to the next piece.
            if not self._owns_piece and _is_playing(event):
                service.take(Title(service.listener.controls.title or title.name), SOURCE)
                self._owns_piece = True
            service.take(event, SOURCE)

    def _announce(self, playing: str | None, cause: str) -> None:
        self._title = playing
        self._show()
        self._service.report(SOURCE, True, cause)

    def _show(self) -> None:
        self._service.adjust(playing=self._title or next(reversed(self._guests.values()), None))

    def _note_new_piece(self, batch: Batch) -> None:
        if self._owns_piece and any(type(frame) is frames.Reset for frame, _ in batch):
            self._owns_piece = False

    def _make_way(self, event: Event, source: str) -> bool:
        """Ends the file's piece before the event is heard, so that a note opens its player's own."""
        if type(event) is Stop and self._guests:
            self._guests.clear()
            self._show()
        if source == SOURCE or not self._ends_piece(event):
            return False
        if self._task:
            self.close()
            self._announce(None, "Stopped playing; it is your turn")
        if not isinstance(event, Reset):
            self._service.take(Reset(), SOURCE)
        return True

    def _ends_piece(self, event: Event) -> bool:
        if self._task:
            return _is_playing(event) or isinstance(event, Stop | Panic | Reset)
        # The file is over, so a key can only be meant for what comes next.
        return self._owns_piece and (_is_playing(event) or isinstance(event, Key))


def _is_playing(event: Event) -> bool:
    return bool(event.velocity) if type(event) is Note else type(event) is Chord and bool(event.pitches)
