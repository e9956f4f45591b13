"""Hearing as a whole: gathers onsets into chords, asks each part what it makes of them, and keeps the timers."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from listener import events
from listener.hearing.clock import GivenBeats
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.networks import Networks
from listener.hearing.onset_cues import Cues, OnsetCues
from listener.hearing.percepts import MusicalContext, NewPiece, Percept, Pulse, VoiceNote
from listener.hearing.rhythm import Bar, Rhythm
from listener.hearing.silence import Silences
from listener.hearing.tonality import SILENT, Tonality
from listener.hearing.voices import Voices
from listener.settings import Settings

CHORD_WINDOW_S = 0.04
BEAT_DECIDED_AFTER_S = 0.095
"""Late enough to hear the chord that falls on the beat, and within the promised tenth of a second."""
EARLY_S = 0.07
"""A note this soon before a beat belongs to it."""
STALE_COUNT_S = 4.0
MAX_CHORD_NOTES = 128


class _Tick(NamedTuple):
    """A beat whose frame is not yet due."""

    time: float
    period: float
    given: events.Beat | None = None
    only_with_music: bool = False


class Ear:
    def __init__(self, networks: Networks, settings: Settings) -> None:
        self._networks, self._settings = networks, settings
        self._keyboard, self._given = Keyboard(settings), GivenBeats()
        self._lead, self._now = events.Lead(settings.melody_channel), 0.0
        self._start_piece()

    def _start_piece(self) -> None:
        networks, settings, keyboard = self._networks, self._settings, self._keyboard
        self._onset_cues, self._silences = OnsetCues(keyboard), Silences(keyboard)
        self._voices = Voices(networks.voices, settings.texture, keyboard, self._lead)
        self._tonality = Tonality(networks.tonality, keyboard, settings.fixed_key())
        self._rhythm, self._bar = Rhythm(networks.rhythm), Bar()
        self._given.start_piece()
        self._keyboard.sends_releases = False
        self._group: list[Press] = []
        self._group_closes = self._beat_due = math.inf
        self._tick: _Tick | None = None
        self._playing = self._silent = False
        self._pulsed_at = -math.inf
        self._count = -math.inf, 0.5, 1, 0, False
        """The last beat: its time, length, position and beats per bar, and whether it was given."""

    @property
    def key(self) -> int:
        return self._tonality.key

    def hear(self, event: events.Event, time: float) -> Iterator[Percept]:
        keyboard, self._now = self._keyboard, time
        if type(event) is events.Note:  # Nearly every event is one, and a match statement is slow to find that out.
            if not event.velocity:
                yield from keyboard.release(event, time)
                return
            press = keyboard.press_of(event, time)
            if self._voices.answers_at_once(press, self._group):
                yield VoiceNote("melody", press.pitch, time, press.place, self._setting(time))
            yield from self._strike(press)
            return
        match event:
            case events.Control():
                yield from keyboard.hear(event, time)
            case events.Chord():
                yield from self._chord(event, time)
            case events.Beat() if self._settings.beat == "auto":
                if self._given.beat(event, time):
                    yield from self._given_beat(event, time, only_with_music=event.written_length is not None)
            case events.Clock() if self._settings.beat == "auto":
                beat = self._given.clock(event, time)
                if beat:
                    yield from self._given_beat(beat, time, only_with_music=True)
            case events.Key():
                self._tonality.fixed_key = event.number
            case events.Lead():
                if event.part is None:
                    self._lead = event
                # A part is one file's hint: it ends with the piece, and yields to a channel that the user named.
                self._voices.lead = self._lead if self._lead.channel else event
            case events.Panic():
                yield from keyboard.hear(event, time)
                self._tonality.let_go()
                self._voices.lead = self._lead
            case events.Reset():
                yield from self._new_piece("a reset was asked for", time)

    def perform(self, timed: Iterable[tuple[float, events.Event]]) -> Iterator[Percept]:
        """A whole performance, for training."""
        for time, event in itertools.chain(timed, [(math.inf, None)]):
            while (deadline := self.deadline()) <= time and deadline < math.inf:
                yield from self.wake(deadline)
            if event is not None:
                yield from self.hear(event, float(time))

    def deadline(self) -> float:
        """An open chord is closed first. What fell due meanwhile is decided then, never in the past."""
        due = min(self._group_closes, self._beat_due, self._keyboard.expiry)
        if not self._group:
            due = min(due, self._tracked_beat_due(), self._silences.deadline(), self._piece_ends())
        return max(due, self._now)

    def wake(self, time: float) -> Iterator[Percept]:
        """Take one step that is due. Whatever is left makes the next deadline."""
        keyboard, self._now = self._keyboard, time
        if self._group_closes <= time:
            yield from self._close_group()
        elif self._beat_due <= time:
            yield from (
                self._close_group() if self._group else ()
            )  # The last notes of a rolled chord belong to this beat.
            yield from self._pulse(time)
        elif keyboard.expiry <= time:
            yield from keyboard.expire(time)
        elif self._tracked_beat_due() <= time:
            beat = self._rhythm.carry_on(0.0 if keyboard.ringing else time - keyboard.last_sound)
            if beat is not None and beat > self._given.until and time - beat <= BEAT_DECIDED_AFTER_S:
                self._tick = _Tick(beat, self._rhythm.period)
                yield from self._pulse(time)
        elif self._silences.deadline() <= time:
            yield self._silences.notice(time)
        else:
            yield from self._new_piece(f"no key was down for {self._settings.new_piece_after:g} s", time)

    def _tracked_beat_due(self) -> float:
        """An onset that comes just before this can still claim the beat in time."""
        return self._rhythm.next_beat + BEAT_DECIDED_AFTER_S - 0.001 if self._tick is None else math.inf

    def _piece_ends(self) -> float:
        if not self._playing or self._keyboard.down:
            return math.inf
        return self._keyboard.last_touch + self._settings.new_piece_after

    def _strike(self, press: Press) -> Iterator[Percept]:
        yield from self._keyboard.press(press)
        self._playing = True
        if not self._group:
            self._group_closes = press.time + CHORD_WINDOW_S
        if len(self._group) < MAX_CHORD_NOTES:
            self._group.append(press)

    def _chord(self, chord: events.Chord, time: float) -> Iterator[Percept]:
        if any(press.given for press in self._group):
            yield from self._close_group()
        yield from self._keyboard.stop_given(time)
        self._tonality.give(chord, time)
        for press in self._keyboard.presses_of(chord, time):
            yield from self._strike(press)

    def _close_group(self) -> Iterator[Percept]:
        group, self._group, self._group_closes = self._group, [], math.inf
        time = group[0].time
        group.sort(key=lambda press: (-press.pitch, press.given, not self._voices.leads(press), -press.velocity))
        drums = [press for press in group if press.drum]
        pitched = [
            next(same) for _, same in itertools.groupby((p for p in group if not p.drum), key=lambda press: press.pitch)
        ]
        yield from self._interpret(pitched, self._onset_cues.observe(pitched, drums, time), time)

    def _interpret(self, pitched: list[Press], cues: Cues, time: float) -> Iterator[Percept]:
        change = None
        if pitched:
            for voice, press in self._voices.choose(pitched, cues):
                yield VoiceNote(voice, press.pitch, press.time, press.place, self._setting(time))
            self._silences.hear(time)
            change = self._tonality.hear(pitched, cues.tonal, time)
            if change:
                yield change
        self._given.check(time)
        if self._rhythm.hear(cues.rhythm, time, change is not None) and time > self._given.until and self._tick is None:
            self._tick, self._beat_due = _Tick(time, self._rhythm.period), time + BEAT_DECIDED_AFTER_S

    def _given_beat(self, beat: events.Beat, time: float, only_with_music: bool) -> Iterator[Percept]:
        if self._tick and (self._tick.given or time - self._tick.time > BEAT_DECIDED_AFTER_S / 2):
            yield from self._close_group() if self._group else ()
            yield from self._pulse(time)
        self._tick, self._beat_due = _Tick(time, self._given.period, beat, only_with_music), time + BEAT_DECIDED_AFTER_S

    def _pulse(self, now: float) -> Iterator[Percept]:
        tick, self._tick, self._beat_due = self._tick, None, math.inf
        if tick is None:
            return
        position, per_bar = self._bar.place(tick.given, self._rhythm.evidence(tick.time))
        self._count = tick.time, tick.period, position, per_bar, tick.given is not None
        if self._playing or not tick.only_with_music:
            heard = self._tonality.in_force(now, tick.period)
            onset, earlier, earlier_key = self._tonality.before(
                max(tick.time - EARLY_S, self._pulsed_at - CHORD_WINDOW_S)
            )
            if self._silent and onset < self._pulsed_at:
                earlier = SILENT
            self._pulsed_at, self._silent = now, not heard.any()
            yield Pulse(
                tick.time,
                position,
                per_bar,
                60 / tick.period,
                self.key,
                heard,
                earlier,
                earlier_key,
                tick.given is None,
            )

    def _setting(self, time: float) -> MusicalContext:
        beat, period, position, per_bar, given = self._count
        if time - beat > STALE_COUNT_S:
            return MusicalContext(self.key, self._tonality.chord)
        return MusicalContext(
            self.key, self._tonality.chord, position - 1 + (time - beat) / period, per_bar, period, given
        )

    def _new_piece(self, cause: str, time: float) -> Iterator[Percept]:
        if self._group:
            yield from self._close_group()
        yield from self._pulse(time)
        yield from self._keyboard.stop_all(time)
        self._start_piece()
        yield NewPiece(cause)
