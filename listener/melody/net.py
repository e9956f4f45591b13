"""The melody network: an LSTM that follows the line, and a small shared network that scores each candidate pitch.

The LSTM also sets a weight for each counting model at every note. That is the learnt merge. A model may hold several
such networks, and then expects the mean of what they do.
"""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from listener import network
from listener.cues import BIAS, CueAxes, CueTable
from listener.errors import InputError
from listener.kernels import add, kernel, put, subkernel
from listener.melody import attention
from listener.melody.candidate_cues import CANDIDATE_CUES
from listener.melody.evidence import Evidence
from listener.melody.features import CANDIDATES, EXPERTS, REACH
from listener.melody.note_cues import NOTE_CUES
from listener.melody.tunes import BOUNDARY
from listener.network import Lstm, LstmShape, add_products, dense, rectify, softmax
from listener.timing import BINS

WAIT_REACH = 24
# The LSTM says a logit for each interval and one for any wider leap; a weight for each counting model; a logit for each
# ratio of the next wait to the last, in the timing model's bins; and what attention reads. Two cues as wide as the
# scorer follow: context for its first layer, and a change to how its last is read out.
OUTPUTS = CueTable(intervals=CANDIDATES, escape=1, trust=EXPERTS, waits=2 * WAIT_REACH + 1, attention=attention.SIZE)
TRUST, WAITS, ATTENTION = OUTPUTS["trust"], OUTPUTS["waits"], OUTPUTS["attention"]
ESCAPE, CONTEXT = OUTPUTS.at.escape, len(OUTPUTS)
FIRST_EXPERT = CANDIDATE_CUES.at.experts
SPREAD = 1e-4
"""The share of probability that is left to the counting models outright."""


class MelodyShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hidden: network.Size
    layers: network.Size
    scorer: network.Size
    members: Annotated[int, msgspec.Meta(ge=1, le=16)] = 1

    @property
    def prefixes(self) -> list[str]:
        """What the names of each member's weights start with."""
        return ["", *(f"{member}." for member in range(1, self.members))]

    @property
    def outputs(self) -> CueTable:
        return OUTPUTS + CueTable(context=self.scorer, readout=self.scorer)

    @property
    def trunk(self) -> LstmShape:
        return LstmShape(len(NOTE_CUES), self.hidden, self.layers, len(self.outputs))

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        size = self.scorer
        member = self.trunk.layout | {
            "cues": (len(CANDIDATE_CUES + BIAS), size),
            "votes": (attention.HEADS, size),
            "intervals": (CANDIDATES, size),
            "middle": (size + 1, size),
            "score": (size,),
        }
        return {prefix + name: member[name] for prefix in self.prefixes for name in member} | {"opening": (128,)}

    @property
    def cue_axes(self) -> CueAxes:
        member = {"entry": {0: NOTE_CUES + BIAS}, "exit": {1: self.outputs}, "cues": {0: CANDIDATE_CUES + BIAS}}
        return {prefix + name: member[name] for prefix in self.prefixes for name in member}


@dataclass(frozen=True)
class MelodyNet:
    shape: MelodyShape
    weights: dict[str, np.ndarray]
    tunes: np.ndarray
    """Rows of pitch and wait for the tune memory. A shipped model has none."""

    def __post_init__(self) -> None:
        network.check_layout(self.weights, self.shape.layout)
        pitches, waits = self.tunes.T
        if not np.all((np.isin(pitches, range(128)) | (pitches == BOUNDARY)) & (waits > 0) & (waits < 1e6)):
            raise InputError("its tunes are damaged")


class Scorer(NamedTuple):
    """The weights that score each candidate."""

    cues: np.ndarray
    votes: np.ndarray
    intervals: np.ndarray
    middle: np.ndarray
    score: np.ndarray


@subkernel
def _score(said: np.ndarray, candidates: np.ndarray, voted: np.ndarray, scorer: Scorer) -> np.ndarray:
    """A logit for each candidate, then one for any wider leap."""
    cues, votes, intervals, middle, score = scorer
    hidden = dense(candidates, cues, False)
    add_products(hidden, voted, votes)
    for candidate in range(CANDIDATES):
        add(hidden[candidate], intervals[candidate])
        add(hidden[candidate], said[CONTEXT:])
    rectify(hidden)
    hidden = dense(hidden, middle, True)
    logits, trust, readout = said[: ESCAPE + 1].copy(), said[TRUST], said[CONTEXT + len(score) :]
    for candidate in range(CANDIDATES):
        for unit in range(len(score)):
            logits[candidate] += hidden[candidate, unit] * (score[unit] + readout[unit])
        for expert in range(EXPERTS):
            logits[candidate] += trust[expert] * candidates[candidate, FIRST_EXPERT + expert]
    return logits


@kernel
def _over_all_pitches(shares: np.ndarray, last: int, merged: np.ndarray) -> np.ndarray:
    counts = np.exp(merged)
    near = slice(max(last - REACH, 0), min(last + REACH + 1, 128))
    far = counts + 1e-12
    far[near] = 0
    pitches = shares[ESCAPE] * far / far.sum()  # A wide leap goes where the counting models expect it.
    put(pitches[near], shares[near.start - last + REACH : near.stop - last + REACH])
    return (1 - SPREAD) * pitches / pitches.sum() + SPREAD * counts


@kernel
def _waits(ratios: np.ndarray, place: float) -> np.ndarray:
    waits = np.full(BINS, 1e-6)
    for ratio, share in enumerate(ratios):
        centre = min(max(place + ratio - WAIT_REACH, 0.0), BINS - 1.000001)
        waits[int(centre)] += share * (1 - centre % 1)
        waits[int(centre) + 1] += share * (centre % 1)
    return waits / waits.sum()


@kernel
def _add_belief(
    said: np.ndarray,
    candidates: np.ndarray,
    last: int,
    attended: attention.Attended,
    scorer: Scorer,
    share: float,
    beliefs: np.ndarray,
) -> None:
    """One member's part of the `beliefs` in each interval and each wait, which stand where `said` has their logits."""
    logits = _score(said, candidates, attention.votes(said[ATTENTION], last, attended), scorer)
    for start, probabilities in ((0, softmax(logits)), (WAITS.start, softmax(said[WAITS]))):
        for index, probability in enumerate(probabilities):
            beliefs[start + index] += share * probability


class MelodyPredictor:
    """The network at work on one voice."""

    def __init__(self, net: MelodyNet) -> None:
        weights, prefixes = net.weights, net.shape.prefixes
        self._trunks = [Lstm.at_rest(net.shape.trunk, weights, prefix) for prefix in prefixes]
        self._scorers = [Scorer(*(weights[prefix + name] for name in Scorer._fields)) for prefix in prefixes]
        self.opening = softmax(weights["opening"])
        self.start_piece()

    def start_piece(self) -> None:
        for trunk in self._trunks:
            trunk.state[:] = 0
        self._attended = [attention.Attended.blank() for _ in self._trunks]

    def predict(
        self, evidence: Evidence, last: int, merged: np.ndarray, last_wait: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next pitch and wait. `merged` is the counting models' own merge, and `last_wait` a place among the bins."""
        beliefs, share = np.zeros(WAITS.stop), 1 / len(self._trunks)
        for trunk, scorer, attended in zip(self._trunks, self._scorers, self._attended, strict=True):
            said = network.step(evidence.note, trunk)[0]
            _add_belief(said, evidence.candidates, last, attended, scorer, share, beliefs)
        return _over_all_pitches(beliefs, last, merged), _waits(beliefs[WAITS], last_wait)
