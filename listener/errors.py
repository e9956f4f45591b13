"""The one exception that bad input raises."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input was refused. The message names the cause in words that can be shown to the user as they are."""


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    close = difflib.get_close_matches(name.lower(), known := list(known), n=1, cutoff=0.5)
    return f"; did you mean {close[0]!r}?" if close else f"; choose from {', '.join(known)}"
