"""Which notes are melody and which are bass."""

from collections.abc import Iterator

from listener.events import Lead
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.percepts import Sung


class Voices:
    def __init__(self, texture: str, keyboard: Keyboard, lead: Lead) -> None:
        self._texture, self._keyboard, self.lead = texture, keyboard, lead
        self._chord_time = -10.0
        self._answered: Press | None = None

    def answers_at_once(self, press: Press, group: list[Press]) -> bool:
        solo = self._texture == "auto" and not group and press.time - self._chord_time > 3
        if press.drum or not (solo or self._texture == "mono"):
            return False
        self._answered = press
        return True

    def choose(self, presses: list[Press], time: float) -> Iterator[Sung]:
        if len(presses) > 1:
            self._chord_time = time
        if presses and self._texture != "mono" and presses[0] is not self._answered:
            top = presses[0]
            if all(
                held.pitch <= top.pitch or not held.fingers or not held.promised
                for held in self._keyboard.sounding.values()
            ):
                yield Sung("melody", top.pitch, top.time, top.place)
