"""Named checkpoints. Each is a model file: the lessons that a listener had had, and that listener.

A shipped listener is only named. A user's own is embedded, since its file may change or go.
"""

import re
from pathlib import Path

import msgspec
import numpy as np

from listener import lessons
from listener.errors import InputError, nearest
from trained.store import catalogue, model_file
from trained.store.parts import SHARED

SUFFIX = ".safetensors"


def names(folder: Path) -> list[str]:
    return sorted(path.stem for path in (folder / "checkpoints").glob(f"*{SUFFIX}"))


def path_of(folder: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise InputError(f"a checkpoint's name is up to 64 letters, digits, spaces, dots and dashes, not {name!r}")
    return folder / "checkpoints" / f"{name}{SUFFIX}"


def _listener(path: Path) -> tuple[model_file.Card, model_file.Parts]:
    if path.parent == catalogue.SHIPPED and path.stem in catalogue.shipped_names():
        return msgspec.structs.replace(catalogue.shipped_card(path.stem), base=path.stem), {}
    return model_file.read(path, without=SHARED)


def save(folder: Path, name: str, model: str, learnt: np.ndarray, replace: bool = False) -> Path:
    path = path_of(folder, name)
    if name.lower() in catalogue.names():
        raise InputError(f"{name!r} is a listener's name; choose another")
    if path.exists() and not replace:
        raise InputError(f"there is already a checkpoint called {name!r}; choose another name, or add --replace")
    card, parts = _listener(catalogue.locate(model))
    card.about = f"A checkpoint of {Path(model).stem}, after {np.sum(learnt['kind'] == lessons.MELODY):,} melody notes"
    path.parent.mkdir(exist_ok=True)
    model_file.save(path, card, parts | {"lessons": learnt})
    return path


def lessons_of(folder: Path, name: str) -> np.ndarray:
    if not path_of(folder, name).exists():
        raise InputError(
            f"no checkpoint in {folder} is called {name!r}{nearest(name, names(folder)) if names(folder) else ''}"
        )
    return model_file.read(path_of(folder, name), only=("lessons",))[1].get("lessons", lessons.NONE)
