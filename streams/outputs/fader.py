"""One output at work: from its signal's values to a level or a colour, on the scale of its destination."""

from listener.signals import SIGNALS
from streams.colours import BLACK, Colour, blend, colour_of_pitch
from streams.output_settings import DMX, Output
from streams.outputs.envelope import Envelope
from streams.outputs.port import Send


class Fader:
    def __init__(self, output: Output, send: Send, dark: bool) -> None:
        self.output, self._send, self._dark = output, send, dark
        self.envelope = Envelope(output.attack, output.release, output.hold)
        self._flashes, self._by_fifths, self._palette = output.flashes, output.by_fifths, output.palette()
        self._range = output.range or (SIGNALS[output.signal].range if output.signal else (0.0, 1.0))
        self._low, self._high = output.ends
        self._is_dmx = output.protocol in DMX
        if self._is_dmx:  # It may rest above 0. Other destinations are told only of changes.
            self._show()

    @property
    def shares(self) -> Colour:
        """Its level alone, or its red, green and blue."""
        return blend(self._palette, self.envelope.level) if self._palette else (self.envelope.level,)

    def follow(self, value: float, now: float) -> None:
        """A trigger's value is 1."""
        move = self.envelope.flash if self._flashes else self.envelope.aim
        if self.output.once:
            self._cue()
        elif move(self._take(value), now):
            self._show()

    def take_up(self, value: float) -> None:
        """Joins a piece that is under way, at a value that still holds."""
        if not self._flashes:
            self.envelope.jump(self._take(value))
            self._show()

    def rest(self, now: float) -> None:
        if self._by_fifths and self.envelope.target:
            self._palette = [BLACK, self.shares]
            self.envelope.jump(1.0)
        if self.envelope.target and self.envelope.aim(0.0, now):
            self._show()

    def step(self, now: float) -> None:
        if self.envelope.step(now):
            self._show()

    def set_dark(self, dark: bool) -> None:
        """The level moves on unseen, so that the light comes back as the music then is."""
        changed, self._dark = dark != self._dark, dark
        if not changed or not (self._is_dmx or self._palette or self.envelope.level):
            return
        if dark:
            self._send([0.0 if self._is_dmx else self._low] * len(self.shares))
        self._show()

    def _take(self, value: float) -> float:
        """The level to head for. By fifths, that is the far end of a fade to the pitch's own colour."""
        if self._by_fifths:
            colour = colour_of_pitch(round(value))
            if self._flashes or colour != self._palette[-1]:
                self._palette = [BLACK if self._flashes else self.shares, colour]
                self.envelope.jump(0.0)
            return 1.0
        bottom, top = self._range
        return min(max((value - bottom) / (top - bottom), 0.0), 1.0)

    def _cue(self) -> None:
        if not self._dark:
            self._send([self._high])

    def _show(self) -> None:
        if not self._dark:
            low, span = self._low, self._high - self._low
            self._send([low + share * span for share in self.shares])
