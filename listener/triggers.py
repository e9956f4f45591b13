"""Moments worth a cue: a signal crosses a threshold, or is among its highest at a chosen rate."""

import math
from collections.abc import Iterable, Iterator, Sequence

from listener import frames
from listener.errors import InputError, nearest
from listener.melody.calibration import Calibration
from listener.settings import Trigger
from listener.signals import SIGNALS, reading

RANKED_VALUES, LEAST_VALUES, LEAST_RANK = 1000, 8, 0.6
LONGEST_WAIT_S = 5.0


class _Threshold:
    def __init__(self, trigger: Trigger, threshold: float) -> None:
        self._threshold, self._rearm = threshold, threshold - trigger.hysteresis
        self._armed, self.cooldown = True, trigger.cooldown or 0.0

    def fires(self, value: float, time: float, cooled: bool) -> bool:
        self._armed |= value < self._rearm
        if not (self._armed and value >= self._threshold):
            return False
        self._armed = False
        return cooled


class _Rate:
    """Fires on the top share of recent values. That share suits the player's pace, and grows while a cue is overdue."""

    def __init__(self, trigger: Trigger, per_minute: float) -> None:
        self._interval = 60 / per_minute
        self.cooldown = self._interval / 4 if trigger.cooldown is None else trigger.cooldown
        self._ranks, self._count = Calibration([], RANKED_VALUES), 0
        self._time, self._usual_wait, self._played = -math.inf, 0.0, self._interval / 2

    def fires(self, value: float, time: float, cooled: bool) -> bool:
        wait, self._time = min(time - self._time, LONGEST_WAIT_S) if self._count else 0.0, time
        self._count += 1
        self._usual_wait += max(1 / self._count, 0.02) * (wait - self._usual_wait)
        self._played += wait
        share = 1.5 * (self._usual_wait / self._interval) * (self._played / self._interval) ** 2
        fired = cooled and self._count > LEAST_VALUES and self._ranks.rank(value) >= max(1 - share, LEAST_RANK)
        self._ranks.add(value)
        if fired:
            self._played = 0.0
        return fired


class _Watch:
    def __init__(self, trigger: Trigger, listeners: Sequence[str]) -> None:
        self.trigger, self.listener = trigger, chosen_listener(trigger.listener, listeners)
        self._rule = (
            _Rate(trigger, trigger.per_minute) if trigger.per_minute else _Threshold(trigger, trigger.threshold or 0.0)
        )
        # `surprise` is itself a rank, with too few steps at the top to pick one note in a thousand.
        self._judged = "ic" if trigger.per_minute and trigger.signal == "surprise" else trigger.signal
        self._fired_at = -math.inf

    def fires(self, frame: frames.Frame) -> bool:
        value = reading(self._judged, frame, self.listener)
        if value is None or not self._rule.fires(value, frame.at, frame.at - self._fired_at >= self._rule.cooldown):
            return False
        self._fired_at = frame.at
        return True


def chosen_listener(name: str | None, listeners: Sequence[str]) -> str:
    if name is not None and name not in listeners:
        raise InputError(f"no listener is called {name!r}{nearest(name, listeners)}")
    return name or listeners[0]


class Triggers:
    def __init__(self, triggers: Sequence[Trigger], listeners: Sequence[str], stamps: frames.Stamps) -> None:
        self._watches, self._stamps = [_Watch(trigger, listeners) for trigger in triggers], stamps

    def among(self, said: Iterable[frames.Frame]) -> Iterator[frames.Frame]:
        """The frames, each followed by any trigger that it fires."""
        for frame in said:
            yield frame
            for watch in self._watches:
                if watch.fires(frame):
                    yield frames.Trigger(
                        seq=self._stamps.next(frames.Trigger, watch.listener),
                        time=frame.time,
                        at=frame.at,
                        listener=watch.listener,
                        name=watch.trigger.name,
                        value=SIGNALS[watch.trigger.signal].read(frame),
                    )
