"""The one exception that bad input raises, and help with the words of messages."""

import difflib
import re
from collections.abc import Iterable

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class InputError(ValueError):
    """Input was refused. The message names the cause in words that can be shown to the user as they are."""


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    close = difflib.get_close_matches(name.lower(), known := list(known), n=1, cutoff=0.5)
    return f"; did you mean {close[0]!r}?" if close else f"; choose from {', '.join(known)}"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def printable(text: str, keep: str = "") -> str:
    r"""Text that a terminal will show and not obey.

    >>> print(printable("song\x1b[2J.mid"))
    song\x1b[2J.mid
    """
    return CONTROL_CHARACTER.sub(lambda found: found[0] if found[0] in keep else repr(found[0])[1:-1], text)
