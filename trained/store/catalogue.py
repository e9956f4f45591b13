"""Models by name or path. A model that lacks a part uses its base's, and in the end the default's."""

import dataclasses
import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from listener.audio.net import TranscriberNet
from listener.audio.transcriber import INSTRUMENTS
from listener.errors import InputError, nearest
from listener.hearing.networks import Networks
from listener.model import Model
from trained.store import historical, model_file
from trained.store.model_file import Card, Parts
from trained.store.parts import PARTS, SHARED

SHIPPED = Path(__file__).parents[1] / "shipped"
SUFFIX = ".safetensors"
DEFAULT_FILES = {name: part.shipped_in for name, part in PARTS.items() if part.shipped_in}


def shipped_path(name: str) -> Path:
    return SHIPPED / f"{name}{SUFFIX}"


def shipped_names() -> list[str]:
    files = {path.stem for path in SHIPPED.glob(f"*{SUFFIX}")}
    return ["default", *sorted(files - set(DEFAULT_FILES.values()))]


def names() -> list[str]:
    return shipped_names() + list(historical.RECIPES)


def locate(name: str | Path) -> Path:
    """A historical listener is built here, on first use."""
    known = name.lower() if isinstance(name, str) else None
    if known and known in shipped_names():
        return shipped_path(known)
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
def shipped_card(file: str) -> Card:
    return model_file.read_card(shipped_path(file))


@functools.cache
def _shipped_part(file: str, name: str) -> Any:
    return model_file.read(shipped_path(file), only=[name])[1][name]


def borrowed(card: Card) -> dict[str, str]:
    """Each part that this model takes from a shipped file, and that file."""
    if card.base not in shipped_names():
        raise InputError(f"the model builds on {card.base!r}, which this release does not ship; upgrade music-listener")
    files = _with(DEFAULT_FILES, dict.fromkeys(shipped_card(card.base).settings, card.base))
    return {
        name: file
        for name, file in _with(files, dict.fromkeys(card.settings, "")).items()
        if file and name not in INSTRUMENTS
    }


def _with(files: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """A melody network belongs with the counts that it learnt to merge, so it goes when they are replaced."""
    kept = {name: file for name, file in files.items() if name != "network" or "melody" not in own}
    return kept | {name: file for name, file in own.items() if name not in SHARED}


def shared_part(name: str) -> Any:
    return _shipped_part(DEFAULT_FILES[name], name)


def hearing() -> Networks:
    return Networks(*map(shared_part, Networks._fields))


def transcribers() -> dict[str, TranscriberNet]:
    """By instrument. They turn sound into notes before any listener hears it, so they are no part of a `Model`."""
    return {name: _shipped_part(DEFAULT_FILES[name], name) for name in INSTRUMENTS}


def _own_parts(path: Path) -> tuple[Card, Parts]:
    if path.parent != SHIPPED:
        return model_file.read(path, without=[*SHARED, "corpus"])
    card = shipped_card(path.stem)
    return card, {name: _shipped_part(path.stem, name) for name in card.settings if name not in SHARED}


def load(name: str | Path = "default") -> Model:
    """A model by name, or from a file that `train` or `listener checkpoint` wrote.

    >>> load("pop").learns
    False
    """
    path = locate(name)
    card, parts = _own_parts(path)
    parts |= {part: _shipped_part(file, part) for part, file in borrowed(card).items() if part not in Networks._fields}
    parts["concert_jordan"] = _shipped_part(DEFAULT_FILES["jordan"], "jordan")
    return Model(name=path.stem, hearing=hearing(), learns=card.learns, card=msgspec.to_builtins(card), **parts)


def load_several(names: Iterable[str | Path]) -> list[Model]:
    """Two files of one name become `name` and `name-2`."""
    models: dict[str, Model] = {}
    for model in map(load, names):
        name = model.name if model.name not in models else f"{model.name}-{len(models) + 1}"
        models[name] = dataclasses.replace(model, name=name)
    return list(models.values())
