"""HTTP and websocket requests."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import AsyncIterator
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from listener import frames
from listener.errors import InputError
from streams import decoding, sockets
from streams.midi_bytes import MidiParser
from streams.service import Service, encode
from streams.web.hub import Filter, Subscriber

CONTENT_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
PAGE_POLICY = "default-src 'self'; connect-src 'self'; img-src 'self' data:"
SEND_BUFFER_BYTES = 1 << 16  # A larger one hides seconds of stale frames from the check for stalled subscribers.


def _response(status: HTTPStatus, body: bytes, content_type: str = "text/plain", **extra: str) -> Response:
    headers = {
        "Content-Type": f"{content_type}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": PAGE_POLICY,
    }
    return Response(
        status, status.phrase, Headers(headers | {name.replace("_", "-"): value for name, value in extra.items()}), body
    )


def _wanted(path: str) -> Filter:
    return frozenset(frames.types_named(",".join(parse_qs(path.partition("?")[2]).get("types", []))))


class Site:
    def __init__(self, service: Service, page: Path) -> None:
        self._service = service
        self._files = {
            f"/{path.name}": (path.read_bytes(), CONTENT_TYPES[path.suffix])
            for path in page.iterdir()
            if path.suffix in CONTENT_TYPES
        }
        self._files["/"] = self._files["/index.html"]

    def route(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if path in self._files:
            return _response(HTTPStatus.OK, *self._files[path])
        if path == "/health":
            return _response(HTTPStatus.OK, b"ok\n")
        if path != "/ws":
            return _response(HTTPStatus.NOT_FOUND, b"not found; the page is at / and the websocket at /ws\n")
        origin = request.headers.get("Origin")
        if origin and urlsplit(origin).netloc != request.headers.get("Host"):
            return _response(HTTPStatus.FORBIDDEN, b"foreign origin\n")
        try:
            _wanted(request.path)
        except InputError as error:
            return _response(HTTPStatus.BAD_REQUEST, f"{error}\n".encode())
        return None

    async def converse(self, connection: ServerConnection) -> None:
        assert connection.request
        service, wanted, midi = self._service, _wanted(connection.request.path), MidiParser()
        connection.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        subscriber = Subscriber(connection.transport, connection.protocol, wanted)
        greeting = [service.hello(True), *(service.standing() if frames.Expect in wanted else [])]
        service.hub.join(subscriber, [encode(frame) for frame in greeting])
        try:
            async for message in connection:
                for decoded in decoding.from_message(message, midi):
                    service.take(decoded, "websocket")
                await asyncio.sleep(0)  # Reading queued messages never yields by itself.
        except ConnectionClosed:
            pass
        finally:
            service.hub.leave(subscriber)


@contextlib.asynccontextmanager
async def listen(site: Site, host: str, port: int) -> AsyncIterator[list[str]]:
    """Yields the addresses that it listens on."""
    endpoints = sockets.bind(host, port, socket.SOCK_STREAM, "--port")
    quiet = logging.Logger("websockets", logging.CRITICAL)  # It logs a traceback for every port scan.
    async with contextlib.AsyncExitStack() as stack:
        for endpoint in endpoints:
            server = serve(
                site.converse,
                sock=endpoint,
                process_request=site.route,
                compression=None,
                max_size=16 * decoding.MAX_MESSAGE_BYTES,
                max_queue=4,
                open_timeout=3,
                close_timeout=1,
                server_header=None,
                logger=quiet,
                backlog=1024,
            )
            await stack.enter_async_context(server)
        yield [sockets.shown(endpoint) for endpoint in endpoints]
