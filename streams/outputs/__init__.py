"""Signals and triggers, scaled and smoothed, to lamps, synths and patches."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from listener.triggers import chosen_listener
from streams.config import Output
from streams.midi.system import MidiSystem
from streams.outputs.envelope import Envelope
from streams.outputs.midi import MidiOut
from streams.outputs.osc import OscOut
from streams.service import Batch, Service

Publish = Callable[[str, str], None]


def scaled(output: Output, level: float) -> float:
    return output.scale[0] + level * (output.scale[1] - output.scale[0])


def _to_topic(output: Output, topic: str, publish: Publish) -> Callable[[float], None]:
    # Lamps that take 0-255 or 0-100 want whole numbers.
    digits = 0 if abs(output.scale[1] - output.scale[0]) >= 100 else 3
    return lambda level: publish(topic, output.payload.replace("{value}", f"{scaled(output, level):.{digits}f}"))


class Outputs:
    def __init__(
        self, service: Service, outputs: Sequence[Output], midi: MidiSystem | None, publish: Publish | None
    ) -> None:
        self._service, self._midi, self._publish = service, midi, publish
        self._ports: dict[tuple[str, str], Any] = {}
        names = [model.name for model in service.listener.models]
        self._envelopes = [
            Envelope(output, chosen_listener(output.listener, names), self._sender(output)) for output in outputs
        ]
        if outputs:
            service.followers.append(self._follow)

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        """Each keeps one destination open, or retries it."""
        return [port.run() for port in self._ports.values()]

    async def close(self) -> None:
        """Nothing is left lit or sounding."""
        for envelope in self._envelopes:
            envelope.close()
        await asyncio.sleep(0.05 if self._envelopes else 0)

    def _follow(self, batch: Batch) -> None:
        for frame, _ in batch:
            for envelope in self._envelopes:
                envelope.follow(frame)

    def _sender(self, output: Output) -> Callable[[float], None]:
        if output.mqtt:
            assert self._publish
            return _to_topic(output, output.mqtt, self._publish)
        if output.osc:
            if ("osc", output.osc) not in self._ports:
                self._ports["osc", output.osc] = OscOut(self._service, output.osc)
            send = self._ports["osc", output.osc].sender(
                output.address or f"/listener/{output.signal or output.trigger}"
            )
            return lambda level: send(scaled(output, level))
        assert output.midi
        if ("midi", output.midi) not in self._ports:
            self._ports["midi", output.midi] = MidiOut(self._service, self._midi, output.midi)
        return self._ports["midi", output.midi].sender(output)
