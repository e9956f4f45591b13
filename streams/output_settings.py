"""One [[output]] table of the settings."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import Meta

from listener import signals
from listener.errors import InputError
from listener.settings import Seconds, Table
from streams.addresses import OscAddress, Topic, split_address
from streams.colours import BLACK, Colour, colour_named

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
DMX_CHANNELS, DMX_FULL, MIDI_CHANNELS, MIDI_FULL = 512, 255, 16, 127
PROTOCOLS = ("osc", "mqtt", "midi", "artnet", "sacn")
COLOUR_FIELDS = ("{red}", "{green}", "{blue}", "{hex}")


class DmxProtocol(NamedTuple):
    port: int
    universes: range


DMX = {"artnet": DmxProtocol(6454, range(32768)), "sacn": DmxProtocol(5568, range(1, 64000))}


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
    """How long a flash stays at its height."""
    scale: tuple[Number, Number] | None = None
    """What is sent for 0 and for 1."""
    osc: str | None = None
    address: OscAddress | None = None
    mqtt: Topic | None = None
    payload: str = "{value}"
    midi: str | None = None
    channel: Annotated[int, Meta(ge=1, le=DMX_CHANNELS)] | None = None
    controller: Annotated[int, Meta(ge=0, le=119)] | None = None
    note: Annotated[int, Meta(ge=0, le=127)] | None = None
    artnet: str | None = None
    sacn: str | None = None
    universe: int | None = None
    name: Annotated[str, Meta(max_length=64)] | None = None
    flash: bool | None = None
    """Whether each value falls back to 0. Left out, a pulse does, and so does a passing event with a `release`."""
    once: bool = False
    """A trigger sends one message, and none for its end."""
    colours: Annotated[tuple[str, ...], Meta(max_length=32)] = ()

    def __post_init__(self) -> None:
        for rule, kept in self._rules():
            if not kept:
                raise InputError(rule)
        self.palette()

    @property
    def protocol(self) -> str:
        return next(protocol for protocol in PROTOCOLS if getattr(self, protocol))

    @property
    def destination(self) -> str:
        """For Art-Net and sACN it always has a port, so that outputs which leave it out share with those that do not."""
        given = getattr(self, self.protocol)
        if self.protocol not in DMX:
            return given
        address = split_address(given, self.protocol)
        return f"{address.hostname}:{address.port or DMX[self.protocol].port}"

    @property
    def dmx_universe(self) -> int:
        return DMX[self.protocol].universes[0] if self.universe is None else self.universe

    @property
    def osc_address(self) -> str:
        return self.address or f"/listener/{self.signal or self.trigger}"

    @property
    def ends(self) -> tuple[float, float]:
        """What goes on the wire for 0 and for 1."""
        if self.midi:
            return 0, MIDI_FULL
        in_bytes = self.protocol in DMX or (self.mqtt and self.colours)
        return self.scale or (0, DMX_FULL if in_bytes else 1)

    @property
    def flashes(self) -> bool:
        if self.signal is None:
            return True
        course = signals.SIGNALS[self.signal].course
        usual = course == "pulse" or (course == "passing" and self.release > 0)
        return usual if self.flash is None else self.flash

    @property
    def by_fifths(self) -> bool:
        return [name.lower() for name in self.colours] == ["fifths"]

    def palette(self) -> list[Colour]:
        """The colours from level 0 to level 1, if it has any. A single one rises out of black."""
        colours = [BLACK] if self.by_fifths else [colour_named(name) for name in self.colours]
        return [BLACK, *colours] if len(colours) == 1 else colours

    def _rules(self) -> Iterator[tuple[str, object]]:
        """Each may rest on those before it."""
        yield "give either signal or trigger", (self.signal is None) != (self.trigger is None)
        given = [getattr(self, protocol) for protocol in PROTOCOLS]
        yield "give one of osc, mqtt, midi, artnet and sacn", given.count(None) == len(given) - 1 and any(given)
        yield "the two ends of range must differ", self.range is None or self.range[0] != self.range[1]
        yield "only an osc output takes an address", self.osc or not self.address
        yield "osc needs a host and a port, as in 127.0.0.1:9001", not self.osc or split_address(self.osc, "osc").port
        messages = (self.controller is not None) + (self.note is not None)
        yield "a midi output needs either controller or note, and no other takes them", messages == bool(self.midi)
        yield "a MIDI channel is from 1 to 16", not self.midi or (self.channel or 1) <= MIDI_CHANNELS
        yield "only artnet and sacn take a universe", self.protocol in DMX or self.universe is None
        yield "flash is for a signal; a trigger always flashes", self.signal or self.flash is None
        yield from self._cue_rules() if self.once else self._level_rules()
        if self.protocol in DMX:
            yield from self._dmx_rules()

    def _cue_rules(self) -> Iterator[tuple[str, object]]:
        yield "once is for a trigger", self.trigger
        yield "once would leave a note sounding or a channel lit", self.note is None and self.protocol not in DMX
        yield "once takes no attack, release or colours", not (self.attack or self.release or self.colours)

    def _level_rules(self) -> Iterator[tuple[str, object]]:
        if not self.colours:
            yield "payload must hold {value}", "{value}" in self.payload
            return
        yield "a midi output takes no colours", not self.midi
        has_colour = any(field in self.payload for field in COLOUR_FIELDS)
        yield "with colours, payload must hold {red}, {green} and {blue}, or {hex}", has_colour or not self.mqtt
        has_pitch = self.signal in signals.PITCHES
        yield f"colours by fifths need one of the signals {', '.join(signals.PITCHES)}", has_pitch or not self.by_fifths

    def _dmx_rules(self) -> Iterator[tuple[str, object]]:
        universes = DMX[self.protocol].universes
        yield f"{self.protocol} needs a host's name or IPv4 address", self.destination.count(":") == 1
        yield f"an {self.protocol} universe is from {universes[0]} to {universes[-1]}", self.dmx_universe in universes
        yield f"{self.protocol} needs a channel, from 1 to {DMX_CHANNELS}", self.channel
        fits = not self.colours or (self.channel or 1) + 2 <= DMX_CHANNELS
        yield f"a colour takes three channels, so its channel is {DMX_CHANNELS - 2} at most", fits
        yield f"a DMX scale lies within 0 and {DMX_FULL}", all(0 <= end <= DMX_FULL for end in self.ends)
