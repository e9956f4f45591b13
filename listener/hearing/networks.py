"""The hearing networks, and what their outputs mean."""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.hearing import rhythm_cues
from listener.hearing.confidence import ConfidenceNet
from listener.hearing.picker import PickerNet
from listener.hearing.tonal_net import TonalityNet
from listener.network import CuedLstmShape, Network

# The rhythm network: the onset's place in the bar, or none; the beat's length; the wait to the next beat;
# and whether that beat will have an onset. Training also asks for the onset's phase within its beat.
PLACES = [(per_bar, position) for per_bar in (2, 3, 4) for position in range(1, per_bar + 1)]
LENGTHS = 0.05 * 2 ** (np.arange(48) / 8)
PHASES = 12
OFF_BEAT = len(PLACES)
RHYTHM_OUTPUTS = CueTable(place=len(PLACES) + 1, period=len(LENGTHS), wait=len(LENGTHS), phase=PHASES, struck=1)
PLACE, PERIOD, WAIT, PHASE = (RHYTHM_OUTPUTS[name] for name in ("place", "period", "wait", "phase"))
STRUCK = RHYTHM_OUTPUTS.at.struck


class RhythmShape(CuedLstmShape, frozen=True):
    reads = rhythm_cues.RHYTHM_CUES
    says = RHYTHM_OUTPUTS


class Networks(NamedTuple):
    voices: PickerNet
    rhythm: Network
    tonality: TonalityNet
    confidence: ConfidenceNet
