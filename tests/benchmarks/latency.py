"""OSC in to websocket frame out, beside a server with no model: python -m tests.benchmarks.latency"""

import numpy as np
import psutil

from tests.benchmarks.wire import echo_server, round_trips
from tests.harness import Served


def main():
    with echo_server() as echo, Served("--texture", "mono", "--midi", "none") as service:
        times = round_trips({"echo": echo, "listener": service})
        megabytes = psutil.Process(service.process.pid).memory_info().rss / 1e6
    floor = np.percentile(times["echo"][:, 0], [50, 99])
    print(f"echo            median {floor[0]:4.0f} us, 99th percentile {floor[1]:4.0f} us")
    for column, name in enumerate(("note", "expect")):
        median, tail = np.percentile(times["listener"][:, column], [50, 99])
        print(
            f"{name + ' frame':15} median {median:4.0f} us ({median / floor[0]:.2f}x), 99th percentile {tail:4.0f} us ({tail / floor[1]:.2f}x)"
        )
    print(f"service memory  {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
