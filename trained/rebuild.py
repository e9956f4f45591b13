"""Rebuild the shipped models: python -m trained.rebuild DATA [MODEL...]"""

import argparse
import functools
import multiprocessing
import time
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path

import torch

from trained.store import catalogue, model_file
from trained.store.model_file import Card, Parts
from trained.training.recipes import (
    chords,
    confidence,
    harmony,
    melody,
    moments,
    ppm,
    rhythm,
    tonality,
    transcribers,
    voices,
)

RECIPES: dict[str, Callable[[Path], tuple[Card, Parts]]] = {
    "rhythm": rhythm.network,
    "voices": voices.picking,
    "tonality": tonality.network,
    "judge": voices.judging,
    "confidence": confidence.network,
    "default": melody.default,
    "moments": moments.networks,
    "harmony": harmony.concert,
    "chords": chords.chord_models,
    "berger-gang": harmony.berger_gang,
    **{name: functools.partial(ppm.one_style, name) for name in ppm.ONE_STYLE},
    "idyom": ppm.idyom,
    **{name: functools.partial(transcribers.network, name) for name in transcribers.RECIPES},
}
HEARING = ("rhythm", "tonality", "voices", "judge", "confidence")
LEARNS_FROM = {
    "judge": ("voices",),
    "confidence": HEARING[:-1],
    "default": HEARING,
    "harmony": HEARING,
    "chords": HEARING,
}


def ready(waiting: Collection[str], running: Collection[str]) -> list[str]:
    """Those that learn from no model that is still to be made."""
    return [name for name in waiting if {*waiting, *running}.isdisjoint(LEARNS_FROM.get(name, ()))]


def _make(name: str, data: Path) -> str:
    torch.set_num_threads(1)
    path, began = catalogue.shipped_path(name), time.monotonic()
    model_file.save(path, *RECIPES[name](data))
    return f"{name}: {path.stat().st_size / 1e6:.1f} MB in {(time.monotonic() - began) / 60:.1f} minutes"


def rebuild(names: Collection[str], data: Path, at_once: int) -> None:
    """Each in a fresh process, which reads the newest of the other models and gives its memory back."""
    waiting = [name for name in RECIPES if name in names]
    running: dict[Future[str], str] = {}
    with ProcessPoolExecutor(at_once, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        while waiting or running:
            for name in ready(waiting, running.values())[: at_once - len(running)]:
                waiting.remove(name)
                running[pool.submit(_make, name, data)] = name
            for made in wait(running, return_when=FIRST_COMPLETED).done:
                del running[made]
                print(made.result(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the unpacked corpora")
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"any of {', '.join(RECIPES)} (default: all)")
    parser.add_argument("--jobs", type=int, default=1, help="models to make at once, each on one core (default: 1)")
    options = parser.parse_args()
    if unknown := set(options.models) - set(RECIPES):
        parser.error(f"no recipe for {', '.join(unknown)}")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    rebuild(options.models or RECIPES, options.data, options.jobs)


if __name__ == "__main__":
    main()
