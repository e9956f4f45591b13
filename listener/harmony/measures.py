"""How a harmonic expectation is described, and how it is compared with what was heard."""

from typing import Literal

import numpy as np

from listener.kernels import kernel
from listener.network import highest

STRONG, SPECIFIC = 0.5, 0.8


@kernel
def describe(expected: np.ndarray) -> tuple[float, float]:
    """Strength and specificity.

    Strength is the mean activation of the three most active pitch classes. Specificity is the share of all activation
    that falls on one major, minor or diminished triad, where a dominant seventh counts for its triad too.
    """
    best = 0.0
    for root in range(12):
        for third, fifth in ((4, 7), (3, 7), (3, 6)):
            tones = expected[root] + expected[(root + third) % 12] + expected[(root + fifth) % 12]
            if third == 4:
                tones += min(expected[(root + 10) % 12], expected[root], expected[(root + 4) % 12])
            best = max(best, tones)
    return highest(expected, 3).sum() / 3, min(1.0, best / max(expected.sum(), 1e-9))


def state(strength: float, specificity: float) -> Literal["specific", "ambiguous", "vague"]:
    if strength < STRONG:
        return "vague"
    return "specific" if specificity >= SPECIFIC else "ambiguous"


@kernel
def distances(expected: np.ndarray, heard: np.ndarray) -> tuple[float, float, float]:
    """The DRE; the cross-entropy in bits, taking each pitch class as a yes-or-no event; and the cosine distance."""
    likelihoods = np.maximum(heard * expected + (1 - heard) * (1 - expected), 1e-4)
    lengths = np.sqrt((expected**2).sum() * (heard**2).sum())
    return (
        ((expected - heard) ** 2).sum(),
        -np.log2(likelihoods).sum(),
        1 - (expected * heard).sum() / max(lengths, 1e-9),
    )
