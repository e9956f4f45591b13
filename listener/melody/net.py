"""The melody network: an LSTM that follows the line, and a small shared network that scores each candidate pitch.

The LSTM also sets a weight for each counting model at every note. That is the learnt merge.
"""

from dataclasses import dataclass

import msgspec
import numpy as np
from numba import njit

from listener import network
from listener.cues import BIAS, CueAxes, CueTable
from listener.errors import InputError
from listener.hearing.percepts import VoiceNote
from listener.melody import attention, features, metrical_position
from listener.melody.features import CANDIDATE_CUES, CANDIDATES, EXPERTS, NOTE_CUES, REACH
from listener.melody.line import Line
from listener.melody.tunes import BOUNDARY, VOTES, Tunes, closed
from listener.network import Lstm, LstmShape, dense, softmax
from listener.timing import BINS

PIECE_NOTES, HEARD_NOTES, SAME_KEY_CREDIT = 8192, 65536, 0.05
WAIT_REACH = 24
# The LSTM says a logit for each interval and one for any wider leap; a weight for each counting model; a logit for each
# ratio of the next wait to the last, in the timing model's bins; and what attention reads. Context for the scorer follows.
OUTPUTS = CueTable(intervals=CANDIDATES, escape=1, trust=EXPERTS, waits=2 * WAIT_REACH + 1, attention=attention.SIZE)
TRUST, WAITS, ATTENTION = OUTPUTS["trust"], OUTPUTS["waits"], OUTPUTS["attention"]
ESCAPE, CONTEXT = OUTPUTS.at.escape, len(OUTPUTS)
SPREAD = 1e-4
"""The share of probability that is left to the counting models outright."""


class MelodyShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    hidden: network.Size
    layers: network.Size
    scorer: network.Size

    @property
    def trunk(self) -> LstmShape:
        return LstmShape(len(NOTE_CUES), self.hidden, self.layers, CONTEXT + self.scorer)

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        size = self.scorer
        scorer = {
            "cues": (len(CANDIDATE_CUES + BIAS), size),
            "votes": (attention.HEADS, size),
            "intervals": (CANDIDATES, size),
            "middle": (size + 1, size),
            "score": (size,),
        }
        return self.trunk.layout | scorer | {"opening": (128,)}

    @property
    def cue_axes(self) -> CueAxes:
        return {
            "entry": {0: NOTE_CUES + BIAS},
            "exit": {1: OUTPUTS + CueTable(context=self.scorer)},
            "cues": {0: CANDIDATE_CUES + BIAS},
        }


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


class Evidence:
    """Gathers the cues for the network, note by note. Training records them from here."""

    def __init__(self, known: np.ndarray, room: int = HEARD_NOTES) -> None:
        self._piece, self.tunes = Tunes(PIECE_NOTES, SAME_KEY_CREDIT), Tunes(len(known) + room)
        self.tunes.store(known)
        self._votes = np.zeros((2, VOTES, 128), np.float32)
        self._memory = np.zeros(12), np.zeros((5, 128)), np.zeros((12, 12))
        self._counted = metrical_position.memory()
        self.candidates = np.zeros((CANDIDATES, len(CANDIDATE_CUES)), np.float32)

    def unfinished(self) -> np.ndarray:
        """This piece so far, ready to store."""
        return np.concatenate([self._piece.rows(), closed([])])[: None if self._piece.count > 1 else 0]

    def end_piece(self, learning: bool) -> None:
        if learning:
            self.tunes.store(self.unfinished())
        self._piece.clear()
        self.tunes.lose_the_thread()
        for array in (*self._memory, *self._counted):
            array[:] = 0

    def hear(self, note: VoiceNote, line: Line, experts: np.ndarray) -> None:
        """Renew the cues. `experts` are the counting models' predictions of the next note."""
        self._piece.store(np.array([[note.pitch, 2**line.wait]], np.float32))
        self._piece.follow(self._piece, self._votes[0])
        self.tunes.follow(self._piece, self._votes[1])
        self.note, self.candidates = _cues(
            note.pitch,
            line.wait,
            line.usual_wait,
            *self._memory,
            self.candidates,
            experts,
            self._votes,
            tuple(note.context),
            self._counted,
        )


@njit(cache=True)
def _cues(
    pitch: int,
    wait: float,
    usual: float,
    totals: np.ndarray,
    pitches: np.ndarray,
    pairs: np.ndarray,
    before: np.ndarray,
    experts: np.ndarray,
    votes: np.ndarray,
    context: tuple,
    counted: tuple,
) -> tuple[np.ndarray, np.ndarray]:
    rated = before[min(max(pitch - int(totals[features.PREVIOUS]), -REACH), REACH) + REACH]
    foreseen = np.append(rated[: EXPERTS + 1], rated[EXPERTS + VOTES])
    features.remember(pitch, wait, usual, totals, pitches, pairs)
    return (
        features.note_cues(wait, usual, totals, pitches, foreseen, votes, context, counted),
        features.candidate_cues(totals, pitches, pairs, experts.reshape(EXPERTS, 128), votes, context[0], context[1]),
    )


@njit(cache=True, fastmath=True)
def _pitches(
    said: np.ndarray,
    candidates: np.ndarray,
    last: int,
    counted: np.ndarray,
    attended: tuple,
    cues: np.ndarray,
    votes: np.ndarray,
    intervals: np.ndarray,
    middle: np.ndarray,
    score: np.ndarray,
) -> np.ndarray:
    hidden, voted = dense(candidates, cues, False), attention.votes(said[ATTENTION], last, *attended)
    for candidate in range(CANDIDATES):
        for head in range(attention.HEADS):
            for unit in range(len(score)):
                hidden[candidate, unit] += voted[candidate, head] * votes[head, unit]
        for unit in range(len(score)):
            hidden[candidate, unit] = max(
                hidden[candidate, unit] + intervals[candidate, unit] + said[CONTEXT + unit], np.float32(0)
            )
    hidden, logits = dense(hidden, middle, True), said[: ESCAPE + 1].copy()
    for candidate in range(CANDIDATES):
        for unit in range(len(score)):
            logits[candidate] += hidden[candidate, unit] * score[unit]
        for expert in range(EXPERTS):
            logits[candidate] += said[ESCAPE + 1 + expert] * candidates[candidate, expert]
    shares, counts = softmax(logits), np.exp(counted)
    near = slice(max(last - REACH, 0), min(last + REACH + 1, 128))
    far = counts + 1e-12
    far[near] = 0
    pitches = shares[ESCAPE] * far / far.sum()  # A wide leap goes where the counting models expect it.
    pitches[near] = shares[near.start - last + REACH : near.stop - last + REACH]
    return (1 - SPREAD) * pitches / pitches.sum() + SPREAD * counts


@njit(cache=True, fastmath=True)
def _waits(logits: np.ndarray, place: float) -> np.ndarray:
    waits = np.full(BINS, 1e-6)
    for ratio, share in enumerate(softmax(logits)):
        centre = min(max(place + ratio - WAIT_REACH, 0.0), BINS - 1.000001)
        waits[int(centre)] += share * (1 - centre % 1)
        waits[int(centre) + 1] += share * (centre % 1)
    return waits / waits.sum()


class MelodyPredictor:
    """The network at work on one voice."""

    def __init__(self, net: MelodyNet) -> None:
        self._trunk = Lstm.at_rest(net.shape.trunk, net.weights)
        self._scorer = [net.weights[name] for name in ("cues", "votes", "intervals", "middle", "score")]
        self._attended = attention.memory()
        self.opening = softmax(net.weights["opening"])

    def start_piece(self) -> None:
        self._trunk.state[:] = 0
        self._attended = attention.memory()

    def predict(
        self, evidence: Evidence, last: int, merged: np.ndarray, last_wait: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next pitch and wait. `merged` is the counting models' own merge, and `last_wait` a place among the bins."""
        said = network.step(evidence.note, self._trunk)[0]
        pitches = _pitches(said, evidence.candidates, last, merged, self._attended, *self._scorer)
        return pitches, _waits(said[WAITS], last_wait)
