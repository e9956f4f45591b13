"""The networks that hear which notes are melody."""

from pathlib import Path

from trained.store import catalogue
from trained.store.model_file import Card, Parts
from trained.training.hearing.voices import examples, glissandi, kept_back
from trained.training.nets import judge, picker
from trained.training.recipes import BILLBOARD, OPEN_HYMNAL, OPENSCORE, PIANO_MIDI_DE, POP909

CORPUS = "; ".join([OPENSCORE, POP909, PIANO_MIDI_DE, OPEN_HYMNAL, BILLBOARD])
LICENCE = "CC BY-SA 4.0, because it learnt from piano-midi.de"


def picking(data: Path) -> tuple[Card, Parts]:
    card = Card(about="Hears which notes are melody", corpus=CORPUS, licence=LICENCE)
    return card, {"voices": picker.train(examples(data, "train"), examples(data, "validation"))}


def judging(data: Path) -> tuple[Card, Parts]:
    card = Card(about="Weighs each note by the melody so far, and by its part", corpus=CORPUS, licence=LICENCE)
    songs = kept_back(data, bands=0.0, seed=0) + kept_back(data, bands=0.8, seed=1)[::2] + glissandi(80)
    return card, {"judge": judge.train(songs, catalogue.shared_part("voices"))}
