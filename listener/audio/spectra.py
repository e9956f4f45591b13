"""Two spectra of the latest sound, at three bins a semitone, and how each has risen."""

import functools

import numpy as np
import scipy  # It loads its parts on first use, which spares commands that hear no sound.

RATE, HOP = 16000, 320
FRAME_S = HOP / RATE
LONG, SHORT = 2048, 704
"""Samples in the window that tells pitches apart, and in the one that tells times apart."""
LOWEST_PITCH, BINS_PER_SEMITONE, BINS = 20, 3, 297
CHANNELS = 4
"""The long spectrum, the short one, and their rises."""
RANGE_DB, QUIETEST_DB, FORGETTING_DB = 60, -70, 3 * FRAME_S
"""Spectra are read against the recent peak, so that the microphone's gain does not matter."""
F = np.float32


def hertz(pitch: np.ndarray | float) -> np.ndarray:
    return 440 * np.exp2((pitch - 69) / 12)


@functools.cache
def _analysis(size: int) -> tuple[np.ndarray, "scipy.sparse.csr_array"]:
    """A window that leans to the present, and triangles that gather its doubly padded spectrum into bins."""
    window = np.sin(np.pi * np.linspace(0, 1, size) ** 1.3) ** 2
    centres = hertz(LOWEST_PITCH + np.arange(BINS) / BINS_PER_SEMITONE)[:, None] * 2 * size / RATE
    widths = np.maximum(centres * (2 ** (1 / 12 / BINS_PER_SEMITONE) - 1), 1)
    triangles = np.maximum(1 - np.abs(np.arange(size + 1) - centres) / widths, 0)
    return (2 * window / window.sum()).astype(F), scipy.sparse.csr_array(triangles.astype(F))


def _magnitudes(frames: np.ndarray) -> np.ndarray:
    window, triangles = _analysis(frames.shape[1])
    power = np.abs(scipy.fft.rfft(frames * window, 2 * len(window))) ** 2
    return np.sqrt(triangles @ power.T).T


def level_db(spectrum: np.ndarray, pitch: float) -> float:
    """Of a note's first harmonics in a long spectrum."""
    centres = np.rint((pitch - LOWEST_PITCH + 12 * np.log2(np.arange(1, 9))) * BINS_PER_SEMITONE).astype(int)
    peaks = spectrum.take(centres[centres < BINS, None] + [-1, 0, 1], mode="clip").max(1)
    return float(10 * np.log10(peaks @ peaks + 1e-18))


class Spectra:
    """Follows one stream of sound."""

    def __init__(self) -> None:
        self._samples = np.zeros(LONG - HOP, F)
        self._magnitudes = np.zeros((2, BINS, 2), F)
        self._peak_db = float(QUIETEST_DB)

    def take(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each whole hop: its cues, by bin and channel, and its long spectrum."""
        sound = np.concatenate([self._samples, samples], dtype=F)
        frames = np.ndarray((len(samples) // HOP, LONG), F, sound, strides=(HOP * sound.itemsize, sound.itemsize))
        now = np.stack([_magnitudes(frames), _magnitudes(frames[:, -SHORT:])], -1)
        known = np.concatenate([self._magnitudes, now])
        self._samples, self._magnitudes = sound[HOP - LONG :], known[-2:]
        peaks_db = self._follow_peak(now[..., 1].max(1))
        scale = (10 ** ((RANGE_DB - peaks_db) / 20)).astype(F)[:, None, None]
        levels = np.log(1 + now * scale)
        return np.concatenate([levels / 4, (levels - np.log(1 + known[:-2] * scale)) / 2], -1), now[..., 0]

    def _follow_peak(self, magnitudes: np.ndarray) -> np.ndarray:
        levels_db = np.maximum(20 * np.log10(magnitudes + 1e-9), QUIETEST_DB)
        forgotten = FORGETTING_DB * np.arange(1, len(magnitudes) + 1)
        peaks_db = np.maximum(np.maximum.accumulate(levels_db + forgotten), self._peak_db) - forgotten
        self._peak_db = peaks_db[-1]
        return peaks_db
