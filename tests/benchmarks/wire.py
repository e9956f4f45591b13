"""Timing a running server from outside, with a client so thin that it hides nothing."""

import random
import socket
import sys
import time

import numpy as np
from pythonosc.osc_message_builder import build_msg

from tests.harness import Served


def echo_server(*arguments):
    return Served(*arguments, program=[sys.executable, "-m", "tests.benchmarks.echo"])


def upgrade(port, query=""):
    return (
        f"GET /ws{query} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
    )


def raw_subscriber(service, query=""):
    link = socket.create_connection(("127.0.0.1", service.port))
    link.sendall(upgrade(service.port, query))
    wait_for(link, b'"type":"hello"')
    return link


def wait_for(link, mark, received=b""):
    while mark not in received:
        received = link.recv(1 << 16)
        assert received, "the server closed the connection"
    return received


def drain(link):
    try:
        while link.recv(1 << 20, socket.MSG_DONTWAIT):
            pass
    except BlockingIOError:
        pass


def wandering(count, seed=0):
    chance, pitch = random.Random(seed), 66
    return [pitch := min(max(pitch + chance.choice([-5, -2, -2, -1, 0, 1, 2, 2, 3, 4]), 48), 90) for _ in range(count)]


def round_trips(services, notes=1000, pause=0.004):
    """Microseconds from OSC to the `note` and `expect` frames. The servers take turns, so they meet the same noise."""
    links = {name: raw_subscriber(service) for name, service in services.items()}
    times = {name: [] for name in services}
    for pitch in wandering(notes):
        on, off = (build_msg("/note", [pitch, velocity]).dgram for velocity in (90, 0))
        for name, service in services.items():
            time.sleep(pause)
            drain(links[name])
            start = time.perf_counter()
            service.packet(on)
            received = wait_for(links[name], b'"type":"note"')
            answered = time.perf_counter()
            if name != "echo":
                wait_for(links[name], b'"type":"expect"', received)
            times[name].append((answered - start, time.perf_counter() - start))
            service.packet(off)
    for link in links.values():
        link.close()
    return {name: 1e6 * np.array(rows[20:]) for name, rows in times.items()}
