import argparse
import asyncio
import itertools
import threading
import webbrowser

from clients.options import config_of
from clients.running import prepared_listener, run_until_stopped, say, service_running
from listener.events import Event, Note, Reset
from streams import files
from streams.files.piece import Piece
from streams.files.timeline import timeline
from streams.player import paced
from streams.service import Service
from trained.corpus import music21_folder

PROGRAMME = {
    "Mozart, Sonata in C, K. 545, opening": "mozart/k545/movement1_exposition.mxl",
    "Clara Schumann, Polonaise op. 1 no. 1": "schumann_clara/polonaise_op1n1.mxl",
    "Joplin, Maple Leaf Rag": "joplin/maple_leaf_rag.mxl",
}
PAUSE_S = 2.0


async def _perform(service: Service, pieces: dict[str, Piece]) -> None:
    for title, piece in itertools.cycle(pieces.items()):
        await asyncio.sleep(PAUSE_S)
        service.take(Reset(), "demo")
        service.report("demo", True, f"playing {title}")
        async for event in paced(timeline(piece)):
            service.take(event, "demo")


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    listener = prepared_listener(config)
    pieces = {title: files.read(music21_folder() / path)[0] for title, path in PROGRAMME.items()}

    async def demo() -> None:
        async with service_running(listener, config) as (service, page):
            say("Watch the page. Play a note of your own and the demo gives way to you. Ctrl-C stops.")
            if not options.no_browser:
                threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
            performance = asyncio.create_task(_perform(service, pieces))

            def give_way(event: Event, time: float, source: str) -> None:
                if source != "demo" and isinstance(event, Note) and not performance.cancelling():
                    performance.cancel()
                    service.take(Reset(), "demo")
                    service.report("demo", True, "stopped; it is your turn")

            service.on_event.append(give_way)
            await asyncio.Future()

    run_until_stopped(demo())
    say("Stopped.")
