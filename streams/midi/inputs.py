"""MIDI input ports, polled in a thread, because closing a port that has a callback can crash the process."""

import asyncio
import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from listener.errors import InputError
from listener.events import Control, Event, Note
from listener.hearing.keyboard import ALL_SOUND_OFF, SUSTAIN
from streams.midi.system import CLIENT, MidiSystem, choose, stable_name
from streams.midi_bytes import MidiParser
from streams.service import Service

POLL_S, RESCAN_S = 0.001, 1.0
VIRTUAL = "virtual input"


@dataclass
class _Open:
    port: Any
    source: str
    parser: MidiParser = field(default_factory=MidiParser)
    channels: set[int] = field(default_factory=set)


class MidiInputs:
    """Keeps the wanted ports open as they come and go. With none named, every input is wanted."""

    def __init__(self, service: Service, system: MidiSystem, wanted: Sequence[str]) -> None:
        self._service, self._system, self._wanted = service, system, wanted
        self._loop = asyncio.get_running_loop()
        self._open: dict[str, _Open] = {}
        self._stopping = threading.Event()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self._open_virtual()
        self.rescan()
        thread = threading.Thread(target=self._poll, name="midi", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()
            for name in list(self._open):
                self._open.pop(name).port.delete()

    def rescan(self) -> None:
        names = self._system.inputs()
        for name in [name for name in self._open if name != VIRTUAL and name not in names]:
            lost = self._open.pop(name)
            lost.port.delete()
            releases: list[Event] = [
                Control(number, 0, channel) for channel in lost.channels for number in (SUSTAIN, ALL_SOUND_OFF)
            ]
            self._post(self._deliver, releases, lost.source)
            self._post(self._service.report, lost.source, False, "lost; waiting for it to come back")
        for name in self._chosen(names):
            if name not in self._open:
                self._open_port(name)

    def _chosen(self, names: list[str]) -> list[str]:
        names = [name for name in names if CLIENT not in name]
        chosen = [] if self._wanted else names
        for wanted in self._wanted:
            try:
                name = choose(wanted, names)
                if name is None:
                    raise InputError(f"not plugged in; the inputs are: {', '.join(names) or 'none'}")
                chosen.append(name)
            except InputError as error:
                self._post(self._service.report, f"midi {stable_name(wanted)}", False, str(error))
        return chosen

    def _open_port(self, name: str) -> None:
        asked = next((wanted for wanted in self._wanted if stable_name(wanted).lower() in name.lower()), name)
        source = f"midi {stable_name(asked)}"
        if self._connect(name, source, lambda port: port.open_port(port.get_ports().index(name), "in")):
            self._post(self._service.report, source, True, "connected")

    def _open_virtual(self) -> None:
        if self._connect(VIRTUAL, "midi virtual port", lambda port: port.open_virtual_port(VIRTUAL)):
            self._post(self._service.report, "midi virtual port", True, f"a DAW can send to {CLIENT}:{VIRTUAL}")

    def _connect(self, name: str, source: str, open_it: Callable[[Any], None]) -> bool:
        port = None
        try:
            port = self._system.new_input()
            open_it(port)
        except Exception as error:  # Each driver raises its own kinds.
            if port:
                port.delete()
            if name == VIRTUAL:
                cause = "Windows has no virtual ports" if sys.platform == "win32" else f"could not be made ({error})"
            else:
                cause = f"will not open ({error}); another program may hold it; retrying"
            self._post(
                self._service.report,
                source,
                False,
                f"{cause}; a loopback driver such as loopMIDI, or OSC, gets round that",
            )
            return False
        self._open[name] = _Open(port, source)
        return True

    def _poll(self) -> None:
        scanned = time.monotonic()
        while not self._stopping.is_set():
            time.sleep(POLL_S)
            try:
                self._drain()
                if time.monotonic() - scanned > RESCAN_S:
                    scanned = time.monotonic()
                    self.rescan()
            except Exception as error:  # A port can vanish between any two calls; the next scan sorts that out.
                self._post(self._service.refuse, "midi", f"the driver failed: {error}")
                self._stopping.wait(RESCAN_S)

    def _drain(self) -> None:
        for source in self._open.values():
            heard: list[Event] = []
            while message := source.port.get_message():
                heard += [] if self._system.is_echo(message[0]) else source.parser.parse(message[0])
            if heard:
                source.channels.update(event.channel for event in heard if isinstance(event, Note | Control))
                self._post(self._deliver, heard, source.source)

    def _deliver(self, heard: list[Event], source: str) -> None:
        for event in heard:
            self._service.take(event, source)

    def _post(self, callback: Callable[..., None], *arguments: Any) -> None:
        self._loop.call_soon_threadsafe(callback, *arguments)
