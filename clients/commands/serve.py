import argparse
import asyncio

from clients.options import config_of
from clients.running import prepared_listener, run_until_stopped, say, service_running


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    listener = prepared_listener(config)

    async def serve() -> None:
        async with service_running(listener, config):
            say("Open the page, then play a keyboard, send OSC or run `listener play FILE`. Ctrl-C stops.")
            await asyncio.Future()

    run_until_stopped(serve())
    say("Stopped.")
