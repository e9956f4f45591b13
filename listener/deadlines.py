"""Time is an argument: whatever hears says when it next needs waking, and its caller obliges."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from listener.events import Event

Heard = TypeVar("Heard", covariant=True)


class Stage(Protocol[Heard]):
    """A stage of hearing."""

    def hear(self, event: Event, time: float) -> Iterator[Heard]: ...

    def deadline(self) -> float: ...

    def wake(self, time: float) -> Iterator[Heard]: ...


def falling_due(deadline: Callable[[], float], time: float) -> Iterator[float]:
    """Each deadline up to this time. Take its step before asking for the next.

    A step is decided at its own deadline, however late the caller is, so live and offline frames agree.
    """
    while (due := deadline()) <= time and due < math.inf:
        yield due


def perform(stage: Stage[Heard], timed: Iterable[tuple[float, Event]]) -> Iterator[Heard]:
    """All that a stage hears in a whole performance, until nothing more is due."""

    def overdue(time: float) -> Iterator[Heard]:
        for due in falling_due(stage.deadline, time):
            yield from stage.wake(due)

    for time, event in timed:
        yield from overdue(time)
        yield from stage.hear(event, float(time))
    yield from overdue(math.inf)
