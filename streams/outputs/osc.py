"""OSC out: one float to an address."""

import asyncio
import socket
import struct
from collections.abc import Callable

from pythonosc.osc_message_builder import build_msg

from streams.config import split_address
from streams.service import Service

RETRY_S = 1.0
_float = struct.Struct(">f").pack


class OscOut:
    def __init__(self, service: Service, destination: str) -> None:
        self._service, self._source, self._address = (
            service,
            f"osc out {destination}",
            split_address(destination, "osc"),
        )
        self._socket: socket.socket | None = None
        self._sent = 0
        self._error: OSError | None = None

    def sender(self, address: str) -> Callable[[float], None]:
        head = build_msg(address, [0.0]).dgram[:-4]
        return lambda value: self._send(head + _float(value))

    def _send(self, packet: bytes) -> None:
        # An error belongs to an earlier packet and stops this one, so it gets a second try.
        for _ in range(2 if self._socket else 0):
            try:
                self._sent += self._socket.send(packet)  # type: ignore[union-attr]
                return
            except OSError as error:
                self._error = error

    async def run(self) -> None:
        """UDP shows a dead receiver only by an error on a later send, so the state is judged a second at a time."""
        failing = False
        while True:
            try:
                await self._watch(failing)
            except OSError as error:
                if not failing:
                    self._service.report(self._source, False, f"cannot be reached ({error.strerror}); still sending")
                failing = True
                await asyncio.sleep(RETRY_S)

    async def _watch(self, failing: bool) -> None:
        found = await asyncio.get_running_loop().getaddrinfo(
            self._address.hostname, self._address.port, type=socket.SOCK_DGRAM
        )
        family, kind, _, _, address = min(
            found, key=lambda option: option[0] != socket.AF_INET
        )  # Most patches hear only IPv4.
        with socket.socket(family, kind) as link:
            link.setblocking(False)
            link.connect(address)
            self._socket = link
            self._service.own_senders.add(own := link.getsockname()[:2])
            try:
                if not failing:
                    self._service.report(self._source, True, "sending")
                while True:
                    self._sent, self._error = 0, None
                    await asyncio.sleep(RETRY_S)
                    refused = self._error or link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
                    if refused or self._sent:
                        self._service.report(
                            self._source,
                            not refused,
                            "nothing is listening there; still sending" if refused else "sending",
                        )
            finally:
                self._socket = None
                self._service.own_senders.discard(own)
