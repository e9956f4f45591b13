"""Speed and staying power, each ratio from one run: python -m tests.benchmarks.speed DATA [PART...]

The parts are latency, chords, outputs, mqtt, inputs, audience, dense, snapshot, disk, analysis and start.
"""

import contextlib
import json
import random
import resource
import selectors
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from pythonosc.osc_message_builder import build_msg

from listener import lessons
from listener.hearing.onsets import CHORD_WINDOW_S
from streams import files
from streams.state.journal import opened
from streams.state.writer import SNAPSHOT_LESSONS, Writer
from tests.benchmarks.wire import drain, echo_server, raw_subscriber, round_trips, wait_for, wandering
from tests.broker import Mosquitto
from tests.harness import COMMAND, Served, eventually, jack_server

MONO = ("--texture", "mono", "--midi", "none")


def cpu_seconds(service):
    """From the scheduler, whose count is far finer than that in /proc/PID/stat."""
    return (
        sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{service.process.pid}/task").glob("*/schedstat"))
        / 1e9
    )


def latency(data):
    with Served(*MONO) as service:
        with echo_server() as echo:
            times = round_trips({"echo": echo, "listener": service}, 2000)
        with Served(*MONO, "--no-record") as unrecorded:
            recording = round_trips({"on": service, "off": unrecorded}, 1500)
        megabytes = psutil.Process(service.process.pid).memory_info().rss / 1e6
    floor = np.percentile(times["echo"][:, 0], [50, 99])
    print(f"No-model echo: median {floor[0]:.0f} us, 99th percentile {floor[1]:.0f} us")
    for column, name in enumerate(("note", "expect")):
        median, tail = np.percentile(times["listener"][:, column], [50, 99])
        print(
            f"OSC to {name} frame: median {median:.0f} us ({median / floor[0]:.2f}x), 99th percentile {tail:.0f} us ({tail / floor[1]:.2f}x)"
        )
    print(
        f"The journal changes median note latency by {np.median(recording['on'][:, 0]) / np.median(recording['off'][:, 0]) - 1:+.0%}; the service takes {megabytes:.0f} MB"
    )


def chords(data):
    """With two hands, a note's answer waits for the chord window to close."""
    spent = []
    with Served("--midi", "none") as service, raw_subscriber(service, "?types=moment") as link:
        for top in wandering(300):
            time.sleep(0.02)
            drain(link)
            packets = [build_msg("/note", [pitch]).dgram for pitch in (top, top - 8, top - 17, top - 24)]
            start = time.perf_counter()
            for packet in packets:
                service.packet(packet)
            wait_for(link, b'"pitches":[%d' % (top - 24))
            spent.append(1000 * (time.perf_counter() - start - CHORD_WINDOW_S))
    print(
        "A chord's moment comes after its window by: median {:.1f} ms, 99th percentile {:.1f}".format(
            *np.percentile(spent, [50, 99])
        )
    )


def outputs(data):
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        socket.socket(type=socket.SOCK_DGRAM) as lamp,
    ):
        lamp.bind(("127.0.0.1", 0))
        places = [f'osc = "127.0.0.1:{lamp.getsockname()[1]}"', 'mqtt = "lamp"', 'midi = "virtual"\ncontroller = 1']
        tables = [
            f"[[output]]\n{source}\n{place}\nrelease = 0.5"
            for source in ('signal = "surprise"', 'signal = "dre"', 'trigger = "flare"')
            for place in places
        ]
        (Path(folder) / "all.toml").write_text("\n".join(['[[trigger]]\nname = "flare"\nper_minute = 20', *tables]))
        with (
            jack_server(),
            Served(*MONO) as plain,
            Served(*MONO, "--mqtt", broker.url, "--config", Path(folder) / "all.toml") as busy,
        ):
            eventually(lambda: "mqtt: connected" in busy.output and "midi out virtual: connected" in busy.output)
            times = round_trips({"plain": plain, "busy": busy}, 1500)
    print(
        f"With MQTT, OSC and MIDI outputs on, median note latency changes by {np.median(times['busy'][:, 0]) / np.median(times['plain'][:, 0]) - 1:+.0%}"
    )


def mqtt(data):
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        echo_server("--mqtt", broker.port),
        Served(*MONO, "--mqtt", broker.url) as service,
    ):
        eventually(lambda: "mqtt: connected" in service.output)
        times = {"echo": [], "listener": []}
        with broker.client("+/frames/note") as client:
            for pitch in wandering(1000):
                for prefix, spent in times.items():
                    time.sleep(0.005)
                    start = time.perf_counter()
                    client.publish(f"{prefix}/in", json.dumps({"type": "note", "pitch": pitch}))
                    client.next()
                    spent.append(1e6 * (time.perf_counter() - start))
    echo, ours = (np.median(spent) for spent in times.values())
    print(f"MQTT in to MQTT note frame: median {ours:.0f} us; no-model echo {echo:.0f} us ({ours / echo:.2f}x)")


def inputs(data):
    import rtmidi

    with (
        jack_server(),
        Served("--texture", "mono", "--midi-api", "jack") as service,
        raw_subscriber(service) as link,
        service.subscribe("?types=hello") as client,
    ):
        port = rtmidi.MidiOut(rtmidi.API_UNIX_JACK)
        port.open_port(next(index for index, name in enumerate(port.get_ports()) if "virtual input" in name))
        ways = {
            "OSC": lambda pitch: service.osc("/note", pitch),
            "websocket": lambda pitch: client.send("note", pitch=pitch),
            "JACK MIDI": lambda pitch: port.send_message([0x90, pitch, 90]),
        }
        for name, send in ways.items():
            spent = []
            for pitch in wandering(300):
                time.sleep(random.uniform(0.004, 0.01))
                drain(link)
                start = time.perf_counter()
                send(pitch)
                wait_for(link, b'"type":"note"')
                spent.append(1e6 * (time.perf_counter() - start))
            print(f"{name} to note frame, with the sender's own time: median {np.median(spent):.0f} us")
        port.delete()


@contextlib.contextmanager
def crowd(service, count):
    """Subscribers that read everything. Yields each one's count of bytes."""
    links, received, done = [raw_subscriber(service) for _ in range(count)], [0] * count, threading.Event()
    with selectors.DefaultSelector() as selector:
        for index, link in enumerate(links):
            selector.register(link, selectors.EVENT_READ, index)

        def read():
            while not done.is_set():
                for key, _ in selector.select(0.05):
                    received[key.data] += len(key.fileobj.recv(1 << 18))

        reader = threading.Thread(target=read)
        reader.start()
        yield received
        done.set()
        reader.join()
    for link in links:
        link.close()


def audience(data):
    def cost(service, subscribers):
        with crowd(service, subscribers):
            before = cpu_seconds(service)
            for pitch in wandering(60):
                for velocity in (90, 0):
                    service.osc("/note", pitch, velocity)
                    time.sleep(0.06)
            return 1e6 * (cpu_seconds(service) - before) / 60

    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with Served(*MONO) as service:
        with service.subscribe() as client:
            client.next("expect")
            service.osc("/note", 60, 90), service.osc("/note", 60, 0)
            *struck, released = (json.dumps(client.next(), separators=",:") for _ in range(4))
        ours = (cost(service, 1001) - cost(service, 1)) / 1000
    with echo_server(json.dumps([[released], struck])) as echo:
        theirs = (cost(echo, 1001) - cost(echo, 1)) / 1000
    print(
        f"CPU for each of 1,000 subscribers, a note: {ours:.1f} us; websockets.broadcast {theirs:.1f} us ({ours / theirs:.2f}x)"
    )


def performance(data, minutes):
    """The ASAP performance that is nearest this long."""
    pieces = [
        files.read(path)[0] for path in sorted(Path(data).glob("asap_subset/**/*.mid")) if path.stem != "midi_score"
    ]
    return min(pieces, key=lambda piece: abs(piece.seconds(piece.notes["end"].max()) - 60 * minutes))


def dense(data):
    piece = performance(data, 10)
    notes = piece.notes[:4000]
    scale = 20 / (notes["start"][-1] - notes["start"][0])
    timed = sorted(
        (scale * (time - notes["start"][0]), pitch, velocity)
        for start, end, pitch, loudness, *_ in notes.tolist()
        for time, velocity in ((start, loudness), (end + 1e-6, 0))
    )
    packets = [(due, build_msg("/note", [pitch, velocity]).dgram) for due, pitch, velocity in timed]
    models = [part for name in ("default", "idyom", "lieder", "pop") for part in ("--model", name)]
    with (
        Served("--midi", "none", *models) as service,
        crowd(service, 100) as received,
        service.subscribe("?types=reset") as client,
    ):
        before, start = cpu_seconds(service), time.perf_counter()
        for due, packet in packets:
            time.sleep(max(0, start + due - time.perf_counter()))
            service.packet(packet)
        sent = time.perf_counter()
        service.osc("/reset")
        client.next("reset")
        behind, share = time.perf_counter() - sent, (cpu_seconds(service) - before) / (time.perf_counter() - start)
        metrics = dict(
            line.split()
            for line in service.get("metrics")[1].splitlines()
            if line.startswith("listener_") and "{" not in line
        )
        lost = (
            len(packets) + 1 - float(metrics["listener_events_total"]),
            float(metrics["listener_dropped_writes_total"]),
        )
        print(
            f"200 notes a second, four listeners, 100 subscribers: {share:.2f} of a core, {1000 * behind:.0f} ms behind at the end, {lost[0]:.0f} events and {lost[1]:.0f} writes lost, {min(received) / 1e6:.1f} MB each"
        )


def snapshot(data):
    with tempfile.TemporaryDirectory() as folder:
        writer, pitches = Writer(Path(folder), 1e10, "default", None), wandering(1_000_000)
        for start in range(0, len(pitches), 1000):
            learnt = [
                (kind, pitch, 0, index / 4)
                for index, pitch in enumerate(pitches[start : start + 1000])
                for kind in (lessons.MELODY, lessons.BASS, lessons.CHORD)[: 1 + index % 3]
            ]
            writer.write([], lessons.packed([*learnt, lessons.ending(0.0)]))
        writer.close()
        path, start = Path(folder) / "snapshot.safetensors", time.perf_counter()
        with Served(*MONO, "--state", folder) as service:
            print(f"Restart after a million notes: {time.perf_counter() - start:.1f} s")
            written, worst, samples = path.stat().st_mtime_ns, [], []
            with raw_subscriber(service) as link:
                for pitch in wandering(2 * SNAPSHOT_LESSONS + 1000):
                    time.sleep(0.0005)
                    drain(link)
                    start = time.perf_counter()
                    service.osc("/note", pitch)
                    wait_for(link, b'"type":"note"')
                    samples.append(time.perf_counter() - start)
                    if written != (written := path.stat().st_mtime_ns):
                        worst.append(max(samples[-300:]))
        print(
            f"Longest wait for a note around {len(worst)} snapshots: {1000 * max(worst):.1f} ms; in all {len(samples):,} notes: {1000 * max(samples):.1f} ms"
        )


def disk(data):
    """A minute of concert playing, sent in real time."""
    piece = performance(data, 3)
    with (
        tempfile.TemporaryDirectory() as folder,
        Served("--midi", "none", "--state", folder) as service,
        subprocess.Popen(
            [*COMMAND, "play", piece.name, "--port", str(service.port)], stdout=subprocess.DEVNULL
        ) as player,
    ):
        with opened(Path(folder)) as journal:
            empty = journal.size()
            time.sleep(60)
            grown, (take,) = journal.size() - empty, journal.performances()
        player.terminate()
    hourly = 3600 * grown / (take.end - take.start)
    print(
        f"Recording {take.notes / (take.end - take.start):.0f} notes a second takes {hourly / 1e6:.1f} MB an hour: 20 GB holds a year of {20e9 / 365 / hourly:.1f} hours a day"
    )


def timed(*arguments, **options):
    start = time.perf_counter()
    subprocess.run(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True, **options
    )
    return time.perf_counter() - start


def analysis(data):
    piece = performance(data, 10)
    seconds, spent = float(piece.seconds(piece.notes["end"].max())), min(timed("analyze", piece.name) for _ in range(3))
    print(
        f"analyze on {seconds / 60:.1f} minutes of piano, {len(piece.notes):,} notes, with start-up: {spent:.2f} s, {seconds / spent:.0f}x real time"
    )


def start(data):
    spent = []
    for _ in range(3):
        began = time.perf_counter()
        with Served() as service:
            assert service.get("health")[0] == 200
            spent.append(time.perf_counter() - began)
    print(f"Start to /health: {min(spent):.2f} s; listener --help: {min(timed('--help') for _ in range(3)):.2f} s")


PARTS = [latency, chords, outputs, mqtt, inputs, audience, dense, snapshot, disk, analysis, start]

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(sys.argv[1])
