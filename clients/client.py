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
from collections import deque
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple, Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException
from websockets.protocol import State

from listener import frames
from listener.errors import InputError
from listener.events import Event
from streams.decoding import to_json

FIRST_RETRY_S, LONGEST_RETRY_S, PING_S = 0.25, 3.0, 3.0
MAX_UNREAD = 10_000
_decode = msgspec.json.Decoder(frames.Frame).decode


class Gap(NamedTuple):
    """Frames were missed, in an outage or by reading too slowly."""

    type: str
    listener: str | None
    missed: int


class Lost(NamedTuple):
    """The connection is down, and will be tried again. A `Hello` marks its return."""

    cause: str


class _Link:
    """One connection, which is always read: a client that only sends must still answer pings and see the end."""

    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection
        self._unread: deque[bytes] = deque()
        self._arrived = asyncio.Event()
        self.reader = asyncio.create_task(self._read())

    async def _read(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                message = await self.connection.recv(decode=False)
                if len(self._unread) >= MAX_UNREAD:
                    del self._unread[1]  # The oldest but for the greeting. It shows as a gap.
                self._unread.append(message)
                self._arrived.set()
        self._arrived.set()

    async def receive(self) -> bytes:
        while not self._unread:
            if self.reader.done():
                raise self.connection.protocol.close_exc
            self._arrived.clear()
            await self._arrived.wait()
        return self._unread.popleft()


class Client:
    def __init__(
        self, url: str = "ws://localhost:8765/ws", types: Sequence[str] = (), token: str | None = None
    ) -> None:
        frames.types_named(",".join(types))
        self._url = f"{url}{'&' if '?' in url else '?'}types={','.join(types)}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._link: _Link | None = None
        self._connecting = asyncio.Lock()
        self._latest: dict[tuple[str, str | None], int] = {}
        self._zero, self._closed = 0.0, False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *problem: object) -> None:
        self._closed = True
        if self._link:
            await self._link.connection.close()
            await self._link.reader

    async def send(self, event: Event) -> None:
        """Connects again if need be. Raises ConnectionError while the service is away: a late note is a wrong note."""
        try:
            link = await self._live_link()
            await link.connection.send(to_json(event), text=True)
        except (OSError, ConnectionClosed) as error:
            raise ConnectionError(f"the connection to the service is closed: {error}") from error

    async def __aiter__(self) -> AsyncIterator[frames.Frame | Gap | Lost]:
        retry, told = FIRST_RETRY_S, False
        while not self._closed:
            try:
                link = await self._live_link()
                retry, told = FIRST_RETRY_S, False
                while True:
                    for item in self._counted(_decode(await link.receive())):
                        yield item
            except (OSError, ConnectionClosed) as error:
                if not (told or self._closed):
                    told = True
                    yield Lost(str(error))
                await asyncio.sleep(retry)
                retry = min(2 * retry, LONGEST_RETRY_S)

    async def _live_link(self) -> _Link:
        async with self._connecting:
            if self._closed:
                raise ConnectionError("the client has been closed")
            if self._link is None or self._link.connection.state is not State.OPEN:
                self._link = _Link(await self._connect())
            return self._link

    async def _connect(self) -> ClientConnection:
        try:
            options = {
                "compression": None,
                "proxy": None,
                "ping_interval": PING_S,
                "ping_timeout": PING_S,
                "close_timeout": 1,
            }
            return await connect(self._url, additional_headers=self._headers, **options)  # type: ignore[arg-type]
        except InvalidURI as error:
            raise InputError(f"the service's address must start with ws:// or wss:// ({error.msg})") from None
        except WebSocketException as error:
            if isinstance(error, InvalidStatus) and error.response.status_code < 500:
                raise InputError(
                    f"the service refused: {error.response.body.decode(errors='replace').strip()[:200]}"
                ) from None
            raise ConnectionError(str(error)) from error

    def _counted(self, frame: frames.Frame) -> list[frames.Frame | Gap]:
        if isinstance(frame, frames.Hello) and frame.zero != self._zero:  # A restarted service counts from the start.
            self._zero, self._latest = frame.zero, {}
        last = self._latest.get((frame.type, frame.listener), frame.seq)
        self._latest[frame.type, frame.listener] = max(last, frame.seq)
        return [Gap(frame.type, frame.listener, frame.seq - last - 1), frame] if frame.seq > last + 1 else [frame]
