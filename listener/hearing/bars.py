"""Counting beats into bars."""

from statistics import fmean

import numpy as np

from listener.events import Beat
from listener.hearing.networks import DOWNBEATS, PLACES

TRACKED_SLIP, GIVEN_SLIP = 1e-3, 1e-4
"""The chance that the count jumps to any one place."""
FOLLOWING = np.array([PLACES.index((per_bar, position % per_bar + 1)) for per_bar, position in PLACES])
METER_SHARES = {2: 0.14, 3: 0.3, 4: 0.55, 5: 0.005, 7: 0.005}
OPENING = np.array([(position == 1) * METER_SHARES[per_bar] for per_bar, position in PLACES])
CLEAR, CLEAR_BARS, WITHIN_BARS = 0.8, 4, 12
"""An upbeat needs this mean chance of a downbeat on the second beat, and as little on the first, over some early bars."""


class Upbeat:
    """A MIDI file's first bar starts with the file, even where its music starts a beat before the bar."""

    def __init__(self) -> None:
        self._beats = self._meter = 0
        self._chances: dict[int, list[float]] = {1: [], 2: []}
        self._unmarked = False

    def corrected(self, beat: Beat, evidence: np.ndarray | None) -> Beat:
        """A file that opens with a rest, or changes its meter, has marked its bars. In two, an upbeat is too often misheard."""
        per_bar, self._beats = beat.beats_per_bar or 0, self._beats + 1
        if self._beats == 1 and evidence is not None and beat.position == 1:
            self._meter = per_bar
        if per_bar != self._meter or per_bar < 3 or not beat.position:
            self._meter = 0
            return beat
        if per_bar < self._beats <= WITHIN_BARS * per_bar and beat.position in self._chances:
            self._chances[beat.position].append(0.0 if evidence is None else evidence[DOWNBEATS].sum())
            first, second = self._chances.values()
            self._unmarked |= (
                min(len(first), len(second)) >= CLEAR_BARS and min(fmean(second), 1 - fmean(first)) > CLEAR
            )
        return Beat((beat.position - 2) % per_bar + 1, per_bar, beat.written_length) if self._unmarked else beat


class Bar:
    """Given beats keep their count unless the sender, or the music, says otherwise."""

    def __init__(self) -> None:
        self._belief: np.ndarray | None = None
        self._told: tuple[int, int] | None = None
        self._upbeat = Upbeat()

    def place(self, given: Beat | None, evidence: np.ndarray | None) -> tuple[int, int]:
        """The position and beats per bar of the next beat, which was tracked unless `given`."""
        if given and given.written_length:
            given = self._upbeat.corrected(given, evidence)
        belief = OPENING.copy()
        if self._belief is not None:
            belief[FOLLOWING] = self._belief
        if evidence is not None and (given is None or self._belief is not None):
            belief = (belief + (TRACKED_SLIP if given is None else GIVEN_SLIP)) * (evidence + 1e-6) ** 0.5
        if evidence is not None and given is None:
            # Tracked beats come and go, so their count is no guide to a downbeat. It only numbers the beats between.
            for kind in (DOWNBEATS, ~DOWNBEATS):
                belief[kind] *= evidence[kind].sum() / belief[kind].sum()
        if given and given.position:
            belief = (belief + 1e-3 * OPENING[FOLLOWING].clip(0.1)) * [
                (position == given.position) + 1e-6 for _, position in PLACES
            ]
        self._belief = belief = belief / belief.sum()
        downbeat = belief[DOWNBEATS].sum() > 0.5
        per_bar, position = PLACES[int((belief * (downbeat == DOWNBEATS)).argmax())]
        if not (given and given.position):
            return position, per_bar
        if self._told:  # A sender that only counts shows its meter each time it returns to 1.
            per_bar = self._told[0] if given.position == 1 and self._told[0] > 1 else self._told[1]
        self._told = given.position, max(given.beats_per_bar or per_bar, given.position)
        return self._told
