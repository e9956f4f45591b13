"""HTTP requests and websocket handshakes."""

import contextlib
import functools
import logging
import socket
from collections import Counter
from collections.abc import AsyncIterator
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

import msgspec
from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from listener import frames
from listener.errors import InputError
from streams import sockets
from streams.hub import Filter, Subscriber
from streams.logs import log
from streams.web import conversations
from streams.web.access import Access, is_loopback
from streams.web.backend import Backend
from streams.web.connection import at_most
from streams.web.metrics import Metrics

if TYPE_CHECKING:
    from streams.web.conversations import Stage

CONTENT_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# No other site may frame the page, which could trick the operator into clicking its controls.
PAGE_POLICY = "default-src 'self'; frame-ancestors 'self'"
SEND_BUFFER_BYTES = 1 << 16  # A larger one hides seconds of stale frames from the check for stalled subscribers.
MAX_PER_ADDRESS, KEPT_FOR_CONTROL, KEPT_FOR_REQUESTS = 200, 16, 34
MAX_CONNECTIONS = min(4000, sockets.most_open() - KEPT_FOR_CONTROL - KEPT_FOR_REQUESTS)


def _response(
    status: HTTPStatus, body: bytes | str, content_type: str = "text/plain", public: bool = False
) -> Response:
    body = f"{body}\n".encode(errors="replace") if isinstance(body, str) else body
    headers = {
        "Content-Type": f"{content_type}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-cache",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": PAGE_POLICY,
    }
    return Response(
        status, status.phrase, Headers(headers | ({"Access-Control-Allow-Origin": "*"} if public else {})), body
    )


def _page_files(page: Path) -> dict[str, tuple[bytes, str]]:
    files = {
        f"/{path.name}": (path.read_bytes(), CONTENT_TYPES[path.suffix])
        for path in page.iterdir()
        if path.suffix in CONTENT_TYPES
    }
    return files | {"/": files["/index.html"]}


def _wanted(request: Request) -> Filter:
    return frozenset(frames.types_named(",".join(parse_qs(request.path.partition("?")[2]).get("types", []))))


class Site:
    def __init__(self, backend: Backend, page: Path | None, access: Access, stage: "Stage | None" = None) -> None:
        """With no `stage`, nobody can play. `page` is the folder of the web page, if one is to be served."""
        self._backend, self._access, self._stage, self._metrics = backend, access, stage, Metrics(backend)
        self._files = _page_files(page) if page else {}
        self._files["/schema.json"] = msgspec.json.encode(frames.schema()), "application/json"
        self._by_address: Counter[str] = Counter()

    def route(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if cause := self._access.refusal(request, websocket=path == "/ws"):
            log.warning("refused a connection: %s", cause)
            return _response(HTTPStatus.FORBIDDEN, cause)
        if path in self._files:
            return _response(HTTPStatus.OK, *self._files[path], public=path in ("/listener-client.js", "/schema.json"))
        if path == "/metrics":
            return _response(HTTPStatus.OK, self._metrics.text(), "text/plain; version=0.0.4")
        if path not in ("/health", "/ws"):
            return _response(HTTPStatus.NOT_FOUND, "not found; the page is at / and the websocket at /ws")
        if fault := self._backend.fault() or (path == "/ws" and self._crowding(connection, request)):
            return _response(HTTPStatus.SERVICE_UNAVAILABLE, fault)
        try:
            return _response(HTTPStatus.OK, "ok") if path == "/health" or not _wanted(request) else None
        except InputError as error:
            return _response(HTTPStatus.BAD_REQUEST, str(error))

    def _crowding(self, connection: ServerConnection, request: Request) -> str | None:
        address, controls = connection.remote_address[0], self._access.controls(request)
        if self._backend.hub.subscribers >= MAX_CONNECTIONS + KEPT_FOR_CONTROL * controls:
            return f"the limit of {MAX_CONNECTIONS} connections is reached; use a relay"
        if not controls and not is_loopback(address) and self._by_address[address] >= MAX_PER_ADDRESS:
            return f"the limit of {MAX_PER_ADDRESS} connections from one address is reached"
        return None

    async def converse(self, connection: ServerConnection) -> None:
        assert connection.request
        backend, wanted, address = self._backend, _wanted(connection.request), connection.remote_address[0]
        stage = self._stage if self._access.controls(connection.request) else None
        connection.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        subscriber = Subscriber(connection.transport, connection.protocol, wanted)
        greeting = [backend.hello(stage is not None), *(frame for frame in backend.standing() if type(frame) in wanted)]
        backend.hub.join(subscriber, list(map(msgspec.json.encode, greeting)))
        self._by_address[address] += 1
        reply = functools.partial(conversations.reply, backend, subscriber)
        try:
            with contextlib.suppress(ConnectionClosed):
                await (stage.listen_to(connection, reply) if stage else conversations.watch(connection, reply))
        finally:
            backend.hub.leave(subscriber)
            self._by_address -= Counter([address])


@contextlib.asynccontextmanager
async def listen(site: Site, host: str, port: int) -> AsyncIterator[list[str]]:
    """Yields the addresses that it listens on."""
    endpoints = sockets.bind(host, port, socket.SOCK_STREAM, "--port")
    quiet = logging.Logger("websockets", logging.CRITICAL)  # It logs a traceback for every port scan.
    counted = at_most(sockets.most_open())
    async with contextlib.AsyncExitStack() as stack:
        for endpoint in endpoints:
            server = serve(
                site.converse,
                sock=endpoint,
                process_request=site.route,
                create_connection=counted,
                compression=None,
                max_size=conversations.MAX_FILE_BYTES,
                max_queue=4,
                open_timeout=3,
                close_timeout=1,
                server_header=None,
                logger=quiet,
                backlog=1024,
            )
            await stack.enter_async_context(server)
        yield [sockets.shown(endpoint) for endpoint in endpoints]
