"""The operator's requests, on a websocket of their own, so that a long answer holds up no frame.

A request is one JSON object. Its answer is any number of binary messages, which make up a file, and then one JSON object
with a `result` or an `error`.
"""

import asyncio
import contextlib
import functools
import operator
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, TypeVar

import msgspec
from websockets.asyncio.server import ServerConnection

from listener.errors import InputError

MAX_REQUEST_BYTES = 2 << 20
"""Room for the largest MIDI file, in base64."""


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


class Request(msgspec.Struct, tag_field="type", tag=_snake_case, forbid_unknown_fields=True):
    """A subclass `SaveCheckpoint` is asked for as {"type": "save_checkpoint"}, with its fields."""


Kind = TypeVar("Kind", bound=Request)
Answer = Awaitable[object] | AsyncGenerator[bytes, None]
"""A result, or the parts of a file. An InputError is a refusal."""


class Desk:
    def __init__(self) -> None:
        self._handlers: dict[type, Callable[[Any], Answer]] = {}

    def offer(self, kind: type[Kind], handler: Callable[[Kind], Answer]) -> None:
        self._handlers[kind] = handler

    async def attend(self, connection: ServerConnection) -> None:
        connection.protocol.max_message_size = MAX_REQUEST_BYTES
        async for message in connection:
            try:
                reply = {"result": await self._answer(self._read(message), connection)}
            except (InputError, OSError) as error:
                reply = {"error": str(error).encode(errors="replace").decode()}
            await connection.send(msgspec.json.encode(reply), text=True)

    def _read(self, message: str | bytes) -> Request:
        try:
            return msgspec.json.decode(message, type=functools.reduce(operator.or_, self._handlers))
        except (ValueError, RecursionError) as error:
            known = ", ".join(_snake_case(kind.__name__) for kind in self._handlers)
            raise InputError(f"not a request: {error!s:.200}; the desk takes {known}") from None

    async def _answer(self, request: Request, connection: ServerConnection) -> object:
        answer = self._handlers[type(request)](request)
        if isinstance(answer, Awaitable):
            return await answer
        sending = asyncio.create_task(_send_file(answer, connection))
        # Making a report can take minutes, which neither the next request nor a shutdown should wait for.
        leaving = asyncio.create_task(connection.wait_closed())
        leaving.add_done_callback(lambda _: sending.cancel())
        try:
            await sending
        finally:
            leaving.cancel()
        return None


async def _send_file(parts: AsyncGenerator[bytes, None], connection: ServerConnection) -> None:
    async with contextlib.aclosing(parts):
        async for part in parts:
            await connection.send(part)
