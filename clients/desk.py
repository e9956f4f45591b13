"""What the operator's desk can ask of a service's state folder: its checkpoints and its past performances."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncGenerator
from typing import Annotated, Literal

from msgspec import Meta

from listener.errors import InputError
from streams import child
from streams.state import recordings
from streams.state.live_memory import LiveMemory
from streams.web.desk import Desk, Request
from trained.store import checkpoints, live_checkpoints

LISTED_AT_ONCE = 50
PART_BYTES = 64 << 10


class Checkpoints(Request):
    pass


class SaveCheckpoint(Request):
    name: str
    replace: bool = False


class ReturnToCheckpoint(Request):
    name: str


class Performances(Request):
    before: int | None = None
    """A performance's number. Without one, the latest are listed."""


class Export(Request):
    numbers: Annotated[list[Annotated[int, Meta(ge=1)]], Meta(min_length=1, max_length=200)]
    format: Literal["midi", "csv", "jsonl", "html"]
    sounds: bool = False
    beside: int | None = None


class Archive:
    """Answers those requests at a desk."""

    def __init__(self, memory: LiveMemory) -> None:
        self._memory = memory
        self._changing_memory, self._exporting = asyncio.Lock(), asyncio.Lock()

    def attend(self, desk: Desk) -> None:
        desk.offer(Checkpoints, self._checkpoints)
        desk.offer(SaveCheckpoint, self._save)
        desk.offer(ReturnToCheckpoint, self._return_to)
        desk.offer(Performances, self._performances)
        desk.offer(Export, self._export)

    async def _checkpoints(self, request: Checkpoints) -> list[str]:
        return await asyncio.to_thread(checkpoints.names, self._memory.folder)

    async def _save(self, request: SaveCheckpoint) -> None:
        async with self._changing_memory:
            await live_checkpoints.save(self._memory, request.name, request.replace)

    async def _return_to(self, request: ReturnToCheckpoint) -> None:
        async with self._changing_memory:
            await live_checkpoints.return_to(self._memory, request.name)

    async def _bring_journal_up_to_date(self) -> None:
        if self._memory.recorder is None:
            raise InputError("this service was started to store nothing, so it has no past performances")
        await self._memory.recorder.flush()

    async def _performances(self, request: Performances) -> dict[str, object]:
        """Newest first."""
        await self._bring_journal_up_to_date()
        found = await asyncio.to_thread(recordings.listed, self._memory.folder)
        found = [past for past in reversed(found) if request.before is None or past.id < request.before]
        rows = [
            {"number": past.id, "began": past.began, "seconds": past.end - past.start, "title": past.title}
            for past in found[:LISTED_AT_ONCE]
        ]
        return {"performances": rows, "more": len(found) > len(rows)}

    async def _export(self, request: Export) -> AsyncGenerator[bytes, None]:
        """By `listener export`. In a thread, reading and drawing would hold Python's lock while the music waited."""
        await self._bring_journal_up_to_date()
        arguments = [*map(str, request.numbers), f"--format={request.format}", f"--state={self._memory.folder}"]
        arguments += ["--sounds"] * request.sounds + [f"--beside={request.beside}"] * (request.beside is not None)
        async with self._exporting, contextlib.aclosing(_output_of("export", *arguments)) as parts:
            async for part in parts:
                yield part


async def _output_of(*arguments: str) -> AsyncGenerator[bytes, None]:
    with tempfile.TemporaryFile() as complaints:
        process = await asyncio.to_thread(child.start, "clients", *arguments, stderr=complaints)
        assert process.stdout
        try:
            while part := await asyncio.to_thread(process.stdout.read, PART_BYTES):
                yield part
            if await asyncio.to_thread(process.wait):
                complaints.seek(0)
                lines = complaints.read().decode(errors="replace").splitlines() or ["the export was cut short"]
                raise InputError(lines[-1].removeprefix("listener: "))
        finally:
            process.kill()
