"""The one pipeline: hearing, shared by all, then each model's expectations."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence

import msgspec
import numpy as np

from listener import events, frames, lessons
from listener.contract import Expecter, topic_of
from listener.controls import Controls
from listener.deadlines import falling_due
from listener.errors import InputError
from listener.hearing import percepts
from listener.hearing.detected import dated_back, earlier
from listener.hearing.ear import Ear
from listener.mind import Mind
from listener.model import Model
from listener.moments.moments import Moments
from listener.settings import Settings, Trigger
from listener.triggers import Triggers

MAX_LISTENERS = 16
MAX_TIME_S = 4e9


class Listener:
    """Takes events with their times, in seconds, and returns frames. Several models hear the same music.

    >>> import trained
    >>> from listener import Listener, Note
    >>> ear = Listener(trained.load("default"))
    >>> [frame.type for frame in ear.hear(Note(60), time=0.0)]
    ['expect', 'note', 'expect', 'sound']

    Some frames are due with no event: when `deadline` comes first, call `wake`.

    >>> "beat" in [frame.type for frame in ear.wake(ear.deadline + 1)]
    True
    """

    def __init__(self, *models: Model, settings: Settings | None = None, wanted: Collection[type] = ()) -> None:
        """If some kinds of frame are `wanted`, the work that only the others need is left out."""
        if not 0 < len(models) <= MAX_LISTENERS or len({model.name for model in models}) < len(models):
            raise InputError(f"give from 1 to {MAX_LISTENERS} models, each with its own name")
        self.models, self.settings = models, (settings or Settings()).checked()
        self.stamps = frames.Stamps()
        self._wanted = () if frames.Trigger in wanted else wanted  # A trigger may follow any frame.
        self._ear = Ear(models[0].hearing, self.settings)
        self._moments = Moments(models[0].moments, models[0].concert_jordan, self.settings.meter_bias, self.stamps)
        self._seat(self.minds_taught(lessons.NONE))
        names = [model.name for model in models]
        self._triggers = Triggers(self.settings.triggers, names, self.stamps)
        self.on_lesson: Callable[[lessons.Lesson], None] | None = None
        """Told of everything that long-term memory learns, so that it can be kept and given to `teach`."""
        self.controls = Controls.configured(self.settings)
        """The key, learning and the rest, as the operator has set them. Each change makes a new object."""
        self._piece_has_notes = False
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
        if type(event) is not events.Note:
            self._obey(event, time)
        yield from self._answer(self._ear.hear(event, time), time, event.late if type(event) is events.Note else 0.0)
        self.deadline = self._ear.deadline()

    def perform(self, timed: Iterable[tuple[float, events.Event]], tail: float = 3.0) -> Iterator[frames.Frame]:
        """A whole performance. Time stops `tail` seconds after its last event.

        >>> import trained
        >>> from listener import Listener, Note
        >>> tune = [(beat / 2, Note(pitch)) for beat, pitch in enumerate([60, 62, 64, 65, 78])]
        >>> notes = [frame for frame in Listener(trained.load()).perform(tune) if frame.type == "note"]
        >>> max(notes[1:], key=lambda note: note.ic).pitch
        78
        """
        for time, event in timed:
            yield from self.respond(event, time)
        yield from self.wake(self._time + tail)

    @property
    def learning(self) -> bool:
        """Whether any long-term memory is taking in what is heard."""
        return self.controls.learning and any(mind.learns for mind in self._minds)

    @property
    def melody_part(self) -> tuple[int, int] | None:
        """The channel that is taken for the melody and its part of a file, counted from 0, if the piece has several."""
        return self._ear.melody_part

    @property
    def pupils(self) -> list[str]:
        """The models that `teach` reaches. A checkpoint keeps to its own lessons, and a historical model has none."""
        return [model.name for model, mind in zip(self.models, self._minds, strict=True) if mind.takes_lessons]

    def teach(self, learnt: np.ndarray) -> None:
        """Before the music starts: restore what was learnt earlier."""
        _teach(self._minds, learnt)

    def minds_taught(self, learnt: np.ndarray) -> list[Mind]:
        """For `change_minds`. It can take seconds, and may run on another thread while this listener goes on."""
        minds = [Mind(model, self.settings, self.stamps) for model in self.models]
        _teach(minds, learnt)
        return minds

    def change_minds(self, minds: list[Mind], time: float) -> Iterator[frames.Frame]:
        """Just after a reset: go on with these in place of all that has been learnt."""
        self._seat(minds)
        for mind in minds:
            mind.set_learning(self.controls.learning)
        return self._start_piece(time)

    def change_triggers(self, triggers: Sequence[Trigger]) -> None:
        """From now on, these in place of those in `settings`. Hearing and memory go on as they were."""
        settings = msgspec.structs.replace(self.settings, triggers=tuple(triggers)).checked()
        self._triggers.change(settings.triggers)
        self.settings = settings

    def recover(self, time: float) -> Iterator[frames.Frame]:
        """After an exception, which may have left hearing halfway through a step: start a new piece."""
        self._ear, self.deadline = Ear(self.models[0].hearing, self.settings), math.inf
        return self._answer([percepts.NewPiece("the listener met an internal error")], self._advance(time))

    def expectations(self) -> list[frames.Expect]:
        """The standing `expect` frames, for a subscriber who joins late."""
        return [frame for expecter in self._expecters for frame in expecter.standing()]

    def overdue(self, time: float) -> Iterator[frames.Frame]:
        """As `wake`, a frame at a time. Read it to the end."""
        self._advance(time)
        if not self._started:
            self._started, self.deadline = True, math.inf
            yield from self._start_piece(0.0)
        for due in falling_due(lambda: self.deadline, time):
            yield from self._answer(self._ear.wake(due), due)
            self.deadline = self._ear.deadline()

    def _seat(self, minds: list[Mind]) -> None:
        self._minds = minds
        self._expecters = [
            expecter
            for expecter in [*(expecter for mind in minds for expecter in mind.expecters), self._moments]
            if not self._wanted or any(kind in self._wanted for kind in expecter.says)
        ]
        self._by_topic: dict[Hashable, list[Expecter]] = {}
        for expecter in self._expecters:
            for topic in expecter.topics:
                self._by_topic.setdefault(topic, []).append(expecter)

    def _obey(self, event: events.Event, time: float) -> None:
        controls = self.controls.after(event)
        if controls.learning != self.controls.learning:
            self._record(lessons.ending(time))
            for mind in self._minds:
                mind.set_learning(controls.learning)
        self.controls = controls

    def _carry_controls_over(self, at: float) -> None:
        """Into a new piece, in which hearing has gone back to the settings."""
        if self._piece_has_notes:
            self.controls, self._piece_has_notes = self.controls.after_piece(self.settings), False
        for event in self.controls.changes_from(Controls.configured(self.settings)):
            list(self._ear.hear(event, at))

    def _advance(self, time: float) -> float:
        if not self._time <= time <= MAX_TIME_S:
            backwards = math.isfinite(time) and time < self._time
            cause = f"goes back from {self._time}" if backwards else "is not a usable number"
            raise InputError(f"time {time} {cause}")
        self._time = float(time)  # Any other type would have the kernels compiled again.
        return self._time

    def _start_piece(self, at: float) -> Iterator[frames.Frame]:
        for expecter in self._expecters:
            yield from expecter.start_piece(at)

    def _record(self, lesson: lessons.Lesson | None) -> None:
        if lesson and self.on_lesson and self.learning:
            self.on_lesson(lesson)

    def _answer(self, heard: Iterable[percepts.Percept], at: float, late: float = 0.0) -> Iterator[frames.Frame]:
        """`late` is that of the note which caused them, if one did."""
        said = self._frames(heard, at, earlier(at, late))
        return self._triggers.among(said) if self._triggers else said

    def _frames(self, heard: Iterable[percepts.Percept], at: float, sounded: float) -> Iterator[frames.Frame]:
        """What hearing itself reports, and then what the expecters make of it."""
        stamp = self.stamps.next
        for percept in heard:
            if type(percept) is percepts.Sound:
                pitch, velocity, channel, drum, cents = percept
                self._piece_has_notes = True
                yield frames.Sound(
                    seq=stamp(frames.Sound),
                    time=sounded,
                    at=at,
                    pitch=pitch,
                    velocity=velocity,
                    channel=channel,
                    drum=drum,
                    cents=cents,
                )
            elif type(percept) is percepts.Silence:
                silence = frames.Silence(seq=stamp(frames.Silence), time=at, at=at, since=percept.since, ic=percept.ic)
                yield from dated_back([silence], self._ear.lateness_of(percept))
            elif type(percept) is percepts.NewPiece:
                self._carry_controls_over(at)
                yield frames.Reset(seq=stamp(frames.Reset), time=at, at=at, cause=percept.cause)
                self._record(lessons.ending(at))
                yield from self._start_piece(at)
            if expecters := self._by_topic.get(topic_of(percept)):
                said, late = _heard_by(expecters, percept, at), self._ear.lateness_of(percept)
                yield from dated_back(said, late) if late else said
                self._record(lessons.taught_by(percept, at))


def _heard_by(expecters: list[Expecter], percept: percepts.Percept, at: float) -> Iterator[frames.Frame]:
    for expecter in expecters:
        yield from expecter.answer(percept, at)
    for expecter in expecters:
        yield from expecter.learn(percept, at)


def _teach(minds: list[Mind], learnt: np.ndarray) -> None:
    for mind in minds:
        if mind.takes_lessons:
            mind.study(learnt)
