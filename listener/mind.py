"""One model at work: its voices, its Jordan net and its chords."""

import numpy as np

from listener import frames, lessons
from listener.harmony import chords
from listener.harmony.beats import Beats
from listener.melody.expecter import Expecter
from listener.melody.net import MelodyPredictor
from listener.melody.voice import Voice
from listener.model import Model
from listener.ppm.predictor import Predictor
from listener.settings import Settings

BASS_NOTES = 40_000


class Mind:
    def __init__(self, model: Model, settings: Settings, stamps: frames.Stamps) -> None:
        expecters = {
            "melody": Expecter(Predictor(model.melody), MelodyPredictor(model.network) if model.network else None),
            "bass": Expecter(Predictor(model.bass, BASS_NOTES), None),
        }
        self.voices = {name: Voice(name, model.name, expecter, stamps) for name, expecter in expecters.items()}
        self.beats = Beats(model.name, model.jordan, settings.meter_bias, stamps)
        self.chords = chords.Chords(model.name, model.chords, model.progression, stamps)
        self.learns = model.learns or bool(settings.learn)
        self.set_learning(settings.learn is not False)
        if model.lessons is not None:
            self.study(model.lessons)

    def set_learning(self, on: bool) -> None:
        for counts in (self.chords.counts, *(voice.expecter.counts for voice in self.voices.values())):
            counts.set_learning(on and self.learns)

    def study(self, learnt: np.ndarray) -> None:
        for name, kind in lessons.VOICES.items():
            for notes in lessons.pieces(learnt, kind):
                self.voices[name].expecter.study(notes)
        for changes in lessons.pieces(learnt, lessons.CHORD):
            self.chords.counts.study([chords.tone(chord, key) for chord, _, key in changes])

    def start_piece(self) -> None:
        self.beats.start_piece()
        self.chords.start_piece()
        for voice in self.voices.values():
            voice.start_piece()
