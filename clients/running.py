"""Putting a live service together, and running it until it is told to stop."""

import asyncio
import contextlib
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from pathlib import Path
from typing import Any

from clients.options import models_of
from listener.errors import InputError
from listener.pipeline import Listener
from listener.rehearsal import rehearse
from streams import osc
from streams.config import Config
from streams.midi_in import MidiInputs
from streams.midi_system import MidiSystem
from streams.service import Service
from streams.web import server

PAGE = Path(__file__).parent / "page"


def say(text: str) -> None:
    print(text, flush=True)


def prepared_listener(config: Config) -> Listener:
    """With every kernel loaded, so that no note waits for the compiler."""
    settings, models = config.settings(), models_of(config)
    if not any(Path(sys.modules["listener.pipeline"].__file__ or "").parent.glob("**/*.nbi")):
        say("First run: compiling for this machine, which takes up to a minute. Later starts take a second.")
    rehearse(models)
    return Listener(*models, settings=settings)


@contextlib.asynccontextmanager
async def service_running(listener: Listener, config: Config) -> AsyncIterator[tuple[Service, str]]:
    """Yields the service and the address of its page."""
    async with contextlib.AsyncExitStack() as stack:
        service = stack.enter_context(contextlib.closing(Service(listener)))
        # What start-up made lives for ever. Frozen, it is never scanned, and collections stay too short to hear.
        gc.freeze()
        osc_addresses = await stack.enter_async_context(osc.listen(service, config.host, config.osc_port))
        midi = _open_midi(stack, service, config)
        addresses = await stack.enter_async_context(server.listen(server.Site(service, PAGE), config.host, config.port))
        say(f"Listening with {', '.join(model.name for model in listener.models)}.")
        say(f"  Page       http://{addresses[0]}/")
        say(f"  Websocket  ws://{addresses[0]}/ws")
        say(f"  OSC        UDP {' and '.join(osc_addresses)}, as in /note 60 90 (60 is C4)")
        say(f"  MIDI       {midi}")
        yield service, f"http://{addresses[0]}/"


def _open_midi(stack: contextlib.AsyncExitStack, service: Service, config: Config) -> str:
    if config.midi == ("none",):
        return "off"
    try:
        system = stack.enter_context(contextlib.closing(MidiSystem(config.midi_api)))
    except InputError as error:
        return f"off: {error}; everything else works"
    stack.enter_context(MidiInputs(service, system, config.midi).running())
    return f"{', '.join(config.midi) or 'every input'}, through {system.name}"


def run_until_stopped(main: Coroutine[Any, Any, None]) -> None:
    """Ctrl-C and SIGTERM both cancel `main`, so that it closes what it opened."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("listener").setLevel(logging.INFO)
    if sys.platform == "win32":
        new_loop = asyncio.SelectorEventLoop
    else:
        from uvloop import new_event_loop as new_loop

    async def stoppable() -> None:
        task, loop = asyncio.ensure_future(main), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        with contextlib.suppress(asyncio.CancelledError):
            await task

    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(stoppable())
