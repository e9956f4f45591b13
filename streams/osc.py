"""OSC in, over UDP."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator
from typing import Any

from listener.errors import InputError, nearest
from streams import decoding, osc_packets, sockets
from streams.service import Service

ADDRESSES = {f"/{kind}": kind for kind in decoding.KINDS}


class OscInput(asyncio.DatagramProtocol):
    def __init__(self, service: Service) -> None:
        self._service = service

    def datagram_received(self, data: bytes, sender: tuple[Any, ...]) -> None:
        for message in osc_packets.messages(data):
            self._service.take(message if isinstance(message, InputError) else self._event(message), "osc")

    def _event(self, message: osc_packets.Message) -> decoding.Decoded:
        if message.address not in ADDRESSES:
            return InputError(f"unknown OSC address {message.address[:60]!r}{nearest(message.address[:60], ADDRESSES)}")
        try:
            return decoding.from_arguments(ADDRESSES[message.address], message.arguments)
        except InputError as error:
            return error


@contextlib.asynccontextmanager
async def listen(service: Service, host: str, port: int) -> AsyncIterator[list[str]]:
    """Yields the addresses that it listens on."""
    endpoints, protocol = sockets.bind(host, port, socket.SOCK_DGRAM, "--osc-port"), OscInput(service)
    with contextlib.ExitStack() as stack:
        for endpoint in endpoints:
            transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(lambda: protocol, sock=endpoint)
            stack.callback(transport.close)
        yield [sockets.shown(endpoint) for endpoint in endpoints]
