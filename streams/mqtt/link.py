"""Events in and frames out, through an MQTT broker."""

import asyncio
import contextlib
from collections import deque

import aiomqtt

from listener import frames, signals
from streams import decoding
from streams.midi_bytes import MidiParser
from streams.mqtt.broker import Broker
from streams.service import Batch, Service, encode

PLAIN_NUMBERS: tuple[signals.Name, ...] = ("surprise", "entropy", "dre")
MAX_UNSENT, STALE_S, GREETING_S = 5000, 1.0, 1.0


class MqttLink:
    def __init__(self, service: Service, broker: Broker) -> None:
        self._service, self._broker, self.prefix = service, broker, broker.prefix
        self._listener, self._midi = service.listener.models[0].name, MidiParser()
        self._unsent: deque[tuple[float, str, bytes | str]] = deque(maxlen=MAX_UNSENT)
        self._waiting, self._greeting_stale = asyncio.Event(), asyncio.Event()
        self.connected = False
        service.followers.append(self._forward)

    async def run(self) -> None:
        will = aiomqtt.Will(f"{self.prefix}/status", "offline", 1, retain=True)
        await self._broker.stay_connected(
            self._converse, lambda cause: self._service.report("mqtt", False, cause), will
        )

    def publish(self, topic: str, payload: bytes | str) -> None:
        """Nothing is kept through an outage: a late cue is worse than none."""
        if self.connected:
            self._unsent.append((self._service.now(), topic, payload))
            self._waiting.set()

    def _forward(self, batch: Batch) -> None:
        for frame, data in batch if self.connected else ():
            self.publish(f"{self.prefix}/frames/{frame.type}", data)
            for name in PLAIN_NUMBERS:
                if (value := signals.reading(name, frame, self._listener)) is not None:
                    self.publish(f"{self.prefix}/{name}", f"{value:.4f}")
            if isinstance(frame, frames.Expect | frames.Status):
                self._greeting_stale.set()

    async def _converse(self, client: aiomqtt.Client) -> None:
        await client.subscribe(f"{self.prefix}/in")
        await self._greet(client)
        await client.publish(f"{self.prefix}/status", "online", 1, retain=True)
        self.connected = True
        self._service.report("mqtt", True, f"connected to {self._broker.name}; events are read from {self.prefix}/in")
        try:
            async with asyncio.TaskGroup() as tasks:
                for job in (self._read, self._write, self._keep_greeting):
                    tasks.create_task(job(client))
        except asyncio.CancelledError:
            with contextlib.suppress(aiomqtt.MqttError):  # A clean goodbye does not send the last will.
                await client.publish(f"{self.prefix}/status", "offline", 1, retain=True, timeout=1)
            raise
        finally:
            self.connected = False
            self._unsent.clear()

    async def _read(self, client: aiomqtt.Client) -> None:
        async for message in client.messages:
            if message.retain:
                self._service.refuse("mqtt", "a retained message is from the past, and was dropped")
                continue
            for decoded in decoding.from_message(bytes(message.payload), self._midi):
                self._service.take(decoded, "mqtt")

    async def _write(self, client: aiomqtt.Client) -> None:
        while await self._waiting.wait():
            self._waiting.clear()
            while self._unsent:
                queued, topic, payload = self._unsent.popleft()
                if self._service.now() - queued < STALE_S:
                    await client.publish(topic, payload)

    async def _keep_greeting(self, client: aiomqtt.Client) -> None:
        while await self._greeting_stale.wait():
            await asyncio.sleep(GREETING_S)
            self._greeting_stale.clear()
            await self._greet(client)

    async def _greet(self, client: aiomqtt.Client) -> None:
        """What a late joiner needs, retained for relays."""
        await client.publish(
            f"{self.prefix}/greeting", encode([self._service.hello(False), *self._service.standing()]), retain=True
        )
