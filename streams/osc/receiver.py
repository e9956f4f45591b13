"""OSC in, over UDP."""

import asyncio
import contextlib
import functools
import ipaddress
import socket
import time
from collections.abc import AsyncIterator
from typing import Any

from listener.errors import InputError
from streams import sockets
from streams.config import Config
from streams.logs import log
from streams.osc import packets
from streams.osc.maps import OscMaps
from streams.service import Service

NEAR_FUTURE_S = 5.0
"""A time tag further ahead than this comes from a wrong clock, and is ignored."""
MAX_SCHEDULED = 4096


class OscInput(asyncio.DatagramProtocol):
    def __init__(self, service: Service, config: Config) -> None:
        self._service, self._monitor = service, config.monitor
        self._maps = OscMaps(config.osc_maps, config.osc_presets, lambda event: service.take(event, "osc"))
        self._senders = [
            ipaddress.ip_network(sender, strict=False) for sender in ("127.0.0.1", "::1", *config.osc_senders)
        ]
        self._admits = functools.lru_cache(maxsize=256)(self._is_admitted)
        self._scheduled: dict[float, list[packets.Message]] = {}
        self._waiting = 0

    def _is_admitted(self, host: str) -> bool:
        address = ipaddress.ip_address(host.removeprefix("::ffff:").partition("%")[0])
        return any(address in network for network in self._senders)

    def datagram_received(self, data: bytes, sender: tuple[Any, ...]) -> None:
        if not self._admits(sender[0]):
            self._service.refuse("osc", f"{sender[0]} is not an allowed sender; admit it with --osc-sender {sender[0]}")
            return
        if sender[:2] in self._service.own_senders:
            self._service.refuse("osc", "an output is aimed at this service's own OSC port")
            return
        for message in packets.messages(data):
            if self._monitor:
                log.info(
                    "osc from %s: %.200r",
                    sender[0],
                    data if isinstance(message, InputError) else message[:2],
                    extra={"asked_for": True},
                )
            if isinstance(message, InputError):
                self._service.take(message, "osc")
            elif message.due is not None and 0 < (wait := message.due - time.time()) <= NEAR_FUTURE_S:
                self._schedule(message, message.due, wait)
            else:
                self._deliver(message)

    def _schedule(self, message: packets.Message, due: float, wait: float) -> None:
        if self._waiting >= MAX_SCHEDULED:
            self._service.refuse("osc", f"more than {MAX_SCHEDULED} messages are waiting for their time tags")
            return
        if due not in self._scheduled:
            asyncio.get_running_loop().call_later(wait, self._release, due)
        self._scheduled.setdefault(due, []).append(message)
        self._waiting += 1

    def _release(self, due: float) -> None:
        for message in self._scheduled.pop(due):
            self._waiting -= 1
            self._deliver(message)

    def _deliver(self, message: packets.Message) -> None:
        try:
            event = self._maps.event(message.address, message.arguments)
        except InputError as error:
            self._service.take(error, "osc")
        else:
            if event is not None:
                self._service.take(event, "osc")


@contextlib.asynccontextmanager
async def listen(service: Service, config: Config) -> AsyncIterator[list[str]]:
    """Yields the addresses that it listens on."""
    endpoints, protocol = (
        sockets.bind(config.host, config.osc_port, socket.SOCK_DGRAM, "--osc-port"),
        OscInput(service, config),
    )
    with contextlib.ExitStack() as stack:
        for endpoint in endpoints:
            transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(lambda: protocol, sock=endpoint)
            stack.callback(transport.close)
        yield [sockets.shown(endpoint) for endpoint in endpoints]
