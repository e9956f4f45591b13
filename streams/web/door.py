"""Lets new connections in one at a time."""

import asyncio
import socket
from collections.abc import Callable

BACKLOG = 4096
REST_AFTER_FAULT_S = 0.05


class Door:
    """In place of the loop's own server, which takes in all that are waiting at once. A crowd of phones would stop the music.

    It has as much of `asyncio.Server` as websockets uses.
    """

    def __init__(self, endpoint: socket.socket, connection: Callable[[], asyncio.Protocol]) -> None:
        self.sockets = (endpoint,)
        endpoint.setblocking(False)
        endpoint.listen(BACKLOG)
        self._task = asyncio.create_task(self._admit(endpoint, connection))

    async def _admit(self, endpoint: socket.socket, connection: Callable[[], asyncio.Protocol]) -> None:
        loop = self.get_loop()
        while True:
            try:
                link, _ = await loop.sock_accept(endpoint)
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                await loop.connect_accepted_socket(connection, link)
            except ConnectionError:
                pass  # It left while it waited.
            except OSError:
                await asyncio.sleep(REST_AFTER_FAULT_S)  # As when no more files can be opened.

    def get_loop(self) -> asyncio.AbstractEventLoop:
        return self._task.get_loop()

    def is_serving(self) -> bool:
        return not self._task.cancelling()

    def close(self) -> None:
        self._task.cancel()

    async def wait_closed(self) -> None:
        await asyncio.wait([self._task])
        self.sockets[0].close()
