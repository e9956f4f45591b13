"""What a large rig costs, and how soon it moves: python -m tests.benchmarks.lights

A service with a hundred outputs over four universes runs beside one with none, and both hear the same notes.
"""

import contextlib
import socket
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.wire import drain, raw_subscriber, round_trips, wait_for, wandering
from tests.harness import Served

FOLLOWED = ("surprise", "entropy", "loudness", "pitch", "beat", "moment", "ic", "gain", "dre")
NOTES, SAVES = 200, 10
LEVELS = slice(-512, None)


def rig(ports, marker_scale=255):
    """Channel 1 of the first universe shows the pitch at once. The rest glide or fade, and one in three is a colour."""
    places = [
        f'{protocol} = "127.0.0.1:{port}"\n' for protocol, port in zip(["artnet", "sacn"] * 2, ports, strict=True)
    ]
    text = f'[[output]]\n{places[0]}channel = 1\nsignal = "pitch"\nrange = [0, 255]\nscale = [0, {marker_scale}]\n'
    for number in range(99):
        text += f'[[output]]\n{places[number % 4]}channel = {2 + 3 * number}\nsignal = "{FOLLOWED[number % 9]}"\n'
        text += "attack = 0.3\nrelease = 3\n" + 'colours = ["blue", "amber"]\n' * (number // 9 % 3 == 0)
    return text


def wait_for_level(node, wanted):
    while not wanted(node.recv(1024)[LEVELS][0]):
        pass


def cpu_s(service):
    return sum(psutil.Process(service.process.pid).cpu_times()[:2])


def play_in_time(services, node):
    """Eight notes a second. Returns each service's share of a core, and the ms from each `note` frame to its packet."""
    link, waits = raw_subscriber(services["lit"], "?types=note"), []
    used, began = {name: cpu_s(service) for name, service in services.items()}, time.perf_counter()
    for number, pitch in enumerate(wandering(NOTES)):
        pitch += pitch % 2 != number % 2  # No note is the same as the one before.
        drain(node)
        services["lit"].osc("/note", pitch, 50 + number * 37 % 70)
        wait_for(link, b'"type":"note"')
        framed = time.perf_counter()
        wait_for_level(node, pitch.__eq__)
        waits.append(time.perf_counter() - framed)
        services["bare"].osc("/note", pitch, 50 + number * 37 % 70)
        time.sleep(max(began + (number + 1) / 8 - time.perf_counter(), 0))
    link.close()
    took = time.perf_counter() - began
    return {name: (cpu_s(service) - used[name]) / took for name, service in services.items()}, 1e3 * np.array(waits)


def seconds_to_change(service, path, ports, node):
    waits = []
    for number in range(SAVES):
        service.osc("/note", 60)
        time.sleep(0.3 + 0.023 * number)
        drain(node)
        saved, lit = time.perf_counter(), number % 2 == 1
        path.write_text(rig(ports, 255 * lit))
        wait_for_level(node, lambda level: bool(level) == lit)  # noqa: B023
        waits.append(time.perf_counter() - saved)
    return max(waits)


def main():
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(4)]
        for node in nodes:
            node.bind(("127.0.0.1", 0))
        ports = [node.getsockname()[1] for node in nodes]
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "rig.toml"
        path.write_text(rig(ports))
        options = ("--midi", "none", "--texture", "mono")
        services = {
            "bare": stack.enter_context(Served(*options)),
            "lit": stack.enter_context(Served(*options, "--config", path)),
        }
        cores, waits = play_in_time(services, nodes[0])
        print(f"Share of a core: {cores['bare']:.3f} with no outputs, {cores['lit']:.3f} with 100")
        print(
            "From a note's frame to its packet, ms: median {:.1f}, p99 {:.1f}, longest {:.1f}".format(
                *np.percentile(waits, [50, 99, 100])
            )
        )
        trips = round_trips(services, notes=1000, pause=0.01)
        for rank in (50, 90, 99):
            bare, lit = (np.percentile(trips[name][:, 0], rank) for name in services)
            print(
                f"OSC to `note`, p{rank}: {bare:.0f} us with no outputs, {lit:.0f} us with 100, ratio {lit / bare:.2f}"
            )
        print(
            f"From saving to the packet, longest of {SAVES}: {seconds_to_change(services['lit'], path, ports, nodes[0]):.2f} s"
        )
        print(f"Load average: {psutil.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
