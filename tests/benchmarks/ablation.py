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
from listener.melody.note_cues import NOTE_CUES
from listener.ppm.style import Style
from trained.corpora import classical, corpus, pop, score_cache
from trained.corpora.annotated import Annotated
from trained.training import heard
from trained.training.melody_examples import SYSTEM, Example, Recorder, held_out
from trained.training.nets import melody as nets

# Each part's cues among the candidates', and among the note's.
PARTS = {
    "nothing": ([], []),
    "the tune memory": (
        ["piece_votes", "tunes_votes", "piece_leads_on", "tunes_leads_on"],
        ["piece_foresaw", "tunes_foresaw", "piece_best_match", "tunes_best_match"],
    ),
    "the counting models": (["experts"], ["experts_foresaw"]),
    "key, chord and beat": (
        ["degree", "minor", "in_chord", "chord_root", "last_in_chord"],
        [
            "degree",
            "minor",
            "beat_phase",
            "half_beat_phase",
            "two_beat_phase",
            "bar_phase",
            "triple_bar",
            "beat_given",
            "beat_length",
        ],
    ),
    "counted time": ([], ["metrical_phases", "metrical_misfit"]),
}


def heard_melodies(songs, texture):
    stretches = (
        stretch for song in songs for stretch in heard.hear(song.bare().events(False), Settings(texture=texture))
    )
    return [stretch.voices["melody"][:150] for stretch in stretches if len(stretch.voices["melody"]) > 20]


def without(examples, of_candidates, of_notes):
    masked = [Example(*map(np.copy, example)) for example in examples]
    for example in masked:
        example.notes[:, NOTE_CUES.columns(*of_notes)] = 0
        example.candidates[..., CANDIDATE_CUES.columns(*of_candidates)] = 0
    return masked


def ablate(name, melodies):
    tested, known = melodies[::4], [melody for index, melody in enumerate(melodies) if index % 4]
    training = list(held_out(known, range(len(known)), nets.TUNING_FOLDS, np.random.default_rng(0)))
    recorder = Recorder(Style.of(SYSTEM, line.ALPHABETS, list(map(line.tones, known))), known)
    test, shipped = [example for melody in tested for example in recorder.record(melody)], trained.load().network
    results = {"tuning": nets.bits(nets.TorchMelody.of(shipped).eval(), test)[0]}
    for part, cues in PARTS.items():
        torch.manual_seed(0)
        net = nets.TorchMelody.of(shipped, nets.TUNING_DROPOUT)
        nets.adapt(net, without(training, *cues))
        results[part] = nets.bits(net, without(test, *cues))[0]
    net = nets.TorchMelody.of(shipped, nets.TUNING_DROPOUT)
    net.votes.requires_grad_(False).zero_()
    nets.adapt(net, training)
    results["attention"] = nets.bits(net, test)[0]
    print(f"{name}, bits without:", "; ".join(f"{part} {bits:.3f}" for part, bits in results.items()), flush=True)


def main(data):
    torch.set_num_threads(1)
    books = [
        score_cache.read(corpus.music21_folder() / "essenFolksong" / f"{name}.abc")[:120]
        for name in ("altdeu10", "han2", "erk20")
    ]
    ablate("Folk songs", heard_melodies((Annotated(piece) for book in books for piece in book), "mono"))
    songs = [
        *map(classical.score, classical.lieder_paths(Path(data), "validation")),
        *map(pop.pop909, pop.pop909_paths(Path(data), "validation")),
    ]
    ablate("Accompanied songs", heard_melodies(songs, "auto"))


if __name__ == "__main__":
    main(sys.argv[1])
