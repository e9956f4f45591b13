"""From a folder of stimuli to a regression of their ratings on information content.

    python examples/ratings.py CORPUS STIMULI RATINGS.csv

RATINGS.csv has the columns `stimulus`, a file's name in STIMULI, and `rating`: a row for each rating that was given.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from scipy.stats import linregress

import trained


def means(names, values):
    """The mean value for each file."""
    groups = defaultdict(list)
    for name, value in zip(names, values, strict=True):
        groups[Path(name).name].append(float(value))
    return {name: fmean(group) for name, group in groups.items()}


corpus, stimuli, ratings_file = sys.argv[1:]
with open(ratings_file, encoding="utf-8-sig", newline="") as source:
    given = list(csv.DictReader(source))
ratings = means([row["stimulus"] for row in given], [row["rating"] for row in given])

# With "both" in place of "both+", no stimulus is learnt, so their order does not matter.
notes = trained.evaluate(stimuli, pretrain=corpus, folds=1, viewpoints="cpitch,cpint", configuration="both")
information = means(notes["piece"], notes["ic"])
if missing := ratings.keys() - information.keys():
    sys.exit(f"These were rated, but are not in {stimuli}: {', '.join(sorted(missing))}")

fit = linregress([information[name] for name in ratings], list(ratings.values()))
print(f"{len(ratings)} stimuli: slope = {fit.slope:.2f} a bit, r = {fit.rvalue:.2f}, p = {fit.pvalue:.2g}")
print(f"music-listener {notes.provenance['version']}")
