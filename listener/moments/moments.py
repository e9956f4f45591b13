"""The answer to each onset and each silence. It is a first hearing: nothing is kept from one piece to the next."""

import math

import numpy as np

from listener import frames
from listener.contract import Expecter
from listener.harmony.beats import BeatForecasts
from listener.harmony.jordan import JordanNet
from listener.hearing.percepts import Attack, LastingSilence, Pulse, Silence
from listener.moments import reasons
from listener.moments.causes import CAUSES, HARMONY, PITCH, SILENCE, TIMING, Verdict, Weights, judge
from listener.moments.doubt import Doubt
from listener.moments.expression_cues import log_wait
from listener.moments.habit import Habit
from listener.moments.information import LEAST, chance_above
from listener.moments.net import Mixture, MomentNet
from listener.moments.texture import DRUMS, new_texture
from listener.surprise import MOMENTS, settled
from listener.theory import exact_chord

WORTH_A_REASON = 0.8
HELD_HARMONY = 0.7
"""Until the next beat, the chord in force is expected too, this strongly."""
TIMING_WEIGHT = 0.8
SILENCE_WEIGHTS = (0.7, 2.2)
"""A silence is felt more the longer nothing has sounded: this much at first or under a held note, and after a second."""
FLOW_SETTLES_SLOWER = 3
"""It takes some phrases to set up a flow that a silence can break. Before that, the player has just stopped."""


def _belongs_to_chord(verdict: Verdict, pitches: list[int]) -> bool:
    """An odd note that makes a whole chord with the others is heard as harmony, unless only its octave is odd."""
    return (verdict.pitch - verdict.instead) % 12 != 0 and exact_chord(pitches) is not None


class Moments(Expecter):
    topics, says = (Attack, Pulse, Silence, LastingSilence), (frames.Moment,)

    def __init__(self, net: MomentNet, jordan: JordanNet, meter_bias: int | None, stamps: frames.Stamps) -> None:
        self._weights = Weights(net.for_pitch(), net.for_forecast("timing"), net.for_forecast("loudness"))
        self._jordan, self._meter_bias, self._stamps = jordan, meter_bias, stamps
        self.start_piece(0.0)

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._texture, self._beats = new_texture(), BeatForecasts(self._jordan, self._meter_bias)
        self._harmony, self._wait = np.zeros(12), Mixture(np.ones(1), np.zeros(1), np.ones(1))
        self._place: tuple[int, float] | None = None
        self._onsets, self._notes, self._after_silence = 0, 0, False
        self._doubt, self._habit = Doubt(), Habit()
        return []

    def answer(self, percept: Attack | Pulse | Silence | LastingSilence, at: float) -> list[frames.Frame]:
        if isinstance(percept, Attack):
            return [self._onset(percept, at)]
        if isinstance(percept, Pulse):
            _, (coming,) = self._beats.hear(percept, beats_ahead=1)
            self._harmony = np.maximum(coming, HELD_HARMONY * percept.heard)
            return []
        return [self._silence(percept, at)]

    def _onset(self, attack: Attack, at: float) -> frames.Moment:
        pitches = list(attack.pitches)
        keys = np.array([*pitches, *(DRUMS + drum for drum in attack.drums)])
        velocities = np.array([*attack.pitches.values(), *attack.drums.values()], float)
        verdict = judge(self._texture, self._weights, keys, velocities, attack.time, self._wait, self._harmony)
        bits, felt = (
            verdict.bits.tolist(),
            (verdict.felt * settled(self._notes) * self._doubt.hear(attack, verdict.pitch)).tolist(),
        )
        self._onsets, self._notes = self._onsets + 1, self._notes + len(keys)
        if felt[PITCH] > felt[HARMONY] and _belongs_to_chord(verdict, pitches):
            for parts in (bits, felt):
                parts[PITCH], parts[HARMONY] = parts[HARMONY], parts[PITCH]
        felt[TIMING] *= TIMING_WEIGHT
        if self._after_silence:  # The silence's own moments have reported this wait.
            bits[TIMING] = felt[TIMING] = 0.0
        self._wait, self._after_silence = verdict.next_wait, False
        self._place = attack.place and (attack.place.bar, attack.place.beat)
        frame = self._frame(pitches[::-1], bits, felt, attack.time, at)
        if frame.surprise >= WORTH_A_REASON:
            frame.why = reasons.of_onset(CAUSES.index(frame.cause), verdict, frame.pitches, self._harmony, attack.key)
        return frame

    def _silence(self, silence: Silence | LastingSilence, at: float) -> frames.Moment:
        self._after_silence, held = True, isinstance(silence, Silence) and silence.held
        chance = chance_above(self._wait, log_wait(at - self._texture.last_onset[0]))
        weight = np.interp(0.0 if held else at - silence.since, (0, 1), SILENCE_WEIGHTS) * self._doubt.of_silence
        bits, felt = [0.0] * len(CAUSES), [0.0] * len(CAUSES)
        bits[SILENCE] = abs(math.log2(min(max(chance, LEAST), 1)))
        felt[SILENCE] = float(bits[SILENCE] * weight * settled(self._onsets / FLOW_SETTLES_SLOWER) ** 2)
        frame = self._frame([], bits, felt, at, at)
        frame.cause, frame.why = "silence", reasons.of_silence(held, isinstance(silence, LastingSilence))
        return frame

    def _frame(self, pitches: list[int], bits: list[float], felt: list[float], time: float, at: float) -> frames.Moment:
        felt = self._habit.dulled(felt, time)
        # Nothing is felt of a piece's first onset, so there its information names the cause.
        cause = max(range(len(CAUSES)), key=(felt if any(felt) else bits).__getitem__)
        frame = frames.Moment(
            seq=self._stamps.next(frames.Moment),
            time=time,
            at=at,
            pitches=pitches,
            ic=round(abs(bits[cause]), 4),
            surprise=MOMENTS.surprise(felt[cause]),
            parts=frames.Parts(*[round(abs(part), 4) for part in felt]),
            cause=CAUSES[cause],  # type: ignore[arg-type]
        )
        if self._place:
            frame.bar, frame.beat = self._place
        return frame
