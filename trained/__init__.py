"""What listeners have heard: the model store, training, evaluation and corpus studies."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from listener.model import Model


def load(name: str | Path = "default") -> "Model":
    """A model by name, or from a file that `listener train` wrote."""
    from trained.store import catalogue

    return catalogue.load(name)
