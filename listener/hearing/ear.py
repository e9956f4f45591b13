"""Hearing as a whole: gathers onsets into chords, asks each part what it makes of them, and keeps the timers."""

import math
from collections.abc import Iterator

from listener import events
from listener.hearing.clock import GivenBeats
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.percepts import NewPiece, Percept, Pulse, Sung
from listener.hearing.rhythm import Rhythm, Tick
from listener.hearing.silence import Silences
from listener.hearing.tonality import Tonality
from listener.hearing.voices import Voices
from listener.settings import Settings

CHORD_WINDOW_S = 0.04
BEAT_DECIDED_AFTER_S = 0.095
"""Late enough to hear the chord that falls on the beat, and within the promised tenth of a second."""
GIVEN_CHORD_PART = 32767
MAX_CHORD_NOTES = 128


class Ear:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._keyboard, self._given = Keyboard(settings), GivenBeats()
        self._lead = events.Lead(settings.melody_channel)
        self._start_piece()

    def _start_piece(self) -> None:
        self._voices = Voices(self._settings.texture, self._keyboard, self._lead)
        self._tonality = Tonality(self._keyboard, self._settings.fixed_key())
        self._rhythm, self._silences = Rhythm(), Silences(self._keyboard)
        self._keyboard.sends_releases = False
        self._group: list[Press] = []
        self._group_closes = self._beat_due = math.inf
        self._tick: Tick | None = None
        self._playing = False

    @property
    def key(self) -> int:
        return self._tonality.key

    def hear(self, event: events.Event, time: float) -> Iterator[Percept]:
        keyboard = self._keyboard
        match event:
            case events.Note(velocity=0):
                yield from keyboard.release(event, time)
            case events.Note():
                press = keyboard.press_of(event, time)
                if self._voices.answers_at_once(press, self._group):
                    yield Sung("melody", press.pitch, time, press.place)
                yield from self._strike(press)
            case events.Chord():
                yield from self._chord(event, time)
            case events.Control():
                yield from keyboard.control(event, time)
            case events.Beat() if self._settings.beat == "auto":
                self._given.beat(event, time)
                yield from self._given_beat(event, time)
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
                yield from keyboard.stop_all(time)
                self._tonality.give(None, time)
            case events.Reset():
                yield from self._new_piece("a reset was asked for", time)

    def deadline(self) -> float:
        if self._group:
            return min(self._group_closes, self._beat_due, self._keyboard.expiry)
        return min(
            self._beat_due,
            self._keyboard.expiry,
            self._tracked_beat_due(),
            self._silences.deadline(),
            self._piece_ends(),
        )

    def wake(self, time: float) -> Iterator[Percept]:
        """Take one step that is due. Whatever is left makes the next deadline."""
        if self._group_closes <= time:
            yield from self._close_group(time)
        elif self._beat_due <= time:
            yield from self._pulse(time)
        elif self._keyboard.expiry <= time:
            yield from self._keyboard.expire(time)
        elif self._tracked_beat_due() <= time:
            self._tick = self._rhythm.carry_on(time, self._keyboard.ringing > 0, self._keyboard.last_sound)
            if self._tick and self._tick.time > self._given.until and time - self._tick.time < 0.0999:
                yield from self._pulse(time)
            self._tick = None
        elif self._silences.deadline() <= time:
            yield self._silences.notice(time)
        else:
            yield from self._new_piece(f"no key was down for {self._settings.new_piece_after:g} s", time)

    def _tracked_beat_due(self) -> float:
        return self._rhythm.next_beat + BEAT_DECIDED_AFTER_S - CHORD_WINDOW_S if self._tick is None else math.inf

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
        yield from self._keyboard.stop_channel(1, GIVEN_CHORD_PART, time)
        for pitch in chord.pitches:
            yield from self._strike(Press(pitch, events.DEFAULT_VELOCITY, time, 1, 1, GIVEN_CHORD_PART, False, False))
        change = self._tonality.give(chord, time)
        if change:
            yield change

    def _close_group(self, now: float) -> Iterator[Percept]:
        group, self._group, self._group_closes = self._group, [], math.inf
        time = group[0].time
        pitched = sorted((press for press in group if not press.drum), key=lambda press: -press.pitch)
        yield from self._voices.choose([press for press in pitched if press.part != GIVEN_CHORD_PART], time)
        if pitched:
            self._silences.hear(time)
            change = self._tonality.hear(pitched, time)
            if change:
                yield change
        tick = self._rhythm.hear(group, time)
        if tick and time > self._given.until and self._tick is None:
            self._tick, self._beat_due = tick, tick.time + BEAT_DECIDED_AFTER_S

    def _given_beat(self, beat: events.Beat, time: float, only_with_music: bool = False) -> Iterator[Percept]:
        if self._tick and time - self._tick.time > CHORD_WINDOW_S:
            yield from self._pulse(time)
        elif self._tick and self._tick.given:
            yield from self._close_group(time) if self._group else ()
            yield from self._pulse(time)
        self._tick = self._rhythm.count(beat, time, self._given.period)._replace(only_with_music=only_with_music)
        self._beat_due = time + BEAT_DECIDED_AFTER_S

    def _pulse(self, now: float) -> Iterator[Percept]:
        tick, self._tick, self._beat_due = self._tick, None, math.inf
        if tick and (self._playing or not tick.only_with_music):
            heard = self._tonality.in_force(now, tick.period)
            yield Pulse(tick.time, tick.position, tick.beats_per_bar, 60 / tick.period, self.key, heard)

    def _new_piece(self, cause: str, time: float) -> Iterator[Percept]:
        if self._group:
            yield from self._close_group(time)
        yield from self._pulse(time)
        yield from self._keyboard.stop_all(time)
        self._start_piece()
        yield NewPiece(cause)
