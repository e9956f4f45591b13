"""The last word on whether a note is melody. It corrects the picker by what the line so far and the note's part suggest."""

from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from listener.cues import BIAS, CueAxes
from listener.hearing import line_cues, part_cues
from listener.hearing.keyboard import Press
from listener.hearing.line_cues import HEARD, LINE_CUES, LOGIT, REMEMBERED, Line
from listener.hearing.onset_cues import Cues
from listener.hearing.part_cues import PART_CUES, RIVALRY_CUES
from listener.hearing.parts import Parts
from listener.kernels import kernel
from listener.network import Size, check_layout, dense

JUDGE_CUES = LINE_CUES + RIVALRY_CUES
WIDTH, FIRST_RIVALRY_CUE, PICKED = len(JUDGE_CUES), len(LINE_CUES), JUDGE_CUES.at.logit
LOGIT_SCALE = 3
"""The cues hold the picker's logit divided by this."""


class JudgeShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    part: Size
    note: Size

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        return {
            "part_entry": (len(PART_CUES) + 1, self.part),
            "part_exit": (self.part + 1, 1),
            "note_entry": (WIDTH + 1, self.note),
            "note_exit": (self.note + 1, 1),
        }

    @property
    def cue_axes(self) -> CueAxes:
        return {"part_entry": {0: PART_CUES + BIAS}, "note_entry": {0: JUDGE_CUES + BIAS}}


@dataclass(frozen=True)
class JudgeNet:
    shape: JudgeShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


class Judgement(NamedTuple):
    logits: np.ndarray
    """The log odds that each note of the onset is melody."""
    note_cues: np.ndarray
    """What the networks read, for training."""
    part_cues: np.ndarray

    def agreement(self, index: int) -> float:
        """From 0 to 1, between the passage up to this note and the likest earlier one that led to the same pitch."""
        return self.note_cues.item(index, line_cues.AT.passage_agrees) / 4


class _State(NamedTuple):
    line: Line
    corrections: np.ndarray
    """What the judge added to each remembered note's logit."""
    weights: tuple


@kernel
def _judge(
    state: _State,
    parts: np.ndarray,
    slots: np.ndarray,
    notes: np.ndarray,
    time: float,
    picked: np.ndarray,
    echoes: np.ndarray,
) -> tuple:
    rows, before = np.zeros((len(notes), WIDTH), np.float32), int(state.line.totals[HEARD])
    line_cues.line_cues(rows, state.line, notes, time, picked, echoes)
    logits = LOGIT_SCALE * rows[:, PICKED].astype(np.float64)
    chances = 1 / (1 + np.exp(-logits))
    shown = part_cues.rivalry_cues(rows[:, FIRST_RIVALRY_CUE:], parts, slots, notes, chances, time, state.weights)
    corrections = dense(dense(rows, state.weights[2], True), state.weights[3], False)
    for index in range(len(notes)):
        logits[index] += corrections[index, 0]
        state.corrections[(before + 1 + index) % REMEMBERED] = corrections[index, 0]
    return logits, rows, shown


@kernel
def _review(notes: np.ndarray, corrections: np.ndarray, serial: int, until: int) -> tuple[float, float]:
    passed_over = line_cues.NO_LOGIT
    for later in range(max(serial + 1, until - line_cues.READINGS), until + 1):
        passed_over = max(passed_over, notes[later % REMEMBERED, LOGIT] + corrections[later % REMEMBERED])
    return notes[serial % REMEMBERED, LOGIT] + corrections[serial % REMEMBERED], passed_over


class Judge:
    def __init__(self, net: JudgeNet) -> None:
        self.parts, self.heard = Parts(), 0
        """`heard` is the serial number of the last note."""
        weights = tuple(net.weights[name] for name in net.shape.layout)
        self._state = _State(Line.blank(), np.zeros(REMEMBERED), weights)

    def weigh(self, pitched: list[Press], time: float, cues: Cues, picked: np.ndarray) -> Judgement:
        """Give it every onset of the piece, with what the picker made of each."""
        slots = np.array([self.parts.slot_of(press) for press in pitched])
        self.heard += len(pitched)
        return Judgement(*_judge(self._state, self.parts.known, slots, cues.struck, time, picked, cues.echoes))

    def review(self, serial: int, until: int) -> tuple[float, float]:
        """In hindsight, the logit of an earlier note, and the highest of those after it up to `until`."""
        return _review(self._state.line.notes, self._state.corrections, serial, until)
