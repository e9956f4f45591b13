"""A service as `serve` and `demo` open it: with the page, and a few lines that say where to find it."""

import argparse
import asyncio
import contextlib
import gc
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from urllib.parse import quote

import trained
from clients import compiling
from clients.desk import Archive
from clients.options import located, models_of
from clients.terminal import PAGE, say
from listener.model import Model
from streams.assembly import Live, open_service
from streams.config import Config
from streams.reloading import SettingsFile
from streams.state.memories import Seed
from streams.web.starting import Starting


async def _compile(models: list[Model], starting: Starting, address: str) -> None:
    if compiling.is_needed(models):
        say(f"{compiling.NOTICE}\nThe page shows how far it is: http://{address}/")
        with contextlib.closing(compiling.progress()) as shares:
            for share in shares:
                starting.doing = f"compiling for this machine, {share:.0%}"
                await asyncio.sleep(compiling.POLL_S)


@contextlib.asynccontextmanager
async def announced_service(
    config: Config, seed: Seed | None = None, file: SettingsFile | None = None, browse: bool = False
) -> AsyncIterator[Live]:
    """With `browse`, the page is opened in a browser."""

    async def prepare(starting: Starting, address: str, token: str | None) -> None:
        if browse:
            threading.Thread(target=webbrowser.open, args=[operators_page(address, token)], daemon=True).start()
        await _compile(models, starting, address)

    models = models_of(config)
    learners = [name for name, model in zip(dict.fromkeys(config.models), models, strict=True) if model.learns]
    async with open_service(
        models,
        config,
        page=PAGE,
        seed=seed,
        learner=located(learners[0] if learners else "default", config),
        settings_file=file,
        transcriber=trained.transcriber,
        prepare=prepare,
    ) as live:
        Archive(live.memory).attend(live.desk)
        # What start-up made lives for ever. Frozen, it is never scanned, and collections stay too short to hear.
        gc.freeze()
        say(f"Listening with {', '.join(model.name for model in models)}.")
        say(f"  Page       http://{live.address}/")
        say(f"  Websocket  ws://{live.address}/ws")
        say(f"  OSC        UDP {' and '.join(live.osc_addresses)}, as in /note 60 90 (60 is C4)")
        say(f"  MIDI       {live.midi}")
        say(f"  Audio      {live.audio if config.audio else 'off; add --audio, or press Microphone on the page'}")
        say(f"  Access     {_who_may_play(live, config)}")
        yield live


def settings_file(options: argparse.Namespace, read: Callable[[argparse.Namespace], Config]) -> SettingsFile | None:
    """The file to watch for changes. A pipe cannot be read again."""
    if options.config and Path(options.config).is_file():
        return SettingsFile(Path(options.config), lambda: read(options))
    return None


def operators_page(address: str, token: str | None) -> str:
    return f"http://{address}/" + (f"#token={quote(token)}" if token else "")


def _who_may_play(live: Live, config: Config) -> str:
    if live.token is None:
        return "this machine only; for others, add --host 0.0.0.0 and --osc-sender ADDRESS"
    watchers = f"anyone who can connect may watch; OSC is taken from {', '.join(['this machine', *config.osc_senders])}"
    token = (
        "your token" if config.token else f"the token {live.token}, as in {operators_page(live.address, live.token)}"
    )
    return f"{watchers}\n             playing needs {token}"
