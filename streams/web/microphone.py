"""Sound from a page, on a websocket of its own.

The address gives `rate` and `instrument`. The service says {"result": "ready"}, and then takes binary messages of mono
16-bit samples as they are recorded. If it ends the connection, its last message is {"error": "why"}.
"""

import asyncio
import time
from typing import TYPE_CHECKING, Annotated
from urllib.parse import parse_qsl

import msgspec
from websockets.asyncio.server import ServerConnection

from listener.errors import InputError
from listener.settings import USUAL_INSTRUMENT, Instrument
from streams.audio.inputs import AudioInput, Worker, job_for
from streams.audio.reports import BYTES_PER_SAMPLE, Job
from streams.limits import Allowance

if TYPE_CHECKING:
    from streams.audio.notes import MakeTranscriber
    from streams.service import Service

SOURCE = "microphone"
MAX_MESSAGE_BYTES = 1 << 16
FASTEST, BURST_S, LEAST_MESSAGE_S = 1.05, 10.0, 0.002
"""Sound may come a little faster than real time, as clocks differ, and in a burst after a network's hiccup."""


class _Wishes(msgspec.Struct):
    rate: Annotated[int, msgspec.Meta(ge=8000, le=192_000)]
    instrument: Instrument | None = None


class Microphone:
    """One page's at a time: two in a room would double every note."""

    def __init__(self, service: "Service", transcriber: "MakeTranscriber | None") -> None:
        self._service, self._transcriber = service, transcriber
        self._in_use = False

    async def attend(self, connection: ServerConnection) -> None:
        connection.protocol.max_message_size = MAX_MESSAGE_BYTES
        try:
            await self._listen(connection, self._job(connection))
        except InputError as error:
            await connection.send(msgspec.json.encode({"error": str(error)}), text=True)

    def _job(self, connection: ServerConnection) -> Job:
        assert connection.request
        if self._transcriber is None:
            raise InputError("this service does not listen to sound")
        if self._in_use:
            raise InputError("another page's microphone is on")
        try:
            wishes = msgspec.convert(dict(parse_qsl(connection.request.path.partition("?")[2])), _Wishes, strict=False)
        except msgspec.ValidationError:
            raise InputError("give a rate from 8000 to 192000, and an instrument: piano, solo or voice") from None
        instrument = wishes.instrument or self._service.listener.settings.instrument or USUAL_INSTRUMENT
        return job_for(self._transcriber, instrument, rate=wishes.rate)

    async def _listen(self, connection: ServerConnection, job: Job) -> None:
        ready, self._in_use = asyncio.Event(), True
        heard = AudioInput(self._service, SOURCE, ready.set)
        with Worker(job) as worker:
            following = asyncio.create_task(heard.follow(worker))
            feeding = asyncio.create_task(_feed(worker, connection, ready))
            leaving = asyncio.create_task(connection.wait_closed())
            try:
                done, _ = await asyncio.wait([following, feeding, leaving], return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in (following, feeding, leaving):
                    task.cancel()
                self._in_use = False
                heard.tell(True, "off")
        for task in done:
            task.result()
        if following in done:
            raise InputError(heard.fault or "no sound is coming")


async def _feed(worker: Worker, connection: ServerConnection, ready: asyncio.Event) -> None:
    await ready.wait()
    await connection.send('{"result":"ready"}')
    allowance = Allowance(FASTEST, BURST_S)
    async for message in connection:
        if isinstance(message, str) or len(message) % BYTES_PER_SAMPLE:
            raise InputError("each message must be whole 16-bit samples")
        if not allowance.spend(
            time.monotonic(), max(len(message) / BYTES_PER_SAMPLE / worker.job.rate, LEAST_MESSAGE_S)
        ):
            raise InputError("sound is coming faster than it can have been played; for a file, use `listener play`")
        await worker.feed(message)
