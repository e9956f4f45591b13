"""How sure hearing is of each note that it gives to a voice. A small network, fitted to labelled music, says."""

import math
from dataclasses import dataclass

import msgspec
import numpy as np

from listener.cues import BIAS, CueAxes, CueTable
from listener.hearing.judge import Judge
from listener.hearing.keyboard import Press
from listener.hearing.line_cues import NO_LOGIT
from listener.hearing.percepts import Belief
from listener.kernels import kernel
from listener.network import F, Size, check_layout, dense

VOICES = ("melody", "bass")
CUES = CueTable(
    logit=1,
    unweighed=1,
    rival=1,
    # In hindsight: the best note that was passed over since the voice's last, and that last note.
    skipped=1,
    last_logit=1,
    usual_logit=1,
    leap=1,
    leap_size=1,
    last_leap_size=1,
    off_centre=1,
    louder=1,
    wait=1,
    chord_size=1,
    opening=1,
)
OUTPUTS = CueTable(belongs=1, follows=1)
_Row = type(CUES.at)


class ConfidenceShape(msgspec.Struct, frozen=True):
    hidden: Size

    @property
    def layout(self) -> dict[str, tuple[int, ...]]:
        entries = {f"{voice}_entry": (len(CUES) + 1, self.hidden) for voice in VOICES}
        return entries | {f"{voice}_exit": (self.hidden + 1, len(OUTPUTS)) for voice in VOICES}

    @property
    def cue_axes(self) -> CueAxes:
        return {f"{voice}_entry": {0: CUES + BIAS} for voice in VOICES}


@dataclass(frozen=True)
class ConfidenceNet:
    shape: ConfidenceShape
    weights: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        check_layout(self.weights, self.shape.layout)


@kernel
def _chances(cues: tuple, entry: np.ndarray, exit: np.ndarray) -> tuple[float, float]:
    belongs, follows = dense(dense(np.array(cues, F).reshape(1, -1), entry, True), exit, False)[0]
    confidence = 1 / (1 + np.exp(-np.float64(belongs)))
    return confidence, confidence / (1 + np.exp(-np.float64(follows)))


class Doubt:
    """Follows one voice. A logit is the judge's, for a note's being melody."""

    def __init__(self, net: ConfidenceNet, voice: str, judge: Judge) -> None:
        self._weights, self._judge = (net.weights[f"{voice}_entry"], net.weights[f"{voice}_exit"]), judge
        self._last: Press | None = None
        self._notes = self._last_leap = self._last_serial = 0
        self._usual_logit = self._usual_pitch = self._usual_velocity = 0.0

    def belief(self, press: Press, logit: float | None, rivals: list[float], before: int) -> Belief:
        """`rivals` are the logits of the onset's other notes, and `before` is the serial number of the note before them.

        A note that is answered at once has no logit yet.
        """
        last = self._last or press
        last_logit, skipped = self._judge.review(self._last_serial, before)
        cues = _Row(
            logit=0.0 if logit is None else logit / 3,
            unweighed=float(logit is None),
            rival=max(rivals, default=NO_LOGIT) / 4,
            skipped=skipped / 4,
            last_logit=last_logit / 3,
            usual_logit=self._usual_logit / 3,
            leap=math.tanh((press.pitch - last.pitch) / 8),
            leap_size=min(abs(press.pitch - last.pitch), 18) / 6,
            last_leap_size=min(self._last_leap, 18) / 6,
            off_centre=math.tanh((press.pitch - self._usual_pitch) / 12) if self._last else 0.0,
            louder=math.tanh((press.velocity - self._usual_velocity) / 20) if self._last else 0.0,
            wait=math.log2(min(press.time - last.time, 6.0) / 0.4 + 0.1) / 2,
            chord_size=min(len(rivals), 6) / 3,
            opening=8 / (8 + self._notes),
        )
        plain = tuple(cues)  # A row's class has no name by which it could be sent to another process.
        confidence, continuity = _chances(plain, *self._weights)
        return Belief(confidence, continuity, plain)

    def take(self, press: Press, logit: float, serial: int) -> None:
        """The note has been given to this voice."""
        self._notes += 1
        rate = max(1 / self._notes, 0.15)
        self._usual_logit += rate * (logit - self._usual_logit)
        self._usual_pitch += rate * (press.pitch - self._usual_pitch)
        self._usual_velocity += rate * (press.velocity - self._usual_velocity)
        self._last_leap = abs(press.pitch - (self._last or press).pitch)
        self._last, self._last_serial = press, serial
