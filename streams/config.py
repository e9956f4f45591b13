"""Everything that can be set, from the command line or from one file."""

from typing import Annotated

import msgspec

from listener.settings import Settings

Port = Annotated[int, msgspec.Meta(ge=0, le=65535)]


class Config(Settings, frozen=True, kw_only=True):
    models: tuple[str, ...] = ("default",)
    host: str = "localhost"
    port: Port = 8765
    osc_port: Port = 9000
    midi: tuple[str, ...] = ()
    midi_api: str | None = None

    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.__struct_fields__}).checked()
