"""OSC in, over UDP."""

import asyncio
import contextlib
import functools
import ipaddress
import itertools
import socket
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from listener.errors import InputError
from streams import sockets
from streams.config import Config
from streams.decoding import Decoded
from streams.inlet import Inlet
from streams.logs import log
from streams.osc import packets
from streams.osc.maps import OscMaps
from streams.service import Service

NEAR_FUTURE_S = 5.0
"""A time tag further ahead than this comes from a wrong clock, and is ignored."""
MAX_SCHEDULED, MAX_MACHINES = 4096, 64
SOURCE = "osc"


class _Machine:
    """One address is one sender, whatever the port: a program such as oscsend takes a new port for each message."""

    def __init__(self, service: Service, config: Config, host: str, number: int) -> None:
        self._host, self._monitor = host, config.monitor
        self.inlet = Inlet(service, SOURCE, f"{SOURCE} {number}")
        self._maps = OscMaps(config.osc_maps, config.osc_presets, lambda event: self.inlet.offer([event]))
        self._scheduled: dict[float, list[packets.Message]] = {}
        self._waiting = 0

    def read(self, packet: bytes) -> Iterator[Decoded | None]:
        for message in packets.messages(packet):
            if self._monitor:
                shown = packet[:200] if isinstance(message, InputError) else message[:2]
                log.info("osc from %s: %.200r", self._host, shown, extra={"asked_for": True})
            yield message if isinstance(message, InputError) else self._heed(message)

    def _heed(self, message: packets.Message) -> Decoded | None:
        if message.due is None or not 0 < (wait := message.due - time.time()) <= NEAR_FUTURE_S:
            return self._event(message)
        if self._waiting >= MAX_SCHEDULED:
            return InputError(f"more than {MAX_SCHEDULED} messages are waiting for their time tags")
        if message.due not in self._scheduled:
            asyncio.get_running_loop().call_later(wait, self._release, message.due)
        self._scheduled.setdefault(message.due, []).append(message)
        self._waiting += 1
        return None

    def _release(self, due: float) -> None:
        messages = self._scheduled.pop(due)
        self._waiting -= len(messages)
        self.inlet.offer(map(self._event, messages), sum(message.size for message in messages))

    def _event(self, message: packets.Message) -> Decoded | None:
        try:
            return self._maps.event(message.address, message.arguments)
        except InputError as error:
            return error


class OscInput(asyncio.DatagramProtocol):
    def __init__(self, service: Service, config: Config) -> None:
        self._service, self._config = service, config
        self._senders = [
            ipaddress.ip_network(sender, strict=False) for sender in ("127.0.0.1", "::1", *config.osc_senders)
        ]
        self._admits = functools.lru_cache(maxsize=256)(self._is_admitted)
        self._machines: dict[str, _Machine] = {}
        self._numbers = itertools.count(1)

    def _is_admitted(self, host: str) -> bool:
        address = ipaddress.ip_address(host.removeprefix("::ffff:").partition("%")[0])
        return any(address in network for network in self._senders)

    def datagram_received(self, data: bytes, sender: tuple[Any, ...]) -> None:
        host = sender[0]
        if not self._admits(host):
            self._service.refuse(SOURCE, f"{host} is not an allowed sender; admit it with --osc-sender {host}")
        elif sender[:2] in self._service.own_senders:
            self._service.refuse(SOURCE, "an output is aimed at this service's own OSC port")
        else:
            machine = self._machine("127.0.0.1" if host == "::1" else host.removeprefix("::ffff:"))
            machine.inlet.offer(machine.read(data), len(data))

    def _machine(self, host: str) -> _Machine:
        """UDP has no goodbye, so a sender goes only to make room for another."""
        if host not in self._machines:
            if len(self._machines) >= MAX_MACHINES:
                self._machines.pop(next(iter(self._machines))).inlet.leave()
            self._machines[host] = _Machine(self._service, self._config, host, next(self._numbers))
        return self._machines[host]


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
