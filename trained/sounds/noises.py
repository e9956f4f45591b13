"""Sounds that are not notes."""

import numpy as np
import scipy.fft
from numpy.random import Generator
from scipy.signal import butter, sosfilt

from listener.audio.spectra import RATE
from trained.sounds import F, gain, log_uniform, rms
from trained.sounds.room import colouring


def hiss(chance: Generator, count: int) -> np.ndarray:
    """From white to a rumble."""
    size = 2**15
    hertz = scipy.fft.rfftfreq(size, 1 / RATE)
    gains = colouring(chance, hertz, 3) * (hertz + 30) ** -chance.uniform(0, 1.2)
    loop = scipy.fft.irfft(gains * np.exp(2j * np.pi * chance.random(len(hertz))))
    return np.resize((loop / rms(loop)).astype(F), count)


def hum(chance: Generator, count: int) -> np.ndarray:
    """The mains and their harmonics."""
    mains = chance.choice([50, 60]) * chance.choice([1, 2], p=[0.7, 0.3])
    orders = np.arange(1, min(chance.choice([1, 4, 12, 40, 60]), RATE // 2 // mains - 1) + 1)
    levels = gain(chance.normal(0, 6, len(orders)) - chance.uniform(0, 25) * (1 - orders % 2) * (chance.random() < 0.5))
    spectrum = np.zeros(RATE // 2 + 1, complex)
    spectrum[orders * mains] = (
        levels * orders ** -chance.uniform(0.3, 2) * np.exp(2j * np.pi * chance.random(len(orders)))
    )
    loop = scipy.fft.irfft(spectrum)
    return np.resize((loop / rms(loop)).astype(F), count)


def burst(chance: Generator, hertz: float, decay_s: float) -> np.ndarray:
    """A clap, click or thud of unit peak: noise around this frequency, dying away."""
    count, width = int(6 * decay_s * RATE), chance.uniform(1.15, 2.5)
    band = butter(1, [hertz / width, min(hertz * width, 7900)], "band", fs=RATE, output="sos")
    sound = sosfilt(band, chance.normal(size=count) * np.exp(-np.arange(count) / RATE / decay_s))
    return (sound / np.abs(sound).max()).astype(F)


def scatter(sound: np.ndarray, one: np.ndarray, times: np.ndarray, levels_db: np.ndarray) -> None:
    """Adds `one` at each time."""
    for start, level in zip((times * RATE).astype(int).tolist(), gain(levels_db).tolist(), strict=True):
        room = sound[max(start, 0) :][: len(one)]
        room += level * one[: len(room)]


def applause(chance: Generator, count: int) -> np.ndarray:
    sound, seconds = np.zeros(count, F), count / RATE
    claps = [burst(chance, log_uniform(chance, 600, 3000), log_uniform(chance, 0.002, 0.012)) for _ in range(8)]
    for person in range(int(log_uniform(chance, 1, 50))):
        times = chance.random() + np.cumsum(chance.normal(chance.uniform(0.17, 0.4), 0.015, int(6 * seconds)))
        scatter(sound, claps[person % 8], times, chance.normal(chance.uniform(-15, 0), 2, len(times)))
    return sound / F(rms(sound))


def knocks(chance: Generator, count: int) -> np.ndarray:
    """Steps, doors, coughs and a handled microphone."""
    sound = np.zeros(count, F)
    for _ in range(4):
        times = chance.uniform(0, count / RATE, 1 + chance.poisson(count / RATE / 4))
        one = burst(chance, log_uniform(chance, 60, 4000), log_uniform(chance, 0.003, 0.12))
        scatter(sound, one, times, chance.normal(0, 6, len(times)))
    return sound / F(rms(sound))
