"""A destination for UDP packets, which is sent to whether or not anything is listening."""

import asyncio
import socket

from streams.addresses import split_address
from streams.outputs.port import Port
from streams.service import Service

RETRY_S = 1.0


class UdpOut(Port):
    may_broadcast = False
    """Whether a broadcast address may be named."""

    def __init__(self, service: Service, protocol: str, destination: str) -> None:
        self._service, self.source = service, f"{protocol} out {destination}"
        self._address = split_address(destination, protocol)
        self._socket: socket.socket | None = None
        self._sent = 0
        self._error: OSError | None = None

    def _opened(self) -> None:
        """Packets can be sent from now on."""

    def send(self, packet: bytes) -> None:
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
                    self._service.report(self.source, False, f"cannot be reached ({error.strerror}); still sending")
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
            link.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, self.may_broadcast)
            link.connect(address)
            self._socket = link
            self._opened()
            self._service.own_senders.add(own := link.getsockname()[:2])
            try:
                if not failing:
                    self._service.report(self.source, True, "sending")
                while True:
                    self._sent, self._error = 0, None
                    await asyncio.sleep(RETRY_S)
                    refused = self._error or link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
                    if refused or self._sent:
                        self._service.report(
                            self.source,
                            not refused,
                            "nothing is listening there; still sending" if refused else "sending",
                        )
            finally:
                self._socket = None
                self._service.own_senders.discard(own)
