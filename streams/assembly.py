"""Putting a live service together: its inputs, outputs, site and recording."""

import contextlib
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from listener.errors import InputError
from listener.model import Model
from listener.pipeline import Listener
from listener.warm_up import warm_up
from streams.audio.inputs import sound_card
from streams.audio.notes import MakeTranscriber
from streams.background import background
from streams.config import Config
from streams.midi.inputs import MidiInputs
from streams.midi.system import MidiSystem
from streams.osc import receiver
from streams.outputs.mqtt import Publish
from streams.outputs.show import Show
from streams.player import Player
from streams.reloading import Reloader, SettingsFile
from streams.service import Service
from streams.show_desk import offer_show
from streams.state.live_memory import LiveMemory
from streams.state.memories import Seed
from streams.web import server
from streams.web.access import Access
from streams.web.conversations import Stage
from streams.web.desk import Desk
from streams.web.starting import Starting

Prepare = Callable[[Starting, str, str | None], Awaitable[None]]
"""Slow work before a start. It is given the page's address and token."""


class Live(NamedTuple):
    """A service that is open, and where to find it."""

    service: Service
    player: Player
    address: str
    """The host and port of the page and the websocket."""
    osc_addresses: list[str]
    midi: str
    """Which MIDI inputs are heard, in words."""
    token: str | None
    memory: LiveMemory
    desk: Desk
    """It can be offered more requests."""
    show: Show
    audio: str
    """What a sound card is hearing, in words."""


@contextlib.asynccontextmanager
async def open_service(
    models: Sequence[Model],
    config: Config,
    *,
    page: Path | None = None,
    seed: Seed | None = None,
    learner: str = "default",
    settings_file: SettingsFile | None = None,
    transcriber: MakeTranscriber | None = None,
    prepare: Prepare | None = None,
) -> AsyncIterator[Live]:
    """Runs a service on the running loop, with every input and output that `config` names, until the block ends.

    `page` is the folder of the web page. With a `seed`, a new memory starts. `learner` is the name or path of the model
    that checkpoints of this memory will rest on. Triggers and outputs follow the `settings_file` whenever it is saved.
    Sound is heard only if `transcriber` is given, as `trained.transcriber`. A busy port or state folder raises InputError.
    The page opens first, and shows what `prepare` is doing.

    >>> import asyncio, listener, trained
    >>> from clients.client import Client
    >>> async def first_note():
    ...     config = Config(port=0, osc_port=0, midi=("none",), record=False)
    ...     async with open_service([trained.load("default")], config) as live:
    ...         async with Client(f"ws://{live.address}/ws", types=["note"]) as client:
    ...             await client.send(listener.Note(60))
    ...             async for frame in client:
    ...                 if frame.type == "note":
    ...                     return frame.voice, frame.pitch
    >>> asyncio.run(first_note())
    ('melody', 60)
    """
    settings, access, starting = config.settings().checked(), Access(config), Starting()
    site = server.Site(starting, page, access)
    async with contextlib.AsyncExitStack() as stack:
        # Subscribers must be sent away before the service closes, so this is closed first as well.
        front = await stack.enter_async_context(contextlib.AsyncExitStack())
        address = await _open_site(front, site, config)
        if prepare:
            await prepare(starting, address, access.token)
        listener = Listener(*models, settings=settings)
        warm_up(models)  # No note may wait for the compiler.
        memory = stack.enter_context(contextlib.closing(LiveMemory(config, learner, seed)))
        memory.resume(listener)
        service = stack.enter_context(contextlib.closing(Service(listener, config.transpose)))
        memory.attach(service)
        midi, midi_state = _open_midi(stack, service, config)
        show = await _open_show(stack, service, config, midi, await _open_mqtt(stack, service, config, access))
        stage = Stage(service, transcriber)
        stack.callback(stage.player.close)
        offer_show(stage.desk, show)
        osc_addresses = await stack.enter_async_context(receiver.listen(service, config))
        stack.push_async_callback(front.aclose)
        audio = (
            await stack.enter_async_context(sound_card(service, config.audio, transcriber)) if config.audio else "off"
        )
        service.report("osc", True, f"listening on UDP {' and '.join(osc_addresses)}", logged=False)
        service.report("midi", midi is not None or midi_state == "off", midi_state, logged=False)
        await stack.enter_async_context(background(service.stalls.run()))
        if settings_file:
            await stack.enter_async_context(background(Reloader(settings_file, config, show, service).run()))
        if memory.recorder:  # Last, so that a start that fails has changed nothing.
            await memory.recorder.flush()
            await stack.enter_async_context(background(memory.recorder.run()))
        site.serve(service, stage)
        yield Live(
            service, stage.player, address, osc_addresses, midi_state, access.token, memory, stage.desk, show, audio
        )


async def _open_site(stack: contextlib.AsyncExitStack, site: server.Site, config: Config) -> str:
    address, *_ = await stack.enter_async_context(server.listen(site, config.host, config.port))
    return f"{socket.gethostname()}:{address.rpartition(':')[2]}" if config.host in ("0.0.0.0", "::") else address


async def _open_show(
    stack: contextlib.AsyncExitStack, service: Service, config: Config, midi: MidiSystem | None, publish: Publish | None
) -> Show:
    show = Show(service, midi, publish)
    stack.push_async_callback(show.close)
    await show.change(config.triggers, config.outputs)
    return show


def _open_midi(stack: contextlib.AsyncExitStack, service: Service, config: Config) -> tuple[MidiSystem | None, str]:
    if not config.uses_midi:
        return None, "off"
    try:
        system = stack.enter_context(contextlib.closing(MidiSystem(config.midi_api)))
    except InputError as error:
        return None, f"off: {error}; everything else works"
    if config.midi != ("none",):
        stack.enter_context(MidiInputs(service, system, config.midi).running())
    return system, f"{', '.join(config.midi) or 'every input'}, through {system.name}"


async def _open_mqtt(
    stack: contextlib.AsyncExitStack, service: Service, config: Config, access: Access
) -> Publish | None:
    if config.mqtt is None:
        return None
    from streams.mqtt.broker import Broker
    from streams.mqtt.link import MqttLink

    link = MqttLink(service, Broker(config.mqtt), access.broker_may_play)
    await stack.enter_async_context(background(link.run()))
    return link.publish
