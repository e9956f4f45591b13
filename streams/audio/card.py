"""Sound cards, through PortAudio, which is loaded only when one is wanted."""

import contextlib
import queue
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from listener.errors import InputError
from streams.logs import hushed
from streams.midi.names import CLIENT, choose

DEFAULT = "default"
BLOCK_S, MOST_CHANNELS = 0.01, 2
MAX_WAITING_BLOCKS, LOST_AFTER_S = 200, 2.0

Arrival = tuple[np.ndarray, float]
"""Frames by channels, and the `time.perf_counter` at which they came."""


class Device(NamedTuple):
    name: str
    number: int
    rate: int
    channels: int
    is_default: bool
    through_jack: bool


def _stable(name: str) -> str:
    """ALSA's number for a card can change at each plug-in."""
    return re.sub(r" \(hw:\d+,(\d+)\)$", lambda match: "" if match[1] == "0" else f" (device {match[1]})", name)


class SoundSystem:
    def __init__(self) -> None:
        try:
            with hushed():
                import sounddevice
        except OSError:
            raise InputError("PortAudio is not installed (on Debian and Ubuntu, it is libportaudio2)") from None
        self._sounddevice = sounddevice

    def inputs(self) -> list[Device]:
        default = self._sounddevice.default.device["input"]
        jack = [api["name"].startswith("JACK") for api in self._sounddevice.query_hostapis()]
        return [
            Device(
                _stable(found["name"]),
                number,
                round(found["default_samplerate"]),
                channels,
                number == default,
                jack[found["hostapi"]],
            )
            for number, found in enumerate(self._sounddevice.query_devices())
            if (channels := min(found["max_input_channels"], MOST_CHANNELS))
        ]

    def rescan(self) -> None:
        """PortAudio lists the devices only as it starts."""
        self._sounddevice._terminate()
        self._sounddevice._initialize()

    def find(self, wanted: str) -> Device:
        devices = self.inputs()
        names = [device.name for device in devices]
        if wanted.lower() == DEFAULT:
            name = next((device.name for device in devices if device.is_default), None)
        else:
            name = choose(_stable(wanted), names)
        if name is None:
            missing = "there is no default input" if wanted.lower() == DEFAULT else f"{wanted!r} is not plugged in"
            raise InputError(f"{missing}; the inputs are: {', '.join(dict.fromkeys(names)) or 'none'}")
        return devices[names.index(name)]

    def record(self, device: Device) -> Iterator[Arrival]:
        """Opens the device now. The blocks end when it is lost; the stream is left open, as closing it then can hang."""
        waiting: queue.SimpleQueue[Arrival | None] = queue.SimpleQueue()

        def arrive(block: np.ndarray, *_: Any) -> None:
            if waiting.qsize() < MAX_WAITING_BLOCKS:
                waiting.put((block.copy(), time.perf_counter()))

        try:
            self._stream = self._sounddevice.InputStream(
                device.rate,
                round(BLOCK_S * device.rate),
                device.number,
                device.channels,
                "float32",
                "low",
                callback=arrive,
            )
            self._stream.start()
        except self._sounddevice.PortAudioError as error:
            raise InputError(f"{device.name} will not open ({error.args[0]}); another program may hold it") from None
        if device.through_jack:
            self._watch = _jack_watch(device.name, lambda: waiting.put(None))
        return _until_lost(waiting)


def _jack_watch(name: str, on_leaving: Callable[[], None]) -> object:
    """PortAudio would go on recording silence from a JACK client that has gone, and not connect to it again."""
    import jack

    watch = jack.Client(f"{CLIENT} watch", no_start_server=True)
    watch.set_client_registration_callback(lambda client, joined: None if joined or client != name else on_leaving())
    watch.activate()
    return watch


def _until_lost(waiting: queue.SimpleQueue[Arrival | None]) -> Iterator[Arrival]:
    with contextlib.suppress(queue.Empty):
        while arrival := waiting.get(timeout=LOST_AFTER_S):
            yield arrival
