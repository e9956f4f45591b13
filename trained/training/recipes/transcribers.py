"""The networks that hear notes in sound. They learn from synthetic scenes alone."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from listener.audio.net import TranscriberShape
from trained.sounds import scenes
from trained.store.model_file import Card, Parts
from trained.training.audio_examples import example
from trained.training.nets.transcriber import SCENE_FRAMES, TorchTranscriber, train
from trained.training.recipes import LIEDER, POP909

SOUNDFONTS = "the FluidR3 soundfont, by Frank Wen, and MuseScore General, by S. Christian Collins and others (MIT)"
PIPER = "Piper's voices ljspeech, john and cori, by Bryce Beattie, from recordings in the public domain"


class Recipe(NamedTuple):
    card: Card
    shape: TranscriberShape
    onset_s: float
    steps: int


RECIPES = {
    "piano": Recipe(
        Card(about="Hears a piano's notes", corpus=f"{LIEDER}; {POP909}; {SOUNDFONTS}", licence="MIT"),
        TranscriberShape(21, 88, 64, 48, ((1, 0), (0, 1), (2, 0), (0, 12), (4, 0), (0, 19), (1, 0)), 0.11, False),
        onset_s=0.04,
        steps=4000,
    ),
    "solo": Recipe(
        Card(about="Hears a solo instrument's notes", corpus=f"Synthetic tunes; {SOUNDFONTS}", licence="MIT"),
        TranscriberShape(28, 73, 32, 64, ((1, 0), (0, 1), (2, 0), (0, 12), (4, 0), (3, 0)), 0.11, True),
        onset_s=0.05,
        steps=7000,
    ),
    "voice": Recipe(
        Card(about="Hears a singer's notes", corpus=f"Synthetic singers and talkers; {PIPER}", licence="MIT"),
        TranscriberShape(38, 50, 48, 96, ((1, 0), (0, 1), (2, 0), (4, 0), (0, 2), (8, 0), (1, 0)), 0.23, True),
        onset_s=0.06,
        steps=8000,
    ),
}


def network(instrument: str, data: Path) -> tuple[Card, Parts]:
    torch.manual_seed(0)
    card, shape, onset_s, steps = RECIPES[instrument]
    net, stage, chance = TorchTranscriber(shape), scenes.STAGES[instrument](data), np.random.default_rng(0)
    train(net, lambda: example(scenes.scene(stage, chance, SCENE_FRAMES), shape, onset_s), steps)
    return card, {instrument: net.export()}
