"""The transcribing network. Every pitch runs the same weights over the bins around its own harmonics.

Blocks then look back in time or across to other pitches. One LSTM hears all pitches together, and remembers what kind
of sound this is: that is how talk is told from song.
"""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np
import scipy

from listener.audio.spectra import BINS, BINS_PER_SEMITONE, CHANNELS, LOWEST_PITCH
from listener.cues import CueAxes
from listener.network import F, Lstm, LstmShape, Size, check_layout, dense, step

HARMONICS = (1 / 3, 1 / 2, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8)
"""Those that are not whole give away a lower note, of which this pitch is only an overtone."""
AROUND = 5
OFFSETS = np.rint(12 * BINS_PER_SEMITONE * np.log2(HARMONICS)).astype(int) - AROUND // 2
BANDS, BAND_BINS = 24, 9
"""The top six octaves in coarse bands, which show consonants, hammers and changes of vowel."""


class Reading(NamedTuple):
    """What the network says of each pitch, about the moment `lag_s` before the last sample."""

    onset: np.ndarray
    """From 0 to 1, peaking where a note begins."""
    sounding: np.ndarray
    detuning: np.ndarray
    """Semitones from this pitch up to the note's own."""
    talk: float
    """For all pitches: the logit of the chance that this is talk."""


SAID_OF_A_PITCH = len(Reading._fields) - 1


class TranscriberShape(msgspec.Struct, frozen=True):
    lowest: Size
    pitches: Size
    units: Size
    memory: Size
    blocks: tuple[tuple[int, int], ...]
    """Each reads three places, which are this many frames and this many semitones apart."""
    lag_s: float
    one_at_a_time: bool

    @property
    def context(self) -> LstmShape:
        return LstmShape(self.units + BANDS * CHANNELS, self.memory, 1, self.units + 1)

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        return {
            "harmonics": (len(HARMONICS) * AROUND * CHANNELS + 1, self.units),
            "bands": (BANDS * CHANNELS + 1, self.units),
            "register": (self.pitches, self.units),
            "blocks": (len(self.blocks), 3 * self.units + 1, self.units),
            "head": (self.units + 1, self.units),
            "exit": (self.units + 1, SAID_OF_A_PITCH),
        } | {f"context_{name}": size for name, size in self.context.layout.items()}

    @property
    def cue_axes(self) -> CueAxes:
        return {}

    @property
    def bins(self) -> np.ndarray:
        """The bins that each pitch reads. `BINS` stands for any beyond the spectrum."""
        own = (self.lowest - LOWEST_PITCH + np.arange(self.pitches)) * BINS_PER_SEMITONE
        bins = own[:, None] + (OFFSETS[:, None] + np.arange(AROUND)).ravel()
        return np.where((bins >= 0) & (bins < BINS), bins, BINS)


@dataclass(frozen=True)
class TranscriberNet:
    shape: TranscriberShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


def _one_or_none(logits: np.ndarray) -> np.ndarray:
    """Each pitch's chance, where silence is one more choice, with a logit of 0."""
    top = max(logits.max(), 0)
    odds = np.exp(logits - top)
    return odds / (odds.sum() + np.exp(-top))


class Reader:
    """The network's state as it follows one stream."""

    def __init__(self, net: TranscriberNet) -> None:
        self._shape, self._weights, self._bins = net.shape, net.weights, net.shape.bins
        self._context = Lstm.at_rest(net.shape.context, net.weights, "context_")
        rest = np.zeros((net.shape.pitches, net.shape.units), F)
        self._pasts = [deque([rest] * (2 * frames + 1), 2 * frames + 1) for frames, _ in net.shape.blocks]

    def read(self, cues: np.ndarray) -> Reading:
        weights = self._weights
        harmonics = np.concatenate([cues, np.zeros((1, CHANNELS), F)]).take(self._bins, 0).reshape(len(self._bins), -1)
        bands = cues[-BANDS * BAND_BINS :].reshape(BANDS, BAND_BINS, CHANNELS).mean(1).reshape(1, -1)
        hidden = dense(harmonics, weights["harmonics"], False) + dense(bands, weights["bands"], False)
        hidden += weights["register"]
        for index, block in enumerate(weights["blocks"]):
            hidden += dense(self._places(index, np.maximum(hidden, 0)), block, False)
        (context,) = step(np.concatenate([hidden.max(0, keepdims=True), bands], 1), self._context)
        head = dense(np.maximum(hidden + context[:-1], 0), weights["head"], True)
        onset, sounding, detuning = dense(head, weights["exit"], False).T
        chances = _one_or_none if self._shape.one_at_a_time else scipy.special.expit
        return Reading(chances(onset), chances(sounding), detuning, float(context[-1]))

    def _places(self, block: int, now: np.ndarray) -> np.ndarray:
        """What the block reads for each pitch, side by side."""
        (frames, semitones), past = self._shape.blocks[block], self._pasts[block]
        past.append(now)
        places, overlap = np.zeros((len(now), 3, now.shape[1]), F), len(now) - semitones
        places[semitones:, 0], places[:, 1], places[:overlap, 2] = past[0][:overlap], past[frames], now[semitones:]
        return places.reshape(len(now), -1)
