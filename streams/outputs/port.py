"""What every kind of destination offers."""

from collections.abc import Callable, Collection, Sequence

from streams.output_settings import Output

Send = Callable[[Sequence[float]], None]
"""Takes one level, or red, green and blue, on the output's own scale."""


class Port:
    """One destination, which any number of outputs share."""

    source = ""
    """Its name in `status` frames, if it sends any."""

    def sender(self, output: Output) -> Send:
        raise NotImplementedError

    async def run(self) -> None:
        """Keeps the destination open, or retries it."""

    async def keep_only(self, outputs: Collection[Output]) -> None:
        """Takes leave of whatever these outputs do not use."""
