"""The one contract of everything that expects. A new kind of model keeps it, and takes a line in `mind.py`."""

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, Protocol

import numpy as np

from listener.frames import Base, Expect, Frame
from listener.hearing.percepts import Percept, VoiceNote


def topic_of(percept: Percept) -> Hashable:
    """A note's topic is the name of its voice, and any other percept's is its class."""
    return percept.voice if type(percept) is VoiceNote else type(percept)  # type: ignore[return-value]


class Expecter(Protocol):
    """Every listener's `answer` to a percept is sent before any of them is asked to `learn` it.

    A subclass may leave out the steps in which it has nothing to do.
    """

    topics: tuple[Hashable, ...]
    """Which percepts it is given; see `topic_of`."""
    says: ClassVar[tuple[type[Base], ...]]
    """The kinds of frame that it makes."""

    def start_piece(self, at: float) -> Iterable[Frame]:
        """Forget the last piece, but for long-term learning. Returns what is expected before anything is heard."""

    def answer(self, percept: Any, at: float) -> Iterable[Frame]:
        """Set the percept against what was expected before it came."""

    def learn(self, percept: Any, at: float) -> Iterable[Frame]:
        """Do whatever the answer need not wait for. Returns what is expected next."""
        return ()

    def study(self, learnt: np.ndarray) -> None:
        """Before the music starts, take earlier lessons into long-term memory."""
        return

    def set_learning(self, on: bool) -> None:
        """Whether long-term memory takes in what is heard from now on."""
        return

    def standing(self) -> Iterable[Expect]:
        """The expectations in force, for a subscriber who joins late."""
        return ()
