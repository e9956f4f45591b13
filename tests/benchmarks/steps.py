"""The CPU time of the pipeline's steps, for `release`, which runs this file in each tree that it compares.

Given the music as JSON on standard input, it prints microseconds a note as JSON.
"""

import functools
import json
import sys
import time
from pathlib import Path

import trained
from listener import Listener, Note, Settings
from listener.hearing.ear import Ear
from listener.ppm.style import Style
from listener.ppm.system import System
from streams import files
from streams.files.timeline import timeline
from tests.benchmarks.idyom import CLIVE

try:
    from listener.deadlines import perform
    from trained.corpora.melodies import read_set
    from trained.studies.evaluation import alphabets_of, score
except ImportError:  # The first release.
    from trained.evaluation import alphabets_of, score
    from trained.melodies import read_set

    perform = Ear.perform


def hearing_step(paths):
    pieces, networks = [files.read(Path(path))[0] for path in paths], trained.load("default").hearing
    performances, began = [list(timeline(piece)) for piece in pieces], time.process_time()
    for timed in performances:
        list(perform(Ear(networks, Settings(beat="track")), timed))
    return (time.process_time() - began) / sum(len(piece.notes) for piece in pieces)


def melody_step(tunes):
    """Answering, learning and expecting."""
    model, spent = trained.load("default"), 0
    for tune in tunes:
        listener = Listener(model, settings=Settings(texture="mono"))
        for onset, pitch in tune:
            listener.wake(onset)
            began = time.process_time()
            listener.hear(Note(pitch), onset)
            spent += time.process_time() - began
    return spent / sum(map(len, tunes))


def counting_step(sources, paths):
    """Predicting and learning, in ten folds."""
    melodies, spent = read_set(Path(paths[0])), 0
    for fold in range(10):
        known = [melody.tones for index, melody in enumerate(melodies) if index % 10 != fold]
        style = Style.of(System(sources), alphabets_of(melodies), known)
        assert style.counts
        began = time.process_time()
        list(score(style, melodies[fold::10]))
        spent += time.process_time() - began
    return spent / sum(len(melody.tones) for melody in melodies)


STEPS = {
    "hearing": hearing_step,
    "melody": melody_step,
    "cpitch": functools.partial(counting_step, ("cpitch",)),
    "Clive": functools.partial(counting_step, CLIVE),
}

if __name__ == "__main__":
    music = json.load(sys.stdin)
    for name, step in STEPS.items():  # This loads the kernels.
        step(music[name][:1])
    print(json.dumps({name: 1e6 * step(music[name]) for name, step in STEPS.items()}))
