"""A service's frames, taken from a broker and served to an audience that can only watch."""

import time

import aiomqtt
import msgspec

from listener import frames
from streams.hub import Hub
from streams.logs import log
from streams.mqtt.broker import Broker, until_lost

_frame, _greeting = msgspec.json.Decoder(frames.Frame).decode, msgspec.json.Decoder(list[frames.Frame]).decode
MAX_STANDING = 64


class Relay:
    def __init__(self, broker: Broker) -> None:
        self._broker, self.hub = broker, Hub()
        self._hello: frames.Hello | None = None
        self._standing: dict[tuple[str | None, str], frames.Expect] = {}
        self._controls: frames.Controls | None = None
        self._online, self._origin, self._reset_at = False, 0.0, 0.0
        self.counts = {"frames": 0}

    async def run(self) -> None:
        await self._broker.stay_connected(self._converse, self._receive, self._lose)

    def now(self) -> float:
        return time.perf_counter() - self._origin

    def fault(self) -> str | None:
        return None if self._online and self._hello else f"no service is online under {self._broker.prefix}"

    def hello(self, control: bool) -> frames.Hello:
        assert self._hello
        now, began = self.now(), self.hub.history.piece_began
        return msgspec.structs.replace(self._hello, time=now, at=now, control=False, piece_began=began)

    def standing(self) -> list[frames.Frame]:
        return [*self._standing.values(), *filter(None, [self._controls])]

    def _lose(self, cause: str) -> None:
        """Subscribers are sent away, so that their pages show that they are stale and keep trying."""
        log.warning("mqtt: %s", cause)
        self._online = False
        self.hub.dismiss()

    async def _converse(self, client: aiomqtt.Client) -> None:
        await client.subscribe([(f"{self._broker.prefix}/{topic}", 0) for topic in ("greeting", "status", "frames/+")])
        await until_lost(client)

    def _receive(self, message: aiomqtt.Message) -> None:
        topic, data = message.topic.value.removeprefix(f"{self._broker.prefix}/"), bytes(message.payload)
        try:
            if topic == "greeting":
                self._greet(_greeting(data))
            elif topic == "status" and data == b"online":
                log.info("mqtt: relaying %s from %s", self._broker.prefix, self._broker.name)
                self._online = True
            elif topic == "status":
                self._lose("the service is offline")
            elif not message.retain:
                self._forward(_frame(data.decode()), data)
        except (ValueError, RecursionError) as error:
            log.warning("mqtt: ignored a message on %.80r: %.200s", topic, error)

    def _greet(self, greeting: list[frames.Frame]) -> None:
        hello, *standing = greeting
        if not isinstance(hello, frames.Hello):
            raise ValueError("a greeting starts with a hello frame")
        if not self._hello or hello.zero != self._hello.zero:
            self.hub.dismiss()
            self.hub.history.clear()
            self._standing.clear()
            self._controls, self._reset_at = None, 0.0
            # A retained greeting may be old, so the wall clock stands in until a frame comes.
            self._origin = time.perf_counter() - max(time.time() - hello.zero, hello.at)
        self._hello = hello
        self._agree_on_piece(hello)
        told = self._controls
        for frame in standing:
            self._note(frame)
        if self._controls and self._controls is not told:  # It changed before we subscribed, so its frame passed us by.
            self.hub.queue(self._controls, msgspec.json.encode(self._controls))
            self.hub.send()

    def _agree_on_piece(self, hello: frames.Hello) -> None:
        """We may have come after the piece's first note, or have been away when the last piece ended."""
        history, began = self.hub.history, hello.piece_began
        if hello.at < self._reset_at or (began is None and hello.at < (history.piece_began or 0)):
            return  # The frames are ahead of this greeting.
        if history.piece_began is not None and (began is None or began > history.piece_began):
            history.clear()
        history.piece_began = began

    def _note(self, frame: frames.Frame) -> None:
        if isinstance(frame, frames.Expect):
            known = self._standing.get((frame.listener, frame.voice))
            if known.seq < frame.seq if known else len(self._standing) < MAX_STANDING:
                self._standing[frame.listener, frame.voice] = frame
        elif isinstance(frame, frames.Controls):
            if self._controls is None or self._controls.seq < frame.seq:
                self._controls = frame
        elif isinstance(frame, frames.Reset):
            self._reset_at = frame.at
            self._standing = {address: known for address, known in self._standing.items() if known.voice == "melody"}

    def _forward(self, frame: frames.Frame, data: bytes) -> None:
        self._origin = time.perf_counter() - frame.at
        self._note(frame)
        self.counts["frames"] += 1
        self.hub.queue(frame, data)
        self.hub.send()
