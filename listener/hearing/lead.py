"""Where the melody is: what the listener has been told, and what it has found."""

from listener.events import Lead
from listener.hearing.keyboard import Press


class MelodyLead:
    def __init__(self, channel: int | None) -> None:
        self._lasting = self.named = Lead(channel)
        self.found: tuple[int, int] | None = None
        """The channel and part that have had most of the latest melody notes, if the piece has several."""

    def hear(self, lead: Lead) -> None:
        """A part is one file's hint: it ends with the piece, and yields to a channel that the user named."""
        if lead.part is None:
            self._lasting = lead
        self.named = self._lasting if self._lasting.channel else lead

    def forget_part(self) -> None:
        self.named, self.found = self._lasting, None

    def allows(self, press: Press) -> bool:
        """Whether this note may be melody."""
        named = self.named
        return (
            not (press.drum or press.given)
            and named.channel in (None, press.channel, press.instrument)
            and named.part in (None, press.part)
        )
