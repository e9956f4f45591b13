"""The process that listens to live sound. Apart from the service, neither its work nor a driver's crash can hold up a note."""

import io
import os
import pkgutil
import signal
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator

import msgspec
import numpy as np

from listener.errors import InputError
from streams.audio.card import Arrival, SoundSystem
from streams.audio.meter import Meter
from streams.audio.reports import BYTES_PER_SAMPLE, Detected, Fault, Job, Loudness, Ready, Report

RESCAN_S = 1.0
NETWORK_DELAY_S, CLOCK_MEMORY_S = 1.0, 2.0


class SoundClock:
    """When each sample came. Blocks are only ever delayed, so the promptest of those around it tells the most.

    Lost samples make the blocks before them seem prompter than they were. So those before a sample count only for
    `longest_delay`, which is for sound that is more often held up than lost.
    """

    def __init__(self, longest_delay: float) -> None:
        self._longest_delay = longest_delay
        self._blocks: deque[tuple[float, float]] = deque()
        """Seconds of sound so far, and when by that block the sound began."""
        self._heard_s = self._latest = 0.0

    def take(self, seconds: float, arrived: float) -> None:
        self._heard_s += seconds
        self._blocks.append((self._heard_s, arrived - self._heard_s))
        while self._blocks[0][0] < self._heard_s - CLOCK_MEMORY_S:
            self._blocks.popleft()

    def when(self, time: float) -> float:
        """For times in the sound so far, in order. It never goes back."""
        began = min(start for heard_s, start in self._blocks if heard_s >= time - self._longest_delay)
        self._latest = max(self._latest, began + time)
        return self._latest


class _Listening:
    def __init__(self, job: Job, rate: int, channels: int) -> None:
        from streams.audio.notes import Notes  # It takes a second, which is not spent on a device that is missing.

        make = pkgutil.resolve_name(job.transcriber)
        throwaway, self._notes = (Notes(make(job.instrument), rate, channels) for _ in range(2))
        throwaway.hear(np.zeros((rate // 10, channels), np.float32))  # No sound may wait for the compiler.
        self._rate = rate

    def reports(self, arrivals: Iterable[Arrival], clock: SoundClock) -> Iterator[Report]:
        meter = Meter(self._rate)
        for block, arrived in arrivals:
            clock.take(len(block) / self._rate, arrived)
            if notes := self._notes.hear(block):
                yield Detected([(clock.when(time), note) for time, note in notes])
            yield from (Loudness(*reading) for reading in meter.hear(block))


def _piped(pipe: io.BufferedReader) -> Iterator[Arrival]:
    while data := pipe.read1():
        data += pipe.read(len(data) % BYTES_PER_SAMPLE)
        yield np.frombuffer(data, "<i2")[:, None] / np.float32(2**15), time.perf_counter()


def _from_pipe(job: Job) -> Iterator[Report]:
    listening = _Listening(job, job.rate, 1)
    yield Ready("a page's microphone")
    yield from listening.reports(_piped(sys.stdin.buffer), SoundClock(NETWORK_DELAY_S))  # type: ignore[arg-type]


def _from_card(job: Job, wanted: str) -> Iterator[Report]:
    system = SoundSystem()
    while True:
        try:
            device = system.find(wanted)
            listening = _Listening(job, device.rate, device.channels)
            arrivals = system.record(device)
            break
        except InputError as error:
            yield Fault(str(error))
        time.sleep(RESCAN_S)
        system.rescan()
    yield Ready(device.name)
    yield from listening.reports(arrivals, SoundClock(0.0))


def _reports(job: Job) -> Iterator[Report]:
    try:
        yield from _from_pipe(job) if job.device is None else _from_card(job, job.device)
    except InputError as error:
        yield Fault(str(error))
    except Exception as error:  # Each driver raises its own kinds.
        yield Fault(f"failed ({type(error).__name__}: {error})")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The service ends it, or else the next report finds nobody there.
    try:
        for report in _reports(msgspec.json.decode(sys.argv[1], type=Job)):
            sys.stdout.buffer.write(msgspec.json.encode(report) + b"\n")
            sys.stdout.flush()
    finally:
        os._exit(0)  # PortAudio's own clean-up can hang on a device that has gone.
