"""Every score and performance in a folder, read and heard: python -m tests.benchmarks.corpora DATA"""

import sys
from pathlib import Path

from listener import InputError
from listener.settings import Trigger
from streams import files
from streams.files.timeline import timeline
from tests.fuzz import Checked
from tests.harness import listener_of
from trained.corpora import classical, corpus, score_cache

EVENTS_HEARD = 200


def refusal(path):
    """Each file is turned into events in full; its opening goes through the listener."""
    try:
        for piece in score_cache.read(path):
            Checked(None).check(listener_of().perform(list(timeline(piece))[:EVENTS_HEARD]))
    except InputError as error:
        return str(error)
    return None


def cues_a_minute(path):
    piece = files.read(path)[0]
    said = listener_of(triggers=(Trigger("flare", per_minute=2),)).perform(timeline(piece))
    return 60 * sum(frame.type == "trigger" for frame in said) / float(piece.seconds(piece.notes["end"].max()))


def main(data):
    performances = classical.asap_paths(Path(data), "validation") + classical.asap_paths(Path(data), "test")
    rates = list(corpus.in_parallel(cues_a_minute, performances, "Triggers"))
    print(
        f"A trigger set to twice a minute fires 1 to 4 times a minute on {sum(1 <= rate <= 4 for rate in rates)} of {len(rates)} ASAP performances"
    )
    paths = corpus.find([data])
    refusals = [cause for cause in corpus.in_parallel(refusal, paths, "Reading") if cause]
    print("\n".join(refusals), f"\n{len(paths) - len(refusals):,} of {len(paths):,} files were read")


if __name__ == "__main__":
    main(sys.argv[1])
