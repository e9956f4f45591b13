"""Hearing's confidence."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from trained.corpora import classical, pop, rendering
from trained.corpora.annotated import Annotated
from trained.store import catalogue
from trained.store.model_file import Card, Parts
from trained.training.confidence import fit
from trained.training.recipes import LIEDER, POP909

CARD = Card(about="Says how sure hearing is of each voice's notes", corpus=f"{LIEDER}; {POP909}", licence="MIT")
LIEDER_SONGS = 60


def _songs(data: Path) -> Iterator[Annotated]:
    """The picker is surer of its own training songs than of new music, so these are its validation songs."""
    chance = np.random.default_rng(0)
    yield from map(pop.pop909, pop.pop909_paths(data, "validation"))
    paths = classical.lieder_paths(data, "validation")
    for index in chance.permutation(len(paths))[:LIEDER_SONGS]:
        yield rendering.perform(classical.score(paths[index]), chance)


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"confidence": fit(_songs(data), catalogue.hearing())}
