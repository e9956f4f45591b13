"""MIDI input ports, polled in a thread, because closing a port that has a callback can crash the process."""

import asyncio
import contextlib
import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from listener.errors import InputError
from listener.events import Event
from streams.inlet import Inlet
from streams.midi.names import CLIENT, foreign, matching, own_name, stable_name
from streams.midi.system import MidiSystem
from streams.midi_bytes import MidiParser
from streams.service import Service

POLL_S, RESCAN_S = 0.001, 1.0
BYTES_PER_EVENT = 128
VIRTUAL, VIRTUAL_SOURCE = "virtual input", "midi virtual port"
WAY_ROUND = "a loopback driver such as loopMIDI, or OSC, gets round that"


class _Listed(NamedTuple):
    """macOS gives two keyboards of one make the same name, and does not say which of them has been unplugged.

    So a port is known by its place among its namesakes and by their number: when that changes, all are opened afresh.
    """

    name: str
    place: int = 0
    namesakes: int = 1


@dataclass
class _Open:
    port: Any
    source: str
    parser: MidiParser = field(default_factory=MidiParser)


class MidiInputs:
    """Keeps the wanted ports open as they come and go. With none named, every input is wanted."""

    def __init__(self, service: Service, system: MidiSystem, wanted: Sequence[str]) -> None:
        self._service, self._system, self._wanted = service, system, wanted
        self._loop = asyncio.get_running_loop()
        self._open: dict[_Listed, _Open] = {}
        self._meant: dict[str, str] = {}
        self._inlets: dict[str, Inlet] = {}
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
        chosen = self._chosen(self._system.inputs())
        for listed in [listed for listed in self._open if listed.name != VIRTUAL and listed not in chosen]:
            lost = self._open.pop(listed)
            lost.port.delete()
            self._post(self._lose, lost.source)
        failed: set[str] = set()
        for listed, asked in chosen.items():
            if listed not in self._open:
                source = self._free_source(f"midi {asked}", failed)
                if not self._open_port(listed, source):
                    failed.add(source)

    def _chosen(self, names: list[str]) -> dict[_Listed, str]:
        """The ports to hear, each with the name under which it is reported."""
        asked = {} if self._wanted else {name: stable_name(name) for name in foreign(names)}
        for wanted in self._wanted:
            try:
                if not (found := self._matching(wanted, names)):
                    raise InputError(f"not plugged in; the inputs are: {', '.join(foreign(names)) or 'none'}")
                asked = dict.fromkeys(found, wanted) | asked
            except InputError as error:
                self._post(self._service.report, f"midi {wanted}", False, str(error))
        return {
            _Listed(name, place, names.count(name)): title
            for name, title in asked.items()
            for place in range(names.count(name))
        }

    def _matching(self, wanted: str, names: list[str]) -> list[str]:
        """A device keeps the name that found it. A whole name waits for it; part of one may find another."""
        meant = self._meant.get(wanted, "")
        found = [name for name in names if stable_name(name) == meant]
        if not found and meant.lower() != wanted.lower():
            found = matching(wanted, names)
        if found:
            self._meant[wanted] = stable_name(found[0])
        return found

    def _free_source(self, source: str, reserved: set[str]) -> str:
        taken = reserved | {opened.source for opened in self._open.values()}
        numbered = (f"{source} ({number})" for number in itertools.count(2))
        return next(name for name in itertools.chain([source], numbered) if name not in taken)

    def _open_port(self, listed: _Listed, source: str) -> bool:
        def open_it(port: Any) -> None:
            indices = [index for index, name in enumerate(port.get_ports()) if name == listed.name]
            port.open_port(indices[listed.place], "in")

        if error := self._connect(listed, source, open_it):
            cause = f"will not open ({error}); another program may hold it; retrying; {WAY_ROUND}"
        self._post(self._service.report, source, not error, cause if error else "connected")
        return not error

    def _open_virtual(self) -> None:
        error = self._connect(_Listed(VIRTUAL), VIRTUAL_SOURCE, lambda port: port.open_virtual_port(own_name(VIRTUAL)))
        if not error:
            state = f"a DAW can send to {CLIENT}:{VIRTUAL}"
        elif sys.platform == "win32":
            state = f"Windows has no virtual ports; {WAY_ROUND}"
        else:
            state = f"could not be made ({error}); {WAY_ROUND}"
        self._post(self._service.report, VIRTUAL_SOURCE, not error, state)

    def _connect(self, listed: _Listed, source: str, open_it: Callable[[Any], None]) -> Exception | None:
        port = None
        try:
            port = self._system.new_input()
            open_it(port)
        except Exception as error:  # Each driver raises its own kinds.
            if port:
                port.delete()
            return error
        self._open[listed] = _Open(port, source)
        return None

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
                self._post(self._deliver, heard, source.source)

    def _deliver(self, heard: list[Event], source: str) -> None:
        if source not in self._inlets:
            self._inlets[source] = Inlet(self._service, source)
        self._inlets[source].offer(heard, BYTES_PER_EVENT * len(heard))

    def _lose(self, source: str) -> None:
        if source in self._inlets:
            self._inlets[source].leave()
        self._service.report(source, False, "lost; waiting for it to come back")

    def _post(self, callback: Callable[..., None], *arguments: Any) -> None:
        self._loop.call_soon_threadsafe(callback, *arguments)
