"""Real services and real music, for tests and benchmarks."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest.mock
import urllib.error
import urllib.request
from pathlib import Path

import mido
from pythonosc.osc_message_builder import build_msg
from websockets.sync.client import connect

import trained
from listener import Listener, Note, Settings
from streams import files
from streams.files.timeline import timeline

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "clients"]
TUNE = [60, 64, 62, 67, 65, 69, 71, 66, 72, 63]
PATIENCE_S, COMPILING_S = 20, 900


def command(*arguments, timeout=300, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, **options)


def strict_json(text):
    def refuse(name):
        raise AssertionError(f"{name} on the wire")

    return json.loads(text, parse_constant=refuse)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, patience=PATIENCE_S):
    give_up = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def jack_server(*options, period=256):
    """JACK has room for eight servers. One that dies keeps its place until its name is used again, so names recur."""
    name = f"listener-test-{os.environ.get('PYTEST_XDIST_WORKER', 'alone')}"
    variables = {"JACK_DEFAULT_SERVER": name, "JACK_NO_START_SERVER": "1", "JACK_NO_AUDIO_RESERVATION": "1"}
    arguments = ["jackd", "-n", name, "--no-realtime", *options, "-d", "dummy", "-r", "48000", "-p", str(period)]
    with (
        unittest.mock.patch.dict(os.environ, variables),
        subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            subprocess.run(["jack_wait", "-w", "-t", "10"], check=True, capture_output=True)
            yield
        finally:
            server.terminate()


class Served:
    """A running `listener serve`, on free ports, with a data folder of its own."""

    def __init__(self, *arguments, verb="serve", program=COMMAND, **options):
        self._home = tempfile.TemporaryDirectory()
        self._log = Path(self._home.name) / "log"
        ports = ["--port", "0"] + ([] if verb == "relay" else ["--osc-port", "0"])
        environment = os.environ | {"XDG_DATA_HOME": self._home.name} | options.pop("env", {})
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*program, verb, *ports, *map(str, arguments)], stdout=log, stderr=log, env=environment, **options
            )
        try:
            eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, COMPILING_S)
        except AssertionError:
            self.process.terminate()
            raise
        assert self.process.poll() is None, self.output
        self.port = int(re.search(r"ws://\S+:(\d+)/ws", self.output)[1])
        self.osc_port = int((re.search(r"UDP \S+:(\d+)", self.output) or [0, 0])[1])
        self.page, self.url = f"http://127.0.0.1:{self.port}/", f"ws://127.0.0.1:{self.port}/ws"
        self._udp = socket.socket(type=socket.SOCK_DGRAM)

    @property
    def output(self):
        return self._log.read_text()

    def osc(self, address, *arguments):
        self.packet(build_msg(address, list(arguments)).dgram)

    def packet(self, data):
        self._udp.sendto(data, ("127.0.0.1", self.osc_port))

    def get(self, path, **headers):
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(urllib.request.Request(self.page + path, headers=headers), timeout=PATIENCE_S) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    @contextlib.contextmanager
    def subscribe(self, query="", **options):
        with connect(self.url + query, proxy=None, max_queue=None, close_timeout=1, **options) as connection:
            yield Subscription(connection)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.process.kill()
        self.process.wait()
        self._udp.close()
        output = self.output
        self._home.cleanup()
        assert "Traceback" not in output, output


class Subscription:
    def __init__(self, connection):
        self.connection, self.seen = connection, []
        self.hello = self.next()

    def next(self, kind=None, **fields):
        give_up = time.monotonic() + PATIENCE_S
        while True:
            self.seen.append(frame := strict_json(self.connection.recv(max(give_up - time.monotonic(), 0))))
            if kind in (None, frame["type"]) and all(frame.get(name) == value for name, value in fields.items()):
                return frame

    def send(self, kind, **fields):
        self.connection.send(json.dumps({"type": kind, **fields}))


def listener_of(*names, wanted=(), **settings):
    return Listener(*map(trained.load, names or ["default"]), settings=Settings(**settings), wanted=wanted)


def played(notes, channel=1):
    """Timed events from (start, length, pitch) rows, with an optional velocity."""
    timed = [(start, Note(pitch, *(velocity or [80]), channel, releases=True)) for start, _, pitch, *velocity in notes]
    timed += [(start + length, Note(pitch, 0, channel, releases=True)) for start, length, pitch, *_ in notes]
    return sorted(timed, key=lambda item: (item[0], item[1].velocity > 0))


def melody(pitches, step=0.5, start=0.0):
    return played([(start + index * step, 0.9 * step, pitch) for index, pitch in enumerate(pitches)])


def music(name):
    return list(timeline(files.read(ROOT / "tests" / "music" / f"{name}.mid")[0]))


def heard(timed, kind=None, models=(), **settings):
    frames = listener_of(*models, **settings).perform(sorted(timed, key=lambda item: item[0]))
    return [frame for frame in frames if kind in (None, frame.type)]


def write_midi(path, pitches, ticks=480):
    track = mido.MidiTrack()
    for pitch in pitches:
        track += [mido.Message("note_on", note=pitch, velocity=80), mido.Message("note_off", note=pitch, time=ticks)]
    mido.MidiFile(tracks=[track]).save(path)
    return path
