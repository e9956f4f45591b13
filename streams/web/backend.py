"""What a site serves."""

from typing import Protocol

from listener import frames
from streams.hub import Hub


class Backend(Protocol):
    """The service, or a relay of it."""

    hub: Hub
    counts: dict[str, int]

    def now(self) -> float: ...
    def fault(self) -> str | None: ...
    def hello(self, control: bool) -> frames.Hello: ...
    def standing(self) -> list[frames.Frame]: ...
