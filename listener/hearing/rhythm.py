"""Beat, tempo and meter, from what the rhythm network makes of each onset."""

import math

import numpy as np
from numba import njit

from listener.events import Beat
from listener.hearing.networks import LENGTHS, OFF_BEAT, PERIOD, PLACE, PLACES, STRUCK, WAIT
from listener.network import Lstm, Network, softmax, step

ON_BEAT, SOONEST = 0.47, 0.2
CHANGE_BONUS, DUE = 0.3, 0.85
UNSTEADY, LIKELY_STRUCK = 0.025, 0.5
CARRIED_BEATS, CARRIED_S = 4, 2.5
SAME_ONSET_S = 0.1
LOYALTY, LOG_LENGTHS = 2.0, np.log(LENGTHS)
TRACKED_SLIP, GIVEN_SLIP = 3.0, 0.002
FOLLOWING = np.array([PLACES.index((per_bar, position % per_bar + 1)) for per_bar, position in PLACES])
OPENING = np.array([(position == 1) * per_bar**2 for per_bar, position in PLACES]) / 29
DOWNBEATS = OPENING > 0


@njit(cache=True)
def _likeliest(logits: np.ndarray) -> float:
    """The centre of the highest peak over LENGTHS."""
    peak = int(logits.argmax())
    first = max(peak - 2, 0)
    shares = softmax(logits[first : peak + 3])
    return LENGTHS[first] * (LENGTHS[1] / LENGTHS[0]) ** (shares * np.arange(len(shares))).sum()


@njit(cache=True)
def _read(cues: np.ndarray, lstm: Lstm, interval: float) -> tuple[np.ndarray, float, float, float]:
    """Where the network is torn between two tempos, the one that is being tapped out wins, whose beats last came `interval` apart."""
    logits = step(cues, lstm)[0]
    favoured = LOYALTY / (1 + ((LOG_LENGTHS - np.log(interval)) / 0.2) ** 4)
    return (
        softmax(logits[PLACE]),
        _likeliest(logits[PERIOD] + favoured.astype(np.float32)),
        _likeliest(logits[WAIT]),
        1 / (1 + np.exp(-logits[STRUCK])),
    )


class Rhythm:
    """Finds beats. Between onsets it carries them on, at `next_beat`."""

    def __init__(self, network: Network) -> None:
        self._lstm = Lstm.at_rest(network.shape, network.weights)
        self.period, self.next_beat = 0.5, math.inf
        self._last_interval = self.period
        self._last_beat = self._onset = -math.inf
        self._unsteadiness, self._waiting = 0.0, False
        self._places = np.ones(len(PLACES))

    def hear(self, cues: np.ndarray, time: float, new_chord: bool) -> bool:
        """Whether this onset is a beat."""
        places, period, wait, struck = _read(cues, self._lstm, self._last_interval)
        self._onset, self._places = time, places[:OFF_BEAT]
        elapsed = time - self._last_beat
        if abs(math.log(period / self.period)) > 0.15:
            self.period = period
        miss = abs(math.log(max(elapsed, 1e-3) / self.period))
        # A change of harmony that comes when a beat is due is likely to be that beat, however oddly it is timed.
        likely = 1 - places.item(OFF_BEAT) + CHANGE_BONUS * (new_chord and elapsed > DUE * self.period) > ON_BEAT
        is_beat = likely and elapsed > max(SOONEST * self.period, SAME_ONSET_S)
        if is_beat:
            self._last_interval = min(elapsed, LENGTHS[-1])
            self._unsteadiness += 0.25 * (min(miss, 0.25) - self._unsteadiness)
            if miss < 0.25:  # The network's period is coarse. The time between beats gives a finer one.
                self.period += 0.5 * (elapsed - self.period)
        if likely:
            self._last_beat = time
        free = self._unsteadiness > UNSTEADY
        self.next_beat = self._last_beat + self.period
        if self.next_beat <= time or (free and not likely):
            self.next_beat = max(time + wait, self._last_beat + SOONEST * self.period)
        # In free playing a missing note is more likely late than left out, and a beat sent now would come twice.
        self._waiting = free and struck > LIKELY_STRUCK
        return is_beat

    def carry_on(self, quiet_for: float) -> float | None:
        """The beat that was due with no onset, unless the music has stopped."""
        time, waiting = self.next_beat, self._waiting
        if quiet_for > min(CARRIED_BEATS * self.period, CARRIED_S):
            self.next_beat = math.inf
            return None
        self.next_beat, self._waiting = time + self.period, False
        if waiting:
            return None
        self._last_beat = time
        return time

    def evidence(self, time: float) -> np.ndarray | None:
        """How likely each place in the bar is for a beat at this time, if an onset fell on it."""
        return self._places if abs(time - self._onset) < SAME_ONSET_S else None


class Bar:
    """Counts beats into bars. It keeps to its count unless it is told, or hears, otherwise."""

    def __init__(self) -> None:
        self._belief: np.ndarray | None = None
        self._told: tuple[int, int] | None = None

    def place(self, given: Beat | None, evidence: np.ndarray | None) -> tuple[int, int]:
        """The position and beats per bar of the next beat, which was tracked unless `given`."""
        belief = OPENING.copy()
        if self._belief is not None:
            belief[FOLLOWING] = self._belief
        slip = TRACKED_SLIP if given is None else GIVEN_SLIP
        if evidence is not None and (given is None or self._belief is not None):
            belief = (belief + slip / len(PLACES)) * (evidence + 1e-6) ** (1.0 if given is None else 0.5)
        if given and given.position:
            belief = (belief + 1e-3 * OPENING[FOLLOWING].clip(0.1)) * [
                (position == given.position) + 1e-6 for _, position in PLACES
            ]
        self._belief = belief = belief / belief.sum()
        downbeat = belief[DOWNBEATS].sum() > (0.4 if given is None else 0.5)
        per_bar, position = PLACES[int((belief * (downbeat == DOWNBEATS)).argmax())]
        if not (given and given.position):
            return position, per_bar
        if self._told:  # A sender that only counts shows its meter each time it returns to 1.
            per_bar = self._told[0] if given.position == 1 and self._told[0] > 1 else self._told[1]
        self._told = given.position, max(given.beats_per_bar or per_bar, given.position)
        return self._told
