"""Changing the show when the settings file is saved."""

import asyncio
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from listener.errors import InputError
from streams.config import Config
from streams.outputs.show import Show
from streams.service import Service

LOOK_EVERY_S = 0.2
LIVE = ("triggers", "outputs")
SOURCE = "settings"


class SettingsFile(NamedTuple):
    path: Path
    read: Callable[[], Config]
    """The settings as a start would now find them, with any options that override the file."""


class Reloader:
    def __init__(self, file: SettingsFile, started_with: Config, show: Show, service: Service) -> None:
        self._file, self._started_with, self._show, self._service = file, started_with, show, service
        self._last_read: Config | None = started_with
        self._changes = itertools.count(1)

    async def run(self) -> None:
        """A file is read once it has stayed the same for two looks, since an editor may empty it before it writes."""
        seen = taken = None
        while True:
            before, seen = seen, await asyncio.to_thread(self._version)
            if seen == before != taken:
                taken = seen
                await self._reload()
            await asyncio.sleep(LOOK_EVERY_S)

    def _version(self) -> tuple[int, ...]:
        try:
            status = self._file.path.stat()
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino

    def _read(self) -> Config:
        config = self._file.read()
        if config != self._last_read and not self._file.path.stat().st_size:
            raise InputError("it is empty, as after a save that failed")
        return config

    async def _reload(self) -> None:
        waiting: list[str] = []
        try:
            config = await asyncio.to_thread(self._read)
            if config == self._last_read:
                return
            waiting = self._needing_restart(config)
            await self._apply(config)
        except Exception as error:  # Whatever is wrong with this file, the next must be read.
            fault = str(error).split(f"{self._file.path.name}: ", 1)[-1]  # Watchers see it, and need no folder.
            self._last_read = None
            self._report(False, f"{fault}; the show goes on as it was", waiting)
        else:
            self._last_read = config
            self._report(not waiting, f"its triggers and outputs are in force (change {next(self._changes)})", waiting)

    async def _apply(self, config: Config) -> None:
        # Outputs must fit the connections that are open, whatever the file now says of those.
        fields = msgspec.structs.asdict(self._started_with) | {name: getattr(config, name) for name in LIVE}
        in_force = Config(**fields)
        await self._show.change(in_force.triggers, in_force.outputs)

    def _needing_restart(self, config: Config) -> list[str]:
        changed = [
            field.encode_name
            for field in msgspec.structs.fields(Config)
            if field.name not in LIVE and getattr(config, field.name) != getattr(self._started_with, field.name)
        ]
        opens_midi = config.uses_midi and not self._started_with.uses_midi
        return [*changed, "the first MIDI output"] if opens_midi and "midi" not in changed else changed

    def _report(self, ok: bool, outcome: str, waiting: list[str]) -> None:
        restart = f"; a restart is needed for {', '.join(waiting)}" if waiting else ""
        self._service.report(SOURCE, ok, f"{self._file.path.name}: {outcome}{restart}")
