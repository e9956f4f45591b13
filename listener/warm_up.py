"""A few bars for a throwaway listener, which make numba compile or load every kernel before a performance."""

from collections.abc import Sequence

from listener.events import Beat, Chord, Event, Note, Reset
from listener.model import Model
from listener.pipeline import Listener


def warm_up(models: Sequence[Model]) -> None:
    music: list[tuple[float, Event]] = []
    for beat in range(12):
        pitches = [72 + beat % 5] if beat < 4 else [72 + beat % 5, 64, 55, 48 - beat % 2 * 5]
        music += [(beat * 0.5, Beat(written_length=0.5))] * (beat > 7)
        music += [(beat * 0.5, Note(pitch, releases=True)) for pitch in pitches]
        music += [(beat * 0.5 + 0.4, Note(pitch, 0, releases=True)) for pitch in pitches]
    for beat in range(12):  # Chords from far away, for hindsight to re-read.
        music += [(9 + beat * 0.5, Beat()), (9 + beat * 0.5, Chord(name=("G7", "C#m7", "Ebmaj7")[beat % 3]))]
    for model in models:
        list(Listener(model).perform([*music, (16.0, Reset())]))
