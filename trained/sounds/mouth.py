"""A formant voice, and the syllables that it sings or says."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from trained.sounds import F, gain, log_uniform, tones, wander
from trained.sounds.tones import TICKS

VOWELS = np.array(
    [(280, 2250, 2950), (400, 2000, 2600), (550, 1800, 2500), (680, 1600, 2450), (750, 1200, 2550), (720, 1100, 2500),
     (560, 880, 2500), (440, 800, 2500), (310, 800, 2300), (500, 1400, 2450), (300, 1750, 2200)]
)  # fmt: skip
MUTE = -70.0
CONSONANTS = ("none", "catch", "nasal", "liquid", "glide", "voiced stop", "stop", "fricative", "aspirate")
USUAL_SHARES = np.array([1.2, 0.6, 2, 2.5, 0.7, 1.6, 1, 2.2, 0.4])


class Phone(NamedTuple):
    """How the mouth is set from a time on. Levels are in decibels."""

    start_s: float
    voiced: float
    formants: np.ndarray
    muffled: float = 0.0
    """How much is lost above the first formant, when the mouth is closed."""
    noise: float = MUTE
    noise_band: float = 1.0


def vowel(chance: Generator) -> np.ndarray:
    return VOWELS[chance.integers(len(VOWELS))] * chance.lognormal(0, 0.06, 3)


def consonant(kind: str, start: float, end: float, formants: np.ndarray, chance: Generator) -> list[Phone]:
    """Between these times, next to a vowel with these formants."""
    draw, locus = chance.uniform, np.array([260, chance.uniform(900, 2000), 2500])
    match kind:
        case "catch":
            return [Phone(max(start, end - 0.07), -log_uniform(chance, 5, 30), formants)]
        case "nasal":
            return [Phone(start, draw(-9, 2), locus, draw(4, 24))]
        case "liquid":
            return [Phone(start, draw(-9, 1), draw([280, 1000, 1700], [450, 1900, 2900]), draw(0, 13))]
        case "glide":
            return [Phone(start, draw(-10, -2), VOWELS[chance.choice([0, 8])], draw(0, 8))]
        case "voiced stop":
            release = Phone(end - draw(0.008, 0.02), draw(-15, -3), locus, 5, draw(-25, -5), draw(0, 3))
            return [Phone(start, -log_uniform(chance, 3, 60), locus, draw(12, 30)), release]
        case "stop":
            release = Phone(start + (end - start) * draw(0.3, 0.7), MUTE, formants, 0, draw(-25, -8), draw(0, 3))
            return [Phone(start, MUTE, locus, 20), release]
        case "fricative":
            return [Phone(start, MUTE if draw() < 0.8 else -14, locus, 15, draw(-32, -6), draw(1.5, 3))]
        case "aspirate":
            return [Phone(start, draw(-45, -12), formants, 5, draw(-30, -14), draw(0, 1))]
    return []


def pause(start: float, end: float, formants: np.ndarray, chance: Generator) -> list[Phone]:
    """Silence, or a breath."""
    phones = [Phone(start, MUTE, formants)]
    if end - start > 0.3 and chance.random() < 0.6:
        phones.append(Phone(start + 0.1, MUTE, formants, 0, chance.uniform(-45, -20), chance.uniform(0, 1.5)))
        phones.append(Phone(end - 0.08, MUTE, formants))
    return phones


def _spectrum(frequencies: np.ndarray, formants: np.ndarray, muffled: np.ndarray, chance: Generator) -> np.ndarray:
    """Each harmonic's amplitude, with unit power at each tick."""
    size = chance.uniform(0.92, 1.1) * np.interp(np.median(frequencies[:, 0]), [130, 260], [1, 1.15])
    width, squares = log_uniform(chance, 0.8, 2.5), frequencies**2
    upper = np.broadcast_to([chance.uniform(3200, 3800), chance.uniform(4200, 4900), 5800], (len(formants), 3))
    centres = (size * np.hstack([formants, upper])).astype(F)
    power = np.arange(1, frequencies.shape[1] + 1, dtype=F) ** F(-chance.uniform(1.6, 4.4)) * np.ones_like(squares)
    for centre, bandwidth in zip(centres.T[:, :, None] ** 2, (80, 100, 150, 220, 300, 500), strict=True):
        power *= centre**2 / ((centre - squares) ** 2 + F(width * bandwidth) ** 2 * squares)
    power[:, 0] *= gain(2 * chance.uniform(-4, 12))
    amplitudes = np.sqrt(power) * gain(-muffled.astype(F)[:, None] * squares / (squares + F(650**2)))
    amplitudes *= gain(2 * chance.standard_normal(power.shape[1:], F))
    return amplitudes / np.linalg.norm(amplitudes, axis=1, keepdims=True)


def utter(phones: list[Phone], pitches: np.ndarray, levels_db: np.ndarray, chance: Generator) -> np.ndarray:
    """`pitches` and `levels_db` are by tick."""
    ticks, table = len(pitches), np.array([(*phone[:2], *phone.formants, *phone[3:]) for phone in phones])
    _, voiced, *formants, muffled, noise, band = tones.stepped(table[:, 0], table, ticks).T
    voiced = gaussian_filter1d(gain(voiced / 2), chance.uniform(0.004, 0.016) * TICKS) ** 2 * gain(levels_db)
    moving = gaussian_filter1d(np.array(formants).T, chance.uniform(0.008, 0.035) * TICKS, axis=0)
    moving *= 1 + 0.025 * np.column_stack([wander(chance, ticks, 40) for _ in formants])
    frequencies = tones.partials(pitches + chance.normal(0, log_uniform(chance, 0.02, 0.2), ticks))
    amplitudes = _spectrum(frequencies, moving, gaussian_filter1d(muffled, chance.uniform(1, 5)), chance)
    amplitudes *= (voiced * gain(chance.normal(0, chance.uniform(0.1, 0.9), ticks))).astype(F)[:, None]
    roughness = (wander(chance, ticks, 30) - chance.uniform(1, 4)).clip(0, 0.6)
    hissing = (gain(noise + levels_db))[:, None] * np.maximum(1 - np.abs(band[:, None] - np.arange(4)), 0.05)
    breathing = (voiced * gain(-muffled))[:, None] * gain(chance.uniform(-50, -22) + chance.normal([0, -3, -8, -12], 4))
    noisy = tones.breath(chance, gaussian_filter1d(hissing, 1.2, axis=0) + breathing)
    return tones.harmonics(frequencies, amplitudes, roughness) + noisy
