"""Notes that were detected in sound: they come late, and some are not there at all.

Hearing takes each as it comes, so to it the whole performance is merely delayed, and no other input has to wait.
The frames are then dated back to when things happened.
"""

from collections.abc import Iterable, Iterator

from listener import frames
from listener.hearing.keyboard import Press
from listener.hearing.percepts import Belief
from listener.surprise import trusted

PROMISED_S, PROMISED_IF_SLOW_S, SLOW_S = 0.2, 0.3, 0.24
"""A note that is later than SLOW_S comes from a slow detector, and one that is less so was only held up."""
LEAST_WAIT_S, SPARE_S = 0.01, 0.001


def patience(usual: float, late: float) -> float:
    """How long hearing may wait for more notes, so that a frame about one that came this late is still on time."""
    if not late:
        return usual
    promised = PROMISED_S if late < SLOW_S else PROMISED_IF_SLOW_S
    return min(usual, max(promised - SPARE_S - late, LEAST_WAIT_S))


def earlier(time: float, late: float) -> float:
    return max(round(time - late, 6), 0.0) if late else time


def dated_back(said: Iterable[frames.Frame], late: float) -> Iterator[frames.Frame]:
    for frame in said:
        frame.time = earlier(frame.time, late)
        if hasattr(frame, "since"):
            frame.since = earlier(frame.since, late)
        yield frame


class DetectedVoices:
    """A voice's step is rightly heard only if the notes at both of its ends were really played."""

    def __init__(self) -> None:
        self._last: dict[str, float] = {}

    def belief(self, voice: str, press: Press, picked: Belief) -> Belief:
        last, self._last[voice] = self._last.get(voice, 1.0), press.confidence
        if last == press.confidence == 1:
            return picked
        trust = picked.trust * trusted(min(press.confidence, last))
        return picked._replace(confidence=picked.confidence * press.confidence, trust=trust)
