"""A process with a small file system of its own, in which the tests' stories are acted out.

It reads one story a line, as a list of steps or a seed, and answers with a line that is empty or holds the traceback.
"""

import contextlib
import json
import subprocess
import sys
import traceback
from pathlib import Path

from tests.harness import ROOT

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def is_possible(folder):
    """Linux lets anyone mount a file system in a namespace of their own, unless that has been turned off."""
    try:
        trial = subprocess.run([*OWN_MOUNTS, "mount", "-t", "tmpfs", "small", folder], capture_output=True)
    except FileNotFoundError:
        return False
    return trial.returncode == 0


@contextlib.contextmanager
def stage(folder):
    """Yields a function that acts out a story, and fails if the model is not borne out."""
    command = [*OWN_MOUNTS, sys.executable, "-m", __name__, folder]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def act(story):
            print(json.dumps(story), file=process.stdin, flush=True)
            failure = json.loads(process.stdout.readline())
            assert not failure, failure

        yield act


def main(folder):
    import trained
    from listener.warm_up import warm_up
    from tests.storage.world import World

    warm_up([trained.load("idyom")])  # Once, for every service that is forked from here.
    for line in sys.stdin:
        world, failure = World(folder), ""
        try:
            with world:
                world.act(json.loads(line))
        except Exception:
            failure = f"After {', '.join(world.steps)}:\n{traceback.format_exc()}"
        print(json.dumps(failure), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
