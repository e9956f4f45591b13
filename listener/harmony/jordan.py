"""Berger and Gang's sequential net of harmony and meter, as an ensemble that can look ahead.

The harmony context takes in what was heard and the meter context the net's own output; both decay.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from listener.cues import CueAxes, CueTable
from listener.harmony import context
from listener.harmony.context import NO_SEQUELS, ComingBeat, Context, ContextMemory, context_cues
from listener.kernels import kernel, put, subkernel
from listener.network import check_layout

Decay = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Count = Annotated[int, msgspec.Meta(ge=1, le=1024)]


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
        return context_cues(len(self.harmony_decays), len(self.recall_decays), self.cued)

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

    def new_context(self) -> Context:
        return Context(self.harmony_decays, self.recall_decays, self.cued)


@dataclass(frozen=True)
class JordanNet:
    shape: JordanShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


@subkernel
def next_place(position: int, beats_per_bar: int) -> tuple[int, int]:
    return position % beats_per_bar + 1, beats_per_bar


class Ensemble(NamedTuple):
    """A net as kernels take it."""

    meter_decay: float
    rectified: bool
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray


@subkernel
def _step(inputs: np.ndarray, meter: np.ndarray, net: Ensemble) -> np.ndarray:
    """Each member's twelve pitch classes and metric units. The metric units go back into `meter`."""
    meter_decay, rectified, hidden_weights, hidden_bias, output_weights, output_bias = net
    outputs = np.empty(output_bias.shape)
    for member in range(len(outputs)):
        hidden = hidden_bias[member].copy()
        for row in range(hidden_weights.shape[1]):
            value = inputs[row] if row < len(inputs) else meter[member, row - len(inputs)]
            if not value:  # Many are: most of a chord's pitch classes, and all but one place in the bar.
                continue
            for unit in range(len(hidden)):
                hidden[unit] += value * hidden_weights[member, row, unit]
        for unit, value in enumerate(hidden):
            hidden[unit] = max(value, 0) if rectified else 1 / (1 + np.exp(-max(value, -60)))
        for output in range(output_bias.shape[1]):
            total = output_bias[member, output]
            for unit in range(len(hidden)):
                total += hidden[unit] * output_weights[member, output, unit]
            outputs[member, output] = 1 / (1 + np.exp(-max(total, -60)))
        for unit in range(meter.shape[1]):
            meter[member, unit] = meter_decay * meter[member, unit] + outputs[member, 12 + unit]
    return outputs


class Situation(NamedTuple):
    """All that a forecast rested on."""

    beat: ComingBeat
    inputs: np.ndarray
    meter: np.ndarray


class Forecast(NamedTuple):
    harmony: np.ndarray
    """Twelve pitch classes as sounded, averaged over the ensemble."""
    meter: np.ndarray
    disagreement: float
    """The members' mean DRE against their average."""
    situation: Situation


@kernel
def _forecast(inputs: np.ndarray, meter: np.ndarray, net: Ensemble, key: int) -> tuple[np.ndarray, np.ndarray, float]:
    outputs = _step(inputs, meter, net)
    mean, harmony, disagreement = np.zeros(outputs.shape[1]), np.empty(12), 0.0
    for member in outputs:
        for unit in range(len(mean)):
            mean[unit] += member[unit] / len(outputs)
    for degree in range(12):
        harmony[(key + degree) % 12] = mean[degree]
        for member in outputs:
            disagreement += (member[degree] - mean[degree]) ** 2 / len(outputs)
    return harmony, mean[12:], disagreement


@kernel
def _imagine(
    ahead: np.ndarray,
    beat: ComingBeat,
    memory: ContextMemory,
    count: int,
    meter: np.ndarray,
    net: Ensemble,
    sequels: np.ndarray,
) -> None:
    """Fill in each row from the one before it. The first is the harmony of `beat`."""
    imagined, position = context.copied(memory), beat.position
    for step in range(1, len(ahead)):
        context.hear(imagined, count + step - 1, ahead[step - 1])
        position, per_bar = next_place(position, beat.beats_per_bar)
        inputs = np.zeros(net.hidden_weights.shape[1] - meter.shape[1], np.float32)
        context.read(
            inputs, imagined, count + step, ComingBeat(beat.key, position, per_bar, beat.tracked), sequels[step - 1 :]
        )
        put(ahead[step], _forecast(inputs, meter, net, beat.key)[0])


@kernel
def _reread(
    inputs: np.ndarray, keys: np.ndarray, memory: ContextMemory, beat: ComingBeat, meter: np.ndarray, net: Ensemble
) -> np.ndarray:
    expected = np.empty((len(inputs), 12))
    for index, key in enumerate(keys):
        again = context.read_again(inputs[index], key, memory, beat)
        put(expected[index], _forecast(again, meter, net, beat.key)[0])
        beat = ComingBeat(beat.key, next_place(beat.position, beat.beats_per_bar)[0], beat.beats_per_bar, beat.tracked)
    return expected


class Rereading(NamedTuple):
    expected: np.ndarray
    """A row for each beat."""
    place: tuple[int, int]
    meter: np.ndarray
    """The last beat's position and bar length, and the meter context after it."""


class Jordan:
    def __init__(self, net: JordanNet, meter_bias: int | None = None) -> None:
        shape = self.shape = net.shape
        self._net = Ensemble(float(shape.meter_decay), shape.rectified, **net.weights)
        self._context = shape.new_context()
        self._meter = np.zeros((shape.members, sum(shape.pools)), np.float32)
        if meter_bias in shape.pools:
            self._meter = self._counted_in(1, meter_bias)

    def _counted_in(self, position: int, beats_per_bar: int) -> np.ndarray:
        """The meter context, as if the bar's length of beats before this position had just been counted."""
        meter, pools = np.zeros_like(self._meter), self.shape.pools
        if beats_per_bar in pools:
            start, ago = sum(pools[: pools.index(beats_per_bar)]), (position - 2 - np.arange(beats_per_bar))
            meter[:, start : start + beats_per_bar] = self.shape.meter_decay ** (ago % beats_per_bar)
        return meter

    def hear(self, harmony: np.ndarray) -> None:
        self._context.hear(harmony)

    def forecast(
        self, key: int, position: int, beats_per_bar: int, tracked: bool = False, sequels: np.ndarray = NO_SEQUELS
    ) -> Forecast:
        """The coming beat, which is at `position`. Call it once a beat: it moves the meter context on.

        A `tracked` beat was inferred from the notes. Some are missed or added, so the net has learnt to be less sure.
        """
        beat = ComingBeat(key, position, beats_per_bar, tracked)
        situation = Situation(beat, self._context.read(*beat, sequels), self._meter.copy())
        harmony, meter, disagreement = _forecast(situation.inputs, self._meter, self._net, key)
        return Forecast(harmony, meter, disagreement, situation)

    def look_ahead(self, heard: np.ndarray, beat: ComingBeat, beats: int, sequels: np.ndarray) -> np.ndarray:
        """The beats after the one just heard, with each forecast heard as if it had come true."""
        ahead = np.empty((beats + 1, 12))
        ahead[0] = heard
        _imagine(ahead, beat, self._context.memory, self._context.count, self._meter.copy(), self._net, sequels)
        return ahead[1:]

    def reread(self, past: Sequence[Situation], readings: Sequence[ComingBeat]) -> list[Rereading]:
        """What would have been expected of these beats, for each way of taking the first."""
        inputs, keys = np.array([each.inputs for each in past]), np.array([each.beat.key for each in past])
        found = []
        for beat in readings:
            position, per_bar = place = beat.position, beat.beats_per_bar
            meter = past[0].meter.copy() if place == past[0].beat[1:3] else self._counted_in(*place)
            expected = _reread(inputs, keys, self._context.memory, beat, meter, self._net)
            found.append(Rereading(expected, ((position + len(past) - 2) % per_bar + 1, per_bar), meter))
        return found

    def count_from(self, rereading: Rereading) -> None:
        """Go on with its meter context. It must reach to the latest beat."""
        self._meter = rereading.meter
