"""What a harmonic surprise turned out to be: the net re-reads the beats since, in other keys and places in the bar.

The weights and margins were chosen on validation sonatas and on When in Rome's songs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from listener.harmony import measures
from listener.harmony.context import POSITIONS, ComingBeat
from listener.harmony.jordan import Forecast, Jordan, Rereading, Situation
from listener.hearing.percepts import Pulse
from listener.theory import KEY_SHAPES, MAJOR_SCALE

BITS = 1 << np.arange(12)
HARMONIC_MINOR = (0, 2, 3, 5, 7, 8, 11)
FOREIGN = np.array(
    [~np.isin((np.arange(12) - key) % 12, (MAJOR_SCALE, HARMONIC_MINOR)[key // 12]) for key in range(24)]
)
RIVAL_KEYS = 2
# The net expects much the same in related keys, so its errors are only part of the evidence for one. All are log odds.
PER_DRE, PER_PROFILE, PER_FOREIGN_NOTE, IF_HEARD, KEY_MARGIN = -0.2, 0.08, -0.5, 2.2, 3.0
PLACE_MARGIN, PER_LIKENESS = 4.0, 40.0
"""In DRE: how much better another place must do, and what it is worth that a parallel stood there."""


@dataclass(eq=False, slots=True)
class Heard:
    """A beat, and how it was first heard. Sets of pitch classes are twelve bits."""

    pulse: Pulse
    situation: Situation
    dre: float
    harmony: int
    struck: int
    """Until the beat is over, its harmony stands in."""

    @classmethod
    def of(cls, pulse: Pulse, forecast: Forecast) -> "Heard":
        harmony = int(pulse.heard @ BITS)
        return cls(pulse, forecast.situation, dre(forecast.harmony, pulse), harmony, harmony)


class Verdict(NamedTuple):
    surprise: Heard
    reading: Literal["passing", "modulation", "new meter"]
    key: int
    dre_now: float


def dre(expected: np.ndarray, pulse: Pulse) -> float:
    """As a beat's frame gives it."""
    return measures.distances(expected.round(4), pulse.heard)[0]


def _errors(rereadings: Sequence[Rereading], since: Sequence[Heard]) -> np.ndarray:
    """The DRE, by reading and beat."""
    expected, heard = [each.expected for each in rereadings], [each.pulse.heard for each in since]
    return ((np.array(expected) - heard) ** 2).sum(axis=2)


def _in_other_keys(jordan: Jordan, since: Sequence[Heard]) -> tuple[int, Rereading]:
    """The best key. Foreign notes count only in the second half, by when a new key must have taken hold."""
    first = since[0].situation.beat
    struck = np.array([each.struck for each in since[len(since) // 2 :]])[:, None] & BITS > 0
    odds = PER_PROFILE * KEY_SHAPES @ sum(each.pulse.heard for each in since)
    odds += PER_FOREIGN_NOTE * FOREIGN @ struck.sum(axis=0)
    odds[since[-1].pulse.key] += IF_HEARD
    odds[first.key] += KEY_MARGIN
    rivals = [key for key in np.argsort(-odds, kind="stable").tolist() if key != first.key]
    keys = [first.key, *rivals[:RIVAL_KEYS]]
    rereadings = jordan.reread([each.situation for each in since], [first._replace(key=key) for key in keys])
    best = int(np.argmax(odds[keys] + PER_DRE * _errors(rereadings, since).sum(axis=1)))
    return keys[best], rereadings[best]


def _in_other_places(jordan: Jordan, since: Sequence[Heard], held: Rereading, likeness: np.ndarray) -> Rereading:
    """The surprise itself does not vote: it was picked out for not fitting its place.

    A count that hearing gives needs no margin, and nor does the one in force.
    """
    first, latest = since[0].situation.beat, since[-1].pulse
    others = [position for position in range(1, min(first.beats_per_bar, POSITIONS) + 1) if position != first.position]
    readings = [ComingBeat(first.key, position, first.beats_per_bar, first.tracked) for position in others]
    rereadings = [held, *jordan.reread([each.situation for each in since], readings)]
    known = held.place, (latest.position, latest.beats_per_bar)
    allowances = [PLACE_MARGIN * (each.place in known) + PER_LIKENESS * likeness[each.place[0]] for each in rereadings]
    return rereadings[int(np.argmin(_errors(rereadings, since)[:, 1:].sum(axis=1) - allowances))]


def judge(jordan: Jordan, since: Sequence[Heard], likeness: np.ndarray) -> tuple[Verdict, Rereading]:
    """`since` starts with the surprise. `likeness` is the best parallel's for each position that the latest beat may have."""
    surprise, latest = since[0], since[-1].pulse
    key, best = _in_other_keys(jordan, since)
    if key != surprise.situation.beat.key:
        return Verdict(surprise, "modulation", key, dre(best.expected[0], surprise.pulse)), best
    placed = _in_other_places(jordan, since, best, likeness)
    is_new = placed.place not in (best.place, (latest.position, latest.beats_per_bar))
    return Verdict(surprise, "new meter" if is_new else "passing", key, dre(placed.expected[0], surprise.pulse)), placed
