"""Beat and tempo, from what the rhythm network makes of each onset. `tests.benchmarks.decoder` weighs each constant."""

import math
from typing import NamedTuple

import numpy as np

from listener.hearing import phase
from listener.hearing.history import LONGEST_WAIT_S
from listener.hearing.networks import DOWNBEATS, LENGTHS, OFF_BEAT, PERIOD, PHASE, PLACE, SEQUEL
from listener.kernels import in_place, kernel, subkernel
from listener.network import Lstm, Network, softmax, step

ON_BEAT, PHASE_SHARE = -0.9, 0.4
"""An onset is a beat above these log odds, of which that share are the phase model's and the rest the network's."""
DOWNBEAT, BAR_SHARE = -1.6, 0.5
"""The same for a beat to be as likely a downbeat as not."""
UNSTRUCK = 0.35
"""The chance at which a time with no onset is taken for a beat."""
STEADY = 0.025
"""Where beats have missed their time by less than this share of the period, every one is sent."""
SAME_ONSET_S = 0.1
SAME_TEMPO = 0.2
"""Lengths whose logs are this close are one length, roughly measured."""
CARRIED_BEATS, CARRIED_S = 4, 2.5
LOG_LENGTHS = np.log(LENGTHS)
BEAT_DECIDED_AFTER_S = 0.095
"""Late enough to hear the chord that falls on the beat, and within the promised tenth of a second."""


class Reading(NamedTuple):
    """What the network makes of one onset."""

    places: np.ndarray
    on_beat: float
    in_phase: float
    """The log odds of a beat, by the network and by the phase model."""
    in_bar: float
    """Those of a downbeat, by the phase model."""
    period: float
    wait: float
    """Until the next beat, should it have no onset."""
    unstruck: float
    """The chance of that beat, if no onset has come by the time it must be sent."""


@subkernel
def _likeliest(chances: np.ndarray) -> tuple[float, float]:
    """The centre of the highest peak over LENGTHS, and the chance in that peak."""
    peak = slice(max(chances.argmax() - 2, 0), chances.argmax() + 3)
    return np.exp((chances[peak] * LOG_LENGTHS[peak]).sum() / chances[peak].sum()), chances[peak].sum()


@in_place
def _log_odds(chance: float) -> float:
    return np.log((chance + 1e-3) / (1 - chance + 1e-3))


@kernel
def _read(cues: np.ndarray, lstm: Lstm, beat: phase.Cycle, bar: phase.Cycle, waited: float) -> tuple:
    logits = step(cues, lstm)[0]
    onsets, beats = (softmax(logits[SEQUEL]) + 1e-12).reshape(2, -1)
    wait, chance = _likeliest(beats)
    later = (LOG_LENGTHS - np.log(wait + BEAT_DECIDED_AFTER_S)) / (LOG_LENGTHS[1] - LOG_LENGTHS[0]) + 0.5
    unstruck = chance / (beats.sum() + (np.minimum(np.maximum(later, 0), 1) * onsets).sum())
    places, periods = softmax(logits[PLACE]), softmax(logits[PERIOD])
    period = _likeliest(periods)[0]
    in_phase = _log_odds(phase.follow_beats(beat, waited, periods, softmax(logits[PHASE])))
    in_bar = _log_odds(phase.follow_bars(bar, waited, period, places))
    return places, _log_odds(1 - places[OFF_BEAT]), in_phase, in_bar, period, wait, unstruck


@kernel
def _with_downbeat(places: np.ndarray, in_bar: float, share: float, even: float) -> np.ndarray:
    """The network's places for a beat, with the downbeats' share of them as the phase model corrects it."""
    downbeats = places[DOWNBEATS].sum()
    chance = 1 / (1 + np.exp(even - (1 - share) * _log_odds(min(downbeats, 1.0)) - share * in_bar))
    return places * (DOWNBEATS * chance / downbeats + ~DOWNBEATS * (1 - chance) / places[~DOWNBEATS].sum())


class RhythmReader:
    def __init__(self, network: Network) -> None:
        self._lstm, self._last = Lstm.at_rest(network.shape, network.weights), -math.inf
        self._cycles = phase.Cycle.of_beats(), phase.Cycle.of_bars()

    def read(self, cues: np.ndarray, time: float) -> Reading:
        waited, self._last = min(time - self._last, LONGEST_WAIT_S), time
        return Reading(*_read(cues, self._lstm, *self._cycles, waited))


def _alike(length: float, other: float) -> bool:
    return length > 0 and abs(math.log(length / other)) < SAME_TEMPO


class Rhythm:
    """Finds beats. Between onsets it carries them on, at `next_beat`."""

    def __init__(self) -> None:
        self.period, self.next_beat = 0.5, math.inf
        self._last_beat = self._onset = -math.inf
        self._doubtful, self._unsteadiness = False, 0.0
        self._reading: Reading | None = None

    def hear(self, reading: Reading, time: float) -> bool:
        """Whether this onset is a beat."""
        # Of a rolled chord's onsets, the likeliest to be the beat says where it falls in the bar.
        if self._reading is None or time - self._onset >= SAME_ONSET_S or reading.on_beat > self._reading.on_beat:
            self._onset, self._reading = time, reading
        elapsed = time - self._last_beat
        if not _alike(reading.period, self.period):
            self.period = reading.period
        likely = reading.on_beat + PHASE_SHARE * (reading.in_phase - reading.on_beat) > ON_BEAT
        is_beat = likely and elapsed > SAME_ONSET_S
        if is_beat:
            self._unsteadiness += 0.25 * (min(abs(elapsed / self.period - 1), 0.25) - self._unsteadiness)
        if is_beat and _alike(elapsed, self.period):  # The network's lengths are coarse, and measured ones finer.
            self.period += 0.5 * (elapsed - self.period)
        if likely:
            self._last_beat = time
        due, steady = self._last_beat + self.period, self._unsteadiness < STEADY
        on_time = due > time and (steady or _alike(due - time, reading.wait))
        self.next_beat = due if on_time else time + max(reading.wait, SAME_ONSET_S * likely)
        # In free playing a missing note is more likely late than left out, and a beat sent now would come twice.
        self._doubtful = not steady and reading.unstruck < UNSTRUCK
        return is_beat

    def carry_on(self, quiet_for: float) -> float | None:
        """The beat that was due with no onset, unless the music has stopped."""
        time, doubtful = self.next_beat, self._doubtful
        if quiet_for > min(CARRIED_BEATS * self.period, CARRIED_S):
            self.next_beat = math.inf
            return None
        self.next_beat, self._doubtful = time + self.period, False
        if doubtful or time - self._last_beat < SAME_ONSET_S:
            return None
        self._last_beat = time
        return time

    def evidence(self, time: float) -> np.ndarray | None:
        """How likely each place in the bar is for a beat at this time, if an onset fell on it."""
        if self._reading is None or abs(time - self._onset) >= SAME_ONSET_S:
            return None
        return _with_downbeat(self._reading.places[:OFF_BEAT] + 1e-9, self._reading.in_bar, BAR_SHARE, DOWNBEAT)
