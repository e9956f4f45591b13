"""Rebuild the shipped models: python -m trained.rebuild DATA [MODEL...]"""

import argparse
import functools
from collections.abc import Callable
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

# In order: harmony and melody learn from what the hearing networks deliver.
RECIPES: dict[str, Callable[[Path], tuple[Card, Parts]]] = {
    "rhythm": rhythm.network,
    "tonality": tonality.network,
    "voices": voices.picking,
    "judge": voices.judging,
    "confidence": confidence.network,
    "harmony": harmony.concert,
    "chords": chords.chord_models,
    "berger-gang": harmony.berger_gang,
    "default": melody.default,
    "moments": moments.networks,
    **{name: functools.partial(ppm.one_style, name) for name in ppm.ONE_STYLE},
    "idyom": ppm.idyom,
    **{name: functools.partial(transcribers.network, name) for name in transcribers.RECIPES},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the unpacked corpora")
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"any of {', '.join(RECIPES)} (default: all)")
    options = parser.parse_args()
    if unknown := set(options.models) - set(RECIPES):
        parser.error(f"no recipe for {', '.join(unknown)}")
    torch.set_num_threads(1)
    for name in options.models or RECIPES:
        path = catalogue.shipped_path(name)
        model_file.save(path, *RECIPES[name](options.data))
        print(f"{name}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
