"""Whole scenes as a microphone would hear them: music, talk and applause by turns, in a noisy room."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from listener.audio.spectra import FRAME_S, HOP, RATE
from trained.sounds import (
    F,
    Take,
    gain,
    keyboard_music,
    noises,
    people,
    pianos,
    rms,
    room,
    soloists,
    speakers,
    unpitched,
)

Source = Callable[[Generator, int], Take]
"""Makes a take of this many samples."""
NOISE = 0.06
"""The share of turns that are neither music nor talk."""
FROM_SPEECH = 0.55
"""The share of singers and talkers whose syllables come from a text-to-speech model."""
FADE = np.linspace(1, 0, 800, dtype=F)


class Scene(NamedTuple):
    samples: np.ndarray
    notes: np.ndarray
    """As in a `Take`."""
    talking: np.ndarray
    """By frame, 1 in a turn of talk."""


class Stage(NamedTuple):
    music: Source
    wettest_db: float
    talk: float
    """The share of turns that are talk."""
    talker: Source = people.talk


def piano(data: Path) -> Stage:
    instruments, music = pianos.pianos(np.random.default_rng(0)), keyboard_music.pieces(data)

    def play(chance: Generator, count: int) -> Take:
        keys = keyboard_music.passage(music, chance, count / RATE - 0.3)
        return pianos.play(instruments[chance.integers(len(instruments))], keys, chance, count)

    return Stage(play, 9, 0.1)


def solo(data: Path) -> Stage:
    instruments = soloists.instruments()

    def play(chance: Generator, count: int) -> Take:
        if chance.random() < 0.5:
            return soloists.play_modelled(chance, count)
        return soloists.play_sampled(instruments[chance.integers(len(instruments))], chance, count)

    return Stage(play, 2, 0.15)


def voice(data: Path) -> Stage:
    known = speakers.speakers(np.random.default_rng(0))

    def either(by_formants: Source, from_speech: Callable[..., Take], chance: Generator, count: int) -> Take:
        return from_speech(known, chance, count) if chance.random() < FROM_SPEECH else by_formants(chance, count)

    return Stage(partial(either, people.sing, speakers.sing), 0, 0.28, partial(either, people.talk, speakers.talk))


STAGES = {"piano": piano, "solo": solo, "voice": voice}


def _noise(chance: Generator, count: int) -> Take:
    noise = (noises.applause, noises.applause, noises.knocks, noises.hiss, noises.hum)[chance.integers(5)]
    return unpitched(noise(chance, count))


def _talk(talker: Source, chance: Generator, count: int) -> Take:
    """One person, or a few at once."""
    voices = [talker(chance, count).samples for _ in range(chance.choice([1, 3], p=[0.88, 0.12]))]
    return unpitched(np.sum(voices, 0))


def _levelled(take: Take, level_db: float) -> Take:
    samples, notes = take
    gain_db = level_db - 20 * np.log10(max(rms(samples), 1e-3))
    samples[-len(FADE) :] *= FADE
    notes[:, 1] = np.minimum(notes[:, 1], len(samples) / RATE)
    return Take(samples * F(gain(gain_db)), notes)


def _background(chance: Generator, count: int) -> np.ndarray:
    sound = noises.hiss(chance, count) * F(gain(chance.triangular(-75, -42, -10)))
    for noise, share, loudest_db in ((noises.hum, 0.25, -12), (noises.knocks, 0.25, -14), (noises.applause, 0.03, -15)):
        if chance.random() < share:
            sound += noise(chance, count) * F(gain(chance.uniform(-45, loudest_db)))
    if chance.random() < 0.05:
        sound += _levelled(_talk(people.talk, chance, count), chance.uniform(-38, -18)).samples
    return sound


def scene(stage: Stage, chance: Generator, frames: int) -> Scene:
    """One or two turns, after a silence that may be very short."""
    start = int(min(chance.exponential(15), frames / 4))
    cuts = [start, *([int(frames * chance.uniform(0.4, 0.7))] if chance.random() < 0.4 else []), frames]
    sound, notes, talking = np.zeros(frames * HOP, F), [], np.zeros(frames, F)
    for first, last in itertools.pairwise(cuts):
        draw = chance.random()
        source = partial(_talk, stage.talker) if draw < stage.talk else _noise if draw > 1 - NOISE else stage.music
        level_db = chance.normal(0, 4) - chance.uniform(0, 25) * (source is _noise)
        sound[first * HOP : last * HOP], played = _levelled(source(chance, (last - first) * HOP), level_db)
        notes.append(played + first * FRAME_S * np.array([1, 1, 0]))
        talking[first:last] = draw < stage.talk
    sound = room.heard(sound, chance, stage.wettest_db) + _background(chance, len(sound))
    if chance.random() < 0.08:
        sound = sound.clip(*np.abs(sound).max() * chance.uniform(0.3, 0.8) * np.array([-1, 1], F))
    return Scene(sound * F(gain(chance.uniform(-55, -12))), np.concatenate(notes), talking)
