"""The hearing networks, and what their outputs mean."""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.hearing import rhythm_cues
from listener.hearing.confidence import ConfidenceNet
from listener.hearing.judge import JudgeNet
from listener.hearing.picker import PickerNet
from listener.hearing.tonal_net import TonalityNet
from listener.network import CuedLstmShape, Network

# The rhythm network: the onset's place in the bar, or none; the beat's length; and what comes next, which is either an
# onset or a beat with none, each after any of LENGTHS. Last, the onset's phase within its beat.
PLACES = [(per_bar, position) for per_bar in (2, 3, 4, 5, 7) for position in range(1, per_bar + 1)]
LENGTHS = 0.05 * 2 ** (np.arange(48) / 8)
PHASES = 12
OFF_BEAT, DOWNBEATS = len(PLACES), np.array([position == 1 for _, position in PLACES])
RHYTHM_OUTPUTS = CueTable(place=len(PLACES) + 1, period=len(LENGTHS), sequel=2 * len(LENGTHS), phase=PHASES)
PLACE, PERIOD, SEQUEL, PHASE = (RHYTHM_OUTPUTS[name] for name in ("place", "period", "sequel", "phase"))


class RhythmShape(CuedLstmShape, frozen=True):
    reads = rhythm_cues.RHYTHM_CUES
    says = RHYTHM_OUTPUTS


class Networks(NamedTuple):
    voices: PickerNet
    judge: JudgeNet
    rhythm: Network
    tonality: TonalityNet
    confidence: ConfidenceNet
