"""Hearing as a whole: asks each part what it makes of each onset, and keeps the timers."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from listener import events
from listener.hearing.bars import Bar
from listener.hearing.clock import GivenBeats
from listener.hearing.detected import DetectedVoices, patience
from listener.hearing.keyboard import Press
from listener.hearing.networks import Networks
from listener.hearing.onsets import CHORD_WINDOW_S, Onset, Onsets
from listener.hearing.percepts import Attack, Belief, MusicalContext, NewPiece, Percept, Pulse, VoiceNote
from listener.hearing.rhythm import BEAT_DECIDED_AFTER_S, Rhythm, RhythmReader
from listener.hearing.silence import Silences
from listener.hearing.tonality import SILENT, Tonality
from listener.hearing.voices import Voices
from listener.settings import Settings

EARLY_S = 0.07
"""A note this soon before a beat belongs to it."""
STALE_BEAT_S = 4.0


class _Tick(NamedTuple):
    """A beat whose frame is not yet due."""

    time: float
    period: float
    given: events.Beat | None = None
    only_with_music: bool = False
    late: float = 0.0


class _Beat(NamedTuple):
    """The last beat, which places each note in its bar."""

    time: float = -math.inf
    period: float = 0.5
    position: int = 1
    per_bar: int = 0
    given: bool = False
    late: float = 0.0


def _attack(time: float, pitched: list[Press], drums: list[Press], key: int) -> Attack:
    pitches = {press.pitch: 0 if press.given else press.velocity for press in pitched}
    hits = {press.pitch: press.velocity for press in drums}
    confidences = {press.pitch: press.confidence for press in pitched if press.confidence < 1}
    return Attack(time, pitches, hits, (pitched or drums)[0].place, key, confidences)


class Ear:
    """Events in, percepts out. It is a `deadlines.Stage`."""

    def __init__(self, networks: Networks, settings: Settings) -> None:
        self._networks, self._settings = networks, settings
        self._onsets, self._given = Onsets(settings), GivenBeats()
        self._keyboard, self._now = self._onsets.keyboard, 0.0
        self._start_piece()

    def _start_piece(self) -> None:
        networks, settings, keyboard = self._networks, self._settings, self._keyboard
        self._silences = Silences(keyboard)
        self._voices = Voices(networks, settings.texture, keyboard, self._onsets.lead)
        self._tonality = Tonality(networks.tonality, keyboard, settings.fixed_key())
        self._reader, self._rhythm, self._bar = RhythmReader(networks.rhythm), Rhythm(), Bar()
        self._detected = DetectedVoices()
        self._late, self._beat_patience = 0.0, BEAT_DECIDED_AFTER_S
        self._given.start_piece()
        self._tick: _Tick | None = None
        self._beat_due, self._pulsed_at = math.inf, -math.inf
        self._last_beat = _Beat()
        self._playing = self._silent = False

    @property
    def key(self) -> int:
        return self._tonality.key

    @property
    def melody_part(self) -> tuple[int, int] | None:
        return self._onsets.lead.found

    def lateness_of(self, percept: Percept) -> float:
        """How long before it was heard the latest percept happened: as long as the notes behind it took to be detected."""
        if type(percept) is VoiceNote:
            return percept.late
        return self._last_beat.late if type(percept) is Pulse else self._late

    def hear(self, event: events.Event, time: float) -> Iterator[Percept]:
        self._now = time
        if type(event) is not events.Note:  # Nearly every event is one, and a match statement is slow to find that out.
            return self._hear_other(event, time)
        return self._strike(event, time) if event.velocity else self._keyboard.release(event, time)

    def _strike(self, note: events.Note, time: float) -> Iterator[Percept]:
        press = self._keyboard.press_of(note, time)
        if self._voices.answers_at_once(press, self._onsets.gathered):
            yield self._voice_note("melody", press, self._voices.belief_at_once(press), time)
        yield from self._onsets.strike(press)
        self._playing = True

    def _voice_note(self, voice: str, press: Press, picked: Belief, onset: float) -> VoiceNote:
        belief = self._detected.belief(voice, press, picked)
        return VoiceNote(voice, press.pitch, press.time, press.place, self._context(onset), belief, press.late)

    def _hear_other(self, event: events.Event, time: float) -> Iterator[Percept]:
        match event:
            case events.Control():
                yield from self._keyboard.hear(event, time)
            case events.Beat() | events.Clock():
                yield from self._hear_beat(event, time)
            case events.Key():
                self._tonality.fixed_key = event.number
            case events.Chord():
                yield from self._pass_on(event, time)
                self._tonality.give(event, time)
                self._playing |= bool(event.pitches)
            case events.Panic():
                yield from self._pass_on(event, time)
                self._tonality.let_go()
            case events.Leave():
                self._given.leave(event.sender, time)
                yield from self._pass_on(event, time)
            case events.Reset():
                yield from self._new_piece("a reset was asked for", time)
            case _:
                yield from self._pass_on(event, time)

    def _pass_on(self, event: events.Event, time: float) -> Iterator[Percept]:
        """Give the event to the first stage."""
        for heard in self._onsets.hear(event, time):
            if isinstance(heard, Onset):
                yield from self._interpret(heard)
            else:
                yield heard

    def deadline(self) -> float:
        """An open chord is closed first. What fell due meanwhile is decided then, never in the past."""
        due = min(self._onsets.closes, self._beat_due, self._keyboard.expiry)
        if not self._onsets.gathered:
            due = min(due, self._tracked_beat_due(), self._silences.deadline(), self._piece_ends())
        return max(due, self._now)

    def wake(self, time: float) -> Iterator[Percept]:
        """Take one step that is due. Whatever is left makes the next deadline."""
        keyboard, self._now = self._keyboard, time
        if self._onsets.closes <= time:
            yield from self._interpret(self._onsets.close())
        elif self._beat_due <= time:
            yield from self._finish_beat(time)
        elif keyboard.expiry <= time:
            yield from keyboard.expire(time)
        elif self._tracked_beat_due() <= time:
            beat = self._rhythm.carry_on(0.0 if keyboard.ringing else time - keyboard.last_sound)
            if beat is not None and beat > self._given.until and time - beat <= self._beat_patience:
                self._tick = _Tick(beat, self._rhythm.period, late=self._late)
                yield from self._pulse(time)
        elif self._silences.deadline() <= time:
            yield self._silences.notice(time)
        else:
            yield from self._new_piece(f"no key was down for {self._settings.new_piece_after:g} s", time)

    def _tracked_beat_due(self) -> float:
        """An onset that comes just before this can still claim the beat in time."""
        return self._rhythm.next_beat + self._beat_patience - 0.001 if self._tick is None else math.inf

    def _piece_ends(self) -> float:
        if not self._playing or self._keyboard.down:
            return math.inf
        return self._keyboard.last_touch + self._settings.new_piece_after

    def _interpret(self, onset: Onset) -> Iterator[Percept]:
        time, pitched, drums, cues = onset
        key = self.key
        self._late = next((press.late for press in pitched + drums if press.time == time), 0.0)
        self._beat_patience = patience(BEAT_DECIDED_AFTER_S, self._late)
        if pitched:
            for voice, press, belief in self._voices.choose(pitched, time, cues):
                yield self._voice_note(voice, press, belief, time)
            self._silences.hear(time)
            if change := self._tonality.hear(pitched, cues.tonal, time):
                yield change
        yield _attack(time, pitched, drums, key)
        self._given.check(time)
        on_beat = self._rhythm.hear(self._reader.read(cues.rhythm, time), time)
        if on_beat and time > self._given.until and self._tick is None:
            self._await(_Tick(time, self._rhythm.period, late=self._late))

    def _hear_beat(self, event: events.Beat | events.Clock, time: float) -> Iterator[Percept]:
        if self._settings.beat != "auto":
            return
        if isinstance(event, events.Clock):
            beat, only_with_music = self._given.clock(event, time), True
        else:
            beat = event if self._given.beat(event, time) else None
            only_with_music = event.written_length is not None
        if beat is None:
            return
        if self._tick and (self._tick.given or time - self._tick.time > BEAT_DECIDED_AFTER_S / 2):
            yield from self._finish_beat(time)
        self._await(_Tick(time, self._given.period, beat, only_with_music))

    def _await(self, tick: _Tick) -> None:
        self._tick, self._beat_due = tick, tick.time + patience(BEAT_DECIDED_AFTER_S, tick.late)

    def _finish_beat(self, time: float) -> Iterator[Percept]:
        """The last notes of a rolled chord belong to this beat, so an open onset is closed first."""
        if self._onsets.gathered:
            yield from self._interpret(self._onsets.close())
        yield from self._pulse(time)

    def _pulse(self, now: float) -> Iterator[Percept]:
        tick, self._tick, self._beat_due = self._tick, None, math.inf
        if tick is None:
            return
        position, per_bar = self._bar.place(tick.given, self._rhythm.evidence(tick.time))
        tracked = tick.given is None
        self._last_beat = _Beat(tick.time, tick.period, position, per_bar, not tracked, tick.late)
        if tick.only_with_music and not self._playing:
            return
        heard = self._tonality.in_force(now, tick.period)
        onset, earlier, earlier_key = self._tonality.before(max(tick.time - EARLY_S, self._pulsed_at - CHORD_WINDOW_S))
        if self._silent and onset < self._pulsed_at:
            earlier = SILENT
        self._pulsed_at, self._silent = now, not heard.any()
        yield Pulse(tick.time, position, per_bar, 60 / tick.period, self.key, heard, earlier, earlier_key, tracked)

    def _context(self, time: float) -> MusicalContext:
        beat = self._last_beat
        if time - beat.time > STALE_BEAT_S:
            return MusicalContext(self.key, self._tonality.chord)
        since_downbeat = beat.position - 1 + (time - beat.time) / beat.period
        return MusicalContext(self.key, self._tonality.chord, since_downbeat, beat.per_bar, beat.period, beat.given)

    def _new_piece(self, cause: str, time: float) -> Iterator[Percept]:
        yield from self._finish_beat(time)
        yield from self._pass_on(events.Reset(), time)
        self._start_piece()
        yield NewPiece(cause)
