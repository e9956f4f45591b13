"""The default listener's melody network, and its counting models for melody and bass."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from listener.melody import line
from listener.melody.net import MelodyShape
from listener.ppm.style import Style
from listener.ppm.system import System
from trained.store.model_file import Card, Parts
from trained.training import upbringing
from trained.training.common_runs import Work, style_of
from trained.training.melody_examples import COUNTED_TIME, HEARD_BEAT, SYSTEM, Example, Melody, Recorder, rows_of
from trained.training.nets import melody_fitting as fitting
from trained.training.nets.melody import TorchMelody, together
from trained.training.recipes import CEOL_RINCE, OPEN_HYMNAL, OPENEWLD, OPENSCORE, POP909, WEIMAR
from trained.training.upbringing import DIETS, Song
from trained.training.variations import variation

SHAPE = MelodyShape(hidden=160, layers=1, scorer=64, members=3)
EPOCHS, BATCH_NOTES, RATE, DECAY, DROPOUT = 5, 1500, 3e-3, 0.12, 0.15
WITHHELD = 0.12
"""The share of examples that lack each of the two accounts of the meter, so that neither is leant on alone."""
BASS = System(("cpitch", "cpint:cpintfref"))
STORED_ORDER = 3
SHARDS = 8
SMALL_CORPUS, SMALL_CORPUS_NOTES = 150, 80
VARIED = 0.7
"""The share of songs of which an excerpt is also heard beside a variation."""


def melody_counts(known: Sequence[Song]) -> Style:
    return style_of(SYSTEM, [Work(song.alone[:1], DIETS[song.style].weight) for song in known], STORED_ORDER)


def _heard_by(recorder: Recorder, songs: Sequence[Song], chance: Generator) -> Iterator[Example]:
    """The first half of the songs meet the listener as it starts out, and the rest after it has learnt a little."""
    for half in (songs[::2], songs[1::2]):
        varied: list[Melody] = []
        for song in half:
            kept = int(chance.random() < VARIED)
            varied += song.excerpts[:kept]
            for melody in (*song.alone, *song.accompanied, *song.evened, *song.excerpts[kept:]):
                yield from recorder.record(melody)
        for melody in varied:  # The tune memory must learn what a known tune sounds like.
            twin = variation(melody, chance)
            for version in (twin, melody)[:: chance.choice([1, -1])] if len(twin) > 2 else ():
                yield from recorder.record(version, learning=True)


def _trained_on(songs: Sequence[Song], chance: Generator) -> Recorder:
    known = [songs[index].alone[0][:SMALL_CORPUS_NOTES] for index in chance.permutation(len(songs))[:SMALL_CORPUS]]
    return Recorder(Style.of(SYSTEM, line.ALPHABETS, list(map(line.tones, known))), known)


def examples(known: Sequence[Song], shard: int) -> list[Example]:
    """A song is new to the listener that hears it: in even shards one like the shipped listener, and in odd shards one
    that was trained on a small corpus of the song's style.
    """
    chance = np.random.default_rng(shard)
    found: list[Example] = []
    own, others = known[shard::SHARDS], [song for index, song in enumerate(known) if index % SHARDS != shard]
    shipped = None if shard % 2 else melody_counts(others)
    for style in DIETS:
        kin = [song for song in others if song.style == style]
        recorder = Recorder(shipped, []) if shipped else _trained_on(kin, chance)
        found += map(Example.compact, _heard_by(recorder, [song for song in own if song.style == style], chance))
    return found


def first_hearings(songs: Sequence[Song], counts: Style) -> dict[str, list[Example]]:
    """By style, each song's melody as a listener with these counts would meet it."""
    recorder = Recorder(counts, [])
    return {
        style: [example for song in songs if song.style == style for example in recorder.record(song.alone[0])]
        for style in DIETS
    }


def member(training: Sequence[Example], seed: int) -> TorchMelody:
    torch.manual_seed(seed)
    net, chance = TorchMelody(SHAPE, DROPOUT), np.random.default_rng(seed)
    for cues in (COUNTED_TIME, HEARD_BEAT):
        training = [example.without(cues) if chance.random() < WITHHELD else example for example in training]
    fitting.fit(net, training, EPOCHS, BATCH_NOTES, RATE, DECAY, seed, muon=True)
    return net


def assembled(known: Sequence[Song], members: Sequence[TorchMelody]) -> tuple[Card, Parts]:
    melodies = [melody for song in known for melody in song.alone]
    opening = fitting.opening_of(melodies, np.full(128, 1 / 128), 0.03 * len(melodies), 3.0)
    card = Card(
        about="Recurrent networks that merge counting models with a memory for tunes",
        corpus="; ".join([OPENSCORE, POP909, OPEN_HYMNAL, OPENEWLD, CEOL_RINCE, WEIMAR]),
        pieces=len(known),
        notes=sum(len(song.alone[0]) for song in known),
        licence="MIT",
    )
    return card, {
        "melody": melody_counts(known),
        "network": together(members, opening, rows_of([])),
        "bass": style_of(BASS, [Work(song.bass) for song in known], STORED_ORDER),
    }


def default(data: Path) -> tuple[Card, Parts]:
    known = upbringing.songs(data, "train")
    training = [example for shard in range(SHARDS) for example in examples(known, shard)]
    members = [member(training, seed) for seed in range(SHAPE.members)]
    card, parts = assembled(known, members)
    print(
        fitting.report(members, first_hearings(upbringing.songs(data, "validation"), parts["melody"])), file=sys.stderr
    )
    return card, parts
