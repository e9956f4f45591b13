"""Real MIDI ports on a JACK server, and a stand-in driver for the faults that JACK cannot produce."""

import asyncio
import contextlib
import subprocess

import pytest

from listener import InputError
from streams.midi.inputs import MidiInputs
from streams.midi.names import choose
from streams.service import Service
from tests.harness import Served, command, eventually, listener_of


@contextlib.contextmanager
def keyboard():
    """A port, seq:out, that alternates notes 60 and 64."""
    arguments = ["jack_midiseq", "seq", "24000", "0", "60", "8000", "12000", "64", "8000"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: "seq:out" in subprocess.run(["jack_lsp"], capture_output=True, text=True).stdout)
            yield
        finally:
            process.terminate()


def test_a_keyboard_is_heard_lost_and_heard_again(jack):
    with Served("--midi-api", "jack") as service, service.subscribe() as client:
        for _ in range(2):
            with keyboard():
                assert "seq:out" in command("ports", "--midi-api", "jack").stdout
                client.next("status", source="midi seq:out", ok=True)
                assert {client.next("note")["pitch"] for _ in range(6)} == {60, 64}
            assert "lost" in client.next("status", source="midi seq:out", ok=False)["cause"]
            assert sum(1 if frame["velocity"] else -1 for frame in client.seen if frame["type"] == "sound") == 0
        assert service.stop() == 0


def test_a_daw_can_send_to_the_virtual_port(jack):
    with Served("--midi-api", "jack", "--midi", "absent") as service, service.subscribe() as client, keyboard():
        ports = subprocess.run(["jack_lsp"], capture_output=True, text=True).stdout.splitlines()
        subprocess.run(["jack_connect", "seq:out", next(port for port in ports if "virtual input" in port)], check=True)
        assert client.next("note")["pitch"] in (60, 64)
        assert "absent: not plugged in" in service.output


def test_the_service_runs_with_no_midi_system():
    with Served("--midi-api", "jack", env={"JACK_DEFAULT_SERVER": "absent", "JACK_NO_START_SERVER": "1"}) as service:
        assert "off: this machine has no working MIDI system" in service.output and service.get("health")[0] == 200


def test_ports_are_matched_on_the_part_of_the_name_that_stays():
    assert choose("Keys MIDI 1 20:0", ["Pads 20:0", "Keys MIDI 1 24:0", "Keys MIDI 10 24:1"]) == "Keys MIDI 1 24:0"
    with pytest.raises(InputError, match="'Keys A 1:0' or 'Keys B 2:0'"):
        choose("keys", ["Keys A 1:0", "Keys B 2:0"])


class Driver:
    def __init__(self, names):
        self.names, self.handles, self.busy, self.opened = names, 0, False, []

    def inputs(self):
        return self.names

    get_ports = inputs

    def new_input(self):
        self.handles += 1
        return self

    def open_port(self, index, name):
        if self.busy:
            raise OSError("device busy")
        self.opened.append(self.names[index])

    def delete(self):
        self.handles -= 1


async def test_a_busy_port_is_reported_once_and_retried_without_leaking_handles():
    service, driver, said = Service(listener_of()), Driver(["Keys 20:0", "music-listener:out 129:0"]), []
    service.followers.append(lambda batch: said.extend(frame for frame, _ in batch))
    inputs, driver.busy = MidiInputs(service, driver, []), True
    for scan in range(10_000):
        driver.busy = scan < 5000
        inputs.rescan()
    await asyncio.sleep(0.01)
    assert driver.handles == 1 and driver.opened == ["Keys 20:0"]
    assert [frame.ok for frame in said] == [False, True] and "another program" in said[0].cause
