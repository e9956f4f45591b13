"""What each system calls its MIDI ports, and which of them a user means."""

import re
import sys

from listener.errors import InputError

CLIENT = "music-listener"


def own_name(port: str) -> str:
    """ALSA and JACK put the client's name before a port's, but macOS shows a virtual port's name alone."""
    return f"{CLIENT} {port}" if sys.platform == "darwin" else port


def foreign(names: list[str]) -> list[str]:
    return [name for name in names if CLIENT not in name]


def stable_name(name: str) -> str:
    """A port's name without the numbers that ALSA and Windows put at its end, which change at each plug-in."""
    return re.sub(r" \d+$" if sys.platform == "win32" else r" \d+:\d+$", "", name)


def matching(wanted: str, names: list[str]) -> list[str]:
    """The ports that a user's name means: none if it is not plugged in, and several only if they are called alike."""
    asked, bare = wanted.lower(), stable_name(wanted).lower()
    stable = [(name, stable_name(name).lower()) for name in foreign(names)]
    # On Windows a number at the end may belong to the device's own name, so it is dropped only as a last resort.
    found = (
        [name for name, text in stable if text == asked]
        or [name for name, _ in stable if name.lower() == asked]
        or [name for name, text in stable if asked in text]
        or [name for name, text in stable if text == bare]
        or [name for name, _ in stable if bare in name.lower()]
    )
    if len(set(map(stable_name, found))) > 1:
        raise InputError(f"{wanted!r} could mean {' or '.join(map(repr, found))}")
    return found


def choose(wanted: str, names: list[str]) -> str | None:
    """One port, for an output."""
    found = matching(wanted, names)
    if len(set(found)) > 1:
        raise InputError(f"{wanted!r} could mean {' or '.join(map(repr, found))}")
    return found[0] if found else None
