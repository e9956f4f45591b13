"""The network that hears key and chords."""

from pathlib import Path

from trained.store.model_file import Card, Parts
from trained.training import recipes
from trained.training.hearing.tonality import examples, modulations
from trained.training.nets.tonality import train

LABELLED = (recipes.POP909_CL, recipes.WHEN_IN_ROME, recipes.BILLBOARD, recipes.WEIMAR, recipes.CEOL_RINCE)
CORPUS = "; ".join([*LABELLED, f"and, model-labelled, {recipes.OPENSCORE}", recipes.PIANO_MIDI_DE])
CARD = Card(about="Hears key and chords", corpus=CORPUS, licence=recipes.SHARE_ALIKE)


def network(data: Path) -> tuple[Card, Parts]:
    return CARD, {"tonality": train(examples(data, "train"), modulations(data), examples(data, "validation"))}
