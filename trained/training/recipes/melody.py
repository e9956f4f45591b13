"""The default listener's melody network, and its counting models for melody and bass."""

import itertools
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from listener.errors import InputError
from listener.hearing.percepts import VoiceNote
from listener.melody import line
from listener.melody.net import MelodyNet, MelodyShape
from listener.ppm.style import Style
from listener.ppm.system import System
from listener.settings import Settings
from trained.corpora import Split, classical, pop, rendering
from trained.corpora.annotated import Annotated
from trained.corpora.corpus import in_parallel
from trained.store.model_file import Card, Parts
from trained.training import heard
from trained.training.melody_examples import SYSTEM, Example, Melody, Recorder, rows_of
from trained.training.nets import melody as nets
from trained.training.recipes import OPENSCORE, POP909

SHAPE = MelodyShape(hidden=160, layers=1, scorer=64)
EPOCHS, BATCH_NOTES, RATE, DECAY, DROPOUT = 8, 1500, 3e-3, 0.15, 0.2
BASS = System(("cpitch", "cpint:cpintfref"))
STORED_ORDER, LEAST_COUNT = 3, 3
SHARDS = 6
SHORTEST = 6


class Song(NamedTuple):
    """One piece, heard in several ways."""

    alone: list[Melody]
    accompanied: list[Melody]
    bass: list[Melody]
    excerpts: list[Melody]
    """Short stretches that start a phrase, as a folk tune or a visitor's attempt would."""


def _voices(song: Annotated, chance: Generator, texture: str, rendered: bool) -> tuple[list[Melody], list[Melody]]:
    if len(song.piece.notes) < SHORTEST or len(song.beats) < 9:
        return [], []
    played = (
        rendering.perform(song, chance) if rendered and chance.random() < 0.5 else rendering.vary(song.bare(), chance)
    )
    stretches = heard.hear(played.events(with_beats=chance.random() < 0.4), Settings(texture=texture))  # type: ignore[arg-type]
    melody, bass = (
        [stretch.voices[name] for stretch in stretches if len(stretch.voices[name]) >= SHORTEST]
        for name in ("melody", "bass")
    )
    return list(melody), list(bass)


def _phrase(tune: Annotated, chance: Generator) -> Annotated:
    waits = np.diff(tune.piece.notes["start"], prepend=-1e3)
    first = chance.choice(np.flatnonzero(waits > 2.5 * np.median(waits)))
    tune = tune.only(np.arange(first, min(first + chance.integers(15, 70), len(waits))))
    starts, quarters = tune.piece.notes["start"], tune.beats["quarter"]
    tune.beats = tune.beats[(quarters > starts[0] - 4) & (quarters < starts[-1] + 4)]
    return tune


def _song(path: Path) -> Song:
    chance, written, song = (
        np.random.default_rng(zlib.crc32(str(path.parts[-3:]).encode())),
        path.suffix == ".mxl",
        Song([], [], [], []),
    )
    try:
        whole = classical.score(path) if written else pop.pop909(path)
    except InputError:
        return song
    quartet = "openscore_quartets" in path.parts
    for part in [rendering.excerpt(whole, chance, 120) for _ in range(8)] if quartet else [whole]:
        if part.melody is None or part.melody.sum() < 20:
            continue
        tune = part.only(part.melody)
        song.alone.extend(_voices(tune, chance, "mono", written)[0])
        if chance.random() < 0.3:
            for kept, found in zip(song[1:3], _voices(part, chance, "auto", written), strict=True):
                kept.extend(found)
        for _ in range(0 if quartet else 3 if written else 2):
            song.excerpts.extend(_voices(_phrase(tune, chance), chance, "mono", written)[0])
    return song


def songs(data: Path, split: Split) -> list[Song]:
    paths = classical.lieder_paths(data, split) + pop.pop909_paths(data, split) + classical.quartet_paths(data, split)
    return list(in_parallel(_song, paths, "Hearing melodies"))


def variation(melody: Melody, chance: Generator) -> Melody:
    """The tune in another key and tempo, with notes added, left out and changed, and sometimes with a new beginning."""
    freedom, shift, pace = (
        chance.choice([0, 0.5, 1, 2]),
        int(chance.integers(-4, 5)) * (chance.random() < 0.7),
        np.exp(chance.normal(0, 0.15)),
    )
    scale = sorted({note.pitch for note in melody})
    melody = melody[int(chance.integers(len(melody) // 2)) if chance.random() < 0.25 else 0 :]
    usual, varied = np.median(np.diff([note.time for note in melody])), [melody[0]]
    for before, note in itertools.pairwise(melody):
        between = [pitch for pitch in scale if min(before.pitch, note.pitch) < pitch < max(before.pitch, note.pitch)]
        near = [pitch for pitch in scale if abs(pitch - note.pitch) <= 3]
        if chance.random() < freedom * (0.15 if len(between) == 1 else 0.03):
            varied.append(note._replace(pitch=int(chance.choice(between or near)), time=(before.time + note.time) / 2))
        if chance.random() > freedom * (0.15 if note.time - before.time < 0.9 * usual else 0.03):
            varied.append(note._replace(pitch=int(chance.choice(near))) if chance.random() < 0.06 * freedom else note)
    ending = len(varied) if chance.random() < 0.75 else chance.integers(len(varied) // 2, len(varied) + 1)
    return [_moved(note, shift, pace) for note in varied[: max(ending, 2)]]


def _moved(note: VoiceNote, shift: int, pace: float) -> VoiceNote:
    key = note.context.key
    context = note.context._replace(key=key - key % 12 + (key + shift) % 12, chord=-1)
    return note._replace(pitch=min(max(note.pitch + shift, 0), 127), time=note.time * pace, context=context)


def style_of(system: System, melodies: Sequence[Melody]) -> Style:
    return Style.of(system, line.ALPHABETS, list(map(line.tones, melodies)), STORED_ORDER, LEAST_COUNT)


def _shard(job: tuple[int, list[Song], list[Melody]]) -> list[Example]:
    """Even shards are heard as by the shipped listener, and odd ones as by one trained on a small corpus."""
    number, own, others = job
    chance = np.random.default_rng(number)
    examples: list[Example] = []
    for block in np.array_split(chance.permutation(len(own)), 4):
        if number % 2:
            known = [others[index][:80] for index in chance.permutation(len(others))[:150]]
            recorder = Recorder(Style.of(SYSTEM, line.ALPHABETS, list(map(line.tones, known))), known)
        elif not examples:
            shipped = style_of(SYSTEM, others)
        if not number % 2:
            recorder = Recorder(shipped, [])
        for song in (own[index] for index in block):
            for melody in (*song.alone, *song.accompanied, *song.excerpts[1:]):
                examples += recorder.record(melody)
            for melody in song.excerpts[:1]:  # The tune memory must learn what a known tune sounds like.
                twin = variation(melody, chance)
                for version in (twin, melody)[:: chance.choice([1, -1])] if len(twin) > 2 else ():
                    examples += recorder.record(version, learning=True)
    return examples


def examples(wanted: list[Song], known: list[Song]) -> list[Example]:
    """Each song is new to the listener that hears it."""
    jobs = []
    for number in range(SHARDS):
        own = wanted[number::SHARDS]
        inside = set(map(id, own))
        jobs.append((number, own, [melody for song in known if id(song) not in inside for melody in song.alone]))
    return [example for shard in in_parallel(_shard, jobs, "Recording cues") for example in shard]


def network(training: list[Example], validation: list[Example], openings: Sequence[Melody]) -> MelodyNet:
    torch.manual_seed(0)
    net = nets.TorchMelody(SHAPE, DROPOUT)
    nets.fit(net, training, EPOCHS, BATCH_NOTES, RATE, DECAY, validation, muon=True)
    return net.export(nets.opening_of(openings, np.full(128, 1 / 128), 0.03 * len(openings), 3.0), rows_of([]))


def assembled(known: list[Song], net: MelodyNet) -> tuple[Card, Parts]:
    melodies = [melody for song in known for melody in song.alone]
    card = Card(
        about="A recurrent network that merges counting models with a memory for tunes",
        corpus=f"{OPENSCORE}; {POP909}",
        pieces=len(known),
        notes=sum(map(len, melodies)),
        licence="MIT",
    )
    return card, {
        "melody": style_of(SYSTEM, melodies),
        "network": net,
        "bass": style_of(BASS, [bass for song in known for bass in song.bass]),
    }


def default(data: Path) -> tuple[Card, Parts]:
    known = songs(data, "train")
    openings = [melody for song in known for melody in (*song.alone, *song.accompanied)]
    return assembled(known, network(examples(known, known), examples(songs(data, "validation"), known), openings))
