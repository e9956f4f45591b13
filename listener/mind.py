"""One model at work: everything in it that expects."""

import numpy as np

from listener import frames
from listener.contract import Expecter
from listener.harmony.beats import Beats
from listener.harmony.chords import Chords
from listener.melody.line_predictor import LinePredictor
from listener.melody.voice import Voice
from listener.model import Model
from listener.ppm.predictor import Predictor
from listener.settings import Settings

BASS_NOTES = 40_000


class Mind:
    def __init__(self, model: Model, settings: Settings, stamps: frames.Stamps) -> None:
        self.expecters: list[Expecter] = [
            Voice("melody", model.name, LinePredictor.of(model.melody, model.network), stamps, always_present=True),
            Voice("bass", model.name, LinePredictor(Predictor(model.bass, BASS_NOTES)), stamps),
            Beats(model.name, model.jordan, settings, stamps),
            Chords(model.name, model.chords, model.progression, stamps),
        ]
        self.learns = model.learns or bool(settings.learn)
        self.takes_lessons = self.learns and model.lessons is None
        self.set_learning(settings.learn is not False)
        if model.lessons is not None:
            self.study(model.lessons)

    def set_learning(self, on: bool) -> None:
        for expecter in self.expecters:
            expecter.set_learning(on and self.learns)

    def study(self, learnt: np.ndarray) -> None:
        for expecter in self.expecters:
            expecter.study(learnt)
