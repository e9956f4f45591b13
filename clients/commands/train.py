import argparse
import functools
from pathlib import Path

import trained
from clients.system_options import system_of
from trained.store import catalogue
from trained.store.historical import CLASSICAL


def run(options: argparse.Namespace) -> None:
    output = Path(options.output)
    card = trained.train(
        *options.paths,
        output=output,
        from_model=options.from_model,
        polyphony=options.polyphony,
        system=system_of(options, CLASSICAL),
        counts_only=options.counts_only,
        learns=options.learn,
        instrument=options.instrument,
        say=functools.partial(print, flush=True),
    )
    name = f"./{output}" if str(output).lower() in catalogue.names() else output
    print(f"Learnt {card.notes:,} melody notes. Use the listener with: listener serve --model {name}")
