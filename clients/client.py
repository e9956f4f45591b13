"""A typed asyncio client.

```python
async with Client("ws://localhost:8765/ws", types=["note"]) as client:
    async for frame in client:
        if isinstance(frame, frames.Note):
            print(frame.pitch, frame.ic)
```
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from listener import frames
from listener.errors import InputError
from listener.events import Event
from streams.decoding import to_json

FIRST_RETRY_S, LONGEST_RETRY_S, PING_S = 0.25, 3.0, 3.0
_decode = msgspec.json.Decoder(frames.Frame).decode


class Gap(NamedTuple):
    """Frames were missed, in an outage or by reading too slowly."""

    type: str
    listener: str | None
    missed: int


class Lost(NamedTuple):
    """The connection is down, and will be tried again. A `Hello` marks its return."""

    cause: str


class Client:
    def __init__(
        self, url: str = "ws://localhost:8765/ws", types: Sequence[str] = (), token: str | None = None
    ) -> None:
        frames.types_named(",".join(types))
        self._url = f"{url}{'&' if '?' in url else '?'}types={','.join(types)}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._connection: ClientConnection | None = None
        self._latest: dict[tuple[str, str | None], int] = {}
        self._zero, self._closed = 0.0, False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *problem: object) -> None:
        self._closed = True
        if self._connection:
            await self._connection.close()

    async def send(self, event: Event) -> None:
        """Raises ConnectionError while the service is away: a note that arrives late is a wrong note."""
        with contextlib.suppress(ConnectionClosed):
            return await (self._connection or await self._connect()).send(to_json(event), text=True)
        raise ConnectionError("the connection to the service is closed")

    async def __aiter__(self) -> AsyncIterator[frames.Frame | Gap | Lost]:
        retry, told = FIRST_RETRY_S, False
        while not self._closed:
            try:
                connection = self._connection or await self._connect()
                retry, told = FIRST_RETRY_S, False
                while True:
                    for item in self._counted(_decode(await connection.recv(decode=False))):
                        yield item
            except (OSError, ConnectionClosed) as error:
                self._connection = None
                if not (told or self._closed):
                    told = True
                    yield Lost(str(error))
                await asyncio.sleep(retry)
                retry = min(2 * retry, LONGEST_RETRY_S)

    async def _connect(self) -> ClientConnection:
        try:
            options = {
                "compression": None,
                "proxy": None,
                "ping_interval": PING_S,
                "ping_timeout": PING_S,
                "close_timeout": 1,
            }
            self._connection = await connect(self._url, additional_headers=self._headers, **options)  # type: ignore[arg-type]
        except InvalidURI as error:
            raise InputError(f"the service's address must start with ws:// or wss:// ({error.msg})") from None
        except WebSocketException as error:
            if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                raise InputError(
                    f"the service refused: {error.response.body.decode(errors='replace').strip()[:200]}"
                ) from None
            raise ConnectionError(str(error)) from error
        return self._connection

    def _counted(self, frame: frames.Frame) -> list[frames.Frame | Gap]:
        if isinstance(frame, frames.Hello) and frame.zero != self._zero:  # A restarted service counts from the start.
            self._zero, self._latest = frame.zero, {}
        last = self._latest.get((frame.type, frame.listener), frame.seq)
        self._latest[frame.type, frame.listener] = max(last, frame.seq)
        return [Gap(frame.type, frame.listener, frame.seq - last - 1), frame] if frame.seq > last + 1 else [frame]
