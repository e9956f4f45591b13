"""A small LSTM network, stepped without torch: a rectified layer in, LSTM layers, and two layers out."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import msgspec
import numpy as np

from listener.cues import BIAS, CueAxes, CueTable
from listener.errors import InputError
from listener.kernels import in_place, inlined, kernel, largest, put

Size = Annotated[int, msgspec.Meta(ge=1, le=4096)]
F = np.float32


class LstmShape(msgspec.Struct, frozen=True):
    """Bare sizes, for an LSTM that is one stage of a larger network."""

    inputs: Size
    hidden: Size
    layers: Size
    outputs: Size

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        """Each matrix has a row for each input, and a last row for the bias."""
        hidden = self.hidden
        return {
            "entry": (self.inputs + 1, hidden),
            "gates": (self.layers, 2 * hidden + 1, 4 * hidden),
            "head": (2 * hidden + 1, hidden),
            "exit": (hidden + 1, self.outputs),
        }


class CuedLstmShape(msgspec.Struct, frozen=True):
    """An LSTM that is a whole network. Each subclass names what it `reads` and what it `says`."""

    reads: ClassVar[CueTable]
    says: ClassVar[CueTable]
    hidden: Size
    layers: Size

    @property
    def inputs(self) -> int:
        return len(self.reads)

    @property
    def outputs(self) -> int:
        return len(self.says)

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        return LstmShape(self.inputs, self.hidden, self.layers, self.outputs).layout

    @property
    def cue_axes(self) -> CueAxes:
        return {"entry": {0: self.reads + BIAS}, "exit": {1: self.says}}


class Lstm(NamedTuple):
    """A network as kernels take it: its running state, then its weights."""

    state: np.ndarray
    """By layer, hidden or cell, row and unit."""
    entry: np.ndarray
    gates: np.ndarray
    """In torch's order."""
    head: np.ndarray
    exit: np.ndarray

    @classmethod
    def at_rest(
        cls, shape: LstmShape | CuedLstmShape, weights: dict[str, np.ndarray], prefix: str = "", rows: int = 1
    ) -> "Lstm":
        """Before any input, in `rows` copies that share the weights whose names start with `prefix`."""
        state = np.zeros((shape.layers, 2, rows, shape.hidden), F)
        return cls(state, **{name: weights[prefix + name] for name in shape.layout})


@dataclass(frozen=True)
class Network:
    shape: LstmShape | CuedLstmShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


def check_layout(weights: dict[str, np.ndarray], layout: dict[str, tuple[int, ...]]) -> None:
    """Kernels do not check bounds, so this must pass before one sees the weights."""
    if {name: array.shape for name, array in weights.items()} != layout:
        raise InputError("a network's arrays do not have the shapes that its settings give")


@inlined
def _in_use(inputs: np.ndarray) -> np.ndarray:
    """The columns to add up. One row takes as long as its weights take to fetch, and half of its inputs may be 0."""
    rows, size = inputs.shape
    used, count = np.empty(size, np.uint32), 0
    for at in range(size):
        used[count] = at
        count += rows != 1 or inputs[0, at] != 0
    return used[:count]


@kernel
def add_products(outputs: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> None:
    """`outputs += inputs @ weights`, for as many rows of the weights as there are inputs."""
    rows, units, used = len(inputs), weights.shape[1], _in_use(inputs)
    # Eight inputs at a time, since writing the totals back costs more than the arithmetic.
    for at in range(0, len(used) - 7, 8):
        i, w = used[at:], weights
        w0, w1, w2, w3, w4, w5, w6, w7 = w[i[0]], w[i[1]], w[i[2]], w[i[3]], w[i[4]], w[i[5]], w[i[6]], w[i[7]]
        for row in range(rows):
            x, total = inputs[row], outputs[row]
            a, b, c, d, e, f, g, h = x[i[0]], x[i[1]], x[i[2]], x[i[3]], x[i[4]], x[i[5]], x[i[6]], x[i[7]]
            for u in range(units):
                total[u] += (
                    a * w0[u] + b * w1[u] + c * w2[u] + d * w3[u] + e * w4[u] + f * w5[u] + g * w6[u] + h * w7[u]
                )
    for row in range(rows):
        total = outputs[row]
        for last in used[len(used) - len(used) % 8 :]:
            value, weight = inputs[row, last], weights[last]
            for unit in range(units):
                total[unit] += value * weight[unit]


@in_place
def rectify(rows: np.ndarray) -> None:
    for row in rows:
        for unit in range(len(row)):
            row[unit] = max(row[unit], F(0))


@kernel
def dense(inputs: np.ndarray, weights: np.ndarray, rectified: bool) -> np.ndarray:
    outputs = np.empty((len(inputs), weights.shape[1]), F)
    for row in outputs:
        put(row, weights[-1])
    add_products(outputs, inputs, weights)
    if rectified:
        rectify(outputs)
    return outputs


@inlined
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-5. Unlike the library's tanh, it vectorises."""
    x = min(max(value, F(-6.3)), F(6.3))
    s = x * x
    above = F(34459425) + s * (F(4729725) + s * (F(135135) + s * (F(990) + s)))
    return x * above / (F(34459425) + s * (F(16216200) + s * (F(945945) + s * (F(13860) + s * F(45)))))


@inlined
def _sigmoid(value: np.float32) -> np.float32:
    return F(0.5) + F(0.5) * _tanh(F(0.5) * value)


@kernel
def step(inputs: np.ndarray, lstm: Lstm) -> np.ndarray:
    """One step for each row of `inputs`."""
    below = entered = dense(inputs, lstm.entry, True)
    rows, size = entered.shape
    state, gates = lstm.state, lstm.gates
    for layer in range(len(gates)):
        totals = dense(state[layer, 0], gates[layer, size:], False)
        add_products(totals, below, gates[layer])
        for row in range(rows):
            total, hidden, cell = totals[row], state[layer, 0, row], state[layer, 1, row]
            admit, keep, new, show = total[:size], total[size : 2 * size], total[2 * size : 3 * size], total[3 * size :]
            for unit in range(size):
                cell[unit] = _sigmoid(keep[unit]) * cell[unit] + _sigmoid(admit[unit]) * _tanh(new[unit])
            for unit in range(size):
                hidden[unit] = _sigmoid(show[unit]) * _tanh(cell[unit])
        below = state[layer, 0]
    head = dense(entered, lstm.head[size:], False)
    add_products(head, below, lstm.head)
    rectify(head)
    return dense(head, lstm.exit, False)


@kernel
def softmax(logits: np.ndarray) -> np.ndarray:
    scaled = np.exp(logits.astype(np.float64) - largest(logits))
    return scaled / scaled.sum()


@inlined
def highest(values: np.ndarray, count: int) -> np.ndarray:
    """From the top down. numba takes seconds to compile a sort or a partition."""
    found = np.full(count, -np.inf)
    for value in values:
        if value > found[-1]:
            place = count - 1
            while place and found[place - 1] < value:
                found[place], place = found[place - 1], place - 1
            found[place] = value
    return found


@in_place
def bumps(row: np.ndarray, start: int, count: int, place: float) -> None:
    """A number as weight on its two nearest units, which a small network reads more easily than a magnitude."""
    place = min(max(place, 0.0), count - 1.0001)
    row[start + int(place)], row[start + int(place) + 1] = 1 - place % 1, place % 1


class Recurrent:
    """A network's state as it follows one piece, in `rows` copies that share its weights."""

    def __init__(self, network: Network, rows: int = 1) -> None:
        self._lstm = Lstm.at_rest(network.shape, network.weights, rows=rows)

    def step(self, inputs: np.ndarray) -> np.ndarray:
        return step(inputs, self._lstm)
