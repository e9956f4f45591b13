"""What voices and modelled instruments share: random tunes, moving pitch, and harmonics and breath to sound it."""

import functools

import numpy as np
from numba import njit
from numpy.random import Generator
from scipy.signal import butter, lfilter, sosfilt

from listener.audio.spectra import RATE, hertz
from trained.sounds import F, log_uniform, rms, wander

STEP = 80
TICKS = RATE // STEP
"""Pitch and spectrum are set this many times a second."""
MOST_HARMONICS = 56
NOISE_BANDS = ((300, 1800), (1200, 3500), (2500, 6000), (4500, 7800))
INTERVALS = {0: 0.22, 1: 0.17, 2: 0.27, 3: 0.11, 4: 0.07, 5: 0.06, 6: 0.01, 7: 0.035, 8: 0.015, 9: 0.015, 12: 0.025}


def tune(chance: Generator, seconds: float, low: float, high: float, shortest_s: float) -> np.ndarray:
    """Rows of onset, offset and pitch. Within a phrase, each note lasts until the next."""
    pulse, time = log_uniform(chance, shortest_s, 0.55), chance.uniform(0.15, 0.5)
    pitch, rows = chance.uniform(low, high), []
    while time < seconds:
        for _ in range(chance.integers(2, 16)):
            length = max(
                pulse * chance.choice([0.5, 1, 1, 1, 1, 1, 1.5, 2, 2, 3, 4]) * chance.lognormal(0, 0.08), shortest_s
            )
            leap = chance.choice(list(INTERVALS), p=list(INTERVALS.values())) * chance.choice([-1, 1])
            pitch = np.clip(pitch + leap if low <= pitch + leap <= high else pitch - leap, low, high)
            rows.append((time, time + length, pitch))
            time += length
        rows[-1] = (rows[-1][0], time := time + chance.exponential(0.25), pitch)
        time += 0.15 + chance.exponential(0.35)
    return np.array([row for row in rows if row[0] < seconds])


def stepped(times: np.ndarray, values: np.ndarray, ticks: int) -> np.ndarray:
    """At each tick, the value that began last."""
    return values[np.maximum(np.searchsorted(np.maximum.accumulate(times), np.arange(ticks) / TICKS, "right") - 1, 0)]


def sprung(targets: np.ndarray, hertz: float, damping: float) -> np.ndarray:
    """Follows the targets as a mass on a spring does, overshooting if lightly damped. Its lag is taken out."""
    turn = 2 * np.pi * hertz / TICKS
    poles = np.poly(np.exp(np.roots([1, 2 * damping * turn, turn**2]))).real
    lag = round((1 + 0.7 * damping) / turn)
    return lfilter([poles.sum()], poles, np.pad(targets - targets[0], (0, lag), "edge"))[lag:] + targets[0]


def vibrato(chance: Generator, age_s: np.ndarray, depth: float) -> np.ndarray:
    """In semitones. It may grow as a note ages."""
    rates = chance.uniform(4.3, 7) * (1 + 0.07 * wander(chance, len(age_s), 80))
    grown = np.clip(age_s / log_uniform(chance, 0.03, 0.6), 0.15, 1)
    return depth * grown * (1 + 0.25 * wander(chance, len(age_s), 100)) * np.sin(2 * np.pi * np.cumsum(rates) / TICKS)


def partials(pitches: np.ndarray) -> np.ndarray:
    """Each tick's harmonics, in hertz."""
    count = min(int(RATE / 2 / hertz(pitches.min())), MOST_HARMONICS)
    return hertz(pitches).astype(F)[:, None] * np.arange(1, count + 1, dtype=F)


@njit(cache=True, fastmath=True)
def harmonics(frequencies: np.ndarray, amplitudes: np.ndarray, roughness: np.ndarray) -> np.ndarray:
    """Both are by tick and harmonic. Roughness makes every other period louder, as in a creaking voice."""
    sound, phase, along = np.zeros(len(frequencies) * STEP, F), 0.0, (np.arange(STEP) / STEP).astype(F)
    lower, sine, twice_cosine, creak = np.zeros((4, STEP), F)
    for tick in range(len(frequencies) - 1):
        now, then, out = frequencies[tick, 0], frequencies[tick + 1, 0], sound[tick * STEP : (tick + 1) * STEP]
        for at in range(STEP):
            phase = (phase + np.pi * (now + (then - now) * along[at]) / RATE) % (2 * np.pi)
            half_sine, half_cosine = np.sin(F(phase)), np.cos(F(phase))
            lower[at], sine[at], twice_cosine[at] = 0, 2 * half_sine * half_cosine, 2 - 4 * half_sine**2
            creak[at] = 1 + roughness[tick] * half_cosine
        for order in range(min(amplitudes.shape[1], int(0.49 * RATE / now))):
            level, change = amplitudes[tick, order], amplitudes[tick + 1, order] - amplitudes[tick, order]
            for at in range(STEP):
                out[at] += (level + change * along[at]) * sine[at] * creak[at]
                lower[at], sine[at] = sine[at], twice_cosine[at] * sine[at] - lower[at]
    return sound


@functools.cache
def _noise_bands() -> np.ndarray:
    white = np.random.default_rng(0).normal(size=60 * RATE)
    bands = [sosfilt(butter(2, band, "band", fs=RATE, output="sos"), white) for band in NOISE_BANDS]
    return np.array([band / rms(band) for band in bands], F).reshape(len(bands), -1, STEP)


def breath(chance: Generator, gains: np.ndarray) -> np.ndarray:
    """Noise with these gains, by tick and band."""
    first = chance.integers(_noise_bands().shape[1] - len(gains))
    return np.einsum("tb,bts->ts", gains.astype(F), _noise_bands()[:, first : first + len(gains)]).ravel()
