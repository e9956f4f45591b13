"""What a websocket client may say: events and files if it has control, and only pings if it watches."""

import asyncio
import itertools
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode

from listener import frames
from listener.errors import InputError
from streams import dropped_file
from streams.audience import Subscriber
from streams.inlet import Inlet
from streams.limits import Allowance
from streams.web.backend import Backend
from streams.web.desk import Desk, Request

if TYPE_CHECKING:
    from streams.audio.notes import MakeTranscriber
    from streams.service import Service

MAX_FILE_BYTES = 1 << 20
WATCHER_BYTES, WATCHER_MESSAGES_PER_S, WATCHER_BURST = 4096, 5, 50
PING = re.compile(r'\s*\{\s*"type"\s*:\s*"ping"\s*\}\s*')
SOURCE = "websocket"

Reply = Callable[[str | None], None]


def reply(backend: Backend, subscriber: Subscriber, refusal: str | None) -> None:
    """A pong or a refusal, to this client alone. These are outside the numbered streams."""
    now = backend.now()
    frame = (
        frames.Error(seq=0, time=now, at=now, source=SOURCE, cause=refusal)
        if refusal
        else frames.Pong(seq=0, time=now, at=now)
    )
    backend.hub.tell(subscriber, msgspec.json.encode(frame))


def _is_ping(message: str | bytes) -> bool:
    return isinstance(message, str) and PING.fullmatch(message) is not None


async def watch(connection: ServerConnection, answer: Reply) -> None:
    connection.protocol.max_message_size = WATCHER_BYTES
    allowance = Allowance(WATCHER_MESSAGES_PER_S, WATCHER_BURST)
    async for message in connection:
        if not allowance.spend(time.monotonic()):
            await connection.close(CloseCode.POLICY_VIOLATION, f"more than {WATCHER_MESSAGES_PER_S} messages a second")
            return
        answer(
            None
            if _is_ping(message)
            else "this connection can only watch: playing needs the service itself, and its token"
        )


class Play(Request):
    """A MIDI file, which is answered once it has been read."""

    file: bytes
    title: str = dropped_file.TITLE


class Stage:
    """Where clients with control play."""

    def __init__(self, service: "Service", transcriber: "MakeTranscriber | None" = None) -> None:
        # A relay has no use for the listener, or for the time that it takes to load.
        from streams.player import Player
        from streams.web.microphone import Microphone

        self._service, self.player = service, Player(service)
        self.microphone = Microphone(service, transcriber)
        self._numbers = itertools.count(1)
        self._reading_file = asyncio.Lock()
        self.desk = Desk()
        self.desk.offer(Play, self._play)

    async def listen_to(self, connection: ServerConnection, answer: Reply, playing: str | None) -> None:
        name = f"{SOURCE} {next(self._numbers)}"
        inlet = Inlet(self._service, SOURCE, name)
        self.player.show_guest(name, playing)
        try:
            async for message in connection:
                if _is_ping(message):
                    answer(None)
                    await asyncio.sleep(0)
                elif isinstance(message, bytes) and message.startswith(b"MThd"):
                    await self._play_unannounced(message)
                else:
                    inlet.offer_message(message)
                    await inlet.idle.wait()  # So a flood backs up to its sender, and nothing is lost.
        finally:
            inlet.leave()
            self.player.show_guest(name, None)

    async def _play(self, request: Play) -> None:
        if len(request.file) > MAX_FILE_BYTES:
            raise InputError(f"a file may have at most {MAX_FILE_BYTES >> 20} MB")
        async with self._reading_file:
            self.player.play([(request.title, await dropped_file.read(request.file))])

    async def _play_unannounced(self, data: bytes) -> None:
        try:
            await self._play(Play(data))
        except InputError as error:
            self._service.refuse(SOURCE, f"the dropped file: {error}")
