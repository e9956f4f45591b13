"""How a listener hears."""

import re
from typing import Annotated, Literal

import msgspec

from listener import signals
from listener.errors import InputError
from listener.events import Key

Channel = Annotated[int, msgspec.Meta(ge=1, le=16)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86400)]
Level = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Instrument = Literal["piano", "solo", "voice"]
USUAL_INSTRUMENT: Instrument = "piano"


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Trigger(Table, frozen=True):
    """Sends a `trigger` frame when a signal crosses a `threshold`, or for its highest values, about `per_minute` of them.

    >>> import trained
    >>> from listener import Listener, Note, Settings, Trigger
    >>> settings = Settings(triggers=(Trigger("flash", signal="ic", threshold=10),))
    >>> tune = [(beat / 2, Note(pitch)) for beat, pitch in enumerate([60, 62, 64, 65, 78])]
    >>> frames = Listener(trained.load(), settings=settings).perform(tune)
    >>> [(frame.name, frame.time) for frame in frames if frame.type == "trigger"]
    [('flash', 2.0)]
    """

    name: str
    signal: signals.Name | None = None
    """Left out, it is `moment`, or the `surprise` of a listener that is named."""
    listener: str | None = None
    threshold: Level | None = None
    hysteresis: Level = 0.0
    """How far below the threshold the signal must fall before the trigger can fire again."""
    per_minute: Annotated[float, msgspec.Meta(ge=0.001, le=600)] | None = None
    cooldown: Seconds | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"\w[\w -]{0,63}", self.name):
            raise InputError(
                f"a trigger's name is 1 to 64 letters, digits, spaces, - or _, and starts with neither a space nor -, not {self.name!r:.80}"
            )
        if self.threshold is None and self.per_minute is None:
            raise InputError("give a threshold, a per_minute rate or both")
        if signals.SIGNALS[self.followed].range == (0, 1) and (self.threshold or 0) > 1:
            raise InputError(
                f"{self.followed} runs from 0 to 1, so a threshold of {self.threshold:g} would never be reached"
            )

    @property
    def followed(self) -> signals.Name:
        return self.signal or ("surprise" if self.listener else "moment")


class Settings(Table, frozen=True, kw_only=True):
    """How a listener hears. Each field means what the setting of the same name does.

    >>> Settings(key="H minor").checked()
    Traceback (most recent call last):
    listener.errors.InputError: 'H' is not a note name such as C, F# or Bb
    """

    texture: Literal["auto", "mono", "poly"] = "auto"
    beat: Literal["auto", "track"] = "auto"
    learn: bool | None = None
    """Whether long-term memories learn. Left out, each model decides."""
    key: str | None = None
    """A fixed key, such as `F# minor`."""
    melody_channel: Channel | None = None
    drum_channels: tuple[Channel, ...] = (10,)
    pedal: bool = True
    mpe: bool = False
    """All channels are one instrument. An MPE keyboard that announces its zone needs no setting."""
    meter_bias: Literal[2, 3, 4] | None = None
    hindsight: bool = True
    """Whether the Jordan net re-reads its context after a surprise."""
    new_piece_after: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 10.0
    """Seconds with no key down."""
    instrument: Instrument | None = None
    """What audio is heard as. Left out, it is a piano, but the page's microphone offers a voice first."""
    triggers: Annotated[tuple[Trigger, ...], msgspec.Meta(max_length=256)] = msgspec.field(default=(), name="trigger")

    def fixed_key(self) -> int | None:
        """The key as 12 * minor + tonic, or None if the listener is to find it."""
        words = (self.key or "auto").split()
        if len(words) > 2:
            raise InputError(f"key must be a tonic and a mode, such as 'F# minor', not {self.key!r}")
        return Key(*words).number

    def checked(self) -> "Settings":
        """A copy in which every value is within its range. `Listener` calls this itself."""
        try:
            settings = msgspec.convert(msgspec.to_builtins(self), Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"bad setting: {error}") from error
        settings.fixed_key()
        return settings
