"""The network that picks out melody notes.

One LSTM tags each note. A note is then set beside each of the last few and its tag, so that the network can ask
"does this continue that line?", and a second LSTM decides.
"""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from listener import network
from listener.cues import BIAS, CueAxes, CueTable
from listener.hearing.note_cues import NEIGHBOURS, NOTE_CUES, PAIR_CUES
from listener.kernels import in_place, kernel, put
from listener.network import Lstm, LstmShape, dense

HINDSIGHT = 12
"""With each note, the picker judges so many earlier ones again, knowing how long they lasted and what followed."""


class PickerShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hidden: network.Size
    tag: network.Size

    @property
    def second_cues(self) -> CueTable:
        """The first stage gives a tag for later notes to see, and a query for this note's own comparisons."""
        return NOTE_CUES + CueTable(tag=self.tag, query=self.tag, mean_match=self.tag, best_match=self.tag)

    @property
    def stages(self) -> dict[str, LstmShape]:
        return {
            "first": LstmShape(len(NOTE_CUES), self.hidden, 1, 2 * self.tag),
            "second": LstmShape(len(self.second_cues), self.hidden, 1, 1 + HINDSIGHT),
        }

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        stages = {
            f"{stage}.{name}": size for stage, shape in self.stages.items() for name, size in shape.layout.items()
        }
        return stages | {"pairs": (len(PAIR_CUES + BIAS), self.tag)}

    @property
    def cue_axes(self) -> CueAxes:
        return {
            "first.entry": {0: NOTE_CUES + BIAS},
            "second.entry": {0: self.second_cues + BIAS},
            "pairs": {0: PAIR_CUES + BIAS},
        }


@dataclass(frozen=True)
class PickerNet:
    shape: PickerShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        network.check_layout(self.weights, self.shape.layout)


class PickerState(NamedTuple):
    tags: np.ndarray
    """Those of the latest notes, oldest first."""
    pair_weights: np.ndarray
    first: Lstm
    second: Lstm


@in_place
def _compare(compared: np.ndarray, said: np.ndarray, tags: np.ndarray, matches: np.ndarray) -> None:
    """The mean and the best match with the earlier notes. This note's tag then joins theirs."""
    size = tags.shape[1]
    mean, best = matches[:size], matches[size:]
    for earlier in range(NEIGHBOURS):
        for unit in range(size):
            match = max(compared[earlier, unit] + tags[earlier, unit] + said[size + unit], np.float32(0))
            mean[unit] += match * np.float32(4 / NEIGHBOURS)
            best[unit] = max(best[unit], match)
            tags[earlier, unit] = tags[earlier + 1, unit] if earlier < NEIGHBOURS - 1 else said[unit]


@kernel
def _pick(cues: np.ndarray, pairs: np.ndarray, picker: PickerState) -> np.ndarray:
    logits = np.empty((len(cues), 1 + HINDSIGHT), np.float32)
    for note in range(len(cues)):
        said = network.step(cues[note : note + 1], picker.first)[0]
        matches = np.zeros_like(said)
        _compare(dense(pairs[note], picker.pair_weights, False), said, picker.tags, matches)
        inputs = np.concatenate((cues[note], said, matches))
        put(logits[note], network.step(inputs.reshape(1, -1), picker.second)[0])
    return logits


class Picker:
    def __init__(self, net: PickerNet) -> None:
        stages = {stage: Lstm.at_rest(shape, net.weights, f"{stage}.") for stage, shape in net.shape.stages.items()}
        self._state = PickerState(np.zeros((NEIGHBOURS, net.shape.tag), np.float32), net.weights["pairs"], **stages)

    def logits(self, cues: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """For each note of an onset, the log odds that it is melody, and then that each note before it was, oldest first."""
        return _pick(cues, pairs, self._state)
