"""The network that picks out melody notes.

One LSTM tags each note. A note is then set beside each of the last few and its tag, so that the network can ask
"does this continue that line?", and a second LSTM decides.
"""

from dataclasses import dataclass

import msgspec
import numpy as np
from numba import njit

from listener import network
from listener.hearing.note_cues import NEIGHBOURS, NOTE_CUES, PAIR_CUES
from listener.network import Network, Recurrent, dense


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hidden: network.Size
    tag: network.Size

    @property
    def stages(self) -> dict[str, network.Shape]:
        """The first stage gives a tag for later notes to see, and as much again for this note's own comparisons."""
        return {
            "first": network.Shape(NOTE_CUES, self.hidden, 1, 2 * self.tag),
            "second": network.Shape(NOTE_CUES + 4 * self.tag, self.hidden, 1, 1),
        }

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        stages = {
            f"{stage}.{name}": size for stage, shape in self.stages.items() for name, size in shape.layout.items()
        }
        return stages | {"pairs": (PAIR_CUES + 1, self.tag)}


@dataclass(frozen=True)
class PickerNet:
    shape: Shape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        network.check_layout(self.weights, self.shape.layout)


@njit(cache=True, fastmath=True)
def _pick(
    cues: np.ndarray, pairs: np.ndarray, tags: np.ndarray, pair_weights: np.ndarray, first: tuple, second: tuple
) -> np.ndarray:
    logits, size = np.empty(len(cues)), tags.shape[1]
    for note in range(len(cues)):
        said, compared = network.step(cues[note : note + 1], *first)[0], dense(pairs[note], pair_weights, False)
        inputs = np.zeros((1, NOTE_CUES + 4 * size), np.float32)
        inputs[0, :NOTE_CUES], inputs[0, NOTE_CUES : NOTE_CUES + 2 * size] = cues[note], said
        mean, most = inputs[0, NOTE_CUES + 2 * size : NOTE_CUES + 3 * size], inputs[0, NOTE_CUES + 3 * size :]
        for earlier in range(NEIGHBOURS):
            for unit in range(size):
                found = max(compared[earlier, unit] + tags[earlier, unit] + said[size + unit], np.float32(0))
                mean[unit] += found * np.float32(4 / NEIGHBOURS)
                most[unit] = max(most[unit], found)
                tags[earlier, unit] = tags[earlier + 1, unit] if earlier < NEIGHBOURS - 1 else said[unit]
        logits[note] = network.step(inputs, *second)[0, 0]
    return logits


class Picker:
    def __init__(self, net: PickerNet) -> None:
        stages = [
            Recurrent(Network(shape, {name: net.weights[f"{stage}.{name}"] for name in shape.layout}))
            for stage, shape in net.shape.stages.items()
        ]
        self._state = (
            np.zeros((NEIGHBOURS, net.shape.tag), np.float32),
            net.weights["pairs"],
            *(stage.arguments for stage in stages),
        )

    def logits(self, cues: np.ndarray, pairs: np.ndarray) -> list[float]:
        """The log odds that each note of an onset is melody."""
        return _pick(cues, pairs, *self._state).tolist()
