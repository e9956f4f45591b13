"""Sound of any rate and any number of channels, as one channel at one rate. How it is cut into blocks changes nothing."""

import math

import numpy as np
from numba import njit

from listener.audio.transcriber import LOUDEST_SAMPLE
from listener.errors import InputError

LOWEST_RATE, HIGHEST_RATE = 1000, 1_000_000
BALANCE_S, OPPOSED, FAINTEST_ENERGY = 10.0, -0.9, 1e-24
ZERO_CROSSINGS, PHASES, KAISER_BETA, PASSED = 16, 1024, 7.0, 0.95


@njit(cache=True)
def _downmix(block: np.ndarray, energies: np.ndarray, agreements: np.ndarray, decay: float) -> np.ndarray:
    """Each channel counts as much as it has lately been loud, and one that is wired against the first is turned over.

    A plain mean would let unused channels quieten the music, and opposed ones cancel it.
    """
    mixed = np.empty(len(block), np.float32)
    for frame in range(len(block)):
        total = weights = first = first_weight = 0.0
        for channel in range(block.shape[1]):
            sample = float(block[frame, channel]) if abs(block[frame, channel]) <= LOUDEST_SAMPLE else 0.0
            energies[channel] = decay * energies[channel] + sample * sample + FAINTEST_ENERGY
            weight = math.sqrt(energies[channel])
            if channel == 0:
                first, first_weight = sample, weight
            agreements[channel] = decay * agreements[channel] + sample * first + FAINTEST_ENERGY
            total += weight * (-sample if agreements[channel] < OPPOSED * weight * first_weight else sample)
            weights += weight
        mixed[frame] = total / weights
    return mixed


@njit(cache=True, fastmath=True)
def _resample(sound: np.ndarray, taps: np.ndarray, place: int, rate: int, to_rate: int) -> np.ndarray:
    """As many samples as `sound` is enough for. `place` is the first one's, in steps of 1 / `to_rate` of a sample."""
    width = taps.shape[1]
    made = np.empty(max(-((place - (len(sound) - width + 1) * to_rate) // rate), 0), np.float32)
    for index in range(len(made)):
        start, between = divmod(place + index * rate, to_rate)
        window, weights, total = sound[start : start + width], taps[between * PHASES // to_rate], np.float32(0)
        for tap in range(width):
            total += window[tap] * weights[tap]
        made[index] = total
    return made


def _taps(rate: int, to_rate: int) -> np.ndarray:
    """A windowed sinc that looks a millisecond ahead. soxr's streams hold back 20 ms or more, which a cue cannot spare."""
    if rate == to_rate:
        return np.ones((PHASES, 1), np.float32)
    stretch = max(rate / to_rate, 1)
    reach = math.ceil(ZERO_CROSSINGS * stretch)
    distances = np.arange(1 - reach, reach + 1) - np.arange(PHASES)[:, None] / PHASES
    taps = np.sinc(PASSED * distances / stretch) * np.i0(KAISER_BETA * np.sqrt(1 - (distances / reach) ** 2))
    return (taps / taps.sum(1, keepdims=True)).astype(np.float32)


class Mono:
    """Takes blocks of frames by channels, in order. Time 0 stays time 0."""

    def __init__(self, rate: int, channels: int, to_rate: int) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise InputError(f"its rate is {rate:,} Hz, which is not from {LOWEST_RATE:,} to {HIGHEST_RATE:,}")
        self._rate, self._to_rate, self._taps = rate, to_rate, _taps(rate, to_rate)
        self._balance = np.zeros(channels), np.zeros(channels), math.exp(-1 / rate / BALANCE_S)
        self._kept, self._place = np.zeros((self._taps.shape[1] - 1) // 2, np.float32), 0

    def __call__(self, block: np.ndarray) -> np.ndarray:
        sound = np.concatenate([self._kept, _downmix(np.ascontiguousarray(block, np.float32), *self._balance)])
        made = _resample(sound, self._taps, self._place, self._rate, self._to_rate)
        used, self._place = divmod(self._place + len(made) * self._rate, self._to_rate)
        self._kept = sound[used:]
        return made
