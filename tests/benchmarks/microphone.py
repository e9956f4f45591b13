"""What live sound costs: python -m tests.benchmarks.microphone

A phrase is played into a sound card that JACK stands in for. It gives how late the frames are, the CPU that is used,
and the time that an OSC note takes to be answered, beside the same with no sound card.
"""

import time

import numpy as np
import psutil

from listener.audio.transcriber import INSTRUMENTS
from tests.harness import Served, jack_server
from tests.sounding import jack_player

SECONDS, OSC_PITCH, OSC_NOTES, DRUMS = 15, 100, 200, 10


def osc_latency_ms(service):
    """Of a drum. A pitched note would be learnt as melody when alone, and so take longer than it does beside sound."""
    waits = []
    with service.subscribe("?types=sound") as client:
        for _ in range(OSC_NOTES):
            time.sleep(0.02)
            sent = time.perf_counter()
            service.osc("/note", OSC_PITCH, 80, DRUMS)
            client.next("sound", pitch=OSC_PITCH, velocity=80)
            waits.append(1000 * (time.perf_counter() - sent))
    return np.median(waits)


def cpu_seconds(service):
    parent = psutil.Process(service.process.pid)
    return np.array([sum(process.cpu_times()[:2]) for process in (parent, *parent.children())])


def measure(instrument):
    with Served("--midi", "none", "--no-record", "--audio", "phrase", "--instrument", instrument) as service:
        with service.subscribe() as client:
            began, used = client.next("level")["at"], cpu_seconds(service)
            while client.next("level")["at"] < began + SECONDS:
                pass
            shares = (cpu_seconds(service) - used) / SECONDS
        lags = [frame["at"] - frame["time"] for frame in client.seen if frame["type"] in ("note", "moment", "beat")]
        return np.percentile(lags, [50, 95, 100]), shares, osc_latency_ms(service)


def main():
    with Served("--midi", "none", "--no-record") as service:
        alone = osc_latency_ms(service)
    with jack_server("--sync", period=256), jack_player("phrase"):
        for instrument in INSTRUMENTS:
            (median, high, longest), (serving, listening), beside = measure(instrument)
            print(
                f"{instrument}: at - time {median:.3f} s median, {high:.3f} s p95, {longest:.3f} s longest; "
                f"{listening:.1%} of a core, and the service {serving:.1%}; "
                f"an OSC note takes {beside:.2f} ms, {beside / alone:.2f} times as long as with no sound"
            )


if __name__ == "__main__":
    main()
