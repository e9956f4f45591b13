"""What is worth a cue: a signal crosses a threshold, or is among the piece's highest at no more than a chosen rate.

A trigger starts afresh with each piece, so a rehearsal, the show and `analyze` give the same cues.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from listener import frames
from listener.errors import InputError, nearest
from listener.settings import Trigger
from listener.signals import SIGNALS, reading
from listener.surprise import rarity

FAR_RARER = 2.0
"""In halvings: a surprise four times as rare as another is far larger."""
LOWEST_FLOOR, FLOOR_SHARE = 0.9, 0.01
"""For each cue a minute, a rate's floor lets through this share of ordinary music: enough for 100 onsets a minute."""
RIVAL_WINDOWS, MOST_RIVALS = 3, 2000


class _Crossing:
    """Passes a value that reaches the threshold, and then none until the signal has fallen again."""

    def __init__(self, threshold: float, hysteresis: float) -> None:
        self.floor, self._rearm, self._armed = threshold, threshold - hysteresis, True

    def passes(self, value: float) -> bool:
        self._armed |= value < self._rearm
        crossed = self._armed and value >= self.floor
        self._armed &= not crossed
        return crossed


class _Ceiling:
    """No window holds more cues than the rate allows, and they go to the highest values."""

    def __init__(self, per_minute: float) -> None:
        self._room = math.ceil(per_minute)
        self._window_s = 60 * self._room / per_minute
        self._cues: deque[float] = deque(maxlen=self._room)
        self._rivals: deque[tuple[float, float]] = deque(maxlen=MOST_RIVALS)

    def allows(self, value: float, time: float, large: bool) -> bool:
        """The last of several places in a window is kept for a `large` value."""
        rivals = self._rivals
        while rivals and rivals[0][0] < time - RIVAL_WINDOWS * self._window_s:
            rivals.popleft()
        windows = max((time - rivals[0][0]) / self._window_s, 1) if rivals else 1
        stands_out = sum(rival > value for _, rival in rivals) < self._room * windows
        rivals.append((time, value))
        free = self._room - sum(time - cue < self._window_s for cue in self._cues)
        return stands_out and free > (0 if large or self._room == 1 else 1)

    def spend(self, time: float) -> None:
        self._cues.append(time)


class _Watch:
    def __init__(self, trigger: Trigger, listeners: Sequence[str]) -> None:
        self.trigger, self.listener = trigger, chosen_listener(trigger.listener, listeners)
        self.signal = trigger.followed
        self._felt, self._pulses = SIGNALS[self.signal].felt, SIGNALS[self.signal].course == "pulse"
        usual_cooldown = 15 / trigger.per_minute if trigger.per_minute else 0.0
        self._cooldown = usual_cooldown if trigger.cooldown is None else trigger.cooldown
        self.start_piece()

    def start_piece(self) -> None:
        trigger = self.trigger
        self._crossing = _Crossing(self._floor(), trigger.hysteresis)
        self._ceiling = _Ceiling(trigger.per_minute) if trigger.per_minute else None
        self._fired_at, self._fired_on = -math.inf, 0.0
        self._silence_cued = False

    def _floor(self) -> float:
        if self.trigger.threshold is not None:
            return self.trigger.threshold
        if self._felt:
            return max(1 - FLOOR_SHARE * (self.trigger.per_minute or 0), LOWEST_FLOOR)
        return sum(SIGNALS[self.signal].range) / 2

    def _far_above(self, value: float, other: float) -> bool:
        return self._felt and rarity(value) >= rarity(other) + FAR_RARER

    def fires(self, frame: frames.Frame, value: float) -> bool:
        """A silence may have two moments, but it has one cue."""
        silent = type(frame) is frames.Moment and frame.cause == "silence"
        if silent and self._silence_cued:
            return False
        fired = self._is_due(value, frame.at)
        self._silence_cued = fired and silent
        return fired

    def _is_due(self, value: float, time: float) -> bool:
        floor, crossed = self._crossing.floor, self._crossing.passes(value) or self._pulses
        if value < floor:
            return False
        # A rate compares values with each other, so only a threshold that the user gave must be crossed anew.
        fresh = (crossed or self.trigger.threshold is None) and time - self._fired_at >= self._cooldown
        due = fresh or self._far_above(value, self._fired_on)
        if self._ceiling:
            due &= self._ceiling.allows(value, time, not self._felt or self._far_above(value, floor))
        if due:
            self._fired_at, self._fired_on = time, value
            if self._ceiling:
                self._ceiling.spend(time)
        return due


def chosen_listener(name: str | None, listeners: Sequence[str]) -> str:
    if name is not None and name not in listeners:
        raise InputError(f"no listener is called {name!r}{nearest(name, listeners)}")
    return name or listeners[0]


class Triggers:
    def __init__(self, triggers: Sequence[Trigger], listeners: Sequence[str], stamps: frames.Stamps) -> None:
        self._listeners, self._stamps = listeners, stamps
        self._watches: list[_Watch] = []
        self.change(triggers)

    def __len__(self) -> int:
        return len(self._watches)

    def change(self, triggers: Sequence[Trigger]) -> None:
        """One that stays the same keeps its cooldown and its count of cues."""
        kept = {watch.trigger: watch for watch in self._watches}
        self._watches = [kept.pop(each) if each in kept else _Watch(each, self._listeners) for each in triggers]

    def among(self, said: Iterable[frames.Frame]) -> Iterator[frames.Frame]:
        """The frames, each followed by any trigger that it fires."""
        for frame in said:
            yield frame
            for watch in self._watches:
                if type(frame) is frames.Reset:
                    watch.start_piece()
                value = reading(watch.signal, frame, watch.listener)
                if value is not None and watch.fires(frame, value):
                    yield self._cue(watch, frame, value)

    def _cue(self, watch: _Watch, frame: frames.Frame, value: float) -> frames.Trigger:
        seq = self._stamps.next(frames.Trigger, watch.listener)
        name = watch.trigger.name
        return frames.Trigger(seq=seq, time=frame.time, at=frame.at, listener=watch.listener, name=name, value=value)
