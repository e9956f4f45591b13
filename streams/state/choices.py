"""The operator's changes to the controls, kept so that a restart does not undo them.

They have a small file of their own, which outlives a journal that is damaged or at its limit.
"""

from pathlib import Path

import msgspec

from listener import events
from listener.controls import Controls
from listener.settings import Settings
from streams.disk import write_whole
from streams.logs import log
from streams.state import NewerFormat, reserve

FORMAT = 1
NAME = "controls.json"
LASTING = (events.Learn, events.Record)
"""These outlast a clean stop. The others describe the music of the moment, and come back only after a crash."""


class _Stored(msgspec.Struct):
    format: int
    events: msgspec.Raw


def made(controls: Controls, settings: Settings) -> list[events.Event]:
    """What a restart must bring back. A file stops with the service, so its title is not among them."""
    changes = controls.changes_from(Controls.configured(settings))
    return [event for event in changes if not (controls.playing and isinstance(event, events.Title))]


def write(folder: Path, choices: list[events.Event]) -> None:
    if choices:
        with reserve.lent(folder):
            write_whole(folder / NAME, msgspec.json.encode({"format": FORMAT, "events": choices}))
    else:
        (folder / NAME).unlink(missing_ok=True)


def read(folder: Path, settings: Settings) -> list[events.Event]:
    """Without those that the settings overrule."""
    try:
        stored = msgspec.json.decode((folder / NAME).read_bytes(), type=_Stored)
        choices = msgspec.json.decode(stored.events, type=list[events.Event]) if stored.format <= FORMAT else None
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError) as error:
        log.warning("%s cannot be read (%s), so the controls are as the settings have them", folder / NAME, error)
        return []
    if choices is None:
        raise NewerFormat(folder / NAME, stored.format, FORMAT)
    settled = {events.Learn: settings.learn, events.Key: settings.key, events.Lead: settings.melody_channel}
    return [event for event in choices if settled.get(type(event)) is None]
