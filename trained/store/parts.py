"""The parts that a model file can hold. To add one, add a line to PARTS, and a field of its name to `Model`."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
import numpy as np

from listener import lessons
from listener.audio.net import TranscriberNet, TranscriberShape
from listener.harmony import chords
from listener.harmony.jordan import JordanNet, JordanShape
from listener.harmony.progression import ProgressionNet, ProgressionShape
from listener.hearing.confidence import ConfidenceNet, ConfidenceShape
from listener.hearing.judge import JudgeNet, JudgeShape
from listener.hearing.networks import RhythmShape
from listener.hearing.picker import PickerNet, PickerShape
from listener.hearing.tonal_net import TonalityNet, TonalityShape
from listener.melody import line
from listener.melody.net import MelodyNet, MelodyShape
from listener.moments.net import MomentNet, MomentShape
from listener.network import Network
from listener.ppm.source import Alphabets
from trained.store import counts, notes, weights
from trained.store.weights import Arrays


class Codec(NamedTuple):
    pack: Callable[[Any], tuple[Any, Arrays]]
    """To settings, which become a JSON object, and arrays."""
    unpack: Callable[[dict[str, Any], Arrays], Any]


class Part(NamedTuple):
    version: int
    """Raised when stored arrays or settings change their meaning. A cue more or less needs no new version."""
    codec: Codec
    shipped_in: str | None = None
    """The shipped file that has it, for models that do not."""
    shared: bool = False
    """All listeners use the shipped one, so it can change its form without locking any user's file."""


def counting(target: str, alphabets: Alphabets) -> Codec:
    return Codec(counts.pack, functools.partial(counts.unpack, target, alphabets))


def network(kind: Callable[..., Any], shape_kind: type, *extras: str) -> Codec:
    """For a class that is made of a shape, weights and these other arrays. The shape gives `layout` and `cue_axes`."""

    def pack(net: Any) -> tuple[Any, Arrays]:
        halved = {name: array.astype(np.float16) for name, array in net.weights.items()}
        return net.shape, weights.split(halved, net.shape.cue_axes) | {name: getattr(net, name) for name in extras}

    def unpack(settings: dict[str, Any], arrays: Arrays) -> Any:
        shape: Any = msgspec.convert(settings, shape_kind)
        others = [arrays.pop(name).astype(np.float32) for name in extras]
        return kind(shape, weights.joined(arrays, shape), *others)

    return Codec(pack, unpack)


LESSONS = Codec(
    lambda learnt: ({}, {"bytes": np.frombuffer(learnt.tobytes(), np.uint8)}),
    lambda settings, arrays: lessons.from_bytes(arrays["bytes"].tobytes()),
)

PARTS = {
    "melody": Part(1, counting("cpitch", line.ALPHABETS), "default"),
    "network": Part(1, network(MelodyNet, MelodyShape, "tunes"), "default"),
    "bass": Part(1, counting("cpitch", line.ALPHABETS), "default"),
    "jordan": Part(1, network(JordanNet, JordanShape), "harmony"),
    "chords": Part(2, counting("chord", chords.ALPHABETS), "chords", shared=True),
    "progression": Part(3, network(ProgressionNet, ProgressionShape, "usual"), "chords", shared=True),
    "voices": Part(2, network(PickerNet, PickerShape), "voices", shared=True),
    "judge": Part(1, network(JudgeNet, JudgeShape), "judge", shared=True),
    "rhythm": Part(2, network(Network, RhythmShape), "rhythm", shared=True),
    "tonality": Part(2, network(TonalityNet, TonalityShape), "tonality", shared=True),
    "confidence": Part(2, network(ConfidenceNet, ConfidenceShape), "confidence", shared=True),
    "moments": Part(1, network(MomentNet, MomentShape), "moments", shared=True),
    "piano": Part(1, network(TranscriberNet, TranscriberShape), "piano", shared=True),
    "solo": Part(1, network(TranscriberNet, TranscriberShape), "solo", shared=True),
    "voice": Part(1, network(TranscriberNet, TranscriberShape), "voice", shared=True),
    "lessons": Part(1, LESSONS),
    "corpus": Part(1, Codec(notes.pack, notes.unpack)),
}
SHARED = [name for name, part in PARTS.items() if part.shared]
