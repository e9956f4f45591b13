"""Putting a live service together."""

import asyncio
import contextlib
import gc
import socket
from collections.abc import AsyncIterator, Coroutine
from typing import Any, NamedTuple

from clients.options import announce_compiling, models_of
from clients.serving import PAGE, say
from listener.errors import InputError
from listener.pipeline import Listener
from listener.warm_up import warm_up
from streams.config import Config
from streams.logs import log
from streams.midi.inputs import MidiInputs
from streams.midi.system import MidiSystem
from streams.osc import receiver
from streams.outputs import Outputs, Publish
from streams.service import Service
from streams.web import server
from streams.web.access import Access
from streams.web.conversations import Stage


class Live(NamedTuple):
    service: Service
    stage: Stage
    page: str


def prepared_listener(config: Config) -> Listener:
    """With every kernel loaded, so that no note waits for the compiler."""
    with announce_compiling():
        settings, models = config.settings(), models_of(config)
        warm_up(models)
        return Listener(*models, settings=settings)


@contextlib.asynccontextmanager
async def background(job: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """A job that fails is logged, and takes nothing else with it."""
    task = asyncio.create_task(job)
    task.add_done_callback(
        lambda _: None if task.cancelled() else log.error("a background job has ended", exc_info=task.exception())
    )
    await asyncio.sleep(0)  # It must have started for its clean-up to run.
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


@contextlib.asynccontextmanager
async def connected(service: Service, config: Config) -> AsyncIterator[Live]:
    """Opens every input and output, and says where they are."""
    access = Access(config)
    async with contextlib.AsyncExitStack() as stack:
        midi, midi_state = _open_midi(stack, service, config)
        outputs = Outputs(service, config.outputs, midi, await _open_mqtt(stack, service, config))
        for job in outputs.jobs():
            await stack.enter_async_context(background(job))
        stack.push_async_callback(outputs.close)
        stage = Stage(service)
        stack.callback(stage.player.close)
        osc_addresses = await stack.enter_async_context(receiver.listen(service, config))
        address = (
            await stack.enter_async_context(
                server.listen(server.Site(service, PAGE, access, stage), config.host, config.port)
            )
        )[0]
        service.report("osc", True, f"listening on UDP {' and '.join(osc_addresses)}", logged=False)
        service.report("midi", midi is not None or midi_state == "off", midi_state, logged=False)
        # What start-up made lives for ever. Frozen, it is never scanned, and collections stay too short to hear.
        gc.freeze()
        if config.host in ("0.0.0.0", "::"):
            address = f"{socket.gethostname()}:{address.rpartition(':')[2]}"
        say(f"Listening with {', '.join(model.name for model in service.listener.models)}.")
        say(f"  Page       http://{address}/\n  Websocket  ws://{address}/ws")
        say(f"  OSC        UDP {' and '.join(osc_addresses)}, as in /note 60 90 (60 is C4)\n  MIDI       {midi_state}")
        say(f"  Access     {_describe(access, config, address)}")
        yield Live(service, stage, f"http://{address}/" + (f"#token={access.token}" if access.token else ""))


def _describe(access: Access, config: Config, address: str) -> str:
    if access.token is None:
        return "this machine only; for others, add --host 0.0.0.0 and --osc-sender ADDRESS"
    watchers = f"anyone who can connect may watch; OSC is taken from {', '.join(['this machine', *config.osc_senders])}"
    token = "your token" if config.token else f"the token {access.token}, as in http://{address}/#token={access.token}"
    return f"{watchers}\n             playing needs {token}"


def _open_midi(stack: contextlib.AsyncExitStack, service: Service, config: Config) -> tuple[MidiSystem | None, str]:
    listening = config.midi != ("none",)
    if not listening and not any(output.midi for output in config.outputs):
        return None, "off"
    try:
        system = stack.enter_context(contextlib.closing(MidiSystem(config.midi_api)))
    except InputError as error:
        return None, f"off: {error}; everything else works"
    if listening:
        stack.enter_context(MidiInputs(service, system, config.midi).running())
    return system, f"{', '.join(config.midi) or 'every input'}, through {system.name}"


async def _open_mqtt(stack: contextlib.AsyncExitStack, service: Service, config: Config) -> Publish | None:
    if config.mqtt is None:
        return None
    from streams.mqtt.broker import Broker
    from streams.mqtt.link import MqttLink

    link = MqttLink(service, Broker(config.mqtt))
    await stack.enter_async_context(background(link.run()))
    return link.publish
