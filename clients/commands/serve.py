import argparse
import asyncio

import numpy as np

from clients.options import config_of
from clients.terminal import run_until_stopped, say
from clients.welcome import announced_service
from listener import lessons
from streams.assembly import Seed
from streams.config import Config
from streams.state import state_folder
from trained.store import checkpoints


def _seed(options: argparse.Namespace, config: Config) -> Seed | None:
    if options.checkpoint:
        learnt = checkpoints.lessons_of(state_folder(config.state), options.checkpoint)
        return f"returned to checkpoint {options.checkpoint}", learnt
    return ("started fresh", lessons.NONE) if options.fresh else None


async def _serve(config: Config, seed: Seed | None) -> None:
    async with announced_service(config, seed) as live:
        if config.record:
            notes = np.sum(live.resumed["kind"] == lessons.MELODY)
            memory = (
                f"Resuming what was learnt from the last {notes:,} melody notes" if notes else "Starting a new memory"
            )
            kept = " (the old one is kept: see `listener checkpoint`)" if seed else ""
            say(f"{memory}{kept}. Recording in {state_folder(config.state)}")
        say("Open the page, then play a keyboard, send OSC or run `listener play FILE`. Ctrl-C stops.")
        await asyncio.Future()


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    run_until_stopped(_serve(config, _seed(options, config) if config.record else None))
