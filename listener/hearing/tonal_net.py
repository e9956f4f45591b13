"""The network that hears key and chords.

It runs in twelve copies, each of which hears the music from one pitch class, so that no key is special. A first LSTM
gives its own pitch class a tag. A second sees all twelve tags, and so can weigh a root against its rivals and its key.
"""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from listener import network
from listener.cues import BIAS, CueAxes, CueTable
from listener.hearing.tonal_cues import CHROMAS, TONAL_CUES, WIDTH
from listener.kernels import kernel, subkernel
from listener.network import Lstm, LstmShape
from listener.theory import PLAIN_QUALITIES

# For each pitch class: whether it is the tonic of a major or minor key, or the root of each chord.
VERDICTS = CueTable(mode=2, quality=PLAIN_QUALITIES)
MODE, QUALITY = VERDICTS["mode"], VERDICTS["quality"]
FIRST_TAG = len(VERDICTS)


class TonalityShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    first: network.Size
    second: network.Size
    tag: network.Size

    @property
    def stages(self) -> dict[str, LstmShape]:
        """The second stage's verdicts amend the first's."""
        return {
            "first": LstmShape(WIDTH, self.first, 1, FIRST_TAG + self.tag),
            "second": LstmShape(12 * self.tag, self.second, 1, len(VERDICTS)),
        }

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        return {f"{stage}.{name}": size for stage, shape in self.stages.items() for name, size in shape.layout.items()}

    @property
    def cue_axes(self) -> CueAxes:
        return {"first.entry": {0: TONAL_CUES + BIAS}}


class Stages(NamedTuple):
    first: Lstm
    second: Lstm


@dataclass(frozen=True)
class TonalityNet:
    shape: TonalityShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        network.check_layout(self.weights, self.shape.layout)

    def at_rest(self) -> Stages:
        return Stages(*(Lstm.at_rest(shape, self.weights, f"{name}.", 12) for name, shape in self.shape.stages.items()))


@kernel
def turned(cues: np.ndarray, chromas: int, width: int) -> np.ndarray:
    """Cues that lie twelve to a row, as seen from each pitch class. Only the first rows are chromas, and turn."""
    rows = np.empty((12, width), np.float32)
    for root in range(12):
        for row in range(chromas):
            for degree in range(12):
                rows[root, 12 * row + degree] = cues[row, (root + degree) % 12]
        for column in range(12 * chromas, width):
            rows[root, column] = cues[column // 12, column % 12]
    return rows


@subkernel
def judge(cues: np.ndarray, stages: Stages) -> np.ndarray:
    """Takes in an onset. Returns the logits of `VERDICTS`, a row for each pitch class."""
    first = network.step(turned(cues, CHROMAS, WIDTH), stages.first)
    tags = np.ascontiguousarray(first[:, FIRST_TAG:].T)
    verdicts = network.step(turned(tags, len(tags), tags.size), stages.second)
    for root in range(12):
        for verdict in range(FIRST_TAG):
            verdicts[root, verdict] += first[root, verdict]
    return verdicts
