"""Speed against the first release, from git: python -m tests.benchmarks.release IDYOM_DIR DATA [first songs steps]

The two take turns, and each keeps its best time.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks import steps as timed_steps
from tests.benchmarks.melody import pop_melodies
from tests.benchmarks.speed import timed
from tests.harness import ROOT
from trained.corpora import classical

FIRST_RELEASE = "1aa4000"


def pop_songs(data):
    return sorted(data.glob("pop909/POP909/*/*.mid"))[500:530]


def compare_analyze(name, arguments, trees, rounds):
    ours, theirs = np.min([[timed("analyze", *arguments, **tree) for tree in trees] for _ in range(rounds)], 0)
    print(f"{name}: {ours:.1f} s; the first release {theirs:.1f} s ({theirs / ours:.2f}x as fast)", flush=True)


def first(trees, idyom, data):
    """With nothing compiled. The parts after it use what it compiles."""
    for tree in trees:
        tree["env"]["NUMBA_CACHE_DIR"] = str(trees[1]["cwd"] / "kernels")
    compare_analyze("First analyze, of one song", pop_songs(data)[:1], trees, 1)


def songs(trees, idyom, data):
    compare_analyze("analyze --types note, 30 pop songs", [*pop_songs(data), "--types", "note"], trees, 2)
    compare_analyze("analyze, every frame", pop_songs(data), trees, 2)


def steps(trees, idyom, data):
    music = {
        "hearing": classical.asap_paths(data, "test")[::8],
        "melody": [song.piece.notes[["start", "pitch"]].tolist() for song in pop_melodies(data, "test")[:10]],
        **dict.fromkeys(("cpitch", "Clive"), (idyom / "melodies" / "chorales.jsonl",)),
    }
    program, given = [sys.executable, "-P", timed_steps.__file__], json.dumps(music, default=str).encode()
    runs = [[json.loads(subprocess.check_output(program, input=given, **tree)) for tree in trees] for _ in range(3)]
    for name in music:
        ours, theirs = np.min([[spent[name] for spent in pair] for pair in runs], 0)
        print(f"{name}: {ours:.1f} us a note; the first release {theirs:.1f} us ({ours / theirs:.2f} of its time)")


def main(idyom, data, *names):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(f"git archive {FIRST_RELEASE} | tar x -C {folder}", shell=True, cwd=ROOT, check=True)
        trees = [{"cwd": tree, "env": os.environ | {"PYTHONPATH": str(tree)}} for tree in (ROOT, Path(folder))]
        for part in (first, songs, steps):
            if part.__name__ in names or not names:
                part(trees, Path(idyom).resolve(), Path(data).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
