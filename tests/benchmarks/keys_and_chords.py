"""The hearing benchmark's trials of key and chords."""

import numpy as np

from trained.corpora import classical, pop
from trained.corpora.annotated import label_at, spans


def key_share(song, frames):
    heard = spans(
        (f["at"], f["key"]["tonic"] + 12 * (f["key"]["mode"] == "minor")) for f in frames if f["type"] == "beat"
    )
    true = label_at(song.keys, song.piece.notes["start"])
    return np.mean((label_at(heard, song.piece.notes["start"]) == true)[true >= 0]) if np.any(true >= 0) else np.nan


def root_share(song, frames):
    heard = spans((frame["at"], frame["root"]) for frame in frames if frame["type"] == "chord")
    true, middles = song.chords["label"][:-1], (song.chords["start"][:-1] + song.chords["start"][1:]) / 2
    triads = (true >= 0) & (true < 24)
    return np.mean((label_at(heard, middles) == true % 12)[triads]) if triads.any() else np.nan


def trials(data, split):
    yield "POP909-CL", pop.pop909_cl, pop.pop909_cl_paths(data, split), [key_share, root_share]
    yield "When in Rome", classical.analysed, classical.analysis_paths(data, split), [key_share, root_share]
    if split == "test":
        yield "Mozart", classical.mozart, classical.mozart_paths(data), [key_share, root_share]
