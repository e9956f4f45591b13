"""Staying connected to an MQTT broker. aiomqtt 2 does not reconnect by itself."""

import asyncio
import logging
import secrets
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from urllib.parse import unquote

import aiomqtt

from listener.errors import InputError
from streams.addresses import split_address
from streams.config import Mqtt

FIRST_RETRY_S, LONGEST_RETRY_S, PATIENCE_S = 0.25, 3.0, 4
MAX_PACKET_BYTES, READ_BYTES = 1 << 20, 1 << 15
T = TypeVar("T")


class Client(aiomqtt.Client):
    _hurrying = False

    @property
    def is_behind(self) -> bool:
        return self._client.want_write()

    def publish_now(self, topic: str, payload: bytes | str) -> None:
        """`publish` waits for some turns of the loop. Never call this from one of paho's callbacks, which hold its lock."""
        self._hurrying = True
        try:
            self._client.publish(topic, payload)
        finally:
            self._hurrying = False

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        if self._hurrying:
            client.loop_write()
        if client.want_write() and client.socket():
            super()._on_socket_register_write(client, userdata, sock)

    async def _wait_for(self, fut: Awaitable[T], timeout: float | None) -> T:
        """aiomqtt uses `wait_for`, which in Python 3.11 loses a cancellation that comes with the result.

        A service that was stopped while it published would then never end.
        """
        try:
            async with asyncio.timeout(timeout or self.timeout):
                return await fut
        except TimeoutError:
            raise aiomqtt.MqttError("the broker did not answer in time") from None


def _cut_long_packets(client: aiomqtt.Client) -> None:
    """paho gathers a packet whole, and one may have 256 MB. Past our limit it is read a little at a time, and dropped.

    What is left is still too long to be taken. Only MQTT 5 could ask the broker for this, and it would drop in silence.
    """
    paho = client._client
    receive = paho._sock_recv

    def receive_some(bufsize: int) -> bytes:
        del paho._in_packet["packet"][MAX_PACKET_BYTES:]
        return receive(min(bufsize, READ_BYTES))

    paho._sock_recv = receive_some  # type: ignore[method-assign]


def _handing_to(receive: Callable[[aiomqtt.Message], None]) -> type[asyncio.Queue]:
    """aiomqtt's own queue is filled faster than it can be emptied, and has no limit in bytes."""

    class Direct(asyncio.Queue):
        def put_nowait(self, message: aiomqtt.Message) -> None:
            asyncio.get_running_loop().call_soon(receive, message)  # By then, paho has let go of its lock.

    return Direct


async def until_lost(client: aiomqtt.Client) -> None:
    """Raises MqttError when the connection is lost. No message comes this way."""
    await anext(client.messages)


class Broker:
    def __init__(self, settings: Mqtt) -> None:
        address = split_address(settings.url, "the MQTT url")
        secure = address.scheme == "mqtts"
        self.prefix = settings.prefix.rstrip("/")
        self._host, self._port = address.hostname or "", address.port or (8883 if secure else 1883)
        self.name = f"{self._host}:{self._port}"
        # Under one name, a new connection ends the old, whose last will would otherwise land after we are back.
        self._identifier = f"listener{secrets.token_hex(7)}"  # Every broker takes 23 letters and digits.
        self._username = settings.username or unquote(address.username or "") or None
        self._password = settings.password or unquote(address.password or "") or None
        try:
            self._tls = ssl.create_default_context(cafile=settings.ca_file) if secure else None
        except OSError as error:
            raise InputError(f"cannot read the MQTT ca_file {settings.ca_file}: {error}") from error

    async def stay_connected(
        self,
        converse: Callable[[Client], Awaitable[None]],
        receive: Callable[[aiomqtt.Message], None],
        lost: Callable[[str], None],
        will: aiomqtt.Will | None = None,
    ) -> None:
        """`lost` is told once for each outage."""
        retry, told = FIRST_RETRY_S, False
        while True:
            client = Client(
                self._host,
                self._port,
                identifier=self._identifier,
                username=self._username,
                password=self._password,
                tls_context=self._tls,
                will=will,
                keepalive=PATIENCE_S,
                timeout=PATIENCE_S,
                queue_type=_handing_to(receive),
                socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
                logger=logging.Logger("mqtt", logging.CRITICAL),
            )
            _cut_long_packets(client)
            try:
                async with client:
                    retry, told = FIRST_RETRY_S, False
                    await converse(client)
            except* (aiomqtt.MqttError, OSError) as errors:
                if not told:
                    lost(f"no connection to {self.name} ({errors.exceptions[0]}); retrying")
                told = True
            await asyncio.sleep(retry)
            retry = min(2 * retry, LONGEST_RETRY_S)
