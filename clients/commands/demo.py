import argparse
import asyncio
import itertools

import msgspec

from clients.options import config_of
from clients.terminal import run_until_stopped, say
from clients.welcome import announced_service, settings_file
from streams import files
from streams.config import Config
from trained.corpora.corpus import music21_folder

PROGRAMME = {
    "Mozart, Sonata in C, K. 545, opening": "mozart/k545/movement1_exposition.mxl",
    "Clara Schumann, Polonaise op. 1 no. 1": "schumann_clara/polonaise_op1n1.mxl",
    "Joplin, Maple Leaf Rag": "joplin/maple_leaf_rag.mxl",
}
PAUSE_S = 2.0


def _config_of(options: argparse.Namespace) -> Config:
    config = config_of(options)
    # A listener that learnt the programme would have nothing to show in the second round.
    return msgspec.structs.replace(config, record=False, learn=bool(config.learn))


def run(options: argparse.Namespace) -> None:
    config = _config_of(options)
    pieces = {title: files.read(music21_folder() / path)[0] for title, path in PROGRAMME.items()}

    async def demo() -> None:
        async with announced_service(
            config, file=settings_file(options, _config_of), browse=not options.no_browser
        ) as live:
            say("Watch the page. Play a note of your own and the demo gives way to you. Ctrl-C stops.")
            live.player.play(itertools.cycle(pieces.items()), PAUSE_S)
            await asyncio.Future()

    run_until_stopped(demo())
