"""How a listener hears."""

from typing import Annotated, Literal

import msgspec

from listener.errors import InputError
from listener.events import Key

Channel = Annotated[int, msgspec.Meta(ge=1, le=16)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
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

    def fixed_key(self) -> int | None:
        words = (self.key or "auto").split()
        if len(words) > 2:
            raise InputError(f"key must be a tonic and a mode, such as 'F# minor', not {self.key!r}")
        return Key(*words).number

    def checked(self) -> "Settings":
        try:
            settings = msgspec.convert(msgspec.structs.asdict(self), Settings)
        except msgspec.ValidationError as error:
            raise InputError(f"bad setting: {error}") from error
        settings.fixed_key()
        return settings
