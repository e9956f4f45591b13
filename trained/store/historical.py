"""Listeners from music21's corpus. Its terms vary by folder, so they are built on the user's machine, on first use."""

import functools
import sys
from pathlib import Path
from typing import NamedTuple

from listener.melody import line
from listener.ppm.style import Style
from listener.ppm.system import System
from trained.corpora import score_cache
from trained.store import model_file
from trained.store.model_file import Card

# IDyOM's kind of system, made of viewpoints that are known as a key goes down.
CLASSICAL = System(("cpitch", "cpint:ioi", "cpint:ioi-ratio", "cpint:cpintfref"))
STORED_ORDER, LEAST_COUNT = 5, 2


class Recipe(NamedTuple):
    about: str
    collections: dict[str, int]
    """Every nth file of each."""


RECIPES = {
    "trecento": Recipe("Italian song of the fourteenth century", {"trecento": 1}),
    "renaissance": Recipe(
        "Monteverdi's madrigals and a fifth of Palestrina's masses", {"monteverdi": 1, "palestrina": 5}
    ),
    "palestrina": Recipe("Palestrina's masses", {"palestrina": 1}),
    "monteverdi": Recipe("Monteverdi's madrigals, books 3 to 5", {"monteverdi": 1}),
    "bach": Recipe("Bach's chorales, in all voices", {"bach": 1}),
    "folk": Recipe("The Essen folk songs", {"essenFolksong": 1}),
}


def path_of(name: str) -> Path:
    return score_cache.cache_folder() / f"listeners-{model_file.FORMAT}-{score_cache.VERSION}" / f"{name}.safetensors"


def card_of(name: str) -> Card:
    terms = "non-commercial use only" if name == "folk" else "the terms of each collection"
    corpus = "music21's " + " and ".join(RECIPES[name].collections)
    return Card(
        about=RECIPES[name].about, corpus=corpus, licence=f"{terms}; see music21's corpus licence", learns=False
    )


def built(name: str) -> Path:
    path = path_of(name)
    if not path.exists():
        from trained.corpora import corpus, written  # Slow to import, and seldom needed.

        print(f"Building the {name} listener from {card_of(name).corpus}. This happens once.", file=sys.stderr)
        paths = [
            path
            for folder, step in RECIPES[name].collections.items()
            for path in corpus.find([f"music21:{folder}"])[::step]
        ]
        read = corpus.read(
            [path for path in paths if not path.name.startswith("test")],
            functools.partial(written.written_melodies, "voices"),
        )
        style = Style.of(CLASSICAL, line.ALPHABETS, written.tones_of(read.items), STORED_ORDER, LEAST_COUNT)
        card = card_of(name)
        card.pieces, card.notes = read.pieces, sum(map(len, read.items))
        path.parent.mkdir(parents=True, exist_ok=True)
        model_file.save(path, card, {"melody": style})
    return path
