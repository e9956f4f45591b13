"""The mind: events in, frames out. It has no I/O and no clock; time is an argument."""

import importlib
from typing import TYPE_CHECKING, Any

from listener.errors import InputError
from listener.events import Beat, Chord, Clock, Control, Key, Lead, Learn, Note, Panic, Reset
from listener.settings import Settings

if TYPE_CHECKING:
    from listener.pipeline import Listener

__all__ = [
    "Beat",
    "Chord",
    "Clock",
    "Control",
    "InputError",
    "Key",
    "Lead",
    "Learn",
    "Listener",
    "Note",
    "Panic",
    "Reset",
    "Settings",
]


def __getattr__(name: str) -> Any:
    # Clients that only read frames should not wait for numba to load.
    if name == "Listener":
        return importlib.import_module("listener.pipeline").Listener
    raise AttributeError(name)
