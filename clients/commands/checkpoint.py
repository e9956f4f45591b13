import argparse
import time
from pathlib import Path

import numpy as np

from clients.options import config_of
from listener.errors import InputError
from streams.state import memories, snapshot, state_folder
from streams.state.journal import opened
from streams.state.recorder import FLUSH_S
from trained.store import checkpoints, model_file


def _about(path: Path) -> str:
    try:
        return model_file.read_card(path).about
    except InputError as error:  # One damaged file must not hide the others.
        return str(error)


def _list(folder: Path) -> None:
    latest, known = memories.recall(folder)
    if known is None and not checkpoints.names(folder):
        raise InputError(f"nothing has been recorded in {folder}")
    for memory in memories.listed(folder):
        began = time.strftime("%Y-%m-%d %H:%M", time.localtime(memory.began))
        print(f"Memory {memory.id}, from {began}: {memory.origin}{' (in use)' if memory == latest else ''}")
    if known and not latest:
        print("The memory in use is only in the snapshot. The next `listener serve` takes it up.")
    for name in checkpoints.names(folder):
        print(f"Checkpoint {name}: {_about(checkpoints.path_of(folder, name))}")
    print("Save the memory with `listener checkpoint NAME`, and return to it with `listener serve --checkpoint NAME`.")


def _memory_in_use(folder: Path) -> tuple[str, np.ndarray]:
    time.sleep(FLUSH_S)  # A running service's last notes are still on their way.
    memory, known = memories.recall(folder)
    if known is None:
        raise InputError(f"nothing has been recorded in {folder}")
    return memory.model if memory else "default", known.lessons


def _earlier_memory(folder: Path, number: int) -> tuple[str, np.ndarray]:
    with opened(folder) as journal:
        for memory in journal.memories():
            if memory.id == number:
                return memory.model, snapshot.current(folder, journal, memory).lessons
    raise InputError(f"there is no memory {number}; `listener checkpoint` lists them")


def run(options: argparse.Namespace) -> None:
    folder, name = state_folder(config_of(options).state), options.name
    if name is None:
        _list(folder)
        return
    model, learnt = _memory_in_use(folder) if options.memory is None else _earlier_memory(folder, options.memory)
    checkpoints.save(folder, name, model, learnt, options.replace)
    print(f"Saved. Return to it with `listener serve --checkpoint {name}`, or use it as `--model {name}`.")
