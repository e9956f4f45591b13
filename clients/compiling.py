"""The first run's compiling, in a few processes side by side. Each leaves its kernels in numba's cache."""

import contextlib
import gc
import sys
import tempfile
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

from numba.core import dispatcher, event

import trained
from listener import warm_up
from listener.model import Model
from streams import child

NOTICE = "First run: compiling for this machine, which takes a minute or more. Later starts are quick."
POLL_S = 0.05


class _NotCompiled(Exception):
    pass


class _OnCompiling(event.Listener):
    def __init__(self, act: Callable[[dispatcher.Dispatcher], None]) -> None:
        self._act = act

    def on_start(self, started: event.Event) -> None:
        self._act(started.data["dispatcher"])

    def on_end(self, ended: event.Event) -> None:
        pass


def _refuse(kernel: dispatcher.Dispatcher) -> None:
    raise _NotCompiled


def is_needed(models: Sequence[Model]) -> bool:
    """If it is not, every kernel has now been loaded."""
    try:
        with event.install_listener("numba:compile", _OnCompiling(_refuse)):
            warm_up.warm_up(models)
    except _NotCompiled:
        return True
    return False


def _kernels() -> set[str]:
    """Those that Python calls. The others are compiled as part of them."""
    modules = [module for name, module in sys.modules.items() if name.startswith("listener.")]
    found = [value for module in modules for value in vars(module).values() if isinstance(value, dispatcher.Dispatcher)]
    return {_name_of(kernel) for kernel in found if kernel.targetoptions.get("inline") != "always"}


def _name_of(kernel: dispatcher.Dispatcher) -> str:
    return f"{kernel.py_func.__module__}.{kernel.py_func.__name__}"


def progress() -> Generator[float, None, None]:
    """The share that is done; ask every POLL_S. Closing it stops the work. Whatever is left is compiled on first use."""
    kernels = _kernels()
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        tally = Path(folder, "begun")
        report = stack.enter_context(tally.open("ab"))
        for parts in warm_up.ROUNDS:
            processes = [stack.enter_context(child.start(__name__, part, stderr=report)) for part in parts]
            for process in processes:
                stack.callback(process.kill)
            while any(process.returncode is None for process in processes):
                yield min(len(kernels.intersection(tally.read_text(errors="replace").split())) / len(kernels), 0.99)


def _compile(part: str) -> None:
    gc.set_threshold(100_000)  # The compiler keeps most of what it makes, so frequent collections find little.
    tell = _OnCompiling(lambda kernel: print(_name_of(kernel), file=sys.stderr, flush=True))
    with event.install_listener("numba:compile", tell):
        warm_up.PARTS[part](trained.load())


if __name__ == "__main__":
    _compile(sys.argv[1])
