"""The one pipeline: hearing, shared by all, then each model's expectations."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from listener import events, frames, lessons
from listener.errors import InputError
from listener.hearing import percepts
from listener.hearing.ear import Ear
from listener.mind import Mind
from listener.model import Model
from listener.settings import Settings
from listener.triggers import Triggers

MAX_LISTENERS = 16
MAX_TIME_S = 4e9


class Listener:
    """Takes events with their times, in seconds, and returns frames. Several models hear the same music.

    Some frames are due with no event: when `deadline` comes first, call `wake`.
    """

    def __init__(self, *models: Model, settings: Settings | None = None) -> None:
        if not 0 < len(models) <= MAX_LISTENERS or len({model.name for model in models}) < len(models):
            raise InputError(f"give from 1 to {MAX_LISTENERS} models, each with its own name")
        self.models, self.settings = models, (settings or Settings()).checked()
        self.stamps = frames.Stamps()
        self._ear = Ear(models[0].hearing, self.settings)
        self._minds = [Mind(model, self.settings, self.stamps) for model in models]
        names = [model.name for model in models]
        self._triggers = Triggers(self.settings.triggers, names, self.stamps) if self.settings.triggers else None
        self.on_lesson: Callable[[lessons.Lesson], None] | None = None
        """Told of everything that long-term memory learns, so that it can be kept and given to `teach`."""
        self._learning = self.settings.learn is not False
        self._time = 0.0
        self.deadline = 0.0
        """When the listener next needs to be woken; infinite if only an event can stir it."""
        self._started = False

    def hear(self, event: events.Event, time: float) -> list[frames.Frame]:
        """Every frame that was due before this event, then those that it causes."""
        return list(self.respond(event, time))

    def wake(self, time: float) -> list[frames.Frame]:
        """Every frame that is due by this time."""
        return list(self.overdue(time))

    def respond(self, event: events.Event, time: float) -> Iterator[frames.Frame]:
        """As `hear`, a frame at a time, so that a note's answer can be sent before it is learnt. Read it to the end."""
        time = self._advance(time)
        if time >= self.deadline:
            yield from self.overdue(time)
        if type(event) is events.Learn:
            if event.on != self._learning:
                self._record(lessons.END, 0, 0, time)
            self._learning = event.on
            for mind in self._minds:
                mind.set_learning(event.on)
            return
        yield from self._answer(self._ear.hear(event, time), time)
        self.deadline = self._ear.deadline()

    def perform(self, timed: Iterable[tuple[float, events.Event]], tail: float = 3.0) -> Iterator[frames.Frame]:
        """A whole performance. Time stops `tail` seconds after its last event."""
        for time, event in timed:
            yield from self.respond(event, time)
        yield from self.wake(self._time + tail)

    def teach(self, learnt: np.ndarray) -> None:
        """Before the music starts: restore what was learnt earlier. A checkpoint keeps to its own lessons."""
        for model, mind in zip(self.models, self._minds, strict=True):
            if mind.learns and model.lessons is None:
                mind.study(learnt)

    def recover(self, time: float) -> Iterator[frames.Frame]:
        """After an exception, which may have left hearing halfway through a step: start a new piece."""
        self._ear, self.deadline = Ear(self.models[0].hearing, self.settings), math.inf
        return self._answer([percepts.NewPiece("the listener met an internal error")], self._advance(time))

    def expectations(self) -> list[frames.Expect]:
        """The standing `expect` frames, for a subscriber who joins late."""
        return [voice.expectation for mind in self._minds for voice in mind.voices.values() if voice.expectation]

    def _advance(self, time: float) -> float:
        if not self._time <= time <= MAX_TIME_S:
            cause = (
                f"goes back from {self._time}"
                if math.isfinite(time) and time < self._time
                else "is not a usable number"
            )
            raise InputError(f"time {time} {cause}")
        self._time = float(time)  # Any other type would have the kernels compiled again.
        return self._time

    def overdue(self, time: float) -> Iterator[frames.Frame]:
        """Each step is decided at its own deadline, however late the caller is, so live and offline frames agree."""
        self._advance(time)
        if not self._started:
            self._started, self.deadline = True, math.inf
            yield from self._first_expectations(0.0)
        while self.deadline <= time:
            yield from self._answer(self._ear.wake(self.deadline), self.deadline)
            self.deadline = self._ear.deadline()

    def _first_expectations(self, time: float) -> Iterator[frames.Frame]:
        for mind in self._minds:
            yield mind.voices["melody"].open(time, time)

    def _record(self, kind: int, value: int, key: int, time: float) -> None:
        if self.on_lesson and self._learning and any(mind.learns for mind in self._minds):
            self.on_lesson((kind, value, key, time))

    def _answer(self, heard: Iterable[Any], at: float) -> Iterator[frames.Frame]:
        return self._triggers.among(self._frames(heard, at)) if self._triggers else self._frames(heard, at)

    def _frames(self, heard: Iterable[Any], at: float) -> Iterator[frames.Frame]:
        stamp = self.stamps.next
        for percept in heard:
            kind = type(percept)
            if kind is percepts.VoiceNote:
                yield from self._answer_note(percept, at)
            elif kind is percepts.Sound:
                pitch, velocity, channel, drum = percept
                yield frames.Sound(
                    seq=stamp(frames.Sound), time=at, at=at, pitch=pitch, velocity=velocity, channel=channel, drum=drum
                )
            elif kind is percepts.Pulse:
                yield from (mind.beats.answer(percept, at) for mind in self._minds)
            elif kind is percepts.Change:
                yield from (mind.chords.answer(percept, at) for mind in self._minds)
                self._record(lessons.CHORD, percept.chord, percept.key, at)
            elif kind is percepts.Silence:
                yield frames.Silence(seq=stamp(frames.Silence), time=at, at=at, since=percept.since, ic=percept.ic)
            else:
                yield frames.Reset(seq=stamp(frames.Reset), time=at, at=at, cause=percept.cause)
                self._record(lessons.END, 0, 0, at)
                for mind in self._minds:
                    mind.start_piece()
                yield from self._first_expectations(at)

    def _answer_note(self, note: percepts.VoiceNote, at: float) -> Iterator[frames.Frame]:
        answers = []
        for mind in self._minds:
            voice = mind.voices[note.voice]
            if voice.expectation is None:  # A bass line is expected only once the music turns out to have one.
                yield voice.open(note.time, at)
            answers.append((voice, voice.answer(note, at)))
            yield answers[-1][1]
        for voice, answer in answers:
            yield voice.learn(note, answer)
        self._record(lessons.VOICES[note.voice], note.pitch, note.setting.key, note.time)
