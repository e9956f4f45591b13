"""Time and memory through a million notes: python -m tests.benchmarks.soak [random loop service]"""

import json
import subprocess
import sys
import time

import numpy as np
import psutil

from listener import Note
from tests.benchmarks.wire import wandering
from tests.harness import TUNE, Served, listener_of

NOTES, BATCH = 1_000_000, 500


def in_process(name, pitches):
    """At the end, the listener takes turns with a new one, so that both meet the same noise."""

    def spent_on(listener, first, count):
        began = time.process_time()
        for index in range(first, first + count):
            listener.hear(Note(pitches[index]), 1 + index / 4)
        return 1e6 * (time.process_time() - began) / count

    # Compiled here, the kernels would leave the compiler's memory in the count.
    subprocess.run([sys.executable, "-m", "tests.kernels"], check=True)
    old, megabytes, tenth = listener_of(texture="mono"), [], NOTES // 10
    for first in range(0, NOTES, tenth):
        spent_on(old, first, tenth)
        megabytes.append(psutil.Process().memory_info().rss / 1e6)
        print(f"{first + tenth:,} {name} notes: {megabytes[-1]:.0f} MB", file=sys.stderr, flush=True)
    pair, turns = (old, listener_of(texture="mono")), range(NOTES, NOTES + 10_000, 500)
    late, early = np.mean([[spent_on(each, first, 500) for each in pair] for first in turns], 0)
    print(
        f"After a million {name} notes, each takes {late:.0f} us; a new listener's {early:.0f} ({late / early:.2f}x); {megabytes[4]:.0f} MB halfway, {megabytes[-1]:.0f} at the end",
        flush=True,
    )


def service():
    """Over a websocket, as fast as they are heard, with the journal on. It is all one piece, so the history is full."""
    pitches, megabytes = wandering(NOTES), []
    with Served("--texture", "mono", "--midi", "none") as served, served.subscribe("?types=note") as client:
        for first in range(0, NOTES, BATCH):
            client.connection.send(json.dumps([{"type": "note", "pitch": p} for p in pitches[first : first + BATCH]]))
            for _ in range(BATCH):
                client.next("note")
            client.seen.clear()
            if (first + BATCH) % (NOTES // 10) == 0:
                megabytes.append(psutil.Process(served.process.pid).memory_info().rss / 1e6)
                print(f"{first + BATCH:,} notes served: {megabytes[-1]:.0f} MB", file=sys.stderr, flush=True)
    print(f"The service, through a million notes: {megabytes[4]:.0f} MB halfway, {megabytes[-1]:.0f} at the end")


PARTS = {
    "random": lambda: in_process("random", wandering(NOTES + 10_000)),
    "loop": lambda: in_process("looped", TUNE * (NOTES // 8)),
    "service": service,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
