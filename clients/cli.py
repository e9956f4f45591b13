"""The `listener` command. A subcommand's options and code are imported only when it is named, so --help is instant."""

import argparse
import importlib
import importlib.metadata
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from clients import kernel_cache
from clients.complaints import complain, only_text
from listener.errors import InputError, printable

# Each command's module in `clients.arguments`, and its job. Its code is the module of its name in `clients.commands`.
COMMANDS = {
    "demo": ("live", "play real music to a listener, and open its page"),
    "serve": ("live", "listen to MIDI, OSC, websockets or a microphone, and broadcast frames"),
    "play": ("live", "send a file to a running service in real time"),
    "analyze": ("live", "print the frames that a file would give live"),
    "train": ("research", "make a listener from files, folders or music21 collections"),
    "evaluate": ("research", "cross-validate the counting models, as IDyOM does"),
    "compare": ("research", "run Pearce and Eerola's corpus studies"),
    "models": ("research", "list listeners and their cards"),
    "watch": ("live", "follow a running service in the terminal"),
    "export": ("live", "list past performances, or save one"),
    "checkpoint": ("live", "list memories and checkpoints, or save the memory under a name"),
    "relay": ("live", "serve a service's frames from a broker to a large audience"),
    "schema": ("live", "print the JSON Schema of the frames"),
    "ports": ("live", "list MIDI ports and audio inputs"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see {self.prog} --help)\n")


def build(chosen: str | None) -> Parser:
    """Lists every command, and knows the options of the chosen one."""
    parser = Parser(prog="listener", description="Listens to music as it is played. Try: listener demo")
    parser.add_argument("--version", action="version", version=importlib.metadata.version("music-listener"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (module, job) in COMMANDS.items():
        command = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.")
        if name == chosen:
            getattr(importlib.import_module(f"clients.arguments.{module}"), name)(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    # Nothing here gains from BLAS threads, and they cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        parser = build(next((word for word in arguments if not word.startswith("-")), None))
        options = parser.parse_args(arguments)
        if options.command is None:
            parser.print_help()
            return 0
        kernel_cache.provide()
        with only_text():
            return importlib.import_module(f"clients.commands.{options.command}").run(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError) as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        return 130
