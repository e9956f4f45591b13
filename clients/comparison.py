"""Two performances of one piece, such as a concert and its rehearsal, matched note for note."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from clients import words
from clients.performance_plot import FULL_RARITY, heights, of_kind, scale_surprise, scale_time
from clients.plots import COLOURS, figure
from listener import frames

CHORD_WINDOW_S = 0.04
SHORTEST_RUN = 3
"""Fewer onsets in a row agree by chance."""
LEAST_SHARE = 0.5
SAME_PLACE_S = 0.08
PACE_ONSETS = 8


def _onsets(said: Sequence[frames.Frame]) -> tuple[list[float], list[int]]:
    """The time and the highest pitch of each."""
    times: list[float] = []
    tops: list[int] = []
    for sound in of_kind(said, frames.Sound):
        if not sound.velocity or sound.drum:
            continue
        if times and sound.time - times[-1] < CHORD_WINDOW_S:
            tops[-1] = max(tops[-1], sound.pitch)
        else:
            times.append(sound.time)
            tops.append(sound.pitch)
    return times, tops


def common_subsequence(first: Sequence[int], second: Sequence[int]) -> list[tuple[int, int]]:
    """The places of a longest one. A row of the usual table is one integer, with a 0 bit wherever the row rises.

    >>> common_subsequence([60, 62, 64, 65], [60, 64, 63, 65])
    [(0, 0), (2, 1), (3, 3)]
    """
    places: dict[int, int] = {}
    for index, value in enumerate(second):
        places[value] = places.get(value, 0) | 1 << index
    rows = [ones := (1 << len(second)) - 1]
    for value in first:
        matches = rows[-1] & places.get(value, 0)
        rows.append((rows[-1] + matches | rows[-1] - matches) & ones)
    pairs, here, there = [], len(first), len(second)
    while here and there:
        if rows[here] >> (there - 1) & 1:
            there -= 1
        elif first[here - 1] == second[there - 1]:
            here, there = here - 1, there - 1
            pairs.append((here, there))
        else:
            here -= 1
    return pairs[::-1]


class Alignment(NamedTuple):
    here: np.ndarray
    there: np.ndarray
    """The times, in each performance, of the onsets that they share."""
    share: float
    """Of the shorter one's onsets."""

    @property
    def holds(self) -> bool:
        return self.share >= LEAST_SHARE

    def to_here(self, time: float) -> float:
        return _carried(time, self.there, self.here) if self.holds else time

    def to_there(self, time: float) -> float:
        return _carried(time, self.here, self.there) if self.holds else time


def _carried(time: float, source: np.ndarray, target: np.ndarray) -> float:
    """Beyond the shared onsets, both clocks run alike."""
    return time + float(np.interp(time, source, target - source))


def align(said: Sequence[frames.Frame], other: Sequence[frames.Frame]) -> Alignment:
    (times, tops), (other_times, other_tops) = _onsets(said), _onsets(other)
    pairs = np.array(common_subsequence(tops, other_tops), int).reshape(-1, 2)
    runs = np.split(pairs, 1 + np.flatnonzero((np.diff(pairs, axis=0) != 1).any(axis=1)))
    here, there = np.concatenate([pairs[:0], *(run for run in runs if len(run) >= SHORTEST_RUN)]).T
    share = len(here) / max(min(len(tops), len(other_tops)), 1)
    return Alignment(np.array(times)[here], np.array(other_times)[there], share)


def _moment_at(moments: list[frames.Moment], time: float, like: frames.Moment) -> frames.Moment | None:
    """A silence is noticed a while after its onset, so it is sought up to the next."""
    first = bisect.bisect_left(moments, time - SAME_PLACE_S, key=lambda moment: moment.time)
    if like.cause == "silence":
        silences = [moment for moment in moments[max(first - 2, 0) : first + 2] if moment.cause == "silence"]
        return max(silences, key=lambda moment: moment.surprise, default=None)
    near = [moment for moment in moments[first : first + 4] if moment.time <= time + SAME_PLACE_S]
    return min(near, key=lambda moment: abs(moment.time - time), default=None)


def paired(
    moments: list[frames.Moment], others: list[frames.Moment], alignment: Alignment
) -> list[tuple[frames.Moment | None, frames.Moment | None]]:
    """The notable moments of either, best first, each with what the other had at that place."""
    pairs: list[tuple[frames.Moment | None, frames.Moment | None]] = []
    pairs += [(each, _moment_at(others, alignment.to_there(each.time), each)) for each in words.notable(moments)]
    listed = {id(other) for _, other in pairs}
    unlisted = [each for each in words.notable(others) if id(each) not in listed]
    pairs += [(_moment_at(moments, alignment.to_here(each.time), each), each) for each in unlisted]
    return sorted(pairs, key=lambda pair: -max(each.surprise for each in pair if each))


def side_by_side(
    names: Sequence[str], moments: list[frames.Moment], others: list[frames.Moment], alignment: Alignment
) -> Figure:
    """The other's surprise hangs beneath the first's, on the first's clock."""
    with_pace = alignment.holds and len(alignment.here) > PACE_ONSETS
    drawing = figure(9, 4.2 if with_pace else 3.2)
    panels = drawing.subplots(1 + with_pace, sharex=True, squeeze=False, height_ratios=[3, 1][: 1 + with_pace])[:, 0]
    times, carried = [each.time for each in moments], [alignment.to_here(each.time) for each in others]
    panels[0].vlines(times, 0, heights(moments), color=COLOURS[0], linewidth=0.9, label=f"{names[0]}, above")
    panels[0].vlines(carried, 0, -heights(others), color=COLOURS[1], linewidth=0.9, label=f"{names[1]}, below")
    scale_surprise(panels[0], signs=(1, -1))
    panels[0].set_ylim(-FULL_RARITY, FULL_RARITY)
    if with_pace:
        here, there = (clock[PACE_ONSETS:] - clock[:-PACE_ONSETS] for clock in (alignment.here, alignment.there))
        panels[1].plot(alignment.here[PACE_ONSETS:] - here / 2, 100 * there / here, color=COLOURS[0], linewidth=0.9)
        panels[1].axhline(100, color=COLOURS[1], linewidth=0.9)
        panels[1].set_ylabel("Tempo, %")
    scale_time(panels[-1], 0, max([*times, *carried, *alignment.here, 1]))
    drawing.legend(loc="outside lower center", ncols=2)
    return drawing
