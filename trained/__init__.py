"""What listeners have heard: the model store, training, evaluation and corpus studies."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trained.audio import read, transcriber
    from trained.store.catalogue import load
    from trained.studies.analysis import analyze
    from trained.studies.experiment import evaluate
    from trained.training.listeners import train

__all__ = ["analyze", "evaluate", "load", "read", "train", "transcriber"]
_HOMES = {
    "analyze": "trained.studies.analysis",
    "evaluate": "trained.studies.experiment",
    "load": "trained.store.catalogue",
    "read": "trained.audio",
    "train": "trained.training.listeners",
    "transcriber": "trained.audio",
}


def __getattr__(name: str) -> Any:
    # Loaded on use, so that a command waits only for what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
