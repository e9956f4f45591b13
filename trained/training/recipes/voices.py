"""The network that hears which notes are melody."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training.hearing.voices import examples
from trained.training.nets.picker import train
from trained.training.recipes import OPENSCORE, POP909

CARD = Card(about="Hears which notes are melody", corpus=f"{OPENSCORE}; {POP909}", licence="MIT")


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"voices": train(examples(data, "train"), examples(data, "validation"))}
