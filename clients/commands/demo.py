import argparse
import asyncio
import contextlib
import itertools
import threading
import webbrowser

from clients.options import config_of
from clients.running import connected, prepared_listener
from clients.serving import run_until_stopped, say
from streams import files
from streams.service import Service
from trained.corpora.corpus import music21_folder

PROGRAMME = {
    "Mozart, Sonata in C, K. 545, opening": "mozart/k545/movement1_exposition.mxl",
    "Clara Schumann, Polonaise op. 1 no. 1": "schumann_clara/polonaise_op1n1.mxl",
    "Joplin, Maple Leaf Rag": "joplin/maple_leaf_rag.mxl",
}
PAUSE_S = 2.0


def run(options: argparse.Namespace) -> None:
    config = config_of(options)
    listener = prepared_listener(config)
    pieces = {title: files.read(music21_folder() / path)[0] for title, path in PROGRAMME.items()}

    async def demo() -> None:
        with contextlib.closing(Service(listener, config.transpose)) as service:
            async with connected(service, config) as live:
                say("Watch the page. Play a note of your own and the demo gives way to you. Ctrl-C stops.")
                if not options.no_browser:
                    threading.Thread(target=webbrowser.open, args=[live.page], daemon=True).start()
                live.stage.player.play(itertools.cycle(pieces.items()), PAUSE_S)
                await asyncio.Future()

    run_until_stopped(demo())
