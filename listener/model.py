"""A loaded model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from listener.errors import InputError
from listener.harmony.jordan import JordanNet
from listener.harmony.progression import ProgressionNet
from listener.hearing.networks import Networks
from listener.melody.features import VIEWPOINTS
from listener.melody.net import MelodyNet
from listener.moments.net import MomentNet
from listener.ppm.style import Style


@dataclass(frozen=True)
class Model:
    """Everything a listener knows before the music starts. Listening never changes it, so listeners can share one.

    >>> import trained
    >>> model = trained.load("idyom")
    >>> model.name, model.learns, model.network
    ('idyom', True, None)
    """

    name: str
    melody: Style
    bass: Style
    jordan: JordanNet
    chords: Style
    progression: ProgressionNet
    hearing: Networks
    moments: MomentNet
    concert_jordan: JordanNet
    """The shipped Jordan net, which moments consult whatever `jordan` is, so that they are the same for all."""
    network: MelodyNet | None = None
    lessons: np.ndarray | None = None
    """What a checkpoint had learnt beyond its training."""
    learns: bool = True
    card: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.network and (len(self.melody.sources), self.melody.system.configuration[:4]) != (VIEWPOINTS, "both"):
            raise InputError(f"{self.name}: a melody network needs both memories of {VIEWPOINTS} viewpoints")
