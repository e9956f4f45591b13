"""Synthetic sound with known notes, from which the transcribers learn. Every choice is drawn at random for each take."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

F = np.float32


class Take(NamedTuple):
    samples: np.ndarray
    notes: np.ndarray
    """Rows of onset and offset in seconds, and fractional pitch."""


def unpitched(samples: np.ndarray) -> Take:
    return Take(samples, np.zeros((0, 3)))


def gain(decibels: np.ndarray | float) -> np.ndarray:
    return np.exp(decibels * F(np.log(10) / 20))


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(samples @ samples / len(samples))) + 1e-9


def log_uniform(chance: Generator, low: float, high: float) -> float:
    return low * (high / low) ** chance.random()


def wander(chance: Generator, count: int, span: float) -> np.ndarray:
    """Smooth noise of unit variance, which turns about every `span` steps."""
    knots = chance.normal(size=int(count / span) + 3)
    jagged = np.interp(np.arange(count) / span + chance.random(), np.arange(len(knots)), knots)
    return 1.3 * gaussian_filter1d(jagged, min(span / 4, 4))
