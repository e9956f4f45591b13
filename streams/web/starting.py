"""What a site serves until the service's inputs are open."""

from listener import frames
from streams.hub import Hub


class Starting:
    """A `Backend` that is always at fault, so nobody is ever greeted. The page shows what it is doing."""

    def __init__(self) -> None:
        self.hub, self.doing = Hub(), "opening the inputs"
        self.counts: dict[str, int] = {}

    def now(self) -> float:
        return 0.0

    def fault(self) -> str:
        return f"starting: {self.doing}"

    def hello(self, control: bool) -> frames.Hello:
        raise ConnectionRefusedError(self.fault())

    def standing(self) -> list[frames.Frame]:
        return []
