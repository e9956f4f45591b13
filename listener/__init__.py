"""The mind: events in, frames out. It has no I/O and no clock; time is an argument."""

import importlib
from typing import TYPE_CHECKING, Any

from listener.errors import InputError

if TYPE_CHECKING:
    from listener.events import (
        Beat,
        Chord,
        Clock,
        Control,
        Key,
        Lead,
        Learn,
        Leave,
        Note,
        Panic,
        Record,
        Reset,
        Stop,
        Title,
    )
    from listener.pipeline import Listener
    from listener.settings import Settings

__all__ = [
    "Beat",
    "Chord",
    "Clock",
    "Control",
    "InputError",
    "Key",
    "Lead",
    "Learn",
    "Leave",
    "Listener",
    "Note",
    "Panic",
    "Record",
    "Reset",
    "Settings",
    "Stop",
    "Title",
]


def __getattr__(name: str) -> Any:
    # Loaded on use: a client that only reads frames should not wait for numba, nor the command line for numpy.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(
        importlib.import_module(
            {"Listener": "listener.pipeline", "Settings": "listener.settings"}.get(name, "listener.events")
        ),
        name,
    )
