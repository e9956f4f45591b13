"""Which keys are down and which notes sound, through pedals, MPE zones, lost releases and senders with none."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from listener.events import DEFAULT_VELOCITY, Chord, Control, Event, Leave, Note, Panic, Place, Reset
from listener.hearing.channels import Channels
from listener.hearing.percepts import Sound
from listener.settings import Settings

UNRELEASED_NOTE_S = 3.0
LONGEST_NOTE_S = 30.0
MAX_SOUNDING = MAX_SENDERS = 256
GIVEN_PART = -1
USUAL_DRUM_CHANNEL = 10
SUSTAIN, SOSTENUTO = 64, 66
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123
DOWN, SOUNDING, LIFTED_AT = range(3)


@dataclass(slots=True, eq=False)
class Press:
    pitch: int
    velocity: int
    time: float
    channel: int
    instrument: int
    """The channel, or the master channel of its MPE zone."""
    part: int
    drum: bool
    promised: bool
    """Whether a release is to be expected."""
    place: Place | None = None
    sender: str = ""
    late: float = 0.0
    confidence: float = 1.0
    cents: float | None = None
    fingers: int = 1
    """Two parts may hold one key. It is up when both have let go."""
    latched: bool = False

    @property
    def given(self) -> bool:
        """Whether it is part of a stated chord, not a played note."""
        return self.part == GIVEN_PART

    @property
    def expiry(self) -> float:
        return self.time + (LONGEST_NOTE_S if self.promised else UNRELEASED_NOTE_S)


class Keyboard:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._senders: dict[str, Channels] = {}
        self.sounding: dict[tuple[str, int, int, int], Press] = {}
        self.pitches = np.zeros((3, 128))
        """For each pitch: keys down, notes sounding and when a key last came up, without drums or unpromised notes."""
        # Views, which are far quicker than numpy for single values.
        views: list[Any] = [row.data for row in self.pitches]
        self._down, self._sounding, self._lifted_at = views
        self.expiry = math.inf
        self.down = self.ringing = 0
        self.last_touch = self.last_sound = 0.0

    def start_piece(self) -> None:
        for channels in self._senders.values():
            channels.sends_releases = False

    def _channels_of(self, sender: str) -> Channels:
        if sender not in self._senders:
            if len(self._senders) >= MAX_SENDERS:
                del self._senders[next(iter(self._senders))]
            self._senders[sender] = Channels(self._settings.mpe)
        return self._senders[sender]

    def _played_by(self, sender: str) -> list[Press]:
        return [press for press in self.sounding.values() if press.sender == sender and not press.given]

    def hear(self, event: Event, time: float) -> Iterator[Sound]:
        """The sounds that any event starts or stops."""
        match event:
            case Note():
                yield from self.press(self.press_of(event, time)) if event.velocity else self.release(event, time)
            case Chord():
                yield from self.stop_given(time)
                yield from (sound for press in self.presses_of(event, time) for sound in self.press(press))
            case Control():
                yield from self._control(event, time)
            case Panic() | Reset():
                yield from self.stop_all(time)
            case Leave():
                self._senders.pop(event.sender, None)
                yield from self._stop(self._played_by(event.sender), time)

    def presses_of(self, chord: Chord, time: float) -> list[Press]:
        return [Press(pitch, DEFAULT_VELOCITY, time, 1, 1, GIVEN_PART, False, False) for pitch in chord.pitches]

    def press_of(self, note: Note, time: float) -> Press:
        channel, channels = note.channel, self._channels_of(note.sender)
        instrument = channels.masters.get(channel, channel)
        drum = bool(note.drum) or (channel in self._settings.drum_channels and channel not in channels.masters)
        if note.drum is False and channel == USUAL_DRUM_CHANNEL:  # Any other was named by the user, who knows best.
            drum = False
        promised = note.releases or channels.sends_releases
        told = note.place, note.sender, note.late, note.confidence, note.cents
        return Press(note.pitch, note.velocity, time, channel, instrument, note.part, drum, promised, *told)

    def press(self, press: Press) -> Iterator[Sound]:
        address = press.sender, press.channel, press.part, press.pitch
        earlier = self.sounding.get(address)
        if earlier:
            # In a file or a DAW the earlier note's release may still be on its way.
            press.fingers += bool(
                earlier.fingers and earlier.promised and press.time - earlier.time < UNRELEASED_NOTE_S
            )
            yield from self._stop([earlier], press.time)
        elif len(self.sounding) >= MAX_SOUNDING:
            yield from self._stop([next(iter(self.sounding.values()))], press.time)
        self.sounding[address] = press
        self._count(press, 1)
        self.expiry = min(self.expiry, press.expiry)
        self.last_touch = self.last_sound = press.time
        yield Sound(press.pitch, press.velocity, press.channel, press.drum, press.cents)

    def release(self, note: Note, time: float) -> Iterator[Sound]:
        if not note.releases and not (channels := self._channels_of(note.sender)).sends_releases:
            channels.sends_releases = True
            for waiting in self._played_by(note.sender):
                self._count(waiting, -1)
                waiting.promised = True
                self._count(waiting, 1)
        press = self.sounding.get((note.sender, note.channel, note.part, note.pitch))
        if press and press.fingers:
            yield from self._lift([press], time, press.fingers - 1)

    def _control(self, control: Control, time: float) -> Iterator[Sound]:
        number, on, channel = control.number, control.value >= 64, control.channel
        channels = self._channels_of(control.sender)
        instrument = channels.masters.get(channel, channel)
        if number == SUSTAIN and on == (instrument in channels.sustained):  # A continuous pedal sends many values.
            return
        own = [press for press in self._played_by(control.sender) if press.instrument == instrument]
        if number == SUSTAIN and on and self._settings.pedal:
            channels.sustained.add(instrument)
        elif number == SOSTENUTO and on and self._settings.pedal:
            for press in own if not any(press.latched for press in own) else ():
                press.latched = press.fingers > 0
        elif number in (SUSTAIN, SOSTENUTO, RESET_CONTROLLERS):
            if number != SOSTENUTO:
                channels.sustained.discard(instrument)
            for press in own if number != SUSTAIN else ():
                press.latched = False
            yield from self._lift([press for press in own if not press.fingers], time)
        elif number == ALL_SOUND_OFF:
            yield from self._stop(own, time)
        elif number >= ALL_NOTES_OFF:  # The mode messages above it imply it.
            yield from self._lift(own, time)
        else:
            channels.set_parameter(control)

    def stop_all(self, time: float) -> Iterator[Sound]:
        for channels in self._senders.values():
            channels.sustained.clear()
        yield from self._stop(list(self.sounding.values()), time)

    def stop_given(self, time: float) -> Iterator[Sound]:
        yield from self._stop([press for press in self.sounding.values() if press.given], time)

    def audible(self) -> bool:
        return any(not press.drum for press in self.sounding.values())

    def expire(self, time: float) -> Iterator[Sound]:
        yield from self._stop([press for press in self.sounding.values() if press.expiry <= time], time)
        self.expiry = min((press.expiry for press in self.sounding.values()), default=math.inf)

    def _count(self, press: Press, change: int) -> None:
        if press.promised and not press.drum:
            self._sounding[press.pitch] += change
            self.ringing += change
            if press.fingers:
                self._down[press.pitch] += change
                self.down += change

    def _lift(self, presses: list[Press], time: float, fingers: int = 0) -> Iterator[Sound]:
        for press in presses:
            if press.fingers:
                self.last_touch = self._lifted_at[press.pitch] = time
            self._count(press, -1)
            press.fingers = fingers
            self._count(press, 1)
            sustained = press.instrument in self._channels_of(press.sender).sustained and not press.drum
            if not (fingers or press.latched or sustained):
                yield from self._stop([press], time)

    def _stop(self, presses: Iterable[Press], time: float) -> Iterator[Sound]:
        for press in presses:
            del self.sounding[press.sender, press.channel, press.part, press.pitch]
            self._count(press, -1)
            if press.promised:
                self.last_sound = time
                self.last_touch = time if press.fingers else self.last_touch
            press.fingers = 0
            yield Sound(press.pitch, 0, press.channel, press.drum)
        if not self.sounding:
            self.expiry = math.inf
