"""One listener's answer to each beat."""

import itertools

import numpy as np

from listener import frames
from listener.harmony import measures
from listener.harmony.jordan import Jordan, JordanNet, next_place
from listener.hearing.percepts import Pulse

KEYS = [frames.Key(key % 12, "minor" if key >= 12 else "major") for key in range(24)]
MOST_BEATS_AHEAD = 6
SURPRISING_DRE = 2.0


class Beats:
    def __init__(self, listener: str, net: JordanNet, meter_bias: int | None, stamps: frames.Stamps) -> None:
        self._listener, self._net, self._meter_bias, self._stamps = listener, net, meter_bias, stamps
        ends = itertools.accumulate(net.shape.pools)
        self._pools = {str(size): slice(end - size, end) for size, end in zip(net.shape.pools, ends, strict=True)}
        self.start_piece()

    def start_piece(self) -> None:
        self._jordan = Jordan(self._net, self._meter_bias)
        self._last: Pulse | None = None
        self._next = np.zeros(12)

    def _unreported(self, harmony: np.ndarray, last: Pulse) -> bool:
        """A surprise that fell between beats. The net must not hear it early, or no beat would ever show it."""
        return (
            bool(harmony.any())
            and min(measures.distances(known, harmony)[0] for known in (last.heard, self._next)) > SURPRISING_DRE
        )

    def answer(self, pulse: Pulse, at: float) -> frames.Beat:
        """What was expected of a beat rests only on what came before it."""
        key, last, self._last = pulse.key, self._last, pulse
        hindsight = last is None or (self._net.shape.cued and not self._unreported(pulse.earlier, last))
        if last:
            self._jordan.hear(pulse.earlier if hindsight else last.heard)
        place = next_place(last.position, last.beats_per_bar) if last else (pulse.position, pulse.beats_per_bar)
        forecast = self._jordan.forecast(
            last.key if last and self._net.shape.cued and not hindsight else pulse.earlier_key, *place, pulse.tracked
        )
        ahead = self._jordan.look_ahead(
            pulse.heard,
            key,
            pulse.position,
            pulse.beats_per_bar,
            pulse.tracked,
            min(pulse.beats_per_bar, MOST_BEATS_AHEAD),
        )
        self._next = ahead[0]
        expected, meter = forecast.harmony.round(4), forecast.meter.round(4).tolist()
        dre, cross_entropy, cosine = measures.distances(expected, pulse.heard)
        strength, specificity = measures.describe(expected)
        rounded = np.array(ahead).round(4).tolist()
        return frames.Beat(
            seq=self._stamps.next(frames.Beat, self._listener),
            time=pulse.time,
            at=at,
            listener=self._listener,
            position=pulse.position,
            meter={name: meter[units] for name, units in self._pools.items()},
            tempo=round(pulse.tempo, 2),
            key=KEYS[key],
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
