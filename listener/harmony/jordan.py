"""Berger and Gang's sequential net of harmony and meter, as an ensemble that can look ahead.

The harmony context takes in what was heard and the meter context the net's own output; both decay. The harmony context
is kept as sounded and turned to the key only as the net reads it, so a modulation re-centres it and loses nothing.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numba import njit

from listener.cues import CueAxes, CueTable
from listener.network import check_layout

Decay = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Count = Annotated[int, msgspec.Meta(ge=1, le=1024)]
RECALLED_BEATS = 256
BEAT_CUES = CueTable(minor=1, position=6, triple_bar=1, last_in_bar=1, chord_age=1, tracked=1)
RECALL_SHARPNESS = 7.0


class JordanShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hidden: Count
    harmony_decays: Annotated[tuple[Decay, ...], msgspec.Meta(min_length=1)]
    meter_decay: Decay
    pools: Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)] = (3, 4)
    members: Count = 1
    rectified: bool = False
    """Rectified hidden units in place of logistic ones."""
    cued: bool = False
    """Whether the net is told the mode and the place in the bar, and takes in each beat's harmony once it is over."""
    recall_decays: tuple[Decay, ...] = ()
    """Each adds what followed similar passages earlier in the piece, matched over a span set by the decay."""

    @property
    def context_cues(self) -> CueTable:
        """Each recall is twelve pitch classes, and how well its best passage matched."""
        heard = CueTable(harmony=12 * len(self.harmony_decays), recall=13 * len(self.recall_decays))
        return heard + BEAT_CUES if self.cued else heard

    @property
    def context_size(self) -> int:
        return len(self.context_cues)

    @property
    def cue_axes(self) -> CueAxes:
        return {"hidden_weights": {1: self.context_cues + CueTable(meter=sum(self.pools))}}

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        units = sum(self.pools)
        return {
            "hidden_weights": (self.members, self.context_size + units, self.hidden),
            "hidden_bias": (self.members, self.hidden),
            "output_weights": (self.members, 12 + units, self.hidden),
            "output_bias": (self.members, 12 + units),
        }


@dataclass(frozen=True)
class JordanNet:
    shape: JordanShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


def next_place(position: int, beats_per_bar: int) -> tuple[int, int]:
    return position % beats_per_bar + 1, beats_per_bar


class Context:
    """What has been heard of a piece, beat by beat."""

    def __init__(self, shape: JordanShape) -> None:
        self._size = shape.context_size
        self._decays = np.array(shape.harmony_decays, float), np.array(shape.recall_decays, float)
        self._harmony = np.zeros((len(shape.harmony_decays), 12))
        self._beats = np.zeros((RECALLED_BEATS, 12))
        self._likeness = np.zeros((len(shape.recall_decays), RECALLED_BEATS))
        self.count = 0

    def hear(self, harmony: np.ndarray) -> None:
        _hear(harmony, self.count, self._harmony, self._beats, self._likeness, *self._decays)
        self.count += 1

    def read(self, key: int, position: int, beats_per_bar: int, tracked: bool = False) -> np.ndarray:
        """The net's input for the coming beat, which is at `position`, apart from the meter context."""
        inputs = np.zeros(self._size, np.float32)
        _read(inputs, key, position, beats_per_bar, tracked, self.count, self._harmony, self._beats, self._likeness)
        return inputs

    def copy_from(self, other: "Context") -> None:
        self._harmony[:], self._beats[:], self._likeness[:] = other._harmony, other._beats, other._likeness
        self.count = other.count


@njit(cache=True, fastmath=True)
def _hear(
    heard: np.ndarray,
    count: int,
    harmony: np.ndarray,
    beats: np.ndarray,
    likeness: np.ndarray,
    decays: np.ndarray,
    recall_decays: np.ndarray,
) -> None:
    for index, decay in enumerate(decays):
        harmony[index] = decay * harmony[index] + heard
    for lag in range(1, min(count + 1, RECALLED_BEATS)):
        then, distance = (count - lag) % RECALLED_BEATS, 0.0
        for pitch in range(12):
            distance += (beats[then, pitch] - heard[pitch]) ** 2
        for index, decay in enumerate(recall_decays):
            likeness[index, lag] = decay * likeness[index, lag] + (1 - decay) / (1 + distance)
    beats[count % RECALLED_BEATS] = heard


@njit(cache=True, fastmath=True)
def _read(
    inputs: np.ndarray,
    key: int,
    position: int,
    beats_per_bar: int,
    tracked: bool,
    count: int,
    harmony: np.ndarray,
    beats: np.ndarray,
    likeness: np.ndarray,
) -> None:
    start = 0
    for context in harmony:
        for degree in range(12):
            inputs[start + degree] = context[(degree + key) % 12]
        start += 12
    for scores in likeness:
        recalled, total, best = np.zeros(12), 1e-9, scores.max()
        for lag in range(2, min(count + 1, RECALLED_BEATS)):
            weight = (
                np.exp(2 * RECALL_SHARPNESS * (scores[lag] - best))
                * (1.0 if lag % beats_per_bar == 0 else 0.1)
                / (lag + 16)
            )
            total += weight
            for pitch in range(12):
                recalled[pitch] += weight * beats[(count - lag) % RECALLED_BEATS, pitch]
        for degree in range(12):
            inputs[start + degree] = best * recalled[(degree + key) % 12] / total
        inputs[start + 12] = best
        start += 13
    if start < len(inputs):
        age = 1
        while (
            age < min(count, 8)
            and np.abs(beats[(count - 1 - age) % RECALLED_BEATS] - beats[(count - 1) % RECALLED_BEATS]).sum() < 2
        ):
            age += 1
        inputs[start], inputs[start + min(position, 6)] = key >= 12, 1
        inputs[start + 7], inputs[start + 8], inputs[start + 9] = (
            beats_per_bar == 3,
            position == beats_per_bar,
            np.log2(age),
        )
        inputs[start + 10] = tracked


@njit(cache=True, fastmath=True)
def _step(
    inputs: np.ndarray,
    meter: np.ndarray,
    meter_decay: float,
    rectified: bool,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    output_weights: np.ndarray,
    output_bias: np.ndarray,
) -> np.ndarray:
    """Each member's twelve pitch classes and metric units. The metric units go back into `meter`."""
    outputs = np.empty(output_bias.shape)
    for member in range(len(outputs)):
        hidden = hidden_bias[member].copy()
        for row, value in enumerate(np.concatenate((inputs, meter[member]))):
            for unit in range(len(hidden)):
                hidden[unit] += value * hidden_weights[member, row, unit]
        for unit, value in enumerate(hidden):
            hidden[unit] = max(value, 0) if rectified else 1 / (1 + np.exp(-max(value, -60)))
        for output in range(output_bias.shape[1]):
            total = output_bias[member, output]
            for unit in range(len(hidden)):
                total += hidden[unit] * output_weights[member, output, unit]
            outputs[member, output] = 1 / (1 + np.exp(-max(total, -60)))
        meter[member] = meter_decay * meter[member] + outputs[member, 12:]
    return outputs


class Forecast(NamedTuple):
    harmony: np.ndarray
    """Twelve pitch classes as sounded, averaged over the ensemble."""
    meter: np.ndarray
    disagreement: float
    """The members' mean DRE against their average."""


class Jordan:
    def __init__(self, net: JordanNet, meter_bias: int | None = None) -> None:
        self._shape = shape = net.shape
        self._weights = [net.weights[name] for name in shape.layout]
        self._context, self._imagined = Context(shape), Context(shape)
        self._meter = np.zeros((shape.members, sum(shape.pools)), np.float32)
        if meter_bias in shape.pools:
            # As if a bar of that meter had just been counted in.
            end = sum(shape.pools[: shape.pools.index(meter_bias) + 1])
            self._meter[:, end - meter_bias : end] = shape.meter_decay ** np.arange(meter_bias)[::-1]

    def hear(self, harmony: np.ndarray) -> None:
        self._context.hear(harmony)

    def forecast(self, key: int, position: int, beats_per_bar: int, tracked: bool = False) -> Forecast:
        """The coming beat, which is at `position`. Call it once a beat: it moves the meter context on.

        A `tracked` beat was inferred from the notes. Some are missed or added, so the net has learnt to be less sure.
        """
        return self._forecast(self._context, self._meter, key, position, beats_per_bar, tracked)

    def look_ahead(
        self, heard: np.ndarray, key: int, position: int, beats_per_bar: int, tracked: bool, beats: int
    ) -> list[np.ndarray]:
        """The beats after the one just heard at `position`, with each forecast heard as if it had come true."""
        self._imagined.copy_from(self._context)
        meter, ahead = self._meter.copy(), [heard]
        for _ in range(beats):
            self._imagined.hear(ahead[-1])
            position, _ = next_place(position, beats_per_bar)
            ahead.append(self._forecast(self._imagined, meter, key, position, beats_per_bar, tracked).harmony)
        return ahead[1:]

    def _forecast(
        self, context: Context, meter: np.ndarray, key: int, position: int, beats_per_bar: int, tracked: bool
    ) -> Forecast:
        inputs = context.read(key, position, beats_per_bar, tracked)
        return Forecast(
            *_pooled(_step(inputs, meter, float(self._shape.meter_decay), self._shape.rectified, *self._weights), key)
        )


@njit(cache=True)
def _pooled(outputs: np.ndarray, key: int) -> tuple[np.ndarray, np.ndarray, float]:
    mean = outputs.sum(axis=0) / len(outputs)
    return np.roll(mean[:12], key % 12), mean[12:], ((outputs[:, :12] - mean[:12]) ** 2).sum() / len(outputs)
