import argparse
import asyncio
import contextlib
import sqlite3
from pathlib import Path

import numpy as np

from clients.options import config_of, located
from clients.running import background, connected, prepared_listener
from clients.serving import run_until_stopped, say
from listener import lessons
from listener.pipeline import Listener
from streams.config import Config
from streams.service import Service
from streams.state import claimed, snapshot, state_folder
from streams.state.recorder import SOURCE, Recorder
from streams.state.writer import Writer
from trained.store import checkpoints


def _seed(options: argparse.Namespace, folder: Path) -> tuple[str, np.ndarray] | None:
    if options.checkpoint:
        return f"returned to checkpoint {options.checkpoint}", checkpoints.lessons_of(folder, options.checkpoint)
    return ("started fresh", lessons.NONE) if options.fresh else None


def _resume(
    stack: contextlib.AsyncExitStack, options: argparse.Namespace, config: Config, listener: Listener
) -> Writer | str:
    """Teaches the listener what it had learnt. Returns the writer, or why there can be none."""
    folder = state_folder(config.state)
    seed = _seed(options, folder)
    learner = next(
        (name for name, model in zip(dict.fromkeys(config.models), listener.models, strict=True) if model.learns),
        "default",
    )
    outcome: Writer | str
    try:
        stack.enter_context(claimed(folder))
        outcome = Writer(folder, config.disk_limit_gb * 1e9, located(learner, config), seed)
        known = outcome.known.lessons
    except (OSError, sqlite3.Error) as error:
        outcome = (
            f"stopped: the state folder cannot be written ({getattr(error, 'strerror', error)}); the music goes on"
        )
        known = seed[1] if seed else stored.lessons if (stored := snapshot.read(folder)) else lessons.NONE
    listener.teach(known)
    notes = np.sum(known["kind"] == lessons.MELODY)
    memory = f"Resuming what was learnt from the last {notes:,} melody notes" if notes else "Starting a new memory"
    say(f"{memory}{' (the old one is kept: see `listener checkpoint`)' if seed else ''}. Recording in {folder}")
    return outcome


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    listener = prepared_listener(config)

    async def serve() -> None:
        async with contextlib.AsyncExitStack() as stack:
            writer = _resume(stack, options, config, listener) if config.record else None
            service = stack.enter_context(contextlib.closing(Service(listener, config.transpose)))
            if isinstance(writer, Writer):
                await stack.enter_async_context(background(Recorder(service, writer).run()))
            elif writer:
                service.report(SOURCE, False, writer)
            await stack.enter_async_context(connected(service, config))
            say("Open the page, then play a keyboard, send OSC or run `listener play FILE`. Ctrl-C stops.")
            await asyncio.Future()

    run_until_stopped(serve())
