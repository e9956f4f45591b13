"""Melody, key, chords and beat from bare key presses.

python -m tests.benchmarks.hearing DATA [test|validation [melody|keys|beats...]]
"""

import sys
from pathlib import Path

import mir_eval
import numpy as np

from tests.benchmarks import keys_and_chords
from tests.benchmarks.analysis import analyze
from tests.benchmarks.true_surprises import unlabelled
from trained.corpora import bands, classical, note_tables, pop
from trained.corpora.labels import Labels


def melody_f1(song, frames):
    """Outside the melody's long rests, and without the notes that the corpus leaves unlabelled."""
    true, ignored = song.piece.notes[song.melody][["start", "pitch"]].tolist(), unlabelled(Path(song.piece.name))
    found = [(frame["time"], frame["pitch"]) for frame in frames if frame.get("voice") == "melody"]
    # The MIDI file has rounded each time a little.
    resting = np.minimum(
        *(Labels(song).resting(np.array(found).reshape(-1, 2)[:, 0] + slack) for slack in (-0.01, 0.01))
    )
    ignored = {(round(time + slack, 2), pitch) for time, pitch in ignored for slack in (-0.002, 0.002)}
    found = [
        (time, pitch)
        for (time, pitch), out in zip(found, resting, strict=True)
        if not out and (round(time, 2), pitch) not in ignored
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


def as_a_band(path):
    return bands.arranged(pop.pop909(path), np.random.default_rng(int(path.stem)))


def melody_trials(data, split):
    """Each corpus's name, reader, files and measures."""
    yield "POP909", pop.pop909, pop.pop909_paths(data, split), [melody_f1]
    yield "Batik", note_tables.read, note_tables.batik_paths(data, split), [melody_f1]
    yield "Lieder", classical.score, classical.lieder_paths(data, split), [melody_f1]
    yield "POP909, bands", as_a_band, pop.pop909_paths(data, split), [melody_f1]


def beat_trials(data, split):
    yield "ASAP", classical.asap, classical.asap_paths(data, split), [beat_f, downbeat_f]
    yield "Batik", note_tables.read, note_tables.batik_paths(data, split), [beat_f, downbeat_f]
    yield "Drummers", note_tables.read, note_tables.drummer_paths(data, split), [beat_f, downbeat_f]
    yield "Jazz solos", note_tables.read, note_tables.paths(data, "weimar_jazz", split), [beat_f, downbeat_f]


TRIALS = {"melody": melody_trials, "keys": keys_and_chords.trials, "beats": beat_trials}


def main(data, split="test", *topics):
    trials = [trial for topic in topics or TRIALS for trial in TRIALS[topic](Path(data), split)]
    for name, read, paths, measures in trials:
        # Drums and a band's parts keep their channels.
        songs = [song if song.piece.parts in (["keys"], ["keyboard"]) else song.bare() for song in map(read, paths)]
        types = "note" if melody_f1 in measures else "beat,chord"
        results = analyze([song.piece for song in songs], "--beat", "track", "--types", types)
        for measure in measures:
            print(
                f"{name:13} {measure.__name__:11} {np.nanmean(list(map(measure, songs, results))):.3f} over {len(songs)} pieces",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
