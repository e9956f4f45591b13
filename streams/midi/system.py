"""The machine's MIDI system, through python-rtmidi, which is loaded only when ports are wanted."""

import contextlib
import math
import os
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from listener.errors import InputError

CLIENT = "music-listener"
ECHO_S = 0.5


@contextlib.contextmanager
def _hushed() -> Iterator[None]:
    """ALSA and JACK print their own complaints straight to standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def stable_name(name: str) -> str:
    """A port's name without the numbers that ALSA and Windows put at its end, which change at each plug-in."""
    return re.sub(r" \d+:\d+$", "", name) if sys.platform != "win32" else re.sub(r" \d+$", "", name)


def choose(wanted: str, names: list[str]) -> str | None:
    """The port that a user's name means, or None if it is not plugged in."""
    stable = stable_name(wanted).lower()
    found = (
        [name for name in names if name == wanted]
        or [name for name in names if stable_name(name).lower() == stable]
        or [name for name in names if stable in name.lower()]
    )
    if len(found) > 1:
        raise InputError(f"{wanted!r} could mean {' or '.join(map(repr, found))}")
    return found[0] if found else None


class MidiSystem:
    """Lists ports through one long-lived client: a new one for each scan would use up ALSA's supply."""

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
        for name in [api] if api else sorted(apis, key=lambda name: name == "jack"):
            with contextlib.suppress(rtmidi.RtMidiError, OSError), _hushed():
                self._api, self.name = apis[name], name
                self._probe, self._out_probe = self.new_input(), self.new_output()
                return
        raise InputError(f"this machine has no working MIDI system (tried {api or ', '.join(apis)})")

    def new_input(self) -> Any:
        port = self._rtmidi.MidiIn(self._api, CLIENT, queue_size_limit=8192)
        port.ignore_types(timing=False)
        return port

    def new_output(self) -> Any:
        return self._rtmidi.MidiOut(self._api, CLIENT)

    def inputs(self) -> list[str]:
        return self._probe.get_ports()

    def outputs(self) -> list[str]:
        return self._out_probe.get_ports()

    def sending(self, message: tuple[int, ...]) -> None:
        self._sent[message] = time.monotonic()

    def is_echo(self, message: list[int]) -> bool:
        """Whether we have just sent this. A loopback port, a DAW or a synth's MIDI thru may send it straight back."""
        # Some devices pass a release on as a note with no velocity.
        same = (message[0] - 0x10, *message[1:]) if message[0] & 0xF0 == 0x90 and message[2:] == [0] else tuple(message)
        return time.monotonic() - self._sent.get(same, -math.inf) < ECHO_S

    def close(self) -> None:
        self._probe.delete()
        self._out_probe.delete()
