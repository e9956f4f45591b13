"""How long one input keeps the others waiting: python -m tests.benchmarks.stalls [PART OF A NAME]

A subscriber pings all the time, and its longest wait is set beside its longest when nothing is sent. That depends on
what else the machine does, so the service also reports the most CPU time that any one turn of its loop took.
"""

import contextlib
import json
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from clients import cli, terminal
from tests.benchmarks.wire import raw_subscriber
from tests.broker import Mosquitto
from tests.harness import TUNE, Served, eventually, write_midi
from tests.in_process import HOURS_28, bundle, osc

WATCHED_S, REPEATS = 3.0, 3


def probed_loop(new_loop=terminal._new_loop):
    """The service's own loop, which prints its longest turn at each SIGUSR1."""
    loop, longest = new_loop(), 0.0

    def tick(last):
        nonlocal longest
        now = time.thread_time()
        longest = max(longest, now - last)
        loop.call_later(0.001, tick, now)

    def tell():
        nonlocal longest
        print(f"longest turn {longest}", flush=True)
        longest = 0.0

    loop.call_soon(tick, time.thread_time())
    loop.add_signal_handler(signal.SIGUSR1, tell)
    return loop


def longest_turn(service):
    told = service.output.count("longest turn")
    service.process.send_signal(signal.SIGUSR1)
    return float(eventually(lambda: re.findall(r"longest turn (\S+)\n", service.output)[told:])[0])


def memory_mb(service):
    process, total = psutil.Process(service.process.pid), 0
    for member in [process, *process.children()]:
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def watch(service, send):
    """The longest wait and the longest turn, in ms, and the most memory in use."""
    with service.subscribe("?types=pong") as other, service.subscribe("?types=pong") as sender:
        sender.send("reset")
        time.sleep(0.3)
        longest_turn(service)
        sending = threading.Thread(target=send, args=[sender.connection])
        sending.start()
        end, waits, memory = time.monotonic() + WATCHED_S, [], 0
        while time.monotonic() < end or sending.is_alive():
            start = time.perf_counter()
            other.send("ping")
            other.next("pong")
            waits.append(time.perf_counter() - start)
            memory = memory if len(waits) % 50 != 1 else max(memory, memory_mb(service))
            time.sleep(0.001)
        return 1e3 * max(waits), 1e3 * longest_turn(service), memory


def inputs(service, broker, folder):
    def dropped(data):
        return lambda connection: connection.send(data)

    def packet(data):
        return lambda connection: service.packet(data)

    def flood(opcode):
        def send(connection):
            with raw_subscriber(service) as link:
                link.sendall(bytes([opcode, 0x80, 0, 0, 0, 0]) * 40_000)
                time.sleep(WATCHED_S)

        return send

    def published(data):
        (path := folder / f"payload-{len(data)}").write_bytes(data)
        line = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker.port), "-t", "listener/in", "-f", path]
        return lambda connection: subprocess.run(line, check=True)

    return {
        "Nothing": lambda connection: None,
        "A dropped file of 28 hours": dropped(HOURS_28),
        "A dropped file of 1 MB": dropped(write_midi(folder / "a.mid", TUNE * 12_500, 1).read_bytes()),
        "An OSC bundle of 900 chords": packet(bundle(*[osc("/chord", pitch, 64, 67) for pitch in TUNE * 90])),
        "An OSC bundle of 512 notes and resets": packet(bundle(*[osc("/note", 60), osc("/reset")] * 512)),
        "An OSC bundle of chords of 128 notes": packet(bundle(*[osc("/chord", *range(128))] * 90)),
        "An OSC bundle of 3,000 empty bundles": packet(bundle(*[bundle()] * 3000)),
        "An OSC message of 8,000 arguments": packet(osc("/chord", *[True] * 8000)),
        "1,024 misspelt JSON events": dropped(json.dumps([{"type": "notes"}] * 1024)),
        "4 KiB of MIDI clock over the websocket": dropped(bytes([0xF8] * 4096)),
        "40,000 empty websocket messages": flood(0x82),
        "40,000 websocket pings": flood(0x89),
        "64 KiB of raw MIDI over MQTT": published(bytes([0x90, *[60, 80] * 32_767])),
        "An MQTT payload of 200 MB": published(bytes(200_000_000)),
    }


def main(only=""):
    program = [sys.executable, "-m", "tests.benchmarks.stalls"]
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        Served("--midi", "none", "--mqtt", broker.url, program=program) as service,
    ):
        eventually(lambda: "mqtt: connected" in service.output)
        print(f"{'Input; the median of three runs':42}longest wait, ms   to idle   longest turn, ms   memory, MB")
        idle = None
        for name, send in inputs(service, broker, Path(folder)).items():
            if idle and only not in name:
                continue
            runs = [watch(service, send) for _ in range(REPEATS)]
            wait, turn, memory = (sorted(column)[REPEATS // 2] for column in zip(*runs, strict=True))
            idle = idle or wait
            print(f"{name:42}{wait:16.1f}{wait / idle:10.1f}{turn:19.1f}{memory:13.0f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["serve"]:
        terminal._new_loop = probed_loop
        sys.exit(cli.main())
    main(*sys.argv[1:])
