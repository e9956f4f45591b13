"""Gathers what the service hears, says and learns, and hands it to the writer a few times a second."""

import asyncio
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from listener import events, frames, lessons
from streams.service import Batch, Service, encode
from streams.state.writer import Chunk, Take, Writer

FLUSH_S = 0.4
MAX_WAITING_LINES = 200_000
UNRECORDED = (frames.Expect, frames.Sound, frames.Status, frames.Error)
SOURCE = "recording"


class Recorder:
    def __init__(self, service: Service, writer: Writer) -> None:
        self._service, self._writer, self._thread = service, writer, ThreadPoolExecutor(1, "journal")
        self._take: Take | None = None
        self._chunks: list[Chunk] = []
        self._lines = 0
        self._prelude: deque[bytes] = deque(maxlen=32)
        # The last run may have ended in the middle of a piece.
        self._learnt: deque[lessons.Lesson] = deque([(lessons.END, 0, 0, 0.0)], MAX_WAITING_LINES)
        service.report(SOURCE, True, "on", logged=False)
        service.listener.on_lesson = self._learnt.append
        service.followers.append(self._note_frames)
        service.on_event.append(self._note_event)

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while True:
                await asyncio.sleep(FLUSH_S)
                if self._chunks or self._learnt:
                    fault = await asyncio.shield(loop.run_in_executor(self._thread, self._writer.write, *self._taken()))
                    self._service.report(SOURCE, not fault, f"stopped: {fault}; the music goes on" if fault else "on")
        finally:
            self._thread.submit(self._writer.write, *self._taken())
            self._thread.submit(self._writer.close)
            self._thread.shutdown()

    def _taken(self) -> tuple[list[Chunk], list[lessons.Lesson]]:
        taken = self._chunks, list(self._learnt)
        self._chunks, self._lines = [], 0
        self._learnt.clear()
        return taken

    def _add(self, take: Take, line: bytes) -> Chunk:
        if not self._chunks or self._chunks[-1].take is not take:
            self._chunks.append(Chunk(take))
        self._lines += 1
        if self._lines <= MAX_WAITING_LINES:
            self._chunks[-1].lines.append(line)
        elif self._lines == MAX_WAITING_LINES + 1:
            asyncio.get_running_loop().call_soon(
                self._service.report, SOURCE, False, "stopped: the disk is not keeping up; the music goes on"
            )
        return self._chunks[-1]

    def _note_frames(self, batch: Batch) -> None:
        for frame, data in batch:
            kind = type(frame)
            if self._take is None and (kind is frames.Note or (kind is frames.Sound and frame.velocity)):  # type: ignore[union-attr]
                self._take = Take(time.time(), frame.time, encode(self._service.hello(False)))
                while self._prelude:
                    self._add(self._take, self._prelude.popleft())
            if self._take and kind not in UNRECORDED:
                self._add(self._take, data)
            if kind is frames.Reset:
                self._take = None

    def _note_event(self, event: events.Event, now: float, source: str) -> None:
        if self._take:
            chunk = self._add(self._take, encode((now, event)))
            if type(event) is events.Note:
                chunk.end, chunk.notes = now, chunk.notes + (event.velocity > 0)
            elif type(event) is events.Chord:
                chunk.end, chunk.notes = now, chunk.notes + len(event.pitches)
        elif type(event) is events.Control:  # The pedal often goes down before the first note.
            self._prelude.append(encode((now, event)))
