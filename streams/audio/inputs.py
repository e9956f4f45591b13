"""Live sound as an input of the service: a sound card, or samples that a page sends."""

import asyncio
import contextlib
import subprocess
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Self

import msgspec

from listener import frames
from listener.errors import InputError
from listener.events import MAX_LATE_S, Note
from listener.settings import USUAL_INSTRUMENT
from streams import child
from streams.audio.meter import QUIET_DB
from streams.audio.reports import Detected, Fault, Job, Loudness, Ready, Report
from streams.background import background
from streams.inlet import Inlet

if TYPE_CHECKING:
    from streams.audio.notes import MakeTranscriber
    from streams.service import Service

CARD = "audio"
STARTING_S, SILENT_S = 300.0, 5.0
"""How long a worker may say nothing: while it may be compiling, and once it should be giving levels."""
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 30.0
ADVICE = {
    "quiet": f"too quiet: nothing has reached {QUIET_DB:.0f} dB lately; if there is music, move closer or turn the gain up",
    "clipping": "clipping, which makes false notes; turn the gain down or move away",
}
_decode = msgspec.json.Decoder(Report).decode


def job_for(transcriber: "MakeTranscriber", instrument: str, device: str | None = None, rate: int = 0) -> Job:
    return Job(f"{transcriber.__module__}:{transcriber.__name__}", instrument, device, rate)


class Worker:
    """The process of `streams.audio.worker`. Its pipes can block, so threads of its own tend them."""

    def __init__(self, job: Job) -> None:
        self.job, self._threads = job, ThreadPoolExecutor(2, "audio")
        self._starting = self._threads.submit(child.start, "streams.audio.worker", msgspec.json.encode(job).decode())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self._starting.add_done_callback(_kill)
        self._threads.shutdown(wait=False)

    async def report(self, patience: float) -> Report | None:
        """None if it has ended, or says nothing for so long."""
        with contextlib.suppress(TimeoutError, OSError, msgspec.DecodeError):
            async with asyncio.timeout(patience):
                return await asyncio.wrap_future(self._threads.submit(self._read))
        return None

    async def feed(self, samples: bytes) -> None:
        with contextlib.suppress(OSError):  # Its end shows in `report`.
            await asyncio.wrap_future(self._threads.submit(self._write, samples))

    def _read(self) -> Report:
        pipe = self._starting.result().stdout
        assert pipe
        return _decode(pipe.readline())

    def _write(self, samples: bytes) -> None:
        pipe = self._starting.result().stdin
        assert pipe
        pipe.write(samples)
        pipe.flush()


def _kill(starting: Future[subprocess.Popen]) -> None:
    if not starting.exception():
        starting.result().kill()


class AudioInput:
    """Passes a worker's reports on to the service."""

    def __init__(self, service: "Service", source: str, on_status: Callable[[], None] = lambda: None) -> None:
        self._service, self._source, self._inlet = service, source, Inlet(service, source)
        self._on_status = on_status
        self.hearing = ""
        """What it hears and as what, in words, while it does."""
        self.fault = ""

    async def follow(self, worker: Worker) -> None:
        """Until the worker ends. Then its notes are let go."""
        self.hearing = self.fault = ""
        try:
            while report := await worker.report(SILENT_S if self.hearing else STARTING_S):
                await self._take(report, worker.job)
        finally:
            self._inlet.leave()

    def tell(self, ok: bool, cause: str) -> None:
        self._service.report(self._source, ok, cause)
        self._on_status()

    async def _take(self, report: Report, job: Job) -> None:
        match report:
            case Detected():
                for began, note in report.notes:
                    await self._hear(began, note)
            case Loudness():
                self._show_level(report)
            case Ready():
                self.hearing, self.fault = f"hearing {report.device} as {job.instrument}", ""
                self.tell(True, self.hearing)
            case Fault():
                self.fault = report.cause
                self.tell(False, report.cause)

    async def _hear(self, began: float, note: Note) -> None:
        if (early := began + note.late - time.perf_counter()) > 0:
            await asyncio.sleep(early)
        late = round(time.perf_counter() - began, 6)
        if note.velocity and late > MAX_LATE_S:
            self._service.refuse(self._source, f"a note was detected more than {MAX_LATE_S} s late, and was dropped")
        else:
            self._inlet.offer([msgspec.structs.replace(note, late=min(late, MAX_LATE_S))])
            await self._inlet.idle.wait()

    def _show_level(self, loudness: Loudness) -> None:
        service, state = self._service, loudness.state
        now, seq = service.now(), service.listener.stamps.next(frames.Level)
        level = frames.Level(seq=seq, time=now, at=now, source=self._source, peak=loudness.peak_db, state=state)
        service.publish([level])
        self.tell(state == "good", ADVICE.get(state, self.hearing))


async def _keep_open(card: AudioInput, job: Job) -> None:
    retry = FIRST_RETRY_S
    while True:
        with Worker(job) as worker:
            await card.follow(worker)
        if not card.fault:
            card.tell(False, "lost; waiting for it to come back")
        retry = FIRST_RETRY_S if card.hearing and not card.fault else min(2 * retry, LONGEST_RETRY_S)
        await asyncio.sleep(retry)


@contextlib.asynccontextmanager
async def sound_card(service: "Service", device: str, transcriber: "MakeTranscriber | None") -> AsyncIterator[str]:
    """Keeps it open as it comes and goes. Yields, once the first try is over, how that went."""
    if transcriber is None:
        raise InputError("audio needs a transcriber: give open_service transcriber=trained.transcriber")
    tried = asyncio.Event()
    card = AudioInput(service, CARD, tried.set)
    job = job_for(transcriber, service.listener.settings.instrument or USUAL_INSTRUMENT, device)
    async with background(_keep_open(card, job)):
        await tried.wait()
        yield card.hearing or f"not yet: {card.fault or 'it would not start'}; everything else works"
