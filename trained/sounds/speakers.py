"""Synthetic speech, made to sing or left to talk. Both pass through the vocoder, so its artefacts tell nothing."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from trained.sounds import F, Take, babble, log_uniform, people, unpitched, vocoder
from trained.sounds.tones import STEP, TICKS
from trained.sounds.vocoder import BIN_HZ, BINS, Speech

SENTENCES, LINES = 80, 30
VOWEL_BAND, REACH = slice(round(450 / BIN_HZ), round(3000 / BIN_HZ)), 10
"""A vowel begins where this band rises fastest, within so many ticks of where the voice's model says."""
LEAST_RISE_DB = 0.5


class Syllable(NamedTuple):
    """A consonant, and a vowel of even power."""

    powers: np.ndarray
    voicing: np.ndarray
    lead: int
    """The ticks of the consonant."""


class Speaker(NamedTuple):
    sentences: list[Speech]
    syllables: list[Syllable]
    pitch: float


def syllables_of(line: babble.Utterance) -> list[Syllable]:
    powers, voicing, _ = vocoder.analysed(line.samples)
    rises = gaussian_filter1d(10 * np.log10(powers[:, VOWEL_BAND].sum(1) * (voicing + 0.1)), 1.5, order=1)
    ticks, found = np.rint(line.starts * TICKS).astype(int), []
    for first, said, end in zip(ticks[:-1:2], ticks[1::2], ticks[2::2], strict=True):
        near = np.arange(max(said - REACH, first + 4), min(said + REACH, end - 14))
        if not len(near):
            continue
        vowel = near[rises[near].argmax()]
        totals = powers[vowel:end].sum(1)
        end = vowel + np.flatnonzero(totals > 0.3 * totals.max())[-1]
        if rises[vowel] > LEAST_RISE_DB and end - vowel > 14 and voicing[vowel + 4 : end].mean() > 0.85:
            evened = powers[np.arange(first, end).clip(vowel + 6)].sum(1, keepdims=True)
            found.append(Syllable(powers[first:end] / evened, voicing[first:end], vowel - first))
    return found


def speakers(chance: Generator) -> list[Speaker]:
    found = []
    for speaker in babble.speakers():
        sentences = [vocoder.analysed(speaker.sentence(chance).samples) for _ in range(SENTENCES)]
        syllables = [syllable for _ in range(LINES) for syllable in syllables_of(speaker.lyrics(chance))]
        found.append(Speaker(sentences, syllables, np.median(np.concatenate([said.pitches for said in sentences]))))
    return found


def _size(speaker: Speaker, pitch: float, chance: Generator) -> float:
    """Higher voices have smaller mouths."""
    return float(np.clip(2 ** ((pitch - speaker.pitch - 3) / 60), 0.84, 1.2) * chance.lognormal(0, 0.04))


def _lyrics(speaker: Speaker, notes: np.ndarray, chance: Generator) -> tuple[people.Utter, np.ndarray]:
    """Some singers keep to a few syllables. A note with no consonant carries on the last one's."""
    stock = chance.integers(len(speaker.syllables), size=chance.choice([2, 7, 50]))
    syllables = [speaker.syllables[index] for index in chance.choice(stock, len(notes))]
    joined = (np.abs(np.diff(notes[:, 2], prepend=0)) > 0.9) & (notes[:, 0] - np.roll(notes[:, 1], 1) < 0.01)
    slurred = joined & (chance.random(len(notes)) < 0.5 * chance.random() ** 2) & (np.arange(len(notes)) > 0)
    leads = np.array([syllable.lead for syllable in syllables]) / TICKS * log_uniform(chance, 0.5, 1.1)
    leads = np.minimum(leads, 0.45 * np.diff(notes[:, 0], prepend=0)) * ~slurred
    ends = np.minimum(notes[:, 1], np.append((notes[:, 0] - leads)[1:], np.inf))
    detached = (chance.random(len(notes)) < chance.random() ** 3) & ~np.roll(slurred, -1)
    notes[:, 1] = ends - detached * chance.uniform(0.1, 0.45, len(notes)) * (ends - notes[:, 0])
    firsts = np.flatnonzero(~slurred)
    spans = np.column_stack([(notes[:, 0] - leads)[firsts], notes[firsts, 0], notes[np.roll(firsts, -1) - 1, 1]])
    sung = [(syllables[first], span) for first, span in zip(firsts, np.rint(spans * TICKS).astype(int), strict=True)]
    return functools.partial(_sung, sung, _size(speaker, notes[:, 2].mean(), chance), chance), leads


def _sung(
    sung: list[tuple[Syllable, np.ndarray]], size: float, chance: Generator, pitches: np.ndarray, levels_db: np.ndarray
) -> np.ndarray:
    """Each vowel opens at its own pace, and its middle is drawn out."""
    powers, voicing = np.zeros((len(pitches), BINS), F), np.zeros(len(pitches), F)
    for (own, voiced, lead), (first, vowel, end) in sung:
        ticks, opening = np.arange(first, min(end, len(pitches))), min((len(own) - lead) / 2, (end - vowel) / 2)
        last = lead + (len(own) - 1 - lead) * chance.uniform(0.6, 1)
        places = np.interp(ticks, [first, vowel, vowel + opening, end], [0, lead, lead + opening, last])
        below, share = places.astype(int).clip(0, len(own) - 2), (places % 1).astype(F)[:, None]
        powers[ticks] = own[below] + share * (own[below + 1] - own[below])
        voicing[ticks] = np.where(places > lead + 3, 1, voiced[below])
    blur = chance.uniform(1, 4.5)
    powers = gaussian_filter1d(powers**0.25, blur, axis=0, truncate=2.5) ** 4
    sounding = gaussian_filter1d(voicing, blur) / (gaussian_filter1d(powers.any(1).astype(F), 1) + F(1e-3))
    return vocoder.sounded(Speech(powers, sounding.clip(0, 1), pitches), levels_db, size, chance)


def sing(speakers: Sequence[Speaker], chance: Generator, count: int) -> Take:
    return people.sing(chance, count, functools.partial(_lyrics, speakers[int(chance.integers(len(speakers)))]))


def talk(speakers: Sequence[Speaker], chance: Generator, count: int) -> Take:
    """At another pace and height, and with a wider or narrower range."""
    speaker, ticks, pace = speakers[int(chance.integers(len(speakers)))], count // STEP, log_uniform(chance, 0.75, 1.2)
    powers, voicing, heights = np.zeros((ticks, BINS), F), np.zeros(ticks, F), np.zeros(ticks)
    tick = chance.integers(60)
    while tick < ticks:
        said = speaker.sentences[chance.integers(len(speaker.sentences))]
        places = np.arange(0, len(said.pitches) - 1, pace)[: ticks - tick].astype(int)
        for whole, own in ((powers, said.powers), (voicing, said.voicing), (heights, said.pitches - speaker.pitch)):
            whole[tick : tick + len(places)] = own[places]
        tick += len(places) + int(chance.exponential(0.25) * TICKS)
    pitch = chance.uniform(42, 63)
    pitches = pitch + log_uniform(chance, 0.6, 1.6) * gaussian_filter1d(heights, 1).clip(-9, 11)
    return unpitched(
        vocoder.sounded(Speech(powers, voicing, pitches), np.zeros(ticks), _size(speaker, pitch, chance), chance)
    )
