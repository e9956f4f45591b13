"""How a listener hears."""

from typing import Annotated, Literal

import msgspec

from listener import signals
from listener.errors import InputError
from listener.events import Key

Channel = Annotated[int, msgspec.Meta(ge=1, le=16)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=86400)]
Level = Annotated[float, msgspec.Meta(ge=0, le=1000)]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Trigger(Table, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w[\w -]{0,63}$")]
    signal: signals.Name = "surprise"
    listener: str | None = None
    threshold: Level | None = None
    hysteresis: Level = 0.0
    """How far below the threshold the signal must fall before the trigger can fire again."""
    per_minute: Annotated[float, msgspec.Meta(ge=0.001, le=600)] | None = None
    cooldown: Seconds | None = None

    def __post_init__(self) -> None:
        if (self.threshold is None) == (self.per_minute is None):
            raise InputError("give either threshold or per_minute")
        if self.signal in ("surprise", "lookahead") and (self.threshold or 0) > 1:
            raise InputError(
                f"{self.signal} runs from 0 to 1, so a threshold of {self.threshold:g} would never be reached"
            )


class Settings(Table, frozen=True, kw_only=True):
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
    new_piece_after: Annotated[float, msgspec.Meta(gt=0, le=86400)] = 10.0
    """Seconds with no key down."""
    triggers: Annotated[tuple[Trigger, ...], msgspec.Meta(max_length=256)] = msgspec.field(default=(), name="trigger")

    def fixed_key(self) -> int | None:
        words = (self.key or "auto").split()
        if len(words) > 2:
            raise InputError(f"key must be a tonic and a mode, such as 'F# minor', not {self.key!r}")
        return Key(*words).number

    def checked(self) -> "Settings":
        try:
            settings = msgspec.convert(msgspec.to_builtins(self), Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"bad setting: {error}") from error
        settings.fixed_key()
        return settings
