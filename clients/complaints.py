"""How a command reports a fault."""

import sys


def complain(problem: object) -> None:
    print("listener:", " ".join(str(problem).splitlines()), file=sys.stderr)
