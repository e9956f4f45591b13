"""MQTT out: a payload with a level or a colour filled in."""

from collections.abc import Callable, Sequence

from streams.colours import hex_of
from streams.output_settings import COLOUR_FIELDS, Output
from streams.outputs.port import Port, Send

Publish = Callable[[str, str], None]
WHOLE_NUMBERS_SPAN = 100
"""Lamps that take 0-255 or 0-100 want whole numbers."""


class MqttOut(Port):
    def __init__(self, publish: Publish, topic: str) -> None:
        self._publish, self._topic = publish, topic

    def sender(self, output: Output) -> Send:
        return lambda values: self._publish(self._topic, _payload(output, values))


def _payload(output: Output, values: Sequence[float]) -> str:
    low, high = output.ends
    digits = 0 if abs(high - low) >= WHOLE_NUMBERS_SPAN else 3
    numbers = [f"{value:.{digits}f}" for value in values]
    fields = {"{value}": max(numbers, key=float)}
    if output.colours:
        shares = [(value - low) / (high - low or 1) for value in values]
        fields.update(zip(COLOUR_FIELDS, [*numbers, hex_of(shares)], strict=True))
    payload = output.payload
    for field, text in fields.items():
        payload = payload.replace(field, text)
    return payload
