"""What 200 phones cost other subscribers by joining ten minutes into a piece: python -m tests.benchmarks.phones

All come at once. Each loads the whole page, and then the piece so far. They run in a process of their own at the lowest
priority, since real ones would not take the service's processor.
"""

import asyncio
import itertools
import multiprocessing
import os
import re
import socket
import sys
import time

import numpy as np

from clients.terminal import PAGE, run_until_stopped, say
from tests.benchmarks.wire import drain, raw_subscriber, upgrade, wait_for, wandering
from tests.harness import Served, heard, played

PHONES, PIECE_S, REQUESTS_AT_ONCE = 200, 600, 6
PROBE_S, PROBES_A_NOTE, QUIET_S = 0.002, 25, 5
PING = b'\x81\x8f\0\0\0\0{"type":"ping"}'
"""Masked with zeros."""
END_OF_PIECE = b"end of the ten minutes"


def piano_piece():
    """Ten notes a second: a tune over broken chords."""
    tune = [(index / 4, 0.24, pitch + 6) for index, pitch in enumerate(wandering(4 * PIECE_S))]
    broken = itertools.cycle([36, 43, 52, 43, 52, 43, 41, 48, 53, 48, 53, 48, 43, 47, 50, 47, 53, 47])
    return played(tune + [(index / 6, 0.15, next(broken), 60) for index in range(6 * PIECE_S)])


async def serve():
    """The service, as if it had already heard the piece. At the end it says how long its loop ever worked on end."""
    from clients.welcome import announced_service
    from streams.config import Config

    said, longest = heard(piano_piece()), 0
    async with announced_service(Config(port=0, osc_port=0, midi=("none",), texture="mono")) as live:
        for frame in said:
            live.service.publish([frame])
        live.service.report("benchmark", True, END_OF_PIECE.decode())
        said.clear()
        say("Ctrl-C stops.")
        try:
            while True:
                before = time.thread_time()
                await asyncio.sleep(0.001)
                longest = max(longest, time.thread_time() - before)
        finally:
            say(f"busiest {1000 * longest:.1f} ms")


async def connected(port, request):
    loop, link = asyncio.get_running_loop(), socket.socket()
    link.setblocking(False)
    await loop.sock_connect(link, ("127.0.0.1", port))
    await loop.sock_sendall(link, request)
    return link


async def load(port, paths):
    for path in paths:
        with await connected(port, f"GET /{path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode()) as link:
            answer = await asyncio.get_running_loop().sock_recv(link, 1 << 16)
            assert answer.startswith(b"HTTP/1.1 200"), answer


async def phone(port, caught_up):
    files = [path.relative_to(PAGE).as_posix() for path in PAGE.rglob("*") if path.suffix in (".html", ".js", ".css")]
    await asyncio.gather(*(load(port, files[first::REQUESTS_AT_ONCE]) for first in range(REQUESTS_AT_ONCE)))
    link, size, tail = await connected(port, upgrade(port, "?history=1")), 0, b""
    while data := await asyncio.get_running_loop().sock_recv(link, 1 << 18):
        size += len(data)
        # The greeting names that status too, so it is sought only further on.
        if caught_up and size > 1 << 20 and END_OF_PIECE in (tail := tail[-100:] + data):
            caught_up.put(size)
            caught_up = None
        await asyncio.sleep(0)


def phones(port, caught_up):
    async def join():
        await asyncio.gather(*(phone(port, caught_up) for _ in range(PHONES)))

    os.nice(19)
    run_until_stopped(join())


def waits(service, other, page, until):
    """Milliseconds for a ping and for a note to be answered, and for the note to reach a page that is already open."""
    times = {"ping": [], "note": [], "note, to an open page": []}
    for count, pitch in enumerate(itertools.cycle(wandering(1000))):
        time.sleep(PROBE_S)
        drain(other), drain(page)
        start = time.perf_counter()
        if count % PROBES_A_NOTE:
            other.sendall(PING)
            wait_for(other, b'"type":"pong"')
            times["ping"].append(time.perf_counter() - start)
        else:
            service.osc("/note", pitch)
            for name, link in (("note", other), ("note, to an open page", page)):
                wait_for(link, b'"type":"note"')
                times[name].append(time.perf_counter() - start)
            service.osc("/note", pitch, 0)
        if until():
            return {name: 1000 * np.array(spent) for name, spent in times.items()}


def show(title, times):
    for name, spent in times.items():
        print(f"{title}: {name}: median {np.median(spent):.2f} ms, longest {spent.max():.1f} ms, of {len(spent):,}")


def main():
    context = multiprocessing.get_context("spawn")
    caught_up = context.Queue()
    with Served(program=[sys.executable, "-m", "tests.benchmarks.phones"]) as service:
        other, page = raw_subscriber(service), raw_subscriber(service, "?history=1&since=1e12")
        time.sleep(0.2)
        start = time.monotonic()
        show("No phones", waits(service, other, page, lambda: time.monotonic() > start + QUIET_S))
        crowd, start = context.Process(target=phones, args=(service.port, caught_up), daemon=True), time.monotonic()
        crowd.start()
        times = waits(service, other, page, lambda: caught_up.qsize() == PHONES or not crowd.is_alive())
        assert crowd.is_alive(), "a phone failed"
        show(f"{PHONES} joining", times)
        print(f"All were live after {time.monotonic() - start:.1f} s, with {caught_up.get() / 1e6:.1f} MB each.")
        crowd.kill()
        service.stop()
        print(f"The service's longest stretch of work took {re.search('busiest (.*)', service.output)[1]} of CPU time.")


if __name__ == "__main__":
    run_until_stopped(serve()) if "serve" in sys.argv else main()
