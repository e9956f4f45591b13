import argparse
import itertools
import statistics

from clients.system_options import system_of
from listener.errors import InputError
from listener.ppm.system import System
from streams import tables
from trained.corpora.melodies import read_melodies
from trained.studies import evaluation

CANDIDATES = (
    "cpitch",
    "cpint",
    "cpintfref",
    "cpintfip",
    "contour",
    "cpint:dur",
    "cpitch:dur",
    "cpint:dur-ratio",
    "cpint:cpintfref",
    "cpintfref:dur",
)


def run(options: argparse.Namespace) -> None:
    if options.polyphony == "sonorities":
        options.target = options.target or "sonority"
    elif options.target == "sonority":
        raise InputError("the sonority target needs --polyphony sonorities")
    system = system_of(options, System(CANDIDATES) if options.select else System())
    read = read_melodies(options.paths, options.polyphony, options.key)
    print(read.summary())
    folds = evaluation.folds_of(read.items, options.folds)
    if options.select:
        system = evaluation.select_viewpoints(
            system, read.items, folds, lambda chosen, bits: print(f"{bits:.4f}  {','.join(chosen)}", flush=True)
        )
        print("These viewpoints were chosen on the folds that score them, so the figure below is optimistic.")
    rows = list(evaluation.cross_validate(system, read.items, folds))
    melodies = itertools.accumulate(row.note == 1 for row in rows)
    means = [
        evaluation.mean_ic(row for _, row in group)
        for _, group in itertools.groupby(zip(melodies, rows, strict=True), key=lambda pair: pair[0])
    ]
    print(
        f"{system.configuration.upper()}, {system.target} from {','.join(system.sources)}, {options.folds} folds, {len(rows):,} notes"
    )
    print(
        f"{evaluation.mean_ic(rows):.4f} bits a note; {statistics.fmean(means):.4f} as the mean of each melody's mean"
    )
    if options.csv:
        with open(options.csv, "w", encoding="utf-8", newline="") as out:
            tables.write_rows(out, evaluation.Scored._fields, rows)
