"""Accuracy and speed beside IDyOM's measured figures: python -m tests.benchmarks.idyom IDYOM_DIR"""

import re
import sys
import time
from pathlib import Path

from listener.ppm.system import Smoothing, System
from tests.harness import command
from trained.corpora.melodies import read_set
from trained.studies.evaluation import cross_validate, folds_of, mean_ic

CLIVE = ("cpint:dur", "cpitch:dur", "cpint:dur-ratio", "cpintfip")
CKEY = (*CLIVE, "cpintfref:cpintfip", "cpintfref:dur")
SYSTEMS = {
    "Clive": CLIVE,
    "Ckey": CKEY,
    "C": (*CKEY, "cpintfref:fib", "thrtactus", "thrfiph"),
    "D": (*CKEY[:3], *CKEY[4:], "cpintfref:mode", "thrfiph", "cpintfref:liph", "cpint:inscale", "cpintfiph"),
}
COLUMNS = [
    *(System(configuration=name) for name in ("both+", "stm", "ltm", "ltm+", "both")),
    System(stm=Smoothing(), ltm_stm_bias=2),
]


def anchors(folder, row):
    """The means over notes in one row of IDyOM's tables."""
    line = next(line for line in (folder / "anchor.md").read_text().splitlines() if line.startswith(f"| {row} |"))
    return [float(bits) for bits in re.findall(r"(\d\.\d{4}) \(", line)]


def ten_fold(folder, name, system):
    melodies = read_set(folder / "melodies" / f"{name}.jsonl")
    return mean_ic(cross_validate(system, melodies, folds_of(melodies, 10)))


def main(folder):
    for name in sorted(path.stem for path in folder.glob("melodies/*.jsonl")):
        pairs = [
            (ten_fold(folder, name, system), theirs)
            for system, theirs in zip(COLUMNS, anchors(folder, name), strict=True)
        ]
        print(
            f"{name:9}",
            *(f"{ours:.4f}" for ours, _ in pairs),
            f" furthest from IDyOM by {max(abs(a - b) for a, b in pairs):.4f}",
        )
    for name, sources in SYSTEMS.items():
        print(f"{name:9} {ten_fold(folder, 'chorales', System(sources)):.4f}, IDyOM {anchors(folder, name)[0]:.4f}")
    start = time.perf_counter()
    command("evaluate", folder / "melodies" / "chorales.jsonl", "--viewpoints", ",".join(CLIVE), check=True)
    print(f"listener evaluate, Clive, ten folds, with start-up: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
