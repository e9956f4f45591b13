"""A few bars for a throwaway listener, which make numba compile or load every kernel before a performance."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from listener import frames, network
from listener.contract import Expecter, topic_of
from listener.deadlines import perform
from listener.events import Beat, Chord, Event, Note, Reset
from listener.harmony.beats import Beats
from listener.hearing.ear import Ear
from listener.hearing.percepts import Attack, Change, MusicalContext, Percept, Pulse, VoiceNote
from listener.mind import Mind
from listener.model import Model
from listener.moments.moments import Moments
from listener.pipeline import Listener
from listener.settings import Settings
from listener.theory import CHORD_TONES


def _music() -> list[tuple[float, Event]]:
    music: list[tuple[float, Event]] = []
    for beat in range(12):
        pitches = [72 + beat % 5] if beat < 4 else [72 + beat % 5, 64, 55, 48 - beat % 2 * 5]
        music += [(beat * 0.5, Beat(written_length=0.5))] * (beat > 7)
        music += [(beat * 0.5, Note(pitch, releases=True)) for pitch in pitches]
        music += [(beat * 0.5 + 0.4, Note(pitch, 0, releases=True)) for pitch in pitches]
    for beat in range(12):  # Chords from far away, for hindsight to re-read.
        music += [(9 + beat * 0.5, Beat()), (9 + beat * 0.5, Chord(name=("G7", "C#m7", "Ebmaj7")[beat % 3]))]
    return [*music, (16.0, Reset())]


def warm_up(models: Sequence[Model]) -> None:
    for model in models:
        list(Listener(model).perform(_music()))


def _networks(model: Model) -> None:
    rhythm = model.hearing.rhythm
    network.Recurrent(rhythm).step(np.zeros((1, rhythm.shape.inputs), np.float32))
    _tell(Beats(model.name, model.jordan, Settings(), frames.Stamps()))


def _counting(model: Model) -> None:
    for kind in (np.float32, np.float64):
        network.softmax(np.zeros(1, kind))
    _expecting(("bass",), model)


def _hearing(model: Model) -> None:
    list(perform(Ear(model.hearing, Settings()), _music()))


def _percepts() -> Iterator[Percept]:
    for beat in range(12):
        time, chord = beat / 2, beat * 5 % 12
        for voice in ("melody", "bass"):
            yield VoiceNote(voice, 60 + chord, time, None, MusicalContext(0))
        yield Change(chord, 0, time, 48)
        yield Attack(time, {64 + chord: 80, 60 + chord: 80}, {}, None, 0, {})
        yield Pulse(time, beat % 4 + 1, 4, 120.0, 0, CHORD_TONES[chord], CHORD_TONES[chord], 0, False)


def _tell(expecter: Expecter) -> None:
    expecter.start_piece(0.0)
    for percept in (percept for percept in _percepts() if topic_of(percept) in expecter.topics):
        expecter.answer(percept, 0.0)
        list(expecter.learn(percept, 0.0))


def _expecting(topics: tuple[Hashable, ...], model: Model) -> None:
    stamps = frames.Stamps()
    expecters = [*Mind(model, Settings(), stamps).expecters, Moments(model.moments, model.concert_jordan, None, stamps)]
    for expecter in expecters:
        if set(topics) & set(expecter.topics):
            _tell(expecter)


PARTS: dict[str, Callable[[Model], None]] = {
    "networks": _networks,
    "counting": _counting,
    "hearing": _hearing,
    "melody": functools.partial(_expecting, ("melody", Change)),
    "texture": functools.partial(_expecting, (Attack,)),
}
ROUNDS = (("networks", "counting"), ("hearing", "melody", "texture"))
"""A round's parts are compiled side by side. Kernels that several call go first, since two processes that store one
kernel can confuse numba's index.
"""
