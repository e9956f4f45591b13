"""What a subscriber asks for in the address of its websocket."""

import math
from typing import NamedTuple
from urllib.parse import parse_qs

from websockets.http11 import Request

from listener import frames
from listener.errors import InputError
from listener.events import Title, switch
from streams.history import Filter


class Wishes(NamedTuple):
    types: Filter
    history: bool
    since: float
    """Unix time, which still means the same after the service has restarted."""
    playing: str | None
    """The title of a file that this client is playing."""


def _unix_time(text: str) -> float:
    try:
        if math.isfinite(time := float(text)):
            return time
    except ValueError:
        pass
    raise InputError(f"since must be a Unix time in seconds, not {text!r:.40}")


def wishes_of(request: Request) -> Wishes:
    query = parse_qs(request.path.partition("?")[2])
    return Wishes(
        frozenset(frames.types_named(",".join(query.get("types", [])))),
        switch("history", query.get("history", ["0"])[-1]),
        _unix_time(query.get("since", ["0"])[-1]),
        Title.shortened(query.get("playing", [""])[-1]).name,
    )
