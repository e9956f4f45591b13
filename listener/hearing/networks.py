"""The hearing networks, and what their outputs mean."""

from typing import NamedTuple

import numpy as np

from listener.cues import CueTable
from listener.hearing import rhythm_cues, tonal_cues
from listener.hearing.confidence import ConfidenceNet
from listener.hearing.picker import PickerNet
from listener.network import CuedLstmShape, Network
from listener.theory import PLAIN_QUALITIES

# The rhythm network: the onset's place in the bar, or none; the beat's length; the wait to the next beat;
# and whether that beat will have an onset. Training also asks for the onset's phase within its beat.
PLACES = [(per_bar, position) for per_bar in (2, 3, 4) for position in range(1, per_bar + 1)]
LENGTHS = 0.05 * 2 ** (np.arange(48) / 8)
PHASES = 12
OFF_BEAT = len(PLACES)
RHYTHM_OUTPUTS = CueTable(place=len(PLACES) + 1, period=len(LENGTHS), wait=len(LENGTHS), phase=PHASES, struck=1)
PLACE, PERIOD, WAIT, PHASE = (RHYTHM_OUTPUTS[name] for name in ("place", "period", "wait", "phase"))
STRUCK = RHYTHM_OUTPUTS.at.struck

# The tonality network, for each pitch class: whether it is the tonic of a major or minor key, or the root of each chord.
TONALITY_OUTPUTS = CueTable(mode=2, quality=PLAIN_QUALITIES)
MODE, QUALITY = TONALITY_OUTPUTS["mode"], TONALITY_OUTPUTS["quality"]


class RhythmShape(CuedLstmShape, frozen=True):
    reads = rhythm_cues.RHYTHM_CUES
    says = RHYTHM_OUTPUTS


class TonalityShape(CuedLstmShape, frozen=True):
    reads = tonal_cues.TONAL_CUES
    says = TONALITY_OUTPUTS


class Networks(NamedTuple):
    voices: PickerNet
    rhythm: Network
    tonality: Network
    confidence: ConfidenceNet
