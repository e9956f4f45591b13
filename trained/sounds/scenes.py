"""Whole scenes as a microphone would hear them: music, talk and applause by turns, in a noisy room."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from listener.audio.spectra import HOP, RATE
from trained.sounds import F, Take, gain, keyboard_music, noises, people, pianos, rms, room, soloists, unpitched

Source = Callable[[Generator, int], Take]
"""Makes a take of this many samples."""
FADE = np.linspace(1, 0, 800, dtype=F)


class Stage(NamedTuple):
    music: Source
    wettest_db: float
    talk: float
    """The share of turns that are talk."""


def piano(data: Path) -> Stage:
    instruments, music = pianos.pianos(np.random.default_rng(0)), keyboard_music.pieces(data)

    def play(chance: Generator, count: int) -> Take:
        keys = keyboard_music.passage(music, chance, count / RATE - 0.3)
        return pianos.play(instruments[chance.integers(len(instruments))], keys, chance, count)

    return Stage(play, 9, 0.08)


def solo(data: Path) -> Stage:
    instruments = soloists.instruments()

    def play(chance: Generator, count: int) -> Take:
        if chance.random() < 0.5:
            return soloists.play_modelled(chance, count)
        return soloists.play_sampled(instruments[chance.integers(len(instruments))], chance, count)

    return Stage(play, 2, 0.15)


def voice(data: Path) -> Stage:
    return Stage(people.sing, 0, 0.25)


STAGES = {"piano": piano, "solo": solo, "voice": voice}


def _turn(stage: Stage, chance: Generator, count: int) -> Take:
    """At about unit level."""
    draw = chance.random()
    if draw < 0.06:
        noise = (noises.applause, noises.applause, noises.knocks, noises.hiss, noises.hum)[chance.integers(5)]
        return unpitched(noise(chance, count) * F(gain(chance.uniform(-25, 0))))
    samples, notes = (people.talk if draw < 0.06 + stage.talk else stage.music)(chance, count)
    level_db = chance.normal(0, 4) - 20 * np.log10(max(rms(samples), 1e-3))
    samples[-len(FADE) :] *= FADE
    notes[:, 1] = np.minimum(notes[:, 1], count / RATE)
    return Take(samples * F(gain(level_db)), notes + np.array([0, 0, 0, level_db]))


def _background(chance: Generator, count: int) -> np.ndarray:
    sound = noises.hiss(chance, count) * F(gain(chance.triangular(-65, -40, -10)))
    for noise, share, loudest_db in ((noises.hum, 0.25, -12), (noises.knocks, 0.25, -14), (noises.applause, 0.03, -15)):
        if chance.random() < share:
            sound += noise(chance, count) * F(gain(chance.uniform(-45, loudest_db)))
    return sound


def scene(stage: Stage, chance: Generator, frames: int) -> Take:
    """One or two turns, after a silence that may be very short."""
    start = int(min(chance.exponential(15), frames / 4))
    cuts = [start, *([int(frames * chance.uniform(0.4, 0.7))] if chance.random() < 0.5 else []), frames]
    sound, notes = np.zeros(frames * HOP, F), []
    for first, last in zip(HOP * np.array(cuts[:-1]), HOP * np.array(cuts[1:]), strict=True):
        sound[first:last], played = _turn(stage, chance, last - first)
        notes.append(played + np.array([first / RATE, first / RATE, 0, 0]))
    sound = room.heard(sound, chance, stage.wettest_db) + _background(chance, len(sound))
    if chance.random() < 0.08:
        sound = sound.clip(*np.abs(sound).max() * chance.uniform(0.3, 0.8) * np.array([-1, 1], F))
    level_db = chance.uniform(-55, -12)
    return Take(sound * F(gain(level_db)), np.concatenate(notes) + np.array([0, 0, 0, level_db]))
