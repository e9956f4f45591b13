"""The model file: safetensors, with the card and each part's settings as JSON in its metadata.

A file holds any of a model's parts. Counts are stored as symbol sequences, from which any later engine can rebuild its
tables, and which hold no index that a kernel would have to trust.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy

from listener import lessons, network
from listener.errors import InputError
from listener.harmony import chords
from listener.harmony.jordan import JordanNet, JordanShape
from listener.harmony.progression import ProgressionShape
from listener.hearing import picker
from listener.hearing.networks import RhythmShape, TonalityShape
from listener.melody import line, net
from listener.ppm.automaton import BREAK, SKIP
from listener.ppm.style import Style
from listener.ppm.system import System
from streams.disk import write_whole

FORMAT = 1
MAX_BYTES = 512 * 2**20
METADATA_KEY = "music-listener"
STYLES = {
    "melody": ("cpitch", line.ALPHABETS),
    "bass": ("cpitch", line.ALPHABETS),
    "chords": ("chord", chords.ALPHABETS),
}
LSTM_SHAPES = {"rhythm": RhythmShape, "tonality": TonalityShape, "progression": ProgressionShape}

Arrays = dict[str, np.ndarray]
Parts = dict[str, Any]


class Card(msgspec.Struct, kw_only=True):
    """What a user should know about a model."""

    about: str = ""
    corpus: str = ""
    pieces: int = 0
    notes: int = 0
    licence: str = ""
    learns: bool = True
    settings: dict[str, Any] = {}
    format: int = FORMAT


class _Header(msgspec.Struct):
    card: Card
    parts: dict[str, Any]


def save(path: Path, card: Card, parts: Parts) -> None:
    arrays = {
        f"{name}/{key}": np.ascontiguousarray(array)
        for name, part in parts.items()
        for key, array in _pack(name, part).items()
    }
    settings: dict[str, Any] = {
        name: part.system if name in STYLES else {} if name == "lessons" else part.shape for name, part in parts.items()
    }
    data = safetensors.numpy.save(arrays, {METADATA_KEY: msgspec.json.encode(_Header(card, settings)).decode()})
    write_whole(path, data)


def read_card(path: Path) -> Card:
    return read(path, only=())[0]


def read(path: Path, only: tuple[str, ...] | None = None) -> tuple[Card, Parts]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES >> 20} MB")
        with safetensors.safe_open(path, "numpy") as source:
            text = (source.metadata() or {}).get(METADATA_KEY, "")
            if (version := msgspec.json.decode(text)["card"]["format"]) != FORMAT:
                raise InputError(
                    f"it has format {version}, and this release reads format {FORMAT}; upgrade music-listener"
                )
            header, parts = msgspec.json.decode(text, type=_Header), {}
            for name, settings in header.parts.items():
                if only is None or name in only:
                    keys = [key for key in source.keys() if key.startswith(f"{name}/")]  # noqa: SIM118
                    parts[name] = _unpack(
                        name, settings, {key.partition("/")[2]: source.get_tensor(key) for key in keys}
                    )
    except (OSError, ValueError, KeyError, TypeError, IndexError, RecursionError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is not a usable model: {error}") from error
    header.card.settings = header.parts
    return header.card, parts


def _unpack(name: str, settings: Any, arrays: Arrays) -> Any:
    if name == "lessons":
        return lessons.from_bytes(arrays["bytes"].tobytes())
    if name in STYLES:
        return _unpack_style(name, msgspec.convert(settings, System), arrays)
    weights = {key: array.astype(np.float32) for key, array in arrays.items()}
    tunes = weights.pop("tunes") if name == "network" else None
    if not all(np.all(np.abs(array) < 1e4) for array in weights.values()):
        raise InputError(f"its {name} weights are not all ordinary numbers")
    if tunes is not None:
        return net.MelodyNet(msgspec.convert(settings, net.MelodyShape), weights, tunes)
    if name == "jordan":
        return JordanNet(msgspec.convert(settings, JordanShape), weights)
    if name == "voices":
        return picker.PickerNet(msgspec.convert(settings, picker.PickerShape), weights)
    if name in LSTM_SHAPES:
        return network.Network(msgspec.convert(settings, LSTM_SHAPES[name]), weights)
    raise InputError(f"it has an unknown part, {name!r}")


def _pack(name: str, part: Any) -> Arrays:
    if name == "lessons":
        return {"bytes": np.frombuffer(part.tobytes(), np.uint8)}
    if name in STYLES:
        return _pack_style(part)
    weights = {key: array.astype(np.float16) for key, array in part.weights.items()}
    return weights | {"tunes": part.tunes} if name == "network" else weights


def _smallest(array: np.ndarray) -> np.ndarray:
    return array.astype(np.min_scalar_type(array.max(initial=0)))


def _pack_style(style: Style) -> Arrays:
    arrays: Arrays = {}
    for index, (source, (symbols, weights)) in enumerate(zip(style.sources, style.corpus, strict=True)):
        distinct, sequence = np.unique(symbols, return_inverse=True)
        arrays[f"{index}.symbols"], arrays[f"{index}.sequence"] = distinct, _smallest(sequence)
        arrays[f"{index}.run_counts"] = _smallest(weights[np.flatnonzero(symbols == BREAK) - 1])
        for name, half in (("own", source.own), ("other", source.other)):
            arrays[f"{index}.{name}"] = np.array(list(half.ids), np.int64).reshape(len(half.ids), len(half.parts))
    return arrays


def _unpack_style(name: str, system: System, arrays: Arrays) -> Style:
    target, alphabets = STYLES[name]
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
