"""Everything that can be set, from the command line or from one TOML file."""

import ipaddress
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from listener.errors import InputError, nearest
from listener.settings import Settings, Table
from streams.addresses import OscAddress, Topic, split_address
from streams.decoding import ARGUMENTS, REQUIRED, from_fields
from streams.output_settings import Output

FORMAT = 1
Port = Annotated[int, Meta(ge=0, le=65535)]
Preset = Literal["tidal", "ableton", "osmid", "notochord"]


class Mqtt(Table, frozen=True):
    url: str
    prefix: Topic = "listener"
    username: str | None = None
    password: str | None = None
    ca_file: str | None = None
    input: bool | None = None
    """Whether PREFIX/in plays. Left out, it does unless there is a token."""

    def __post_init__(self) -> None:
        scheme = split_address(self.url, "the MQTT url").scheme
        if scheme not in ("", "mqtt", "mqtts") or (self.ca_file and scheme != "mqtts"):
            raise InputError("the MQTT url must start with mqtt://, or with mqtts:// for TLS and a ca_file")


class OscMap(Table, frozen=True):
    """Another program's address, read as one of our events."""

    address: OscAddress
    event: Literal[
        "note", "chord", "beat", "key", "control", "reset", "panic", "learn", "lead", "record", "title", "stop"
    ] = "note"
    arguments: tuple[str, ...] | None = None
    """The event's field for each argument, or `_` to skip one. Left out, they are in our own order."""
    values: dict[str, Any] = {}  # noqa: RUF012
    """Fields that the sender does not give."""

    def __post_init__(self) -> None:
        for name in (*(self.arguments or ()), *self.values):
            if name not in ("_", *ARGUMENTS[self.event]):
                raise InputError(f"{self.event} has no field {name!r}{nearest(name, ['_', *ARGUMENTS[self.event]])}")
        from_fields(
            self.event, dict.fromkeys(REQUIRED[self.event], 0) | self.values
        )  # Bad values fail now, not in the show.


class Config(Settings, frozen=True, kw_only=True):
    version: int = FORMAT
    models: Annotated[tuple[str, ...], Meta(min_length=1)] = ("default",)
    host: Annotated[str, Meta(min_length=1)] = "localhost"
    port: Port = 8765
    osc_port: Port = 9000
    midi: tuple[str, ...] = ()
    midi_api: str | None = None
    audio: Annotated[str, Meta(min_length=1)] | None = None
    """A sound card's input, or part of its name, or `default`."""
    mqtt: Mqtt | None = None
    osc_presets: tuple[Preset, ...] = ()
    osc_maps: tuple[OscMap, ...] = msgspec.field(default=(), name="osc_map")
    outputs: Annotated[tuple[Output, ...], Meta(max_length=256)] = msgspec.field(default=(), name="output")
    transpose: dict[Literal["osc", "midi", "mqtt", "websocket"], Annotated[int, Meta(ge=-127, le=127)]] = {}  # noqa: RUF012
    monitor: bool = False
    token: Annotated[str, Meta(min_length=8, pattern=r"^[!-~]+$")] | None = None
    allow_origins: tuple[str, ...] = ()
    osc_senders: tuple[str, ...] = ()
    state: str | None = None
    record: bool = True
    disk_limit_gb: Annotated[float, Meta(gt=0, le=1e6)] = 20.0

    def __post_init__(self) -> None:
        if self.version != FORMAT:
            raise InputError(f"version is {self.version}, and this release reads settings of version {FORMAT}")
        for sender in self.osc_senders:
            ipaddress.ip_network(sender, strict=False)
        names = [trigger.name for trigger in self.triggers]
        for number, output in enumerate(self.outputs, 1):
            if output.trigger is not None and output.trigger not in names:
                raise InputError(
                    f"output {number}: no trigger is called {output.trigger!r}{nearest(output.trigger, names or ['a [[trigger]] table'])}"
                )
            if output.mqtt and not self.mqtt:
                raise InputError(f"output {number} needs a broker: set url under [mqtt], or use --mqtt")
            if self.mqtt and output.mqtt == f"{self.mqtt.prefix}/in":
                raise InputError(
                    f"output {number} would come back in as music: choose a topic other than {output.mqtt}"
                )

    @property
    def uses_midi(self) -> bool:
        return self.midi != ("none",) or any(output.midi for output in self.outputs)

    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.__struct_fields__}).checked()
