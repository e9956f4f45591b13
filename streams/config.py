"""Everything that can be set, from the command line or from one TOML file."""

import ipaddress
from typing import Annotated, Any, Literal
from urllib.parse import SplitResult, urlsplit

import msgspec
from msgspec import Meta

from listener import signals
from listener.errors import InputError, nearest
from listener.settings import Channel, Seconds, Settings, Table
from streams.decoding import ARGUMENTS, REQUIRED, from_fields

FORMAT = 1
Port = Annotated[int, Meta(ge=0, le=65535)]
Byte = Annotated[int, Meta(ge=0, le=127)]
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Topic = Annotated[str, Meta(pattern=r"^[^+#\x00$][^+#\x00]*$", max_length=200)]
OscAddress = Annotated[str, Meta(pattern=r"^/[!-~]*$", max_length=200)]
Preset = Literal["tidal", "ableton", "osmid", "notochord"]


def split_address(text: str, what: str) -> SplitResult:
    """The error never repeats the text, which may hold a password."""
    try:
        address = urlsplit(text if "//" in text else f"//{text}")
        if (
            address.hostname
            and address.hostname.encode("idna")
            and address.port != 0
            and "@" not in address.path + address.query + address.fragment
        ):
            return address
    except ValueError:
        pass
    raise InputError(f"{what} is not a usable host and port")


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


class Output(Table, frozen=True):
    """One signal or trigger, sent to one place."""

    signal: signals.Name | None = None
    trigger: str | None = None
    listener: str | None = None
    range: tuple[Number, Number] | None = None
    """The signal's values that count as 0 and as 1."""
    attack: Seconds = 0.0
    release: Seconds = 0.0
    hold: Seconds = 0.1
    """How long a trigger stays at 1."""
    scale: tuple[Number, Number] = (0.0, 1.0)
    """What OSC and MQTT send for 0 and for 1."""
    osc: str | None = None
    address: OscAddress | None = None
    mqtt: Topic | None = None
    payload: str = "{value}"
    midi: str | None = None
    channel: Channel = 16
    controller: Annotated[int, Meta(ge=0, le=119)] | None = None
    note: Byte | None = None

    def __post_init__(self) -> None:
        rules = {
            "give either signal or trigger": (self.signal is None) != (self.trigger is None),
            "give one of osc, mqtt and midi": [self.osc, self.mqtt, self.midi].count(None) == 2,
            "a midi output needs either controller or note, and no other takes them": [
                self.controller,
                self.note,
            ].count(None)
            == (1 if self.midi else 2),
            "osc needs a host and a port, as in 127.0.0.1:9001": self.osc is None
            or split_address(self.osc, "osc").port,
            "the two ends of range must differ": self.range is None or self.range[0] != self.range[1],
            "payload must hold {value}": "{value}" in self.payload,
            "only an osc output takes an address": self.osc or not self.address,
        }
        for rule, kept in rules.items():
            if not kept:
                raise InputError(rule)


class Config(Settings, frozen=True, kw_only=True):
    version: int = FORMAT
    models: Annotated[tuple[str, ...], Meta(min_length=1)] = ("default",)
    host: Annotated[str, Meta(min_length=1)] = "localhost"
    port: Port = 8765
    osc_port: Port = 9000
    midi: tuple[str, ...] = ()
    midi_api: str | None = None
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

    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in Settings.__struct_fields__}).checked()
