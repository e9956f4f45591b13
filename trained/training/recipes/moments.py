"""The moment networks."""

from pathlib import Path

import torch

from listener.moments.net import MomentShape
from trained.store.model_file import Card, Parts
from trained.training.moment_examples import corpora
from trained.training.nets import moments
from trained.training.recipes import BILLBOARD, CEOL_RINCE, GROOVE, OPENEWLD, PIANO_MIDI_DE, POP909, WEIMAR

CARD = Card(
    about="Expects the pitches, loudness and timing of each onset",
    corpus="; ".join([PIANO_MIDI_DE, POP909, OPENEWLD, CEOL_RINCE, WEIMAR, GROOVE, BILLBOARD]),
    licence="CC BY-SA 4.0, because it learnt from piano-midi.de",
)
SHAPE = MomentShape(classes=128, candidates=64, expression=128)
PITCH_STEPS, FORECAST_TAKES, FORECAST_STEPS = 14_000, 3000, 12_000


def networks(data: Path) -> tuple[Card, Parts]:
    torch.manual_seed(0)
    net, music, validation = moments.TorchMoments(SHAPE), corpora(data, "train"), corpora(data, "validation")
    moments.train_pitch(net, music, validation, PITCH_STEPS)
    moments.train_forecasts(net, music, validation, FORECAST_TAKES, FORECAST_STEPS)
    return CARD, {"moments": net.export()}
