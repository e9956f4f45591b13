"""What each part of the melody network earns: python -m tests.benchmarks.ablation DATA

A part's cues are zeroed, the shipped network is tuned without them, and a quarter of the tunes are held out. None of
this music is test data: the folk songs are three of music21's Essen files, and the rest are validation pieces.
"""

import sys
from pathlib import Path

import numpy as np
import torch

import trained
from listener import Settings
from listener.melody import line
from listener.melody.candidate_cues import CANDIDATE_CUES
from listener.ppm.style import Style
from trained.corpora import classical, corpus, pop, score_cache
from trained.corpora.annotated import Annotated
from trained.training import heard
from trained.training.melody_examples import COUNTED_TIME, HEARD_BEAT, SYSTEM, Recorder, held_out
from trained.training.nets import melody_fitting as fitting
from trained.training.nets.melody import members_of

# Each part's cues among the candidates', and among the note's.
PARTS = {
    "nothing": ([], []),
    "the tune memory": (
        ["piece_votes", "tunes_votes", "piece_leads_on", "tunes_leads_on"],
        ["piece_foresaw", "tunes_foresaw", "piece_best_match", "tunes_best_match"],
    ),
    "the counting models": (["experts"], ["experts_foresaw"]),
    "key and chord": (["degree", "minor", "in_chord", "chord_root", "last_in_chord"], ["degree", "minor"]),
    "the beat": ([], HEARD_BEAT),
    "counted time": ([], COUNTED_TIME),
}


def heard_melodies(songs, texture):
    stretches = (
        stretch for song in songs for stretch in heard.hear(song.bare().events(False), Settings(texture=texture))
    )
    return [stretch.voices["melody"][:150] for stretch in stretches if len(stretch.voices["melody"]) > 20]


def folk_songs():
    folder = corpus.music21_folder() / "essenFolksong"
    books = [score_cache.read(folder / f"{name}.abc")[:120] for name in ("altdeu10", "han2", "erk20")]
    return heard_melodies((Annotated(piece) for book in books for piece in book), "mono")


def without(examples, of_candidates, of_notes):
    masked = [example.without(of_notes)._replace(candidates=example.candidates.copy()) for example in examples]
    for example in masked:
        example.candidates[..., CANDIDATE_CUES.columns(*of_candidates)] = 0
    return masked


def ablate(name, melodies):
    """The parts are measured on the network's first member."""
    tested, known = melodies[::4], [melody for index, melody in enumerate(melodies) if index % 4]
    training = list(held_out(known, range(len(known)), fitting.TUNING_FOLDS, np.random.default_rng(0)))
    recorder = Recorder(Style.of(SYSTEM, line.ALPHABETS, list(map(line.tones, known))), known)
    test, shipped = [example for melody in tested for example in recorder.record(melody)], trained.load().network

    def tuned(cues=([], []), members=1, attention=True):
        torch.manual_seed(0)
        nets = members_of(shipped, fitting.TUNING_DROPOUT)[:members]
        if not attention:
            nets[0].votes.requires_grad_(False).zero_()
        fitting.adapt(nets, without(training, *cues))
        return fitting.bits(nets, without(test, *cues))

    results = {part: tuned(cues) for part, cues in PARTS.items()}
    results |= {"attention": tuned(attention=False), "tuning": fitting.bits(members_of(shipped)[:1], test)}
    lost = "; ".join(f"{part} {bits:.3f}" for part, bits in results.items())
    print(f"{name}, bits with all members {tuned(members=None):.3f}; with one, and without: {lost}", flush=True)


def main(data):
    torch.set_num_threads(1)
    ablate("Folk songs", folk_songs())
    songs = [
        *map(classical.score, classical.lieder_paths(Path(data), "validation")),
        *map(pop.pop909, pop.pop909_paths(Path(data), "validation")),
    ]
    ablate("Accompanied songs", heard_melodies(songs, "auto"))


if __name__ == "__main__":
    main(sys.argv[1])
