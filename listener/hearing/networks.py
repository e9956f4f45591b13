"""The three hearing networks, and what their outputs mean."""

from typing import NamedTuple

import numpy as np

from listener.errors import InputError
from listener.hearing import onset_cues
from listener.hearing.picker import PickerNet
from listener.network import Network
from listener.theory import PLAIN_QUALITIES

# The rhythm network: the onset's place in the bar, or none; the beat's length; the wait to the next beat;
# and whether that beat will have an onset. Training also asks for the onset's phase within its beat.
PLACES = [(per_bar, position) for per_bar in (2, 3, 4) for position in range(1, per_bar + 1)]
LENGTHS = 0.05 * 2 ** (np.arange(48) / 8)
PHASES = 12
PLACE, PERIOD, WAIT, PHASE, STRUCK = slice(0, 10), slice(10, 58), slice(58, 106), slice(106, 118), 118
OFF_BEAT = len(PLACES)

SIZES = {
    "rhythm": (onset_cues.RHYTHM_CUES, STRUCK + 1),
    "tonality": (
        12 * onset_cues.CHROMAS + onset_cues.TONAL_EXTRAS,
        2 + PLAIN_QUALITIES,
    ),  # Major, minor, then each chord.
}


class Networks(NamedTuple):
    voices: PickerNet
    rhythm: Network
    tonality: Network

    def checked(self) -> "Networks":
        for name, sizes in SIZES.items():
            if (getattr(self, name).shape.inputs, getattr(self, name).shape.outputs) != sizes:
                raise InputError(f"the {name} network does not fit this release's hearing")
        return self
