"""A network's weights by cue name, so that they keep their meaning when cues are added or moved.

An array that has a named axis is stored in blocks, such as `entry/interval`. A missing block is all zeros: the network
does not read that cue.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Protocol

import numpy as np

from listener.cues import CueAxes, CueTable
from listener.errors import InputError

MOST_WEIGHTS, LARGEST_WEIGHT = 2**28, 1e4
CACHE_LINE = 64

Arrays = dict[str, np.ndarray]


class Shape(Protocol):
    @property
    def layout(self) -> dict[str, tuple[int, ...]]: ...

    @property
    def cue_axes(self) -> CueAxes: ...


def _blocks(name: str, dimensions: int, axes: Mapping[int, CueTable]) -> Iterator[tuple[str, tuple[slice, ...]]]:
    """Each block's stored name, and its place in the array."""
    for cues in itertools.product(*(table.widths for table in axes.values())):
        spans = {axis: axes[axis][cue] for axis, cue in zip(axes, cues, strict=True)}
        yield "/".join([name, *cues]), tuple(spans.get(axis, slice(None)) for axis in range(dimensions))


def split(weights: Arrays, cue_axes: CueAxes) -> Arrays:
    """A cue that the network does not read is left out, so that a later release may drop it."""
    blocks = {}
    for name, array in weights.items():
        axes = cue_axes.get(name, {})
        if any(array.shape[axis] != len(table) for axis, table in axes.items()):
            raise InputError(f"its {name!r} weights do not fit their cues")
        for key, place in _blocks(name, array.ndim, axes):
            if not axes or array[place].any():
                blocks[key] = array[place]
    return blocks


def _aligned_zeros(size: tuple[int, ...]) -> np.ndarray:
    """They start on a cache line. Kernels are slower on weights that straddle two."""
    room = np.zeros(math.prod(size) + CACHE_LINE, np.float32)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[start : start + math.prod(size)].reshape(size)


def joined(blocks: Arrays, shape: Shape) -> Arrays:
    """The arrays in this release's order of cues."""
    if sum(map(math.prod, shape.layout.values())) > MOST_WEIGHTS:
        raise InputError("its network is too large")
    weights = {name: _aligned_zeros(size) for name, size in shape.layout.items()}
    places = {
        key: array[place]
        for name, array in weights.items()
        for key, place in _blocks(name, array.ndim, shape.cue_axes.get(name, {}))
    }
    if unknown := sorted(blocks.keys() - places.keys()):
        raise InputError(
            f"it reads a cue that this release does not know, {unknown[0]!r}; upgrade music-listener, or make it again "
            "with `listener train --from MODEL`"
        )
    if missing := sorted(weights.keys() - shape.cue_axes.keys() - blocks.keys()):
        raise InputError(f"its {missing[0]!r} weights are missing")
    for key, block in blocks.items():
        if block.shape != places[key].shape:
            raise InputError(f"its {key!r} weights have the shape {block.shape}, not {places[key].shape}")
        if not np.all(np.abs(block) < LARGEST_WEIGHT):
            raise InputError(f"its {key!r} weights are not all ordinary numbers")
        places[key][...] = block
    return weights
