"""The cues that each network reads, recorded as training records them."""

import numpy as np

import trained
from listener.harmony import progression
from listener.theory import CHORD_TONES
from streams.files.piece import BAR, CONTROL, NOTE, TEMPO, Piece, table
from streams.files.timeline import BEAT
from tests.pinned.performances import AIR, BASSES, solo, two_hands
from trained.corpora.annotated import Annotated
from trained.training import heard
from trained.training.hearing import rhythm, tonality, voices
from trained.training.melody_examples import Recorder
from trained.training.nets.jordan import contexts

CHORDS = np.array([0, 21, 5, 55, 0, 21, 5, 55, 8, 74, 163, 0])


def _song():
    tune = [(0.43 * index, 0.43 * index + 0.4, pitch, 80 + index, 1, 0, 0) for index, pitch in enumerate(AIR[:8])]
    chords = [(0.86 * bar + 0.01, 0.86 * bar + 0.7, low, 55, 1, 0, 0) for bar in range(4) for low in BASSES[bar]]
    notes = table(tune + chords, NOTE)
    piece = Piece("song", notes, table([], BAR), table([(0, 1.0)], TEMPO), table([], CONTROL), ["keys"], False)
    beats = np.array([(0.43 * beat, 0.43 * beat, beat % 4 + 1, 4, 0) for beat in range(9)], BEAT)
    return Annotated(piece, notes["velocity"] > 55, beats)


def cue_vectors():
    model = trained.load()
    found = {part.__name__.rpartition(".")[2]: part.example(_song()).cues for part in (voices, rhythm, tonality)}
    known = heard.hear(solo())[0].voices["melody"]
    (melody,) = Recorder(model.melody, [known]).record(heard.hear(two_hands())[0].voices["melody"][:10])
    places = [(2, beat % 4 + 1, 4, beat > 5) for beat in range(len(CHORDS))]
    return found | {
        "melody notes": melody.notes,
        "melody candidates": melody.candidates[-3:],
        "progression": progression.cues(CHORDS, (CHORDS + 4) % 13 - 1, progression.memory()),
        "jordan": contexts(model.jordan.shape, CHORD_TONES[CHORDS], places),
    }
