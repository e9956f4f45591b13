"""Instruments that play one note at a time, sampled and modelled."""

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from listener.audio.spectra import RATE
from trained.sounds import F, Take, gain, log_uniform, soundfonts, tones, wander
from trained.sounds.room import colouring
from trained.sounds.soundfonts import Instrument, Stroke
from trained.sounds.tones import STEP, TICKS

RANGES = {
    0: (40, 96), 11: (53, 89), 22: (60, 90), 24: (40, 81), 25: (40, 81), 27: (40, 84), 32: (28, 58), 40: (55, 97),
    41: (48, 84), 42: (36, 76), 43: (28, 58), 56: (54, 84), 57: (40, 72), 58: (30, 58), 60: (41, 77), 64: (56, 86),
    65: (49, 80), 66: (44, 75), 67: (36, 68), 68: (58, 91), 69: (52, 81), 70: (34, 72), 71: (50, 91), 72: (74, 100),
    73: (60, 96), 74: (60, 93), 78: (66, 96), 110: (55, 88),
}  # fmt: skip
"""General MIDI programs, and the pitches that each plays."""
SHORTEST_S = 0.09
EARLIEST_S, LATEST_S = 0.008, 0.05
"""Bounds on where a note is heard to begin, before and after it is set going."""


def instruments() -> list[Instrument]:
    return soundfonts.sampled({program: range(*pitches, 4) for program, pitches in RANGES.items()}, (60, 105), 1.8)


def _phrased(chance: Generator, count: int, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Notes with their levels, and which of them are slurred from the one before."""
    notes = tones.tune(chance, count / RATE - 0.1, low, high, SHORTEST_S * log_uniform(chance, 1, 3))
    joined = np.append(False, notes[1:, 0] - notes[:-1, 1] < 1e-3)
    slurred = (
        joined & (np.abs(np.diff(notes[:, 2], prepend=0)) > 0.9) & (chance.random(len(notes)) < chance.uniform(0, 1.2))
    )
    lengths = notes[:, 1] - notes[:, 0]
    gaps = chance.lognormal(np.log(log_uniform(chance, 0.025, 0.12)), 0.4, len(notes))
    notes[:, 1] -= np.minimum(gaps, lengths / 2) * ~np.roll(slurred, -1)
    notes[:, 2] += chance.normal(0, chance.uniform(0.02, 0.13), len(notes))
    levels_db = 4 * wander(chance, len(notes), 8) + chance.normal(0, chance.uniform(1, 3.5), len(notes))
    return np.column_stack([notes, levels_db]), slurred


def _speaking_s(envelope: np.ndarray, rate: int) -> float:
    """A note that swells is heard to begin when it has half of its early strength."""
    early = envelope[: rate // 4]
    return min(float(np.argmax(early > early.max() / 2)) / rate, LATEST_S)


def play_sampled(instrument: Instrument, chance: Generator, count: int) -> Take:
    sampled, sound = np.array(list(instrument)), np.zeros(count, F)
    notes, slurred = _phrased(chance, count, sampled.min(), sampled.max())
    notes[:, 1] = np.minimum(notes[:, 1], notes[:, 0] + 1.4)
    depth, release_s = chance.uniform(0, 0.35) * (chance.random() < 0.4), log_uniform(chance, 0.01, 0.1)
    for index, (start, end, pitch, level_db) in enumerate(notes.tolist()):
        source = sampled[np.abs(sampled - pitch + chance.normal(0, 1.5)).argmin()]
        sample = instrument[source][chance.integers(2)]
        stroke = Stroke(start, end, float(pitch - source), float(gain(level_db)), release_s, chance.normal(0.1, 0.6))
        stroke = stroke._replace(vibrato=depth, vibrato_hz=chance.uniform(4.5, 7))
        if slurred[index]:
            stroke = stroke._replace(skip_s=chance.uniform(0, 0.15), attack_s=log_uniform(chance, 0.01, 0.08))
            notes[index, 0] += min(stroke.attack_s / 4 + release_s / 3, LATEST_S) - EARLIEST_S
        else:
            notes[index, 0] += _speaking_s(np.abs(sample[: RATE // 4]), RATE) - EARLIEST_S
        soundfonts.play(sound, sample, stroke)
    return Take(sound, notes[:, :3])


def _envelope(notes: np.ndarray, slurred: np.ndarray, owner: np.ndarray, chance: Generator) -> np.ndarray:
    """By tick. A tongued note grows from nothing, and a slurred one from a dip."""
    times, count = np.arange(len(owner)) / TICKS, len(notes)
    age, past = times - notes[owner, 0], times - notes[owner, 1]
    attacks = np.minimum(log_uniform(chance, 0.01, 0.13) * chance.lognormal(0, 0.4, count), notes[:, 1] - notes[:, 0])
    rising = np.where(slurred[owner], 1, (age / attacks[owner] + 0.1).clip(0, 1) * (age > -0.005))
    dying = np.exp(-past.clip(0) / log_uniform(chance, 0.008, 0.05))
    dips = np.zeros(len(owner))
    dips[(notes[:, 0] * TICKS).astype(int) - 1] = chance.uniform(0, 1, count) * chance.uniform(0, 150) * slurred
    levels_db = notes[owner, 3] + chance.normal(-1, 3, count)[owner] * age.clip(0, 1.5) - gaussian_filter1d(dips, 3)
    levels_db += chance.uniform(0.2, 1.5) * wander(chance, len(owner), 25)
    return gaussian_filter1d(rising * dying * gain(levels_db), 1)


def _timbre(frequencies: np.ndarray, owner: np.ndarray, envelope: np.ndarray, chance: Generator) -> np.ndarray:
    """A body with narrow resonances, which turns vibrato into flicker. Every note differs, and louder is brighter."""
    orders = np.arange(1, frequencies.shape[1] + 1, dtype=F)
    grid = np.geomspace(20, 8000, 600)
    body = colouring(chance, grid, 5) * gain(chance.uniform(0, 6) * wander(chance, len(grid), 5))
    body /= 1 + (log_uniform(chance, 60, 500) / grid) ** chance.uniform(2, 3.5)
    places = (np.log(frequencies / 20) * F(599 / np.log(400))).astype(int).clip(0, 599)
    own_db = chance.normal(0, chance.uniform(1, 5), (owner.max() + 1, len(orders)))
    own_db -= (chance.random() < 0.25) * chance.uniform(10, 28) * (orders % 2 == 0) * (orders < 7)
    slope = log_uniform(chance, 0.5, 2.8) + chance.uniform(0, 1.6) * (1 - envelope.clip(0, 1.5))
    amplitudes = body.astype(F)[places] * gaussian_filter1d(gain(own_db.astype(F))[owner], 1.5, axis=0, truncate=2)
    amplitudes *= np.exp(-slope.astype(F)[:, None] * np.log(orders))
    return amplitudes * (envelope / np.linalg.norm(amplitudes, axis=1)).astype(F)[:, None]


def play_modelled(chance: Generator, count: int) -> Take:
    """A wind or bowed instrument, whose pitch moves from note to note without a break."""
    ticks, low = count // STEP, chance.uniform(33, 76)
    notes, slurred = _phrased(chance, count, low, low + 22)
    owner = tones.stepped(notes[:, 0] - 0.02 * ~slurred, np.arange(len(notes)), ticks)
    age, envelope = (np.arange(ticks) / TICKS - notes[owner, 0]).clip(0), _envelope(notes, slurred, owner, chance)
    pitches = gaussian_filter1d(notes[owner, 2], log_uniform(chance, 0.3, 4))
    pitches += (chance.normal(-0.3, 0.6, len(notes)) * chance.random() ** 2)[owner] * np.exp(-age / 0.04)
    pitches += tones.vibrato(chance, age, chance.uniform(0.1, 0.55) if chance.random() < 0.5 else 0.02)
    scratch_s, scratches = log_uniform(chance, 0.01, 0.06), chance.exponential(1, len(notes))
    ending = np.exp(-np.abs(np.arange(ticks) / TICKS - notes[owner, 1]) / 0.015)
    scratch = (np.exp(-age / scratch_s) + ending) * scratches[owner]
    pitches += 0.04 * wander(chance, ticks, 30) + chance.normal(size=ticks) * (0.015 + chance.uniform(0, 0.4) * scratch)
    frequencies = tones.partials(pitches)
    sound = tones.harmonics(frequencies, _timbre(frequencies, owner, envelope, chance), (0.2 * scratch).clip(0, 0.7))
    noise = (envelope * (1 + chance.uniform(0, 6) * scratch))[:, None] * gain(chance.normal([0, -4, -9, -14], 4))
    for note, scratchy in zip(notes, scratches, strict=True):
        own = envelope[int(note[0] * TICKS) : int(note[1] * TICKS) + 1]
        note[0] += min(max(_speaking_s(own, TICKS), 0.4 * scratchy * scratch_s), LATEST_S) - EARLIEST_S
    return Take(sound + tones.breath(chance, noise * gain(chance.uniform(-55, -24))), notes[:, :3])
