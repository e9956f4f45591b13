import argparse
import asyncio
from collections.abc import Iterator

import numpy as np

from clients.options import config_of
from clients.terminal import run_until_stopped, say
from clients.welcome import announced_service, settings_file
from listener import events, lessons
from listener.spelling import key_name
from streams.assembly import Live
from streams.config import Config
from streams.reloading import SettingsFile
from streams.state import state_folder
from streams.state.memories import Seed
from trained.store import live_checkpoints


def _seed(options: argparse.Namespace, config: Config) -> Seed | None:
    if options.checkpoint:
        return live_checkpoints.seed_of(state_folder(config.state), options.checkpoint)
    return Seed("started fresh", lessons.NONE) if options.fresh else None


def _about_memory(live: Live, seeded: bool) -> Iterator[str]:
    memory, listener = live.memory, live.service.listener
    notes = np.sum(memory.resumed["kind"] == lessons.MELODY)
    kept = " (the old one is kept: see `listener checkpoint`)" if seeded and memory.recorder else ""
    if notes and listener.pupils:
        yield f"Resuming what was learnt from the last {notes:,} melody notes{kept}."
    elif not notes and memory.recorder:
        yield f"Starting a new memory{kept}."
    for model in listener.models:
        if model.lessons is not None:
            yield f"{model.name} is a checkpoint: it starts from what it had learnt when it was saved, and nothing later."
        elif notes and model.name not in listener.pupils:
            yield f"{model.name} does not learn, so it leaves the memory aside; --learn on changes that."
    if memory.recorder is None:
        yield "Nothing is stored."
    elif listener.controls.recording and not listener.controls.recording_fault:
        yield f"Recording in {memory.folder}"


def _still_in_force(choice: events.Event) -> str:
    match choice:
        case events.Learn(on=False):
            return "Learning is still off, as it was left; /learn on or --learn on turns it on."
        case events.Record(on=False):
            return "Recording is still off, as it was left; /record on turns it on."
        case events.Key(number=int(key)):
            return f"The last run was cut short, so the key is still {key_name(key)}; /key auto frees it."
        case events.Lead(channel=int(channel)):
            return f"The last run was cut short, so the melody is still on channel {channel}; /lead auto frees it."
        case events.Title(name=str(name)):
            return f"The last run was cut short, so the next piece is still called {name!r}; /title renames it."
    return ""


async def _serve(config: Config, seed: Seed | None, file: SettingsFile | None) -> None:
    async with announced_service(config, seed, file) as live:
        for line in filter(None, [*_about_memory(live, seed is not None), *map(_still_in_force, live.memory.restored)]):
            say(line)
        say("Open the page, then play a keyboard, send OSC or run `listener play FILE`. Ctrl-C stops.")
        await asyncio.Future()


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    run_until_stopped(_serve(config, _seed(options, config), settings_file(options, config_of)))
