"""The network that hears beat and meter."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training.hearing.rhythm import examples
from trained.training.nets.rhythm import train
from trained.training.recipes import BILLBOARD, OPENSCORE, POP909

CARD = Card(about="Hears beat and meter", corpus=f"{OPENSCORE}; {POP909}; {BILLBOARD}", licence="MIT")


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"rhythm": train(examples(data, "train"), examples(data, "validation"))}
