"""The network that hears beat and meter."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training.hearing.rhythm import examples, odd_examples
from trained.training.nets.rhythm import train
from trained.training.recipes import (
    BILLBOARD,
    CEOL_RINCE,
    GROOVE,
    OPEN_HYMNAL,
    OPENSCORE,
    PIANO_MIDI_DE,
    POP909,
    WEIMAR,
)

CARD = Card(
    about="Hears beat and meter",
    corpus="; ".join([OPENSCORE, PIANO_MIDI_DE, POP909, GROOVE, WEIMAR, OPEN_HYMNAL, CEOL_RINCE, BILLBOARD]),
    licence="CC BY-SA 4.0, because it learnt from piano-midi.de",
)


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"rhythm": train(examples(data, "train"), odd_examples(data, "train"), examples(data, "validation"))}
