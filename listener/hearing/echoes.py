"""Where this passage came before. Each note echoes the earlier notes of its pitch, and votes for the lag to each.

A lag that the last few seconds agree on points to the earlier hearing of this very note, whose outcome is known.
"""

from typing import NamedTuple

import numpy as np

from listener.kernels import in_place, inlined

KEPT = 48
"""Earlier notes of each pitch."""
LAG_STEP_S, LAG_STEPS, SHORTEST_LAG_S = 0.025, 16384, 0.9
SLACK_STEPS = 4
"""A vote reaches this far to either side, since no player repeats a passage at quite the same pace."""
AGREEMENT_S = 3.0
LONGEST_EPOCH_S = 600.0
SERIAL, LAG, SUPPORT, VELOCITY, LENGTH, WAS_TOP, TIME = range(7)
"""The columns of a note's echoes. SERIAL counts the piece's notes from 1, and is 0 in an empty row.

SUPPORT, how well the whole passage agrees with the echo, is left for the reader to fill in.
"""
EPOCH, CAST, WEIGHT = range(3)


class Lags(NamedTuple):
    """Fading votes. New ones weigh ever more, which saves fading all the old ones at each note."""

    votes: np.ndarray
    totals: np.ndarray
    """By EPOCH, when a vote weighed 1; CAST, what a lag would have if every voter agreed; and WEIGHT, a vote's now."""

    @classmethod
    def blank(cls) -> "Lags":
        return cls(np.zeros(LAG_STEPS + 2 * SLACK_STEPS), np.array([-np.inf, 0.0, 1.0]))


@in_place
def advance(lags: Lags, time: float) -> None:
    totals = lags.totals
    if time - totals[EPOCH] > LONGEST_EPOCH_S:
        fade = np.exp((totals[EPOCH] - time) / AGREEMENT_S)
        for step in range(len(lags.votes)):
            lags.votes[step] *= fade
        totals[EPOCH], totals[CAST] = time, totals[CAST] * fade
    totals[WEIGHT] = np.exp((time - totals[EPOCH]) / AGREEMENT_S)


@in_place
def vote(lags: Lags, lag: float, weight: float) -> None:
    place = lag / LAG_STEP_S
    for step in range(int(place) - SLACK_STEPS + 1, int(place) + SLACK_STEPS + 1):
        lags.votes[step] += weight * lags.totals[WEIGHT] * (1 - ((step - place) / SLACK_STEPS) ** 2)


@inlined
def count_voter(lags: Lags, weight: float) -> None:
    lags.totals[CAST] += weight * lags.totals[WEIGHT]


@in_place
def agreement(lags: Lags, lag: float) -> float:
    """The share of recent voters that had an echo at this lag. A few voters cannot make it high."""
    return lags.votes[int(lag / LAG_STEP_S + 0.5)] / (lags.totals[CAST] + 1.5 * lags.totals[WEIGHT])


class Echoes(NamedTuple):
    notes: np.ndarray
    """By pitch, its latest notes in a ring, in columns SERIAL to TIME."""
    struck: np.ndarray
    """How many notes of each pitch there have been."""
    texture: Lags
    """Every note votes."""
    outline: Lags
    """The top note of each onset votes."""

    @classmethod
    def blank(cls) -> "Echoes":
        return cls(np.zeros((128, KEPT, TIME + 1)), np.zeros(128, np.int64), Lags.blank(), Lags.blank())


@in_place
def sound(
    found: np.ndarray, echoes: Echoes, pitch: int, velocity: int, time: float, top: bool, lengths: np.ndarray
) -> None:
    """Writes a new note's echoes into `found`, which must start as zeros. The note votes and is remembered.

    `lengths` has the last length of its pitch, by velocity.
    """
    ring, struck = echoes.notes[pitch], echoes.struck[pitch]
    if struck:
        last = ring[(struck - 1) % KEPT]
        last[LENGTH] = lengths[int(last[VELOCITY])]
    count_voter(echoes.texture, 1.0)
    count_voter(echoes.outline, 1.0 * top)
    for index in range(min(struck, KEPT)):
        lag = time - ring[index, TIME]
        if SHORTEST_LAG_S < lag < LAG_STEPS * LAG_STEP_S:
            for column in range(TIME + 1):
                found[index, column] = ring[index, column]
            found[index, LAG] = lag
            vote(echoes.texture, lag, 1.0)
            if top and ring[index, WAS_TOP]:
                vote(echoes.outline, lag, 1.0)
    new = ring[struck % KEPT]
    echoes.struck[pitch] += 1
    new[SERIAL], new[VELOCITY], new[WAS_TOP], new[TIME] = echoes.struck.sum(), velocity, top, time
