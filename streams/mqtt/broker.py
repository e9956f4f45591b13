"""Staying connected to an MQTT broker. aiomqtt 2 does not reconnect by itself."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

import aiomqtt

from listener.errors import InputError
from streams.config import Mqtt, split_address

FIRST_RETRY_S, LONGEST_RETRY_S, PATIENCE_S = 0.25, 3.0, 4
MAX_QUEUED = 20_000


class Broker:
    def __init__(self, settings: Mqtt) -> None:
        address = split_address(settings.url, "the MQTT url")
        secure = address.scheme == "mqtts"
        self.prefix = settings.prefix.rstrip("/")
        self._host, self._port = address.hostname or "", address.port or (8883 if secure else 1883)
        self.name = f"{self._host}:{self._port}"
        self._username = settings.username or unquote(address.username or "") or None
        self._password = settings.password or unquote(address.password or "") or None
        try:
            self._tls = ssl.create_default_context(cafile=settings.ca_file) if secure else None
        except OSError as error:
            raise InputError(f"cannot read the MQTT ca_file {settings.ca_file}: {error}") from error

    async def stay_connected(
        self,
        converse: Callable[[aiomqtt.Client], Awaitable[None]],
        lost: Callable[[str], None],
        will: aiomqtt.Will | None = None,
    ) -> None:
        """`lost` is told once for each outage."""
        retry, told = FIRST_RETRY_S, False
        while True:
            client = aiomqtt.Client(
                self._host,
                self._port,
                username=self._username,
                password=self._password,
                tls_context=self._tls,
                will=will,
                keepalive=PATIENCE_S,
                timeout=PATIENCE_S,
                max_queued_incoming_messages=MAX_QUEUED,
                socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
                logger=logging.Logger("mqtt", logging.CRITICAL),
            )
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
