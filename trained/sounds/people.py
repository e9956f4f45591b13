"""A singer and a talker. They share one mouth, so only melody and rhythm tell them apart."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from trained.sounds import Take, log_uniform, mouth, tones, unpitched, wander
from trained.sounds.mouth import CONSONANTS, MUTE, USUAL_SHARES, Phone
from trained.sounds.tones import STEP, TICKS

OPENING_S = 0.011
"""A vowel is heard to begin a little after the mouth starts to open."""


REACHED = 72
"""Singers scoop up to a note and sag off it, so its pitch is this percentile of its course, vibrato aside."""

Utter = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Sounds some lyrics at these pitches and decibels, by tick."""
Lyricist = Callable[[np.ndarray, Generator], tuple[Utter, np.ndarray]]
"""Gives each note a syllable, and returns the length of its consonant. A note begins with its vowel, and its end is
brought forward to make room for the next consonant.
"""


def _kinds(chance: Generator, notes: np.ndarray, humming: bool) -> list[str]:
    """The consonant before each note. Some singers keep to one or two, and a repeated pitch always needs one."""
    shares = USUAL_SHARES * (3 * np.isin(CONSONANTS, ["none", "catch", "aspirate"]) if humming else 1)
    kinds = chance.choice(CONSONANTS, len(notes), p=chance.dirichlet(shares * log_uniform(chance, 0.2, 3) + 1e-3))
    return np.where((kinds == "none") & (np.abs(np.diff(notes[:, 2], prepend=0)) < 0.9), "catch", kinds).tolist()


def _lyrics(notes: np.ndarray, chance: Generator) -> tuple[Utter, np.ndarray]:
    humming, detached, gliding = chance.random() < 0.15, chance.random() ** 3, chance.uniform(0, 0.7)
    kinds, formants = _kinds(chance, notes, humming), mouth.vowel(chance)
    leads = np.minimum(
        chance.lognormal(np.log(chance.uniform(0.06, 0.13)), 0.35, len(notes)), 0.45 * np.diff(notes[:, 0], prepend=-1)
    )
    leads *= np.array(kinds) != "none"
    phones, opening = [Phone(0, MUTE, formants)], formants
    for note, kind, lead, following in zip(notes, kinds, leads, [*(notes[:, 0] - leads)[1:], 1e3], strict=True):
        start, end = note[0], min(note[1], following)
        note[1] = end = end - (chance.random() < detached) * chance.uniform(0.1, 0.45) * (end - start)
        if humming:
            formants = np.array([270, 1100, 2400])
        elif kind != "none":
            formants = opening = opening if chance.random() < 0.3 else mouth.vowel(chance)
        phones += [
            *mouth.consonant(kind, start - lead, start, formants, chance),
            Phone(start, 0, formants, 18 * humming),
        ]
        if not humming and chance.random() < gliding:
            last, times = mouth.vowel(chance), np.linspace(start + chance.uniform(0.15, 0.7) * (end - start), end, 7)
            steps = zip(times[:-1], np.linspace(formants, last, 7)[1:], strict=True)
            phones, formants = phones + [Phone(time, 0, between) for time, between in steps], last
        elif not humming and chance.random() < 0.12 and end - start > 0.2:
            phones += mouth.consonant(
                chance.choice(["nasal", "fricative", "liquid"]), end - 0.06, end, formants, chance
            )
        phones += mouth.pause(end, following, formants, chance) if end < following else []
    return functools.partial(mouth.utter, phones, chance=chance), leads


def _sung_pitch(notes: np.ndarray, leads: np.ndarray, chance: Generator, ticks: int) -> np.ndarray:
    """With glides, overshoots, scoops, falls at the ends of notes and an unsteady hold."""
    count, times = len(notes), np.arange(ticks) / TICKS
    moves = notes[:, 0] - leads * chance.uniform(0.1, 1, count) + chance.normal(0, 0.012, count)
    moves[1:] = np.minimum(moves[1:], np.where(notes[1:, 0] - notes[:-1, 1] > 0.2, notes[1:, 0] - 0.15, np.inf))
    owner = tones.stepped(moves, np.arange(count), ticks)
    age, left = times - notes[owner, 0], notes[owner, 1] - times
    scoops = chance.exponential(log_uniform(chance, 0.3, 2), count).clip(0, 5) * chance.choice(
        [-1, 0, 0.6], count, p=[0.55, 0.25, 0.2]
    )
    scoops[(leads == 0) & (notes[:, 0] - np.roll(notes[:, 1], 1) < 0.01)] *= 0.2
    settling = np.minimum(chance.lognormal(np.log(0.05), 0.55, count), 0.35 * (notes[:, 1] - notes[:, 0]))
    falls = chance.normal(-0.6, 0.8, count) * chance.uniform(0, 1.5) * (np.roll(leads, -1) > 0)
    slopes = chance.normal(0, chance.uniform(0.05, 0.6), count)
    bends = scoops[owner] * np.exp(-age.clip(0) / settling[owner]) + falls[owner] * np.exp(-left.clip(0) / 0.035)
    bends += slopes[owner] * (age.clip(0) / np.maximum(age + left, 0.2) - 0.5).clip(-0.5, 0.5)
    pitches = tones.sprung(notes[owner, 2], chance.uniform(3.5, 11), chance.uniform(0.45, 0.95)) + gaussian_filter1d(
        bends, 2.5
    )
    return pitches + log_uniform(chance, 0.04, 0.25) * (wander(chance, ticks, 14) + wander(chance, ticks, 60))


def _swells(notes: np.ndarray, chance: Generator, ticks: int) -> np.ndarray:
    """Decibels by tick: each note has its own level, and grows or fades."""
    owner, count = tones.stepped(notes[:, 0] - 0.02, np.arange(len(notes)), ticks), len(notes)
    along = ((np.arange(ticks) / TICKS - notes[owner, 0]) / (notes[owner, 1] - notes[owner, 0])).clip(0, 1)
    levels = chance.normal(0, chance.uniform(1, 4), count)[owner] + chance.normal(-2, 4, count)[owner] * along**2
    levels -= chance.exponential(chance.uniform(0, 4), count)[owner] * np.exp(-along / 0.2)
    levels += 2.5 * wander(chance, ticks, 300) + chance.uniform(0.3, 1.5) * wander(chance, ticks, 18)
    return gaussian_filter1d(levels, 5)


def sing(chance: Generator, count: int, lyricist: Lyricist = _lyrics) -> Take:
    ticks, low = count // STEP, chance.triangular(39, 50, 72)
    notes = tones.tune(chance, ticks / TICKS - 0.1, low, low + chance.uniform(8, 17), chance.uniform(0.13, 0.26))
    notes[:, 2] += chance.normal(0, chance.uniform(0.03, 0.3), len(notes))
    utter, leads = lyricist(notes, chance)
    pitches, levels_db = _sung_pitch(notes, leads, chance, ticks), _swells(notes, chance, ticks)
    notes[:, 2] = [
        np.percentile(pitches[int(start * TICKS) : int(end * TICKS) + 1], REACHED) for start, end, _ in notes
    ]
    age_s = np.arange(ticks) / TICKS - tones.stepped(notes[:, 0] - leads, notes[:, 0], ticks)
    pitches += tones.vibrato(chance, age_s, log_uniform(chance, 0.2, 1.1) if chance.random() < 0.35 else 0.06)
    notes[:, 0] += OPENING_S
    return Take(utter(pitches, levels_db), notes)


def _sentence(time: float, pace_s: float, chance: Generator) -> tuple[list[Phone], list[tuple[float, float, float]]]:
    """Its phones, and points of time, pitch and level, where pitch is in units of the talker's range."""
    phones, points, syllables = [], [], chance.integers(1, 14)
    shares, height = USUAL_SHARES / USUAL_SHARES.sum(), chance.normal(0.4, 0.4)
    for syllable in range(syllables):
        stressed, last, formants = chance.random() < 0.35, syllable == syllables - 1, mouth.vowel(chance)
        for _ in range(chance.choice([1, 1, 1, 2])):
            length = chance.lognormal(np.log(0.07), 0.3)
            phones += mouth.consonant(chance.choice(CONSONANTS, p=shares), time, time + length, formants, chance)
            time += length
        length = pace_s * chance.lognormal(0, 0.35) * (1.6 if stressed else 0.9) * (1.7 if last else 1)
        phones += [Phone(time, 0, formants), Phone(time + length / 2, -1, (formants + mouth.vowel(chance)) / 2)]
        height = 0.55 * height + chance.normal(0.7 * stressed - 0.5 * syllable / syllables, 0.5)
        slope = chance.normal(-0.2, 0.7 if stressed else 0.3) + last * chance.choice([-1.4, -0.8, 0.9])
        level = chance.normal(4 * stressed - 4 * syllable / syllables, 2.5)
        points += [(time, height, level), (time + length / 2, height + chance.normal(slope / 2, 0.25), level)]
        points.append((time := time + length, height := height + slope, level - (10 if last else 2)))
        if chance.random() < 0.3:
            phones += mouth.consonant(
                chance.choice(["nasal", "liquid", "fricative"]), time, time + 0.07, formants, chance
            )
            points.append((time := time + 0.07, height, level - 3))
    return phones, points


def talk(chance: Generator, count: int) -> Take:
    ticks, time, pace_s = count // STEP, chance.uniform(0.02, 0.4), log_uniform(chance, 0.065, 0.15)
    phones = [Phone(0, MUTE, mouth.vowel(chance))]
    points: list[tuple[float, float, float]] = []
    while time < ticks / TICKS:
        said, intoned = _sentence(time, pace_s, chance)
        time = intoned[-1][0] + 0.08 + chance.exponential(0.35)
        phones, points = (
            phones + said + mouth.pause(intoned[-1][0], time, mouth.vowel(chance), chance),
            points + intoned,
        )
    times, *curves = np.array(points).T
    heights, levels_db = (gaussian_filter1d(np.interp(np.arange(ticks) / TICKS, times, curve), 4) for curve in curves)
    pitches = chance.uniform(42, 63) + log_uniform(chance, 1, 4) * heights.clip(-2.5, 3)
    pitches += chance.uniform(0.05, 0.3) * wander(chance, ticks, 10)
    return unpitched(mouth.utter(phones, pitches, levels_db, chance))
