"""Sound of any rate and any number of channels, as one channel at one rate."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from listener.errors import InputError

LOWEST_RATE, HIGHEST_RATE = 1000, 1_000_000
LOUDEST = 4.0
"""Full scale is 1, and floating-point sound may go somewhat over it."""
BALANCE_S, OPPOSED = 10.0, -0.9
ZERO_CROSSINGS, PHASES, KAISER_BETA, PASSED = 16, 1024, 7.0, 0.95


def check_rate(rate: int) -> int:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(f"its rate is {rate:,} Hz, which is not from {LOWEST_RATE:,} to {HIGHEST_RATE:,}")
    return rate


class Downmix:
    """Each channel counts as much as it has been loud, and one that is wired the wrong way round is turned over.

    A plain mean would let unused channels quieten the music, and opposed ones cancel it.
    """

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._sums: np.ndarray | float = 0.0
        """For each channel: its energy, and its product with the first."""

    def __call__(self, block: np.ndarray) -> np.ndarray:
        if block.shape[1] == 1:
            return block[:, 0]
        channels = np.ascontiguousarray(block.T)
        sums = self._sums + np.cumsum([channels * channels, channels * channels[0]], axis=2, dtype=float)
        self._sums = sums[:, :, -1:] * math.exp(-len(block) / self._rate / BALANCE_S)
        weights = np.sqrt(sums[0]) + 1e-12
        signs = np.where(sums[1] < OPPOSED * weights * weights[0], -1, 1)
        return ((channels * weights * signs).sum(0) / weights.sum(0)).astype(np.float32)


class Resampler:
    """A windowed sinc that looks a millisecond ahead. soxr's streams hold back 20 ms or more, which a cue cannot spare."""

    def __init__(self, rate: int, to_rate: int) -> None:
        self._rate, self._to_rate = rate, to_rate
        stretch = max(rate / to_rate, 1)
        reach = math.ceil(ZERO_CROSSINGS * stretch)
        distances = np.arange(1 - reach, reach + 1) - np.arange(PHASES)[:, None] / PHASES
        taps = np.sinc(PASSED * distances / stretch) * np.i0(KAISER_BETA * np.sqrt(1 - (distances / reach) ** 2))
        self._taps = (taps / taps.sum(1, keepdims=True)).astype(np.float32)
        self._kept = np.zeros(reach - 1, np.float32)
        self._dropped = self._made = 0

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        if self._rate == self._to_rate:
            return samples
        self._kept = kept = np.concatenate([self._kept, samples])
        width = self._taps.shape[1]
        if len(kept) < width:
            return kept[:0]
        ready = -(-(self._dropped + len(kept) - width + 1) * self._to_rate // self._rate)
        starts, remainders = np.divmod(np.arange(self._made, ready + 1) * self._rate, self._to_rate)
        windows = sliding_window_view(kept, width)[starts[:-1] - self._dropped]
        self._kept, self._dropped, self._made = kept[starts[-1] - self._dropped :], int(starts[-1]), ready
        return np.einsum("ij,ij->i", windows, self._taps[remainders[:-1] * PHASES // self._to_rate])


class Mono:
    """Takes blocks of frames by channels, in order. Time 0 stays time 0."""

    def __init__(self, rate: int, to_rate: int) -> None:
        self._downmix, self._resample = Downmix(check_rate(rate)), Resampler(rate, to_rate)

    def __call__(self, block: np.ndarray) -> np.ndarray:
        return self._resample(self._downmix(np.where(np.isnan(block), 0, block.clip(-LOUDEST, LOUDEST))))
