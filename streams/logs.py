"""A log that a flood cannot fill, and that cannot hold up the music when nobody reads it."""

import contextlib
import logging
import logging.handlers
import os
import queue
import sys
import threading
import time
from collections.abc import Iterator

from listener.errors import printable
from streams.limits import Allowance

log = logging.getLogger("listener")
LINES_PER_S, BURST_LINES, MAX_UNWRITTEN = 0.1, 50, 1000


class _Rationed(logging.handlers.QueueHandler):
    """Each kind of line has its own ration, so that refusals cannot crowd out the news that a disk is full."""

    def __init__(self, lines: queue.Queue) -> None:
        super().__init__(lines)
        self._rations: dict[tuple[str, int], Allowance] = {}
        self._skipped = 0

    def emit(self, record: logging.LogRecord) -> None:
        ration = self._rations.setdefault((record.pathname, record.lineno), Allowance(LINES_PER_S, BURST_LINES))
        if not (getattr(record, "asked_for", False) or ration.spend(time.monotonic())):
            self._skipped += 1
            return
        record.msg, record.args = printable(record.getMessage()), None
        line = self.format(record) + (f" ({self._skipped} lines were left out)" if self._skipped else "")
        self._skipped = 0
        with contextlib.suppress(queue.Full):
            self.queue.put_nowait(line)


@contextlib.contextmanager
def to_standard_error() -> Iterator[None]:
    lines: queue.Queue[str | None] = queue.Queue(MAX_UNWRITTEN)

    def write() -> None:
        for line in iter(lines.get, None):
            with contextlib.suppress(OSError):  # Unbuffered, so that this thread holds no lock if it is stuck at exit.
                os.write(2, f"{line}\n".encode(errors="replace"))

    handler, writer = _Rationed(lines), threading.Thread(target=write, name="log", daemon=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    writer.start()
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        with contextlib.suppress(queue.Full):
            lines.put_nowait(None)
        writer.join(0.5)


@contextlib.contextmanager
def hushed() -> Iterator[None]:
    """ALSA, JACK and the MP3 decoder print their own complaints straight to standard error."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
