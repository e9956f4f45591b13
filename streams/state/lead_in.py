"""What came before a piece's first note and shapes how it is heard, so that its recording can be heard again."""

import heapq
from collections import deque
from typing import NamedTuple

from listener import events
from listener.hearing.channels import Channels
from listener.hearing.midi_clock import MidiClock

LEAD_IN_EVENTS = 512

Timed = tuple[float, events.Event]


class _ClockMessage(NamedTuple):
    time: float
    clock: events.Clock
    piece: int
    state: list[events.Clock] | None
    """What would bring a new clock to where this one stood, if that can be said."""


class LeadIn:
    """A sender's clock and MPE zone outlast a piece, and may have been set up long before, so they are stated again."""

    def __init__(self) -> None:
        # Apart, so that a running clock displaces no pedal.
        self._messages: deque[_ClockMessage] = deque(maxlen=LEAD_IN_EVENTS)
        self._count_in: deque[Timed] = deque(maxlen=LEAD_IN_EVENTS)
        self._set_up: deque[Timed] = deque(maxlen=LEAD_IN_EVENTS)
        self._clocks: dict[str, MidiClock] = {}
        self._channels: dict[str, Channels] = {}
        self._piece = 0

    def start_piece(self) -> None:
        self._piece += 1
        self._count_in.clear()
        self._set_up.clear()

    def keep(self, event: events.Event, time: float) -> None:
        """Before `follow`, and only while recording is on."""
        if isinstance(event, events.Clock):
            clock = self._clocks.get(event.sender)
            self._messages.append(
                _ClockMessage(time, event, self._piece, clock.restated(event.sender) if clock else [])
            )
        elif isinstance(event, events.Beat):
            self._count_in.append((time, event))
        elif isinstance(event, events.Control | events.Lead | events.Panic | events.Leave):
            self._set_up.append((time, event))

    def follow(self, event: events.Event, time: float) -> None:
        if isinstance(event, events.Clock):
            if event.sender not in self._clocks:
                self._clocks[event.sender] = MidiClock()
            self._clocks[event.sender].hear(event, time)
        elif isinstance(event, events.Control):
            self._channels.setdefault(event.sender, Channels(mpe=False)).set_parameter(event)
        elif isinstance(event, events.Leave):
            self._clocks.pop(event.sender, None)
            self._channels.pop(event.sender, None)

    def timed(self, first_note: float) -> list[Timed]:
        heard = list(heapq.merge(self._clock_messages(), self._count_in, self._set_up, key=lambda timed: timed[0]))
        first = heard[0][0] if heard else first_note
        zones = [(first, control) for sender, channels in self._channels.items() for control in channels.zones(sender)]
        return [*zones, *heard]

    def _clock_messages(self) -> list[Timed]:
        """Ticks from the piece before give only the tempo: their clock is not started until this one."""
        found: list[Timed] = []
        restated: set[str] = set()
        for time, clock, piece, state in self._messages:
            if piece == self._piece and state is not None and clock.sender not in restated:
                restated.add(clock.sender)
                found += [(time, message) for message in state]
            if piece == self._piece or clock.signal == "tick":
                found.append((time, clock))
        return found
