"""The three hearing networks."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training.hearing_examples import examples
from trained.training.nets.hearing import train
from trained.training.recipes import BILLBOARD, OPENSCORE, POP909, POP909_CL, SHARE_ALIKE, WHEN_IN_ROME

CARDS = {
    "voices": Card(about="Hears which notes are melody", corpus=f"{OPENSCORE}; {POP909}", licence="MIT"),
    "rhythm": Card(about="Hears beat and meter", corpus=f"{OPENSCORE}; {POP909}; {BILLBOARD}", licence="MIT"),
    "tonality": Card(
        about="Hears key and chords", corpus=f"{POP909_CL}; {WHEN_IN_ROME}; {BILLBOARD}", licence=SHARE_ALIKE
    ),
}


def network(name: str, data: Path) -> tuple[Card, Parts]:
    return CARDS[name], {name: train(name, examples(name, data, "train"), examples(name, data, "validation"))}
