"""One listener's answer to each beat."""

import itertools

import numpy as np

from listener import frames
from listener.contract import Expecter
from listener.harmony import measures
from listener.harmony.jordan import Forecast, Jordan, JordanNet, next_place
from listener.hearing.percepts import Pulse

KEYS = [frames.Key(key % 12, "minor" if key >= 12 else "major") for key in range(24)]
MOST_BEATS_AHEAD = 6
SURPRISING_DRE = 2.0


class BeatForecasts:
    """A Jordan net as it follows one piece."""

    def __init__(self, net: JordanNet, meter_bias: int | None) -> None:
        self._jordan, self._cued = Jordan(net, meter_bias), net.shape.cued
        self._last: Pulse | None = None
        self._next = np.zeros(12)

    def hear(self, pulse: Pulse, beats_ahead: int) -> tuple[Forecast, np.ndarray]:
        """What was expected of this beat, and what now is of those to come."""
        forecast = self._forecast(pulse)
        ahead = self._jordan.look_ahead(
            pulse.heard, pulse.key, pulse.position, pulse.beats_per_bar, pulse.tracked, beats_ahead
        )
        self._last, self._next = pulse, ahead[0]
        return forecast, ahead

    def _forecast(self, pulse: Pulse) -> Forecast:
        """What was expected of a beat rests only on what came before it."""
        last, key = self._last, pulse.earlier_key
        if last is None:
            return self._jordan.forecast(key, pulse.position, pulse.beats_per_bar, pulse.tracked)
        if not self._cued:
            self._jordan.hear(last.heard)
        elif self._unreported(pulse.earlier, last):
            self._jordan.hear(last.heard)
            key = last.key
        else:
            self._jordan.hear(pulse.earlier)
        position, beats_per_bar = next_place(last.position, last.beats_per_bar)
        return self._jordan.forecast(key, position, beats_per_bar, pulse.tracked)

    def _unreported(self, harmony: np.ndarray, last: Pulse) -> bool:
        """A surprise that fell between beats. The net must not hear it early, or no beat would ever show it."""
        return (
            bool(harmony.any())
            and min(measures.distances(known, harmony)[0] for known in (last.heard, self._next)) > SURPRISING_DRE
        )


class Beats(Expecter):
    """A beat's frame also looks ahead, so the net takes the beat in as it answers. It has no long-term learning."""

    topics = (Pulse,)

    def __init__(self, listener: str, net: JordanNet, meter_bias: int | None, stamps: frames.Stamps) -> None:
        self._listener, self._net, self._meter_bias, self._stamps = listener, net, meter_bias, stamps
        ends = itertools.accumulate(net.shape.pools)
        self._pools = {str(size): slice(end - size, end) for size, end in zip(net.shape.pools, ends, strict=True)}
        self.start_piece(0.0)

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._forecasts = BeatForecasts(self._net, self._meter_bias)
        return []

    def answer(self, pulse: Pulse, at: float) -> list[frames.Frame]:
        forecast, ahead = self._forecasts.hear(pulse, min(pulse.beats_per_bar, MOST_BEATS_AHEAD))
        return [self._frame(pulse, forecast, ahead, at)]

    def _frame(self, pulse: Pulse, forecast: Forecast, ahead: np.ndarray, at: float) -> frames.Beat:
        expected, meter = forecast.harmony.round(4), forecast.meter.round(4).tolist()
        dre, cross_entropy, cosine = measures.distances(expected, pulse.heard)
        strength, specificity = measures.describe(expected)
        rounded = ahead.round(4).tolist()
        return frames.Beat(
            seq=self._stamps.next(frames.Beat, self._listener),
            time=pulse.time,
            at=at,
            listener=self._listener,
            position=pulse.position,
            meter={name: meter[units] for name, units in self._pools.items()},
            tempo=round(pulse.tempo, 2),
            key=KEYS[pulse.key],
            expected=expected.tolist(),
            heard=pulse.heard.tolist(),
            next=rounded[0],
            dre=dre,
            strength=strength,
            specificity=specificity,
            state=measures.state(strength, specificity),
            cross_entropy=cross_entropy,
            cosine=cosine,
            disagreement=forecast.disagreement,
            ahead=rounded,
        )
