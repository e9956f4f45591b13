"""Speech taken apart into its pitch and the shape of its spectrum, and sounded again at any pitch and pace."""

from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d, median_filter

from listener.audio.spectra import RATE, hertz
from trained.sounds import F, gain, log_uniform, tones, wander
from trained.sounds.tones import STEP

WINDOW, PITCH_WINDOW, BINS = 400, 720, 161
"""The bins are those of a transform of four steps."""
BIN_HZ = RATE / 2 / (BINS - 1)
SHORTEST_PERIOD, LONGEST_PERIOD = RATE // 400, RATE // 65
UNVOICED, VOICED = 0.4, 0.7
"""How like itself a sound is one period later."""


class Speech(NamedTuple):
    """By tick."""

    powers: np.ndarray
    """And by bin, with the harmonics smoothed away."""
    voicing: np.ndarray
    pitches: np.ndarray


def _spectra(samples: np.ndarray, window: int, size: int) -> np.ndarray:
    frames = sliding_window_view(np.pad(samples, window // 2), window)[::STEP]
    return np.abs(scipy.fft.rfft(frames * np.hanning(window).astype(F), size)) ** 2


def _periods(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By autocorrelation of the lower harmonics, in samples; and how far the sound is voiced."""
    powers = _spectra(samples, PITCH_WINDOW, 1024)
    echoes = scipy.fft.irfft(powers[:, :128], 1024)[:, :LONGEST_PERIOD]
    of_window = scipy.fft.irfft(np.abs(scipy.fft.rfft(np.hanning(PITCH_WINDOW), 2048)) ** 2)[:LONGEST_PERIOD]
    likeness = echoes / (echoes[:, :1] + 1e-3 * echoes[:, 0].mean()) * of_window[0] / of_window
    lags = np.arange(SHORTEST_PERIOD, LONGEST_PERIOD)
    periods = lags[(likeness[:, lags] - 0.15 * np.log2(lags)).argmax(1)]
    voicing = (likeness[np.arange(len(periods)), periods] - UNVOICED) / (VOICED - UNVOICED)
    return median_filter(periods, 7), median_filter(voicing, 5).clip(0, 1) * (
        powers[:, :128].sum(1) > 0.1 * powers.sum(1)
    )


def _sampled(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each row at its own fractional columns."""
    places = places.clip(0, rows.shape[1] - 1.001)
    below = places.astype(np.int32) + rows.shape[1] * np.arange(len(rows), dtype=np.int32)[:, None]
    lower = rows.take(below)
    return lower + (places - np.floor(places)) * (rows.take(below + 1) - lower)


def analysed(samples: np.ndarray) -> Speech:
    periods, voicing = _periods(samples)
    sure = np.flatnonzero(voicing >= 0.9 * voicing.max())
    pitches = np.interp(np.arange(len(periods)), sure, 69 + 12 * np.log2(RATE / 440 / periods[sure]))
    spacing = hertz(pitches)[:, None]
    # Below the first harmonic nothing is known, and a lower voice will need something there.
    centres = np.maximum(BIN_HZ * np.arange(BINS), spacing * voicing[:, None])
    totals = _spectra(samples, WINDOW, 512).astype(float).cumsum(1)
    lower, upper = (_sampled(totals, (centres + side * spacing) * 512 / RATE - 0.5) for side in (-0.5, 0.5))
    return Speech(((upper - lower) / spacing + 1e-12).astype(F), voicing.astype(F), gaussian_filter1d(pitches, 1.5))


def _hiss(chance: Generator, amplitudes: np.ndarray) -> np.ndarray:
    noise = chance.standard_normal((*amplitudes.shape, 2), F).view(np.complex64)[..., 0]
    grains = scipy.fft.irfft(amplitudes * noise) * np.hanning(4 * STEP).astype(F) * F(0.8 * BINS)
    quarters = grains.reshape(len(grains), 4, STEP)
    return sum(np.roll(quarters[:, quarter], quarter - 2, 0) for quarter in range(4)).ravel()  # type: ignore[union-attr]


def sounded(speech: Speech, levels_db: np.ndarray, size: float, chance: Generator) -> np.ndarray:
    """Formants are moved up by the factor `size`."""
    ticks, bins = len(levels_db), np.arange(BINS, dtype=F)
    levels = gain(levels_db + chance.normal(0, chance.uniform(0.1, 0.7), ticks)).astype(F)[:, None]
    tilt = (1 + bins * F(BIN_HZ / 500)) ** F(chance.normal(0, 0.4))
    amplitudes = np.sqrt(_sampled(speech.powers, np.tile(bins / F(size), (ticks, 1)))) * levels * tilt
    clear = (1 - log_uniform(chance, 3e-4, 0.02)) / (1 + (bins * BIN_HZ / chance.uniform(3500, 8000)) ** 4)
    voiced = speech.voicing[:, None] * clear.astype(F)
    frequencies = tones.partials(speech.pitches + chance.normal(0, log_uniform(chance, 0.02, 0.2), ticks))
    partials = _sampled(amplitudes * np.sqrt(voiced), frequencies / F(BIN_HZ)) * np.sqrt(
        2 / BIN_HZ * frequencies[:, :1]
    )
    partials[:, 0] *= gain(chance.uniform(-3, 8))
    roughness = (wander(chance, ticks, 30) - chance.uniform(1, 4)).clip(0, 0.6)
    return tones.harmonics(frequencies, partials, roughness) + _hiss(chance, amplitudes * np.sqrt(1 - voiced))
