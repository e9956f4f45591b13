"""Each offline command on a small input and on ten times as much: python -m tests.benchmarks.commands DATA"""

import functools
import json
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

import trained
from tests.benchmarks.speed import timed
from tests.benchmarks.wire import wandering
from tests.harness import Served
from tests.sounding import sounded, write_sound


def recorded(state, notes):
    with Served("--texture", "mono", "--midi", "none", "--state", state) as service:
        with service.subscribe("?types=reset,note") as client:
            for pitch in wandering(notes):
                client.connection.send(
                    json.dumps([{"type": "note", "pitch": pitch, "velocity": velocity} for velocity in (80, 0)])
                )
                client.next("note")
            client.send("reset")
            client.next("reset")
        service.stop()


def main(data):
    songs = sorted(Path(data).glob("pop909/POP909/*/*.mid"))[500:]
    for count in (10, 100):
        with tempfile.TemporaryDirectory() as folder:
            out, some, others = Path(folder), songs[:count], songs[count : 2 * count]
            recorded(out / "state", 300 * count)
            runs = {
                "analyze": ["analyze", *some, "--types", "note"],
                "analyze sound": ["analyze", write_sound(out / "a.flac", np.tile(sounded(), count)), "--types", "note"],
                "train": ["train", *some, "-o", out / "model"],
                "train --counts-only": ["train", *some, "-o", out / "model", "--counts-only"],
                "evaluate": ["evaluate", *some, "--polyphony", "skyline"],
                "compare": ["compare", *(f"a={path}" for path in some), *(f"b={path}" for path in others), "-o", out],
                **{
                    f"export {form}": ["export", 1, "--state", out / "state", "-o", out / f"a.{form}"]
                    for form in ("mid", "csv", "html")
                },
            }
            print(
                f"{count} songs, or {300 * count:,} recorded notes:",
                "; ".join(f"{name} {timed(*run):.1f} s" for name, run in runs.items()),
                f"; trained.analyze {timeit.timeit(functools.partial(trained.analyze, *some), number=1):.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
