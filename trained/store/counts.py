"""Counting models as symbol sequences. Any later engine can rebuild its tables from those, and they hold no index that a
kernel would have to trust.
"""

from typing import Any

import msgspec
import numpy as np

from listener.errors import InputError
from listener.ppm.automaton import BREAK, SKIP
from listener.ppm.source import Alphabets
from listener.ppm.style import Style
from listener.ppm.system import System


def _smallest(array: np.ndarray) -> np.ndarray:
    return array.astype(np.min_scalar_type(array.max(initial=0)))


def pack(style: Style) -> tuple[System, dict[str, np.ndarray]]:
    arrays: dict[str, np.ndarray] = {}
    for index, (source, (symbols, weights)) in enumerate(zip(style.sources, style.corpus, strict=True)):
        distinct, sequence = np.unique(symbols, return_inverse=True)
        arrays[f"{index}.symbols"], arrays[f"{index}.sequence"] = distinct, _smallest(sequence)
        arrays[f"{index}.run_counts"] = _smallest(weights[np.flatnonzero(symbols == BREAK) - 1])
        for name, half in (("own", source.own), ("other", source.other)):
            arrays[f"{index}.{name}"] = np.array(list(half.ids), np.int64).reshape(len(half.ids), len(half.parts))
    return style.system, arrays


def unpack(target: str, alphabets: Alphabets, settings: Any, arrays: dict[str, np.ndarray]) -> Style:
    system = msgspec.convert(settings, System)
    system.check_live(target, alphabets)
    style = Style(system, alphabets)
    for index, source in enumerate(style.sources):
        symbols = arrays[f"{index}.symbols"].astype(np.int32, casting="safe")[arrays[f"{index}.sequence"]]
        ends = np.flatnonzero(symbols == BREAK) - 1
        weights = np.full_like(symbols, not len(ends))
        weights[ends] = arrays[f"{index}.run_counts"].astype(np.uint32, casting="safe")
        if symbols.ndim != 1 or np.any((symbols < BREAK) | (symbols == SKIP) | (weights < 0)):
            raise InputError("its counts are damaged")
        style.corpus[index] = np.stack([symbols, weights])
        for half_name, half in (("own", source.own), ("other", source.other)):
            for values in arrays[f"{index}.{half_name}"].tolist():
                half.id_of(tuple(values))
    return style
