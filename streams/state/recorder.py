"""Hands what the service hears, says and learns to the writer, a few times a second."""

import asyncio
import contextlib
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from listener import events, frames, lessons
from streams.service import Batch, Service
from streams.state import choices
from streams.state.memories import Seed
from streams.state.takes import MAX_WAITING_LINES, Takes
from streams.state.writer import Chunk, Writer

FLUSH_S = 0.4
SOURCE = "recording"


class Recorder:
    """It gathers from the moment that it is made, and stores nothing until the first `flush`."""

    def __init__(self, service: Service, writer: Writer) -> None:
        self._service, self._writer, self._thread = service, writer, ThreadPoolExecutor(1, "journal")
        self._takes = Takes(service)
        # The last run may have ended in the middle of a piece.
        self._learnt = deque([lessons.ending(0.0)], MAX_WAITING_LINES)
        self._stored_choices: list[events.Event] | None = None
        self._controls_changed = asyncio.Event()
        self._started = False
        service.can_record = True
        service.report(SOURCE, True, "on", logged=False)
        service.listener.on_lesson = self._learnt.append
        service.followers.append(self._watch_controls)

    async def run(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(FLUSH_S):
                    await self._controls_changed.wait()
            await self.flush()

    async def flush(self) -> None:
        self._started, behind = True, self._takes.overflowed
        self._controls_changed.clear()
        fault = await asyncio.shield(asyncio.wrap_future(self._hand_over(self._choices())))
        fault = fault or ("the disk is not keeping up" if behind or self._takes.overflowed else None)
        self._service.adjust(recording_fault=fault)
        state = "on" if self._service.listener.controls.recording else "off"
        self._service.report(SOURCE, not fault, f"stopped: {fault}; the music goes on" if fault else state)

    async def known(self) -> np.ndarray:
        """The memory as it is at this moment."""
        self._hand_over(self._choices())
        return await asyncio.wrap_future(self._thread.submit(self._writer.lessons))

    def begin_memory(self, seed: Seed) -> None:
        """What has been learnt up to now stays with the old memory."""
        self._hand_over(self._choices())
        self._thread.submit(self._writer.begin_memory, seed)
        self._learnt.append(lessons.ending(0.0))

    def close(self) -> None:
        if self._started:
            self._hand_over([event for event in self._choices() if isinstance(event, choices.LASTING)])
        self._thread.submit(self._writer.close).result()
        self._thread.shutdown()

    def _choices(self) -> list[events.Event]:
        return choices.made(self._service.listener.controls, self._service.listener.settings)

    def _watch_controls(self, batch: Batch) -> None:
        if type(batch[-1][0]) is frames.Controls:  # It is always published alone.
            self._controls_changed.set()

    def _hand_over(self, chosen: list[events.Event]) -> Future[str | None]:
        learnt = list(self._learnt)
        self._learnt.clear()
        return self._thread.submit(self._write, self._takes.gathered(), learnt, chosen)

    def _write(self, chunks: list[Chunk], learnt: list[lessons.Lesson], chosen: list[events.Event]) -> str | None:
        """On the writer's thread."""
        fault = self._writer.write(chunks, lessons.packed(learnt))
        if chosen != self._stored_choices and self._writer.has_claim:
            try:
                choices.write(self._writer.folder, chosen)
                self._stored_choices = chosen
            except OSError as error:
                return fault or f"the disk cannot be written ({error.strerror})"
        return fault
