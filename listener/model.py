"""A loaded model: everything a listener knows before the music starts. Listening never changes it."""

from dataclasses import dataclass, field
from typing import Any

from listener.harmony.jordan import JordanNet
from listener.hearing.networks import Networks
from listener.ppm.style import Style


@dataclass(frozen=True)
class Model:
    name: str
    melody: Style
    bass: Style
    jordan: JordanNet
    chords: Style
    hearing: Networks
    learns: bool = True
    card: dict[str, Any] = field(default_factory=dict)
