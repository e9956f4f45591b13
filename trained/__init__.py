"""What listeners have heard: the model store, training, evaluation and corpus studies."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trained.store.catalogue import load
    from trained.training.listeners import train

__all__ = ["load", "train"]
_HOMES = {"load": "trained.store.catalogue", "train": "trained.training.listeners"}


def __getattr__(name: str) -> Any:
    # Loaded on use, so that a command waits only for what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
