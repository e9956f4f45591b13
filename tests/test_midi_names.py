"""Port names as RtMidi gives them on Windows and macOS, through a stand-in for python-rtmidi."""

import asyncio
import sys
import threading
from types import SimpleNamespace

import pytest

from streams import sockets
from streams.midi import inputs, names
from streams.midi.inputs import MidiInputs
from streams.midi.system import MidiSystem
from streams.outputs.midi import MidiOut
from streams.service import Service
from tests.harness import listener_of
from tests.in_process import running, until


class Machine:
    """Lists a virtual port by its name alone, as CoreMIDI does."""

    def __init__(self, monkeypatch, platform, ports):
        self.ports, self.opened, self.threads = ports, {}, []
        for module in (names, inputs):
            monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))
        driver = SimpleNamespace(get_compiled_api=lambda: [1], get_api_name=str, RtMidiError=OSError)
        driver.MidiIn = driver.MidiOut = lambda *details, **options: Port(self)
        monkeypatch.setitem(sys.modules, "rtmidi", driver)
        self.system, self.service = MidiSystem(), Service(listener_of())

    def heard(self):
        return sorted(self.opened.values())


class Port:
    def __init__(self, machine):
        self._machine = machine
        machine.threads.append(threading.current_thread())

    def ignore_types(self, timing):
        pass

    def get_ports(self):
        self._machine.threads.append(threading.current_thread())
        return list(self._machine.ports)

    def open_port(self, index, name):
        self._machine.opened[self] = index, self._machine.ports[index]

    def open_virtual_port(self, name):
        self._machine.ports.append(name)

    def get_message(self):
        return None

    def delete(self):
        self._machine.opened.pop(self, None)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("Loop 2", "Loop 2 2"),
        ("loop 1", "Loop 1 1"),
        ("Loop", "Loop 0"),
        ("Loop 2 2", "Loop 2 2"),
        ("Loop 2 5", "Loop 2 2"),
    ],
)
async def test_windows_puts_a_number_after_names_that_may_end_in_one(monkeypatch, wanted, found):
    machine = Machine(monkeypatch, "win32", ["Loop 0", "Loop 1 1", "Loop 2 2"])
    MidiInputs(machine.service, machine.system, [wanted]).rescan()
    assert [name for _, name in machine.heard()] == [found] == [names.choose(wanted, machine.ports)]


async def test_an_unplugged_device_is_waited_for_and_not_replaced_by_a_near_namesake(monkeypatch):
    machine = Machine(monkeypatch, "win32", ["Loop 0", "Loop 2 1"])
    ports, heard = MidiInputs(machine.service, machine.system, ["Loop 2"]), []
    for machine.ports in (["Loop 0", "Loop 2 1"], ["Loop 0"], ["Loop 2 0", "Loop 1"]):
        ports.rescan()
        heard.append(machine.heard())
    assert heard == [[(1, "Loop 2 1")], [], [(0, "Loop 2 0")]]


@pytest.mark.parametrize("wanted", [[], ["keys"]])
@pytest.mark.parametrize(("platform", "twins"), [("darwin", ["Keys"] * 2), ("linux", ["Keys 20:0", "Keys 24:0"])])
async def test_two_keyboards_called_alike_are_two_senders(monkeypatch, wanted, platform, twins):
    machine = Machine(monkeypatch, platform, list(twins))
    ports = MidiInputs(machine.service, machine.system, wanted)
    ports.rescan()
    assert machine.heard() == list(enumerate(twins))
    del machine.ports[0]
    ports.rescan()
    await asyncio.sleep(0)
    assert [name for _, name in machine.heard()] == twins[1:]
    statuses = {status.source.lower(): status.ok for status in machine.service.hello(False).statuses}
    assert set(statuses) == {"midi keys", "midi keys (2)"} and sum(statuses.values()) == 1


async def test_on_macos_our_ports_carry_our_name_and_are_never_opened(monkeypatch):
    machine = Machine(monkeypatch, "darwin", ["Keys"])
    MidiOut(machine.service, machine.system, "virtual")._rescan()
    with MidiInputs(machine.service, machine.system, []).running():
        assert machine.ports == ["Keys", "music-listener virtual output", "music-listener virtual input"]
        assert machine.heard() == [(0, "Keys")] and names.choose("input", machine.ports) is None


async def test_ports_are_listed_on_the_thread_that_made_the_first_client(monkeypatch):
    machine = Machine(monkeypatch, "darwin", [])
    machine.system.inputs()
    await asyncio.to_thread(machine.system.outputs)
    assert len(machine.threads) == 4 and len(set(machine.threads)) == 1


async def test_sockets_that_say_nothing_cannot_overfill_windows_selector(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sockets, "sys", SimpleNamespace(platform="win32"))
        assert sockets.most_open() < 500
    monkeypatch.setattr(sockets, "most_open", lambda: 3)
    async with running() as live:
        links = [await asyncio.open_connection(*live.live.address.split(":")) for _ in range(5)]
        await until(lambda: links[-1][0].at_eof())
        assert [reader.at_eof() for reader, _ in links] == [False] * 3 + [True] * 2
        for _, writer in links:
            writer.close()
            await writer.wait_closed()
        await asyncio.sleep(0.05)
        assert await live.controls()
