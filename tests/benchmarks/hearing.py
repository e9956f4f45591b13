"""Melody, key, chords and beat from bare key presses.

python -m tests.benchmarks.hearing DATA [test|validation [melody|keys|beats...]]
"""

import sys
import time
from pathlib import Path

import mir_eval
import numpy as np

from listener import Settings
from listener.deadlines import perform
from listener.hearing.ear import Ear
from streams.files.timeline import timeline
from tests.benchmarks import keys_and_chords
from tests.benchmarks.analysis import analyze
from trained.corpora import classical, pop
from trained.store import catalogue


def melody_f1(song, frames):
    true = song.piece.notes[song.melody][["start", "pitch"]].tolist()
    found = [
        (frame["time"], frame["pitch"]) for frame in frames if frame["type"] == "note" and frame["voice"] == "melody"
    ]
    if not found:
        return 0.0
    sides = [
        part
        for rows in map(np.array, (true, found))
        for part in (rows[:, :1] + [0, 0.1], 440 * 2 ** ((rows[:, 1] - 69) / 12))
    ]
    return mir_eval.transcription.precision_recall_f1_overlap(*sides, offset_ratio=None)[2]


def beat_f(song, frames):
    return mir_eval.beat.f_measure(
        song.beats["time"], np.array([frame["time"] for frame in frames if frame["type"] == "beat"])
    )


def downbeat_f(song, frames):
    found = [frame["time"] for frame in frames if frame["type"] == "beat" and frame["position"] == 1]
    return mir_eval.beat.f_measure(song.beats["time"][song.beats["position"] == 1], np.array(found))


def melody_trials(data, split):
    """Each corpus's name, reader, files and measures."""
    yield "POP909", pop.pop909, pop.pop909_paths(data, split), [melody_f1]
    yield "Lieder", classical.score, classical.lieder_paths(data, split), [melody_f1]


def beat_trials(data, split):
    yield "ASAP", classical.asap, classical.asap_paths(data, split), [beat_f, downbeat_f]


TRIALS = {"melody": melody_trials, "keys": keys_and_chords.trials, "beats": beat_trials}


def main(data, split="test", *topics):
    trials = [trial for topic in topics or TRIALS for trial in TRIALS[topic](Path(data), split)]
    for name, read, paths, measures in trials:
        songs = [read(path).bare() for path in paths]
        results = analyze([song.piece for song in songs], "--beat", "track", "--types", "note,beat,chord")
        for measure in measures:
            print(
                f"{name:13} {measure.__name__:11} {np.nanmean(list(map(measure, songs, results))):.3f} over {len(songs)} pieces",
                flush=True,
            )
    events = [list(timeline(song.piece)) for song in songs[::8]]
    start = time.perf_counter()
    for timed in events:
        list(perform(Ear(catalogue.hearing(), Settings(beat="track")), timed))
    print(
        f"Hearing takes {1e6 * (time.perf_counter() - start) / sum(len(song.piece.notes) for song in songs[::8]):.0f} us a note on {name}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
