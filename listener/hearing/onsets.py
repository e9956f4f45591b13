"""The first stage of hearing: key presses gathered into onsets, each with its cues. It needs no network."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from listener import events
from listener.hearing.detected import patience
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.lead import MelodyLead
from listener.hearing.onset_cues import Cues, OnsetCues
from listener.hearing.percepts import Sound
from listener.settings import Settings

CHORD_WINDOW_S = 0.04
MAX_CHORD_NOTES = 128


class Onset(NamedTuple):
    """The notes that were struck within one chord window."""

    time: float
    pitched: list[Press]
    """One for each pitch, from the top down. Empty if only drums were struck."""
    drums: list[Press]
    cues: Cues


class Onsets:
    """The ear builds on this stage, and training records the hearing networks' cues from it."""

    def __init__(self, settings: Settings) -> None:
        self.keyboard, self.lead = Keyboard(settings), MelodyLead(settings.melody_channel)
        self.start_piece()

    def start_piece(self) -> None:
        self.keyboard.start_piece()
        self.lead.forget_part()
        self._cues = OnsetCues(self.keyboard)
        self.gathered: list[Press] = []
        """The presses of the onset that is still open."""
        self.closes = math.inf

    def hear(self, event: events.Event, time: float) -> Iterator[Sound | Onset]:
        keyboard = self.keyboard
        match event:
            case events.Note() if event.velocity:
                yield from self.strike(keyboard.press_of(event, time))
            case events.Chord():
                if any(press.given for press in self.gathered):
                    yield self.close()
                yield from keyboard.stop_given(time)
                for press in keyboard.presses_of(event, time):
                    yield from self.strike(press)
            case events.Lead():
                self.lead.hear(event)
            case events.Panic():
                yield from keyboard.hear(event, time)
                self.lead.forget_part()
            case events.Reset():
                if self.gathered:
                    yield self.close()
                yield from keyboard.hear(event, time)
                self.start_piece()
            case _:
                yield from keyboard.hear(event, time)

    def deadline(self) -> float:
        return min(self.closes, self.keyboard.expiry)

    def wake(self, time: float) -> Iterator[Sound | Onset]:
        """Take one step that is due."""
        if self.closes <= time:
            yield self.close()
        else:
            yield from self.keyboard.expire(time)

    def strike(self, press: Press) -> Iterator[Sound]:
        yield from self.keyboard.press(press)
        self.closes = min(self.closes, press.time + patience(CHORD_WINDOW_S, press.late))
        if len(self.gathered) < MAX_CHORD_NOTES:
            self.gathered.append(press)

    def close(self) -> Onset:
        """End the open onset, even before its window has passed."""
        presses, self.gathered, self.closes = self.gathered, [], math.inf
        time = presses[0].time
        presses.sort(key=self._precedence)
        drums = [press for press in presses if press.drum]
        unisons = itertools.groupby((press for press in presses if not press.drum), key=lambda press: press.pitch)
        pitched = [next(unison) for _, unison in unisons]
        return Onset(time, pitched, drums, self._cues.observe(pitched, drums, time))

    def _precedence(self, press: Press) -> tuple[int, bool, bool, bool, int]:
        """From the top down. In a unison, the note that is likeliest to be melody comes first."""
        elsewhere = (press.instrument, press.part) != self.lead.found
        return -press.pitch, press.given, not self.lead.allows(press), elsewhere, -press.velocity
