import argparse
import time

from clients.options import config_of
from listener.errors import InputError
from streams.state import snapshot, state_folder
from streams.state.journal import opened
from streams.state.recorder import FLUSH_S
from trained.store import checkpoints, model_file


def run(options: argparse.Namespace) -> None:
    folder = state_folder(config_of(options).state)
    with opened(folder) as journal:
        memories = {memory.id: memory for memory in journal.memories()}
        if options.name is None:
            for memory in memories.values():
                print(
                    f"Memory {memory.id}, from {time.strftime('%Y-%m-%d %H:%M', time.localtime(memory.began))}: {memory.origin}{' (in use)' * (memory.id == max(memories))}"
                )
            for name in checkpoints.names(folder):
                print(f"Checkpoint {name}: {model_file.read_card(checkpoints.path_of(folder, name)).about}")
            print(
                "Save the memory with `listener checkpoint NAME`, and return to it with `listener serve --checkpoint NAME`."
            )
            return
        chosen = memories.get(options.memory or max(memories, default=0))
        if chosen is None:
            raise InputError(f"there is no memory {options.memory}; `listener checkpoint` lists them")
        time.sleep(FLUSH_S)  # A running service's last notes are still on their way.
        checkpoints.save(
            folder, options.name, chosen.model, snapshot.current(folder, journal, chosen).lessons, options.replace
        )
    print(
        f"Saved. Return to it with `listener serve --checkpoint {options.name}`, or use it as `--model {options.name}`."
    )
