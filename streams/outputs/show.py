"""The triggers and outputs that are in force, which can be changed while the music plays."""

import asyncio
import contextlib
from collections.abc import Sequence

from listener import frames
from listener.errors import InputError, nearest
from listener.settings import Trigger
from listener.signals import SIGNALS
from listener.triggers import chosen_listener
from streams.background import background
from streams.midi.system import MidiSystem
from streams.output_settings import Output
from streams.outputs.board import Board
from streams.outputs.dmx import DmxOut
from streams.outputs.fader import Fader
from streams.outputs.midi import MidiOut
from streams.outputs.mqtt import MqttOut, Publish
from streams.outputs.osc import OscOut
from streams.outputs.port import Port
from streams.service import Batch, Service

LAST_WORDS_S = 0.05
"""For the last messages to reach the broker."""

Place = tuple[str, str]


def _place_of(output: Output) -> Place:
    return output.protocol, output.destination


class Show:
    def __init__(self, service: Service, midi: MidiSystem | None, publish: Publish | None) -> None:
        self._service, self._midi, self._publish = service, midi, publish
        self._listeners = [model.name for model in service.listener.models]
        self._board = Board(self._listeners)
        self._ports: dict[Place, Port] = {}
        self._running: dict[Place, contextlib.AsyncExitStack] = {}
        self.faders: dict[Output, Fader] = {}
        self.blackout = False
        for frame in service.standing():
            self._board.follow(frame)
        service.followers.append(self._follow)

    @property
    def triggers(self) -> Sequence[Trigger]:
        return self._service.listener.settings.triggers

    async def change(self, triggers: Sequence[Trigger], outputs: Sequence[Output]) -> None:
        """What stays the same goes on undisturbed. After an InputError, nothing has changed. One call at a time."""
        self._check_listeners("trigger", triggers)
        self._check_listeners("output", outputs)
        self._service.listener.change_triggers(triggers)
        self._patch(outputs)
        for place in self._ports.keys() - self._running.keys():
            self._running[place] = contextlib.AsyncExitStack()
            await self._running[place].enter_async_context(background(self._ports[place].run()))
        for port in await self._close_unused():
            if port.source:
                self._service.report(port.source, True, "no longer in the settings")

    def fire(self, name: str) -> None:
        """By hand, with the signal's full value. It takes nothing from the trigger's rate or cooldown."""
        by_name = {trigger.name: trigger for trigger in self.triggers}
        if name not in by_name:
            raise InputError(f"no trigger is called {name[:64]!r}{nearest(name[:64], by_name or ['a [[trigger]]'])}")
        listener, now = chosen_listener(by_name[name].listener, self._listeners), self._service.now()
        seq, full = self._service.listener.stamps.next(frames.Trigger, listener), SIGNALS[by_name[name].followed].top
        self._service.publish([frames.Trigger(seq=seq, time=now, at=now, listener=listener, name=name, value=full)])

    def set_blackout(self, on: bool) -> None:
        self.blackout = on
        for fader in self.faders.values():
            fader.set_dark(on)
        self._service.report("blackout", not on, "every output is held dark" if on else "off")

    async def close(self) -> None:
        """Nothing is left lit or sounding."""
        self._patch(())
        await asyncio.sleep(LAST_WORDS_S if self._ports else 0)
        await self._close_unused()

    def _check_listeners(self, kind: str, tables: Sequence[Trigger | Output]) -> None:
        for number, table in enumerate(tables, 1):
            try:
                chosen_listener(table.listener, self._listeners)
            except InputError as error:
                raise InputError(f"{kind} {number}, listener: {error}") from None

    def _follow(self, batch: Batch) -> None:
        for frame, _ in batch:
            self._board.follow(frame)

    def _patch(self, outputs: Sequence[Output]) -> None:
        for output in self.faders.keys() - outputs:
            self.faders[output].set_dark(True)
        self.faders = {output: self.faders.get(output) or self._new_fader(output) for output in dict.fromkeys(outputs)}
        self._board.patch(list(self.faders.values()))

    def _new_fader(self, output: Output) -> Fader:
        place = _place_of(output)
        if place not in self._ports:
            self._ports[place] = self._new_port(*place)
        fader = Fader(output, self._ports[place].sender(output), self.blackout)
        self._board.bring_up_to_date(fader)
        return fader

    def _new_port(self, protocol: str, destination: str) -> Port:
        if protocol == "mqtt":
            assert self._publish
            return MqttOut(self._publish, destination)
        if protocol == "midi":
            return MidiOut(self._service, self._midi, destination)
        return (OscOut if protocol == "osc" else DmxOut)(self._service, protocol, destination)

    async def _close_unused(self) -> list[Port]:
        users: dict[Place, list[Output]] = {place: [] for place in self._ports}
        for output in self.faders:
            users[_place_of(output)].append(output)
        await asyncio.gather(*[self._ports[place].keep_only(outputs) for place, outputs in users.items()])
        unused = [place for place, outputs in users.items() if not outputs]
        for place in self._running.keys() & unused:
            await self._running.pop(place).aclose()
        return [self._ports.pop(place) for place in unused]
