"""Models by name or path. A model that lacks a part uses the default's."""

import functools
from pathlib import Path

import msgspec

from listener.errors import InputError, nearest
from listener.model import Model
from trained import model_file
from trained.model_file import Card, Parts

SHIPPED = Path(__file__).parent / "shipped"
SUFFIX = ".safetensors"
DEFAULT_FILES = ("default", "harmony")


def shipped_names() -> list[str]:
    return ["default", *sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}") if path.stem not in DEFAULT_FILES)]


def locate(name: str | Path) -> Path:
    if name in shipped_names():
        return SHIPPED / f"{name}{SUFFIX}"
    if not Path(name).is_file():
        raise InputError(f"no model or file called {str(name)!r}{nearest(str(name), shipped_names())}")
    return Path(name)


@functools.cache
def _shipped(name: str) -> tuple[Card, Parts]:
    return model_file.read(SHIPPED / f"{name}{SUFFIX}")


def load(name: str | Path) -> Model:
    path = locate(name)
    card, own = _shipped(path.stem) if path.parent == SHIPPED else model_file.read(path)
    parts = {name: part for file in DEFAULT_FILES for name, part in _shipped(file)[1].items()} | own
    return Model(name=path.stem, learns=card.learns, card=msgspec.to_builtins(card), **parts)
