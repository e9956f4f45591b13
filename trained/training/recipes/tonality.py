"""The network that hears key and chords."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training.hearing.tonality import examples
from trained.training.nets.tonality import train
from trained.training.recipes import BILLBOARD, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

CARD = Card(about="Hears key and chords", corpus=f"{POP909_CL}; {WHEN_IN_ROME}; {BILLBOARD}", licence=SHARE_ALIKE)


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"tonality": train(examples(data, "train"), examples(data, "validation"))}
