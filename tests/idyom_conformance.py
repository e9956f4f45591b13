"""Check the engine against IDyOM's per-note output: python -m tests.idyom_conformance GOLDEN_DIR MELODIES_DIR"""

import argparse
import functools
import json
import sys
from pathlib import Path

import msgspec
import numpy as np

from listener.ppm.style import Style
from listener.ppm.system import System
from trained.corpora.melodies import read_set
from trained.studies.evaluation import alphabets_of, score

TOLERANCE_BITS = 0.005


@functools.cache
def melodies_by_id(path):
    return {melody.piece: melody for melody in read_set(path)}


def worst_error(golden_path, melodies_dir):
    """The largest difference from IDyOM in any note's IC or entropy, in bits."""
    golden = json.loads(golden_path.read_text(encoding="utf-8"))
    if golden.get("combination", "geometric") != "geometric":
        raise ValueError(f"unknown combination {golden['combination']!r}")
    melodies = melodies_by_id(melodies_dir / f"{golden['set']}.jsonl")
    train, test = ([melodies[name] for name in golden[ids]] for ids in ("train_ids", "test_ids"))
    settings = {name: golden[name] for name in System.__struct_fields__ if golden.get(name) is not None}
    settings["sources"] = [source if isinstance(source, str) else ":".join(source) for source in golden["sources"]]
    system = msgspec.convert(settings | {"configuration": golden["model"]}, System)
    style = Style.of(system, {**alphabets_of(train + test), **golden["alphabet"]}, [melody.tones for melody in train])
    ours = np.array([(row.ic, row.entropy) for row in score(style, test)])
    theirs = np.array(
        [pair for result in golden["results"] for pair in zip(result["ic"], result["entropy"], strict=True)]
    )
    if ours.shape != theirs.shape:
        raise ValueError(f"{len(ours)} notes against IDyOM's {len(theirs)}")
    return np.abs(ours - theirs).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golden_dir", type=Path)
    parser.add_argument("melodies_dir", type=Path)
    arguments = parser.parse_args()
    paths = sorted(arguments.golden_dir.glob("*.json"))
    if not paths:
        sys.exit(f"no JSON files in {arguments.golden_dir}")
    failed = 0
    for path in paths:
        try:
            error = worst_error(path, arguments.melodies_dir)
            passed, detail = error <= TOLERANCE_BITS, f"{error:.5f} bits"
        except (OSError, KeyError, ValueError) as problem:
            passed, detail = False, repr(problem)
        failed += not passed
        print(f"{'ok  ' if passed else 'FAIL'} {path.name}: {detail}")
    print(f"{len(paths) - failed} of {len(paths)} files are within {TOLERANCE_BITS} bits on every note")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
