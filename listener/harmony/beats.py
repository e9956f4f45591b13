"""One listener's answer to each beat."""

import itertools

import numpy as np

from listener import frames
from listener.contract import Expecter
from listener.harmony import measures
from listener.harmony.context import NO_SEQUELS, ComingBeat
from listener.harmony.hindsight import Hindsight
from listener.harmony.jordan import Forecast, Jordan, JordanNet, next_place
from listener.harmony.readings import Heard, Verdict
from listener.hearing.percepts import Attack, Pulse
from listener.settings import Settings

KEYS = [frames.Key(key % 12, "minor" if key >= 12 else "major") for key in range(24)]
MOST_BEATS_AHEAD = 6
SURPRISING_DRE = 2.0


class BeatForecasts:
    """A Jordan net as it follows one piece. Only a net that is told the key and the place can have hindsight."""

    def __init__(self, net: JordanNet, meter_bias: int | None, hindsight: bool = False) -> None:
        self._jordan = Jordan(net, meter_bias)
        self.hindsight = Hindsight(self._jordan) if hindsight and net.shape.cued else None
        self._last: Pulse | None = None
        self._next = np.zeros(12)

    def hear(self, pulse: Pulse, beats_ahead: int) -> tuple[Forecast, np.ndarray]:
        """What was expected of this beat, and what now is of those to come."""
        beat, sequels = self._move_on(pulse), NO_SEQUELS
        if self.hindsight:
            beat, sequels = self.hindsight.before(beat, pulse.time)
        forecast = self._jordan.forecast(*beat, sequels)
        beat = ComingBeat(pulse.key, pulse.position, pulse.beats_per_bar, pulse.tracked)
        if self.hindsight:
            beat, sequels = self.hindsight.after(beat, Heard.of(pulse, forecast), beats_ahead)
        ahead = self._jordan.look_ahead(pulse.heard, beat, beats_ahead, sequels)
        self._last, self._next = pulse, ahead[0]
        return forecast, ahead

    def _move_on(self, pulse: Pulse) -> ComingBeat:
        """Take in the last beat. What was expected of this one rests only on what came before it."""
        last, key = self._last, pulse.earlier_key
        if last is None:
            return ComingBeat(key, pulse.position, pulse.beats_per_bar, pulse.tracked)
        if not self._jordan.shape.cued:
            self._jordan.hear(last.heard)
        elif self._unreported(pulse.earlier, last):
            self._jordan.hear(last.heard)
            key = last.key
        else:
            self._jordan.hear(pulse.earlier)
        position, beats_per_bar = next_place(last.position, last.beats_per_bar)
        return ComingBeat(key, position, beats_per_bar, pulse.tracked)

    def _unreported(self, harmony: np.ndarray, last: Pulse) -> bool:
        """A surprise that fell between beats. The net must not hear it early, or no beat would ever show it."""
        return (
            bool(harmony.any())
            and min(measures.distances(known, harmony)[0] for known in (last.heard, self._next)) > SURPRISING_DRE
        )


class Beats(Expecter):
    """A beat's frame also looks ahead, so the net takes the beat in as it answers. It has no long-term learning."""

    topics, says = (Pulse, Attack), (frames.Beat, frames.Hindsight)

    def __init__(self, listener: str, net: JordanNet, settings: Settings, stamps: frames.Stamps) -> None:
        self._listener, self._net, self._settings, self._stamps = listener, net, settings, stamps
        ends = itertools.accumulate(net.shape.pools)
        self._pools = {str(size): slice(end - size, end) for size, end in zip(net.shape.pools, ends, strict=True)}
        self.start_piece(0.0)

    def start_piece(self, at: float) -> list[frames.Frame]:
        self._forecasts = BeatForecasts(self._net, self._settings.meter_bias, self._settings.hindsight)
        return []

    def answer(self, percept: Pulse | Attack, at: float) -> list[frames.Frame]:
        if isinstance(percept, Attack):
            return []
        forecast, ahead = self._forecasts.hear(percept, min(percept.beats_per_bar, MOST_BEATS_AHEAD))
        return [self._frame(percept, forecast, ahead, at)]

    def learn(self, percept: Pulse | Attack, at: float) -> list[frames.Frame]:
        if not (hindsight := self._forecasts.hindsight):
            return []
        if isinstance(percept, Attack):
            hindsight.notice(percept)
            return []
        return [self._second_thought(verdict, percept, at) for verdict in hindsight.verdicts()]

    def _second_thought(self, verdict: Verdict, pulse: Pulse, at: float) -> frames.Hindsight:
        return frames.Hindsight(
            seq=self._stamps.next(frames.Hindsight, self._listener),
            time=pulse.time,
            at=at,
            listener=self._listener,
            since=verdict.surprise.pulse.time,
            reading=verdict.reading,
            key=KEYS[verdict.key],
            dre=verdict.surprise.dre,
            dre_now=verdict.dre_now,
        )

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
