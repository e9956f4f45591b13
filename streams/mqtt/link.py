"""Events in and frames out, through an MQTT broker."""

import asyncio
import contextlib
from collections import deque

import aiomqtt

from listener import frames, signals
from streams.inlet import Inlet
from streams.mqtt.broker import Broker, Client, until_lost
from streams.service import Service, encode

PLAIN_NUMBERS: tuple[signals.Name, ...] = ("moment", "surprise", "entropy", "dre")
MAX_UNSENT, STALE_S, GREETING_S = 5000, 1.0, 1.0
MOST_HURRIED = 16
"""More messages than this would hold up the listener."""


class MqttLink:
    def __init__(self, service: Service, broker: Broker, takes_input: bool) -> None:
        self._service, self._broker, self.prefix = service, broker, broker.prefix
        self._listener, self._takes_input = service.listener.models[0].name, takes_input
        self._inlet = Inlet(service, "mqtt")
        self._unsent: deque[tuple[float, str, bytes | str]] = deque(maxlen=MAX_UNSENT)
        self._waiting, self._greeting_stale, self._called_offline = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._client: Client | None = None
        service.on_frame.append(self._forward)

    @property
    def connected(self) -> bool:
        return self._client is not None

    async def run(self) -> None:
        will = aiomqtt.Will(f"{self.prefix}/status", "offline", 1, retain=True)
        await self._broker.stay_connected(
            self._converse, self._receive, lambda cause: self._service.report("mqtt", False, cause), will
        )

    def publish(self, topic: str, payload: bytes | str) -> None:
        """Nothing is kept through an outage: a late cue is worse than none."""
        if self.connected:
            self._unsent.append((self._service.now(), topic, payload))
            self._waiting.set()

    def _forward(self, frame: frames.Frame, data: bytes) -> None:
        if self._client is None:
            return
        self.publish(f"{self.prefix}/frames/{frame.type}", data)
        for name in PLAIN_NUMBERS:
            if (value := signals.reading(name, frame, self._listener)) is not None:
                self.publish(f"{self.prefix}/{name}", f"{value:.4f}")
        if type(frame) is frames.Note:
            self._hurry(self._client)
        elif isinstance(frame, frames.Expect | frames.Controls | frames.Status):
            self._greeting_stale.set()

    def _hurry(self, client: Client) -> None:
        """A note's answer leaves before the note is learnt."""
        while len(self._unsent) <= MOST_HURRIED and not client.is_behind and (message := self._next_fresh()):
            client.publish_now(*message)

    def _next_fresh(self) -> tuple[str, bytes | str] | None:
        while self._unsent:
            queued, topic, payload = self._unsent.popleft()
            if self._service.now() - queued < STALE_S:
                return topic, payload
        return None

    async def _converse(self, client: Client) -> None:
        try:
            await self._introduce(client)
            async with asyncio.TaskGroup() as tasks:
                for job in (until_lost, self._write, self._keep_greeting, self._stay_online):
                    tasks.create_task(job(client))
        except asyncio.CancelledError:
            with contextlib.suppress(aiomqtt.MqttError):  # A clean goodbye does not send the last will.
                await client.publish(f"{self.prefix}/status", "offline", 1, retain=True, timeout=1)
            raise
        finally:
            self._client = None
            self._unsent.clear()
            self._inlet.leave()

    async def _introduce(self, client: Client) -> None:
        topics = ("status", "in") if self._takes_input else ("status",)
        await client.subscribe([(f"{self.prefix}/{topic}", 0) for topic in topics])
        await self._greet(client)
        await client.publish(f"{self.prefix}/status", "online", 1, retain=True)
        self._client = client
        door = (
            f"events are read from {self.prefix}/in"
            if self._takes_input
            else f"{self.prefix}/in is closed; --mqtt-input on lets anyone at the broker play"
        )
        self._service.report("mqtt", True, f"connected to {self._broker.name}; {door}")

    def _receive(self, message: aiomqtt.Message) -> None:
        if message.topic.value == f"{self.prefix}/status":
            if message.payload == b"offline" and not message.retain:
                self._called_offline.set()
        elif message.retain:
            self._service.refuse("mqtt", "a retained message is from the past, and was dropped")
        elif self._takes_input:
            self._inlet.offer_message(bytes(message.payload))

    async def _stay_online(self, client: Client) -> None:
        """After a power cut, the last will of the run before may land when this one is already up."""
        while await self._called_offline.wait():
            self._called_offline.clear()
            await client.publish(f"{self.prefix}/status", "online", 1, retain=True)

    async def _write(self, client: Client) -> None:
        while await self._waiting.wait():
            self._waiting.clear()
            while message := self._next_fresh():
                await client.publish(*message)

    async def _keep_greeting(self, client: Client) -> None:
        while await self._greeting_stale.wait():
            await asyncio.sleep(GREETING_S)
            self._greeting_stale.clear()
            await self._greet(client)

    async def _greet(self, client: Client) -> None:
        """What a late joiner needs, retained for relays."""
        await client.publish(
            f"{self.prefix}/greeting", encode([self._service.hello(False), *self._service.standing()]), retain=True
        )
