"""HTTP requests and websocket handshakes."""

import contextlib
import functools
import logging
import socket
from collections import Counter
from collections.abc import AsyncIterator
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.server import ServerProtocol

from listener import frames
from listener.errors import InputError
from streams import sockets
from streams.audience import Subscriber
from streams.logs import log
from streams.web import conversations
from streams.web.access import Access, is_loopback
from streams.web.backend import Backend
from streams.web.connection import at_most
from streams.web.door import Door
from streams.web.metrics import Metrics
from streams.web.starting import Starting
from streams.web.wishes import Wishes, wishes_of

if TYPE_CHECKING:
    from streams.web.conversations import Stage

CONTENT_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# No other site may frame the page, which could trick the operator into clicking its controls.
PAGE_POLICY = "default-src 'self'; frame-ancestors 'self'"
FOR_CONTROL = ("/desk", "/microphone")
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
        f"/{path.relative_to(page).as_posix()}": (path.read_bytes(), CONTENT_TYPES[path.suffix])
        for path in page.rglob("*")
        if path.suffix in CONTENT_TYPES
    }
    return files | {"/": files["/index.html"]}


class Site:
    def __init__(self, backend: Backend, page: Path | None, access: Access, stage: "Stage | None" = None) -> None:
        """With no `stage`, nobody can play. `page` is the folder of the web page, if one is to be served."""
        self._access = access
        self.serve(backend, stage)
        self._files = _page_files(page) if page else {}
        self._files["/schema.json"] = msgspec.json.encode(frames.schema()), "application/json"
        self._by_address: Counter[str] = Counter()

    def serve(self, backend: Backend, stage: "Stage | None") -> None:
        self._backend, self._stage, self._metrics = backend, stage, Metrics(backend)

    def route(self, connection: ServerConnection, request: Request) -> Response | None:
        path = request.path.partition("?")[0]
        if cause := self._access.refusal(request, websocket=path in ("/ws", *FOR_CONTROL)):
            log.warning("refused a connection: %s", cause)
            return _response(HTTPStatus.FORBIDDEN, cause)
        if path in self._files:
            return _response(HTTPStatus.OK, *self._files[path], public=path in ("/listener-client.js", "/schema.json"))
        if path == "/metrics":
            return _response(HTTPStatus.OK, self._metrics.text(), "text/plain; version=0.0.4")
        if path in FOR_CONTROL and not isinstance(self._backend, Starting):
            refusal = f"the {path[1:]} needs the service itself, and its token"
            return None if self._stage_for(request) else _response(HTTPStatus.FORBIDDEN, refusal)
        if path not in ("/health", "/ws", *FOR_CONTROL):
            return _response(HTTPStatus.NOT_FOUND, "not found; the page is at / and the websocket at /ws")
        if fault := self._backend.fault() or (path == "/ws" and self._crowding(connection, request)):
            return _response(HTTPStatus.SERVICE_UNAVAILABLE, fault)
        if path == "/health":
            return _response(HTTPStatus.OK, "ok")
        try:
            wishes_of(request)
        except InputError as error:
            return _response(HTTPStatus.BAD_REQUEST, str(error))
        return None

    def _stage_for(self, request: Request) -> "Stage | None":
        return self._stage if self._access.controls(request) else None

    def _crowding(self, connection: ServerConnection, request: Request) -> str | None:
        address, controls = connection.remote_address[0], self._access.controls(request)
        if self._backend.hub.subscribers >= MAX_CONNECTIONS + KEPT_FOR_CONTROL * controls:
            return f"the limit of {MAX_CONNECTIONS} connections is reached; use a relay"
        if not controls and not is_loopback(address) and self._by_address[address] >= MAX_PER_ADDRESS:
            return f"the limit of {MAX_PER_ADDRESS} connections from one address is reached"
        return None

    async def converse(self, connection: ServerConnection) -> None:
        assert connection.request
        stage, path = self._stage_for(connection.request), connection.request.path.partition("?")[0]
        with contextlib.suppress(ConnectionClosed):
            if stage and path == "/desk":
                await stage.desk.attend(connection)
            elif stage and path == "/microphone":
                await stage.microphone.attend(connection)
            else:
                await self._subscribe(connection, wishes_of(connection.request), stage)

    async def _subscribe(self, connection: ServerConnection, wishes: Wishes, stage: "Stage | None") -> None:
        address = connection.remote_address[0]
        connection.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
        subscriber = Subscriber(connection.transport, connection.protocol, wishes.types)
        self._greet(subscriber, wishes, control=stage is not None)
        self._by_address[address] += 1
        reply = functools.partial(conversations.reply, self._backend, subscriber)
        try:
            await (
                stage.listen_to(connection, reply, wishes.playing) if stage else conversations.watch(connection, reply)
            )
        finally:
            self._backend.hub.leave(subscriber)
            self._by_address -= Counter([address])

    def _greet(self, subscriber: Subscriber, wishes: Wishes, control: bool) -> None:
        hub, hello = self._backend.hub, self._backend.hello(control)
        standing = [frame for frame in self._backend.standing() if type(frame) in wishes.types]
        bookmark = hub.history.since(wishes.since - hello.zero) if wishes.history else None
        if bookmark:
            standing = [frame for frame in standing if not hub.history.lies_ahead(bookmark, frame)]
        hub.join(subscriber, list(map(msgspec.json.encode, [hello, *standing])), bookmark)


def _server(site: Site, endpoint: socket.socket, kind: type[ServerConnection]) -> Server:
    quiet = logging.Logger("websockets", logging.CRITICAL)  # It logs a traceback for every port scan.
    server = serve(site.converse, process_request=site.route, open_timeout=3, server_header=None, logger=quiet)

    def connection() -> ServerConnection:
        protocol = ServerProtocol(max_size=conversations.MAX_FILE_BYTES, logger=quiet)  # With no compression.
        return kind(protocol, server, max_queue=4, close_timeout=1)

    async def open_door() -> Any:
        return Door(endpoint, connection)

    server.create_server = open_door
    return server


@contextlib.asynccontextmanager
async def listen(site: Site, host: str, port: int) -> AsyncIterator[list[str]]:
    """Yields the addresses that it listens on."""
    endpoints = sockets.bind(host, port, socket.SOCK_STREAM, "--port")
    counted = at_most(sockets.most_open())
    async with contextlib.AsyncExitStack() as stack:
        for endpoint in endpoints:
            await stack.enter_async_context(_server(site, endpoint, counted))
        yield [sockets.shown(endpoint) for endpoint in endpoints]
