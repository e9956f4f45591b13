"""What the operator has asked for. A listener holds one `Controls`, and everything else reads it from there."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from listener import events
from listener.settings import Settings


class Controls(Struct, frozen=True):
    key: int | None = None
    learning: bool = True
    melody_channel: int | None = None
    title: str | None = None
    recording: bool = True
    recording_fault: str | None = None
    """Why nothing is being written, whatever was asked."""
    playing: str | None = None
    """The title of the file that the service is playing."""

    @classmethod
    def configured(cls, settings: Settings) -> Self:
        return cls(settings.fixed_key(), settings.learn is not False, settings.melody_channel)

    def after(self, event: events.Event) -> Self:
        match event:
            case events.Key():
                return replace(self, key=event.number)
            case events.Learn():
                return replace(self, learning=event.on)
            case events.Lead(part=None):  # A part is one file's hint, and not the operator's choice.
                return replace(self, melody_channel=event.channel)
            case events.Title():
                return replace(self, title=event.name)
            case events.Record():
                return replace(self, recording=event.on)
        return self

    def after_piece(self, settings: Settings) -> Self:
        """A key and a title belong to one piece."""
        return replace(self, key=settings.fixed_key(), title=None)

    def changes_from(self, earlier: Self) -> list[events.Event]:
        """The events that would turn those controls into these."""
        pairs = zip(self._as_events(), earlier._as_events(), strict=True)
        return [event for event, before in pairs if event != before]

    def _as_events(self) -> list[events.Event]:
        return [
            events.Key.numbered(self.key),
            events.Learn(self.learning),
            events.Lead(self.melody_channel),
            events.Title(self.title),
            events.Record(self.recording),
        ]
