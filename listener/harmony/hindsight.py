"""Berger and Gang's wish: a net that re-evaluates its context after a surprise, and goes on with the better reading."""

from collections import deque
from typing import NamedTuple

import numpy as np

from listener.harmony import parallels, readings
from listener.harmony.context import ComingBeat
from listener.harmony.jordan import Jordan, Rereading, next_place
from listener.harmony.readings import Heard, Verdict
from listener.hearing.ear import BEAT_DECIDED_AFTER_S, EARLY_S
from listener.hearing.percepts import Attack, Pulse

UNEXPECTED_DRE, STARTLING_DRE = 1.5, 3.0
"""About one beat in three is unexpected, and starts a search for parallels. One in twelve also gets a verdict."""
BARS_AWAITED, MOST_BEATS_AWAITED = 2, 12
STOPPED_BEATS = 2
"""After so many silent beats there may be no more, so the verdict does not wait."""
ONSETS_A_BEAT = 64


class _Struck(NamedTuple):
    time: float
    notes: int
    top: int


def _beats_awaited(surprise: Heard) -> int:
    return min(BARS_AWAITED * surprise.pulse.beats_per_bar, MOST_BEATS_AWAITED)


def _in_time(surprise: Heard, beat: float) -> bool:
    """Whether a verdict on the beat at this time would come within the bars awaited, at the surprise's tempo."""
    return beat + BEAT_DECIDED_AFTER_S <= surprise.pulse.time + _beats_awaited(surprise) * 60 / surprise.pulse.tempo


class Hindsight:
    """For one piece. For each beat call `before` and `after`, and then `verdicts`."""

    def __init__(self, jordan: Jordan) -> None:
        self._jordan, self._past, self._count = jordan, parallels.no_past(jordan.shape.recall_decays), 0
        self._struck: deque[_Struck] = deque(maxlen=ONSETS_A_BEAT)
        self._recent: deque[Heard] = deque(maxlen=MOST_BEATS_AWAITED)
        self._awaited: list[Heard] = []
        self._keys: dict[int, int] = {}
        """The key that hearing gives, if it is being read as another."""
        self._place: tuple[int, int] | None = None
        """That of the latest beat, if it was not read as hearing counted it."""

    def notice(self, attack: Attack) -> None:
        if pitches := list(attack.pitches):
            self._struck.append(_Struck(attack.time, parallels.bits_of(pitches), 1 << pitches[0] % 12))

    def before(self, beat: ComingBeat, time: float) -> tuple[ComingBeat, np.ndarray]:
        """How to read the beat that falls at this time, and what the parallels say of it."""
        if self._recent:
            self._close_beat(self._recent[-1], time - EARLY_S)
        self._place = self._place and next_place(*self._place)
        beat = self._as_read(beat)
        if self._recent and self._recent[-1].dre > UNEXPECTED_DRE:
            parallels.seek(self._past, self._count, beat.position)
        return beat, parallels.sequels(self._past, beat.position, -1, 1)

    def _close_beat(self, last: Heard, end: float) -> None:
        notes = top = latest = 0
        while self._struck and self._struck[0].time < end:
            _, latest, highest = self._struck.popleft()
            notes, top = notes | latest, top | highest
        last.struck, position = notes, self._place[0] if self._place else last.pulse.position
        parallels.remember(self._past, self._count, np.array([last.harmony, notes, top, latest]), position)
        self._count += 1

    def _as_read(self, beat: ComingBeat) -> ComingBeat:
        return ComingBeat(self._keys.get(beat.key, beat.key), *(self._place or beat[1:3]), beat.tracked)

    def after(self, beat: ComingBeat, heard: Heard, beats_ahead: int) -> tuple[ComingBeat, np.ndarray]:
        """How the beat that was just heard is read, and what the parallels say of those ahead."""
        if self._recent:
            self._yield_to_hearing(self._recent[-1].pulse, heard.pulse)
        self._recent.append(heard)
        self._awaited = [surprise for surprise in self._awaited if _in_time(surprise, heard.pulse.time)]
        if heard.harmony and all(heard.dre > dre for dre in (STARTLING_DRE, *(each.dre for each in self._awaited))):
            self._awaited.append(heard)
        beat = self._as_read(beat)
        return beat, parallels.sequels(self._past, beat.position, heard.harmony, beats_ahead)

    def _yield_to_hearing(self, last: Pulse, pulse: Pulse) -> None:
        """When hearing changes its own mind about the key or the count, it is followed again."""
        if pulse.key != last.key:
            self._keys = {}
        if (pulse.position, pulse.beats_per_bar) != next_place(last.position, last.beats_per_bar):
            self._place = None

    def verdicts(self) -> list[Verdict]:
        """On each surprise whose two bars are up. The net goes on with the reading that won."""
        found = []
        while self._awaited and (since := self._due(self._awaited[0])):
            self._awaited.pop(0)
            likeness = parallels.likeness_by_position(self._past, since[0].situation.beat.beats_per_bar)
            verdict, rereading = readings.judge(self._jordan, since, likeness)
            self._go_on_with(verdict, rereading, since[-1].pulse)
            found.append(verdict)
        return found

    def _go_on_with(self, verdict: Verdict, rereading: Rereading, latest: Pulse) -> None:
        if verdict.reading == "modulation":
            self._keys = {latest.key: verdict.key}
        if verdict.reading == "new meter":
            self._place = rereading.place
            self._jordan.count_from(rereading)
        elif rereading.place == (latest.position, latest.beats_per_bar):
            self._place = None

    def _due(self, surprise: Heard) -> list[Heard]:
        """The beats from the surprise on, once there are enough."""
        since = list(self._recent)[self._recent.index(surprise) :]
        stopped = not any(heard.harmony for heard in since[-STOPPED_BEATS:])
        latest = since[-1].pulse
        last_chance = not _in_time(surprise, latest.time + 60 / latest.tempo)
        return since if stopped or last_chance or len(since) >= _beats_awaited(surprise) else []
