"""What a websocket client may say: events and files if it has control, and only pings if it watches."""

import asyncio
import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode

from listener import frames
from listener.errors import InputError
from listener.events import Note
from streams import decoding
from streams.files import check_length
from streams.files.smf import read_midi
from streams.hub import Subscriber
from streams.limits import Allowance
from streams.midi_bytes import MidiParser
from streams.web.backend import Backend

if TYPE_CHECKING:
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


class Stage:
    """Where clients with control play."""

    def __init__(self, service: "Service") -> None:
        from streams.player import Player  # A relay has no use for the listener, or for the time that it takes to load.

        self._service, self.player = service, Player(service)

    async def listen_to(self, connection: ServerConnection, answer: Reply) -> None:
        midi = MidiParser()
        held: dict[tuple[int, int, int], Note] = {}
        try:
            async for message in connection:
                if _is_ping(message):
                    answer(None)
                elif message[:4] == b"MThd":
                    await self._play(message)  # type: ignore[arg-type]
                else:
                    for decoded in decoding.from_message(message, midi):
                        self._service.take(decoded, SOURCE)
                        _keep_track(decoded, held)
                        await asyncio.sleep(0)  # Other inputs get their turn, and a flood backs up to its sender.
                await asyncio.sleep(0)
        finally:
            for note in held.values():
                self._service.take(msgspec.structs.replace(note, velocity=0), SOURCE)

    async def _play(self, data: bytes) -> None:
        try:
            piece = await asyncio.to_thread(read_midi, "a dropped file", data)
            check_length(piece)
        except InputError as error:
            self._service.refuse(SOURCE, f"the dropped file: {error}")
        else:
            self.player.play([(piece.name, piece)])


def _keep_track(decoded: decoding.Decoded, held: dict[tuple[int, int, int], Note]) -> None:
    """A client that promised releases and then vanishes must leave no key down."""
    if type(decoded) is Note:
        key = decoded.pitch, decoded.channel, decoded.part
        if not decoded.velocity:
            held.pop(key, None)
        elif decoded.releases and len(held) < 256:
            held[key] = decoded
