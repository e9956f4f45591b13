"""Every score and performance in a folder, read and heard: python -m tests.benchmarks.corpora DATA"""

import sys

from listener import InputError
from streams.files.timeline import timeline
from tests.fuzz import Checked
from tests.harness import listener_of
from trained.corpora import corpus, score_cache
from trained.parallel import in_parallel

EVENTS_HEARD = 200


def refusal(path):
    """Each file is turned into events in full; its opening goes through the listener."""
    try:
        for piece in score_cache.read(path):
            listener = listener_of()
            Checked(None, listener).check(listener.perform(list(timeline(piece))[:EVENTS_HEARD]))
    except InputError as error:
        return str(error)
    return None


def main(data):
    paths = corpus.find([data])
    refusals = [cause for cause in in_parallel(refusal, paths, "Reading") if cause]
    print("\n".join(refusals), f"\n{len(paths) - len(refusals):,} of {len(paths):,} files were read")


if __name__ == "__main__":
    main(sys.argv[1])
