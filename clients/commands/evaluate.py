import argparse
import itertools
import json
import statistics
import sys

from clients import results
from clients.system_options import system_of
from listener.errors import counted
from listener.ppm.system import System
from streams import tables
from trained.studies import evaluation
from trained.studies.experiment import Experiment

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
    system = system_of(options, System(CANDIDATES) if options.select else System())
    experiment = Experiment(options.paths, options.pretrain, options.folds, system, options.polyphony, options.key)
    if options.csv:
        results.check_output(options.csv, [*experiment.files, *experiment.pretraining_files])
    print(experiment.tested.summary())
    if options.pretrain:
        print(f"For pretraining, without any file that is scored: {experiment.pretraining.summary()}")
    if options.select:
        experiment.select_viewpoints(lambda chosen, bits: print(f"{bits:.4f}  {','.join(chosen)}", flush=True))
        print("These viewpoints were chosen on the folds that score them, so the figure below is optimistic.")
    rows = list(experiment.rows())
    _summarise(experiment.system, options.folds, rows)
    provenance = experiment.provenance()
    print(f"Made by music-listener {provenance['version']} with {json.dumps(provenance['system'])}", file=sys.stderr)
    if options.csv:
        with results.result_file(options.csv, provenance) as out:
            tables.write_rows(out, evaluation.Scored._fields, rows)


def _summarise(system: System, folds: int, rows: list[evaluation.Scored]) -> None:
    in_folds = counted(folds, "fold")
    melodies = itertools.accumulate(row.note == 1 for row in rows)
    means = [
        evaluation.mean_ic(row for _, row in group)
        for _, group in itertools.groupby(zip(melodies, rows, strict=True), key=lambda pair: pair[0])
    ]
    print(
        f"{system.configuration.upper()}, {system.target} from {','.join(system.sources)}, {in_folds}, {len(rows):,} notes"
    )
    print(
        f"{evaluation.mean_ic(rows):.4f} bits a note; {statistics.fmean(means):.4f} as the mean of each melody's mean"
    )
