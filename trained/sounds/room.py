"""What a room and a microphone do to a sound."""

import numpy as np
import scipy.fft
from numpy.random import Generator
from scipy.signal import fftconvolve

from listener.audio.spectra import RATE
from trained.sounds import F, gain, log_uniform, rms

FILTER = 1024


def colouring(chance: Generator, hertz: np.ndarray, spread_db: float) -> np.ndarray:
    """The gains of a random equaliser at these frequencies."""
    octaves = np.log2(np.maximum(hertz, 20) / 700)
    knots = np.linspace(-5, 3.6, chance.integers(5, 24))
    return gain(np.interp(octaves, knots, spread_db * (chance.normal(size=len(knots)) + chance.normal(0, 0.4) * knots)))


def _microphone(chance: Generator) -> np.ndarray:
    """A minimum-phase filter, so that nothing rings before an onset."""
    hertz = scipy.fft.rfftfreq(FILTER, 1 / RATE) + 1
    gains = colouring(chance, hertz, chance.uniform(1, 5))
    gains /= np.sqrt(1 + (log_uniform(chance, 25, 250) / hertz) ** 4)
    if chance.random() < 0.3:
        gains /= np.sqrt(1 + (hertz / chance.uniform(3000, 7500)) ** chance.choice([8, 40]))
    cepstrum = scipy.fft.irfft(np.log(gains + 1e-4))[: FILTER // 2]
    cepstrum[1:] *= 2
    return scipy.fft.irfft(np.exp(scipy.fft.rfft(cepstrum, FILTER)))


def _echoes(chance: Generator, wettest_db: float) -> np.ndarray:
    """The direct sound, some early reflections, and a tail whose treble dies first."""
    seconds, decay_s = np.arange(RATE) / RATE, log_uniform(chance, 0.15, 1.8)
    noise = chance.normal(size=RATE)
    bass = np.convolve(noise, np.hanning(9) / 4, "same")
    tail = bass * gain(-60 * seconds / decay_s) + (noise - bass) * gain(
        -60 * seconds / decay_s * chance.uniform(1, 2.5)
    )
    tail[: chance.integers(30, 400)] = 0
    tail[chance.integers(20, 700, 6)] += chance.normal(0, 0.25 * np.linalg.norm(tail), 6)
    response = tail * gain(chance.uniform(wettest_db - 26, wettest_db)) / np.linalg.norm(tail)
    response[0] = 1
    return response


def heard(samples: np.ndarray, chance: Generator, wettest_db: float) -> np.ndarray:
    """At the same level. `wettest_db` is the most by which the echoes may outweigh the direct sound."""
    response = fftconvolve(_echoes(chance, wettest_db), _microphone(chance))[:RATE].astype(F)
    sound = fftconvolve(samples, response)[: len(samples)]
    return sound * F(rms(samples) / rms(sound))
