"""Hearing's confidence."""

from pathlib import Path

from trained.store import catalogue
from trained.store.model_file import Card, Parts
from trained.training.confidence import fit
from trained.training.hearing.voices import kept_back
from trained.training.recipes import voices

CARD = Card(about="Says how sure hearing is of each voice's notes", corpus=voices.CORPUS, licence=voices.LICENCE)


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"confidence": fit(kept_back(data, bands=0.15, seed=2)[::2], catalogue.hearing())}
