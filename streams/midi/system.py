"""The machine's MIDI system, through python-rtmidi, which is loaded only when ports are wanted."""

import contextlib
import math
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from listener.errors import InputError
from streams.logs import hushed
from streams.midi.names import CLIENT

ECHO_S = 0.5


class MidiSystem:
    """Lists ports through one long-lived client: a new one for each scan would use up ALSA's supply.

    That client is made and asked on one thread. CoreMIDI tells of new devices only through the run loop of the thread
    that made the first client, and RtMidi runs the loop of whichever thread lists the ports.
    """

    def __init__(self, api: str | None = None) -> None:
        try:
            import rtmidi
        except ImportError as error:
            raise InputError(
                f"python-rtmidi is not available ({error}); reinstall with the [midi] extra, which needs a C++ compiler"
            ) from None
        self._rtmidi = rtmidi
        self._sent: dict[tuple[int, ...], float] = {}
        apis = {rtmidi.get_api_name(number): number for number in rtmidi.get_compiled_api()}
        if api and api not in apis:
            raise InputError(f"no MIDI system called {api!r}; this build has {', '.join(apis)}")
        self._scanner = ThreadPoolExecutor(1, "midi scan")
        for name in [api] if api else sorted(apis, key=lambda name: name == "jack"):
            with contextlib.suppress(rtmidi.RtMidiError, OSError), hushed():
                self._api, self.name = apis[name], name
                self._probe = self._scanner.submit(self.new_input).result()
                self._out_probe = self._scanner.submit(self.new_output).result()
                return
        self._scanner.shutdown()
        raise InputError(f"this machine has no working MIDI system (tried {api or ', '.join(apis)})")

    def new_input(self) -> Any:
        port = self._rtmidi.MidiIn(self._api, CLIENT, queue_size_limit=8192)
        port.ignore_types(timing=False)
        return port

    def new_output(self) -> Any:
        return self._rtmidi.MidiOut(self._api, CLIENT)

    def inputs(self) -> list[str]:
        return self._scanner.submit(self._probe.get_ports).result()

    def outputs(self) -> list[str]:
        return self._scanner.submit(self._out_probe.get_ports).result()

    def sending(self, message: tuple[int, ...]) -> None:
        self._sent[message] = time.monotonic()

    def is_echo(self, message: list[int]) -> bool:
        """Whether we have just sent this. A loopback port, a DAW or a synth's MIDI thru may send it straight back."""
        # Some devices pass a release on as a note with no velocity.
        same = (message[0] - 0x10, *message[1:]) if message[0] & 0xF0 == 0x90 and message[2:] == [0] else tuple(message)
        return time.monotonic() - self._sent.get(same, -math.inf) < ECHO_S

    def close(self) -> None:
        self._scanner.shutdown()
        self._probe.delete()
        self._out_probe.delete()
