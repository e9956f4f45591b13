"""The mind: events in, frames out. It has no I/O and no clock; time is an argument.

Give a `Listener` a `Model` from `trained.load`, then events such as `Note`. It returns the frames of `listener.frames`.
"""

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
    from listener.model import Model
    from listener.pipeline import Listener
    from listener.settings import Settings, Trigger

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
    "Model",
    "Note",
    "Panic",
    "Record",
    "Reset",
    "Settings",
    "Stop",
    "Title",
    "Trigger",
]
_HOMES = {"Listener": "pipeline", "Model": "model", "Settings": "settings", "Trigger": "settings"}


def __getattr__(name: str) -> Any:
    # Loaded on use: a client that only reads frames should not wait for numba, nor the command line for numpy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"listener.{_HOMES.get(name, 'events')}"), name)


def __dir__() -> list[str]:
    return __all__
