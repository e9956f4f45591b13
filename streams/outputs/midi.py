"""MIDI out, as controllers and notes."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from listener.errors import InputError
from streams.midi.names import choose, own_name
from streams.midi.system import MidiSystem
from streams.output_settings import MIDI_CHANNELS, Output
from streams.outputs.port import Port, Send
from streams.service import Service

RESCAN_S, STALE_S = 1.0, 0.5
VIRTUAL = "virtual"
MAX_UNSENT = 1000
NOTE_ON, NOTE_OFF, CONTROL = 0x90, 0x80, 0xB0


class MidiOut(Port):
    """Every call to the driver is made in one thread, so that a slow device delays nothing else."""

    def __init__(self, service: Service, system: MidiSystem | None, wanted: str) -> None:
        self._service, self._system, self._wanted = service, system, wanted
        self.source = f"midi out {wanted}"
        self._thread = ThreadPoolExecutor(1, "midi out")
        self._port: Any = None
        self._name: str | None = None
        self._asked = self._done = 0

    def sender(self, output: Output) -> Send:
        channel, last = (output.channel or MIDI_CHANNELS) - 1, -1

        def send(values: Sequence[float]) -> None:
            nonlocal last
            value, before = round(values[0]), last
            last = value
            if output.controller is not None and (value != before or output.once):
                self._send(CONTROL | channel, output.controller, value)
            elif output.note is not None:
                # A note is struck when the level rises past half, and let go when it falls back.
                if value >= 64 > before:
                    self._send(NOTE_ON | channel, output.note, value)
                elif before >= 64 > value:
                    self._send(NOTE_OFF | channel, output.note, 0)

        return send

    def _send(self, *message: int) -> None:
        if self._system and self._port and self._asked - self._done < MAX_UNSENT:
            self._asked += 1
            self._system.sending(message)
            self._thread.submit(self._write, message, self._service.now())

    def _write(self, message: tuple[int, ...], asked_at: float) -> None:
        self._done += 1
        if self._port and (self._service.now() - asked_at < STALE_S or message[0] & 0xF0 == NOTE_OFF):
            self._port.send_message(message)

    async def run(self) -> None:
        try:
            while True:
                try:
                    await asyncio.get_running_loop().run_in_executor(self._thread, self._rescan)
                    self._service.report(self.source, True, "connected")
                except Exception as error:  # Each driver raises its own kinds.
                    self._service.report(self.source, False, f"{error}; retrying")
                await asyncio.sleep(RESCAN_S)
        finally:
            self._thread.submit(self._close)
            self._thread.shutdown()

    def _rescan(self) -> None:
        if self._system is None:
            raise InputError("there is no MIDI system")
        name = VIRTUAL if self._wanted == VIRTUAL else choose(self._wanted, self._system.outputs())
        if name != self._name:
            self._close()
        if name is None:
            raise InputError("not plugged in")
        if self._port is None:
            port = self._system.new_output()
            try:
                if name == VIRTUAL:
                    port.open_virtual_port(own_name("virtual output"))
                else:
                    port.open_port(port.get_ports().index(name), "out")
            except Exception:
                port.delete()
                raise
            self._port, self._name = port, name

    def _close(self) -> None:
        port, self._port, self._name = self._port, None, None
        if port:
            port.delete()
