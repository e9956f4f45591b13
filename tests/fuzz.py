"""Fuzzing our parsers and state machines with atheris (the `fuzz` extra): python -m tests.fuzz [CASES]

Each case damages a valid input. The only exception allowed is InputError, and whatever gets through must give proper
frames and leave no note sounding. The test suite runs a few thousand seeded cases; the default here is a million, which
atheris steers towards code that has not run yet.
"""

import contextlib
import functools
import inspect
import io
import itertools
import json
import multiprocessing
import random
import struct
import sys
import tempfile
from pathlib import Path

import msgspec
from pythonosc.osc_message_builder import build_msg

import trained
from listener import InputError, Listener, events, theory
from listener.hearing import channels, clock, ear, keyboard, midi_clock
from streams import config, config_file, decoding, files, midi_bytes, midi_drums
from streams.config import OscMap
from streams.files import melody_set, smf
from streams.files.timeline import timeline
from streams.osc import maps as osc_maps
from streams.osc import packets as osc_packets
from streams.osc.maps import OscMaps
from tests.harness import ROOT, TUNE, listener_of, melody, write_midi
from tests.sounding import sounded, write_sound
from trained.store import model_file

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    60,
    127,
    128,
    0.5,
    60.7,
    1e308,
    -1e308,
    10**30,
    "",
    "C",
    "Am7",
    "minor",
    "tick",
    "\0",
    "é" * 50,
    [],
    [60, None],
    [[]],
    {},
    {"a": 1},
]
SCORES = {
    ".abc": "X:1\nM:3/4\nL:1/8\nQ:1/4=90\nK:Dm\n|: A2 [DF]2 (3^cde | d4- d z :|\n",
    ".krn": "**kern\t**kern\n*M3/4\t*M3/4\n*MM90\t*MM90\n=1\t=1\n2.C\t4e\n.\t[2g\n=2\t=2\n4r\t4g]\n*-\t*-\n",
    ".musicxml": '<score-partwise><part-list><score-part id="a"/></part-list><part id="a"><measure number="1"><attributes>'
    "<divisions>2</divisions><time><beats>2</beats><beat-type>4</beat-type></time></attributes><note><pitch><step>C</step>"
    "<octave>4</octave></pitch><duration>4</duration></note></measure></part></score-partwise>",
}
ODD_BYTES = [
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\xff\xff\xff\xfc",
    b"\x7f\xc0\0\0",
    b"\x7f\x80\0\0",
    b"[",
    b'"',
    b"9",
    b"-",
    b"nan",
    b"\n",
]


def damaged(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice([0, 1, 1, 2, 4])):
        at, new = (
            chance.randrange(len(data) + 1),
            chance.choice([*ODD_BYTES, chance.randbytes(1), chance.randbytes(1), b""]),
        )
        data[at : at + chance.choice([len(new), len(new), 0, 1, 4])] = new
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.05 else data)


class Checked:
    """A listener whose frames are checked as they come."""

    def __init__(self, chance, listener=None, late=0.0):
        self._longest_delay = 0.1 + late
        self._chance, self._listener, self._time, self._sounding = chance, listener or listener_of(), 0.0, 0

    def hear(self, decoded):
        for event in decoded:
            if event is not None and not isinstance(event, InputError):
                self._time += self._chance.choice([0, 0, 0.01, 0.05, 0.3, 0.5, 4])
                self._longest_delay = max(self._longest_delay, 0.1 + getattr(event, "late", 0))
                self.check(self._listener.hear(event, self._time))

    def check(self, frames):
        for frame in frames:
            assert b"null" not in msgspec.json.encode(frame) and 0 <= frame.at - frame.time <= self._longest_delay, (
                frame
            )
            if frame.type == "sound":
                self._sounding += 1 if frame.velocity else -1
            elif frame.type == "expect":
                assert min(frame.pitch) > 0 and abs(sum(frame.pitch) - 1) < 1e-3
            self._time = max(self._time, frame.at)

    def finish(self):
        self._time += 3600
        self.check(self._listener.wake(self._time))
        assert self._sounding == 0, "a note is stuck"


def osc(chance, checked, folder):
    def message():
        address = chance.choice(
            [
                *(f"/{kind}" for kind in decoding.KINDS),
                "/note",
                "/note",
                "/dirt/play",
                "/midi/a/0/1/note_on",
                "/midi/a/0/clock",
                "/midi/b/1/start",
                "/midi/b/1/song_position",
                "/notochord/feed",
                "/notochord/reset",
                "/Note1",
                "/mapped",
            ]
        )
        return build_msg(
            address,
            chance.choices(
                [
                    60,
                    64.0,
                    0,
                    1,
                    90,
                    -3.0,
                    "note",
                    "freq",
                    "midinote",
                    "midichan",
                    "Am7",
                    "minor",
                    True,
                    b"ab",
                    [60, 64],
                ],
                k=chance.randrange(5),
            ),
        ).dgram

    def packet(depth):
        if chance.random() < 0.6 or depth > 9:
            return message()
        return (
            b"#bundle\0"
            + chance.randbytes(8)
            + b"".join(struct.pack(">i", len(part)) + part for part in (packet(depth + 1) for _ in range(2)))
        )

    maps = OscMaps(
        [OscMap("/mapped", arguments=("_", "velocity"), values={"pitch": 60})],
        ["tidal", "ableton", "osmid", "notochord"],
        None,
    )
    decoded = []
    for found in osc_packets.messages(damaged(chance, packet(0))):
        with contextlib.suppress(InputError):
            decoded += [] if isinstance(found, InputError) else [maps.event(found.address, found.arguments)]
    checked.hear(decoded)


def raw_midi(chance, checked, folder, decoder=decoding.Decoder()):  # noqa: B008
    messages = [
        "90 3C 64",
        "80 3C 00",
        "91 40 50 43 50",
        "99 24 64",
        "B0 40 7F",
        "B0 40 00",
        "B0 42 7F",
        "B0 7B 00",
        "B0 65 00 64 06 06 05",
        "F8",
        "FA",
        "FC",
        "F2 10 00",
        "F8 " * 24,
        "3E 40 3E 00",
        "B1 00 78 C1 00",
        "F0 41 10 42 12 40 12 15 01 18 F7",
    ]
    data = damaged(chance, bytes.fromhex(chance.choice(messages)))
    checked.hear(decoder.message(data) if chance.random() < 0.5 else decoder.midi(data, chance.choice("ab")))


def json_events(chance, checked, folder):
    kind = chance.choice([*decoding.KINDS, "midi"])
    fields = {
        name: chance.choice(ODD_VALUES + [1, 60] * 8)
        for name in decoding.ARGUMENTS.get(kind, ["bytes"])
        if chance.random() < 0.7
    }
    fields |= {"sender": chance.choice([*ODD_VALUES, *"abc" * 8])} if chance.random() < 0.3 else {}
    text = json.dumps({"type": kind, **fields}).encode()
    checked.hear(decoding.Decoder().message(damaged(chance, text) if chance.random() < 0.5 else text))


def settings(chance, checked, folder):
    lines = (ROOT / "tests" / "stored" / "settings-1.toml").read_text().splitlines()
    at = chance.randrange(len(lines))
    lines[at] = f"{lines[at].partition('=')[0].strip('[]')} = {json.dumps(chance.choice(ODD_VALUES))}"
    (folder / "a.toml").write_bytes(damaged(chance, "\n".join(lines).encode()))
    with contextlib.suppress(InputError):
        config_file.validated(config_file.read(folder / "a.toml"), "a.toml").settings()


@functools.cache
def _midi_file(folder):
    return write_midi(folder / "valid.mid", TUNE).read_bytes()


def midi_files(chance, checked, folder):
    (folder / "a.mid").write_bytes(damaged(chance, _midi_file(folder)))
    with contextlib.suppress(InputError):
        timed = list(timeline(files.read(folder / "a.mid")[0]))
        if chance.random() < 0.05 and len(timed) < 1000:
            Checked(chance).check(listener_of().perform(timed))


def _heard_file(chance, path, data, instrument=None):
    path.write_bytes(damaged(chance, data))
    with contextlib.suppress(InputError):
        for piece in trained.read(path, instrument):
            timed = list(itertools.islice(timeline(piece), 1000))
            if chance.random() < 0.2:
                Checked(chance, late=0.2 * bool(instrument)).check(listener_of().perform(timed))


@functools.cache
def _sound_file(folder, suffix):
    return write_sound(folder / f"valid{suffix}", sounded([60], 16_000)[6000:18_000], 16_000).read_bytes()


def sound_files(chance, checked, folder):
    """Half of the damage is to the header."""
    suffix = chance.choice([".wav", ".aiff", ".flac", ".ogg", ".mp3"])
    data = _sound_file(folder, suffix)
    data = damaged(chance, data[:64]) + data[64:]
    _heard_file(chance, folder / f"a{suffix}", data, chance.choice(["piano", "solo", "voice"]))


def melody_sets(chance, checked, folder):
    fields = {"id": "a", "pitch": [67, 72, 74], "onset": [48, 72, 120], "dur": [24, 48, 12], "barlength": 72}
    fields |= {"pulses": 3, "keysig": 0, "mode": 0}
    name, odd = chance.choice([*fields, "phrase", "voice"]), chance.choice(ODD_VALUES)
    fields[name] = chance.choice([odd, [odd] * 3, [60, odd, 62]])
    _heard_file(chance, folder / "a.jsonl", json.dumps(fields).encode())


def scores(chance, checked, folder):
    suffix = chance.choice(list(SCORES))
    _heard_file(chance, folder / f"a{suffix}", SCORES[suffix].encode())


def model_files(chance, checked, folder):
    data = (
        ROOT
        / "tests"
        / "stored"
        / chance.choice(
            ["counting-1.safetensors", "counting-2.safetensors"] * 4
            + ["network-1.safetensors", "network-2.safetensors"]
        )
    ).read_bytes()
    at = chance.randrange(len(data) if chance.random() < 0.5 else 8 + int.from_bytes(data[:8], "little"))
    (folder / "a.model").write_bytes(
        data[:at] + damaged(chance, data[at : at + 8]).ljust(8, b"1")[:8][: len(data) - at] + data[at + 8 :]
    )
    with contextlib.suppress(InputError):
        listener = Listener(trained.load(folder / "a.model"))
        Checked(chance, listener).check(listener.perform(melody(TUNE[:4])))


GUIDING = (
    osc_packets,
    osc_maps,
    midi_bytes,
    decoding,
    config,
    config_file,
    smf,
    melody_set,
    model_file,
    events,
    theory,
    clock,
    ear,
    keyboard,
    channels,
    midi_clock,
    midi_drums,
)
SHARES = {osc: 0.33, raw_midi: 0.2, json_events: 0.35, settings: 0.06, midi_files: 0.03, melody_sets: 0.02}
SHARES |= {scores: 0.004, sound_files: 0.003, model_files: 0.003}


def cases(target, chance, folder):
    """Runs a case at each step. One listener hears them all, so that each meets the state that the others left."""
    checked = Checked(chance)
    for case in itertools.count(1):
        target(chance, checked, folder)
        if case % 500 == 0:
            checked.finish()
        yield checked


def seeded(target, count):
    with tempfile.TemporaryDirectory() as folder:
        *_, checked = itertools.islice(cases(target, random.Random(0), Path(folder)), count)
    checked.finish()


class Steered(random.Random):
    """Takes its first choices from the fuzzer's bytes, and the rest from a generator that they seed."""

    def steer(self, data):
        self.seed(data)
        self._data = io.BytesIO(data)

    def getrandbits(self, bits):
        given = self._data.read((bits + 7) // 8)
        return int.from_bytes(given, "little") % (1 << bits) if given else super().getrandbits(bits)

    def random(self):
        return self.getrandbits(16) / 2**16


def guided(target, count, folder):
    """libFuzzer ends the process. A fault leaves its input in a crash- or timeout- file."""
    import atheris

    # Function by function, since numba cannot compile a kernel that has been instrumented.
    for module in GUIDING:
        holders = [module, *filter(inspect.isclass, vars(module).values())]
        for function in {
            member for holder in holders for member in vars(holder).values() if inspect.isfunction(member)
        }:
            if function.__module__ == module.__name__:
                atheris.instrument_func(function)
    chance = Steered()
    steps = cases(target, chance, folder)

    def case(data):
        chance.steer(data)
        next(steps)

    atheris.Setup(
        ["fuzz", f"-runs={count}", "-seed=1", "-max_len=256", "-len_control=0", "-timeout=120", "-verbosity=0"], case
    )
    atheris.Fuzz()


def main(total=1_000_000):
    for target, share in SHARES.items():
        count = round(share * int(total))
        with tempfile.TemporaryDirectory() as folder:
            process = multiprocessing.Process(target=guided, args=(target, count, Path(folder)))
            process.start()
            process.join()
        if process.exitcode:
            sys.exit(f"{target.__name__} has a fault")
        print(f"{target.__name__}: {count:,} cases, no fault", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
