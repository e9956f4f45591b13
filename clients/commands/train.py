import argparse
import functools
import os
from collections.abc import Sequence
from pathlib import Path

from clients.system_options import system_of
from listener.errors import InputError
from listener.melody import line
from listener.melody.net import MelodyNet
from listener.ppm.style import Style
from trained.corpora import corpus, written
from trained.store import catalogue, model_file
from trained.store.historical import CLASSICAL
from trained.store.model_file import Card
from trained.training import heard
from trained.training.melody_examples import SYSTEM, Melody


def _check_output(path: Path) -> None:
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is missing or read-only")
    if path.exists() and path.stat().st_size:
        try:
            model_file.read_card(path)
        except InputError:
            raise InputError(f"{path} exists and is not a model, so it is left alone; choose another name") from None


def _tuned(melodies: Sequence[Melody]) -> MelodyNet | None:
    try:
        from trained.training.nets.melody import tune
    except ImportError:
        print(
            "Building the counting models alone. With the train extra (torch), the network would be tuned to this corpus too,"
        )
        print("which predicts better and recognises its tunes in variation: uv run --extra train listener train ...")
        return None
    shipped = catalogue.load("default").network
    assert shipped
    print("Tuning the network.", flush=True)
    return tune(shipped, melodies)


def run(options: argparse.Namespace) -> None:
    output, system = Path(options.output), system_of(options, CLASSICAL)
    system.check_live("cpitch", line.ALPHABETS)
    _check_output(output)
    extract = (
        heard.heard_melodies
        if options.polyphony == "heard"
        else functools.partial(written.written_melodies, options.polyphony)
    )
    read = corpus.read(corpus.find(options.paths), extract)
    print(read.summary())
    card = Card(
        about="Made with `listener train`",
        corpus=", ".join(Path(path).resolve().name for path in options.paths[:5])
        + (" and more" if options.paths[5:] else ""),
        pieces=read.pieces,
        notes=sum(map(len, read.items)),
        licence="the terms of its corpus, whose melodies it holds",
        learns=options.learn and system.configuration not in ("ltm", "both"),
    )
    parts: model_file.Parts = {}
    if system == CLASSICAL and not options.counts_only and (network := _tuned(read.items)):
        system, parts["network"] = SYSTEM, network
    model_file.save(output, card, parts | {"melody": Style.of(system, line.ALPHABETS, written.tones_of(read.items))})
    name = f"./{output}" if str(output).lower() in catalogue.names() else output
    print(f"Learnt {card.notes:,} melody notes. Use the listener with: listener serve --model {name}")
