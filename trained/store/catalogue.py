"""Models by name or path. A model that lacks a part uses the default's."""

import functools
from pathlib import Path

import msgspec

from listener.errors import InputError, nearest
from listener.hearing.networks import Networks
from listener.model import Model
from trained.store import historical, model_file
from trained.store.model_file import Card, Parts

SHIPPED = Path(__file__).parents[1] / "shipped"
SUFFIX = ".safetensors"
MIND_FILES = ("default", "harmony", "chords")
DEFAULT_FILES = (*MIND_FILES, *Networks._fields)


def shipped_names() -> list[str]:
    return ["default", *sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}") if path.stem not in DEFAULT_FILES)]


def names() -> list[str]:
    return shipped_names() + list(historical.RECIPES)


def locate(name: str | Path) -> Path:
    """A historical listener is built here, on first use."""
    known = name.lower() if isinstance(name, str) else None
    if known in shipped_names():
        return SHIPPED / f"{known}{SUFFIX}"
    if known in historical.RECIPES:
        return historical.built(known)
    if not Path(name).is_file():
        raise InputError(f"no model or file called {str(name)!r}{nearest(str(name), names())}")
    return Path(name)


def card_of(name: str) -> Card:
    """Without building anything."""
    if name in historical.RECIPES and not historical.path_of(name).exists():
        return historical.card_of(name)
    return model_file.read_card(locate(name))


@functools.cache
def _shipped(name: str) -> tuple[Card, Parts]:
    return model_file.read(SHIPPED / f"{name}{SUFFIX}")


def hearing() -> Networks:
    return Networks(*(_shipped(name)[1][name] for name in Networks._fields))


def load(name: str | Path) -> Model:
    path = locate(name)
    card, own = _shipped(path.stem) if path.parent == SHIPPED else model_file.read(path)
    parts = {name: part for file in MIND_FILES for name, part in _shipped(file)[1].items()}
    if "melody" in own:  # A network belongs with the counts that it learnt to merge.
        parts.pop("network", None)
    # Hearing is shared by all listeners, so no model brings its own.
    parts |= {name: part for name, part in own.items() if name not in Networks._fields}
    return Model(name=path.stem, hearing=hearing(), learns=card.learns, card=msgspec.to_builtins(card), **parts)
