"""Settings files, triggers, OSC from other programs, and outputs."""

import json
import random
import socket
import struct
import subprocess
import time

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

from listener import InputError
from listener.settings import Trigger
from streams import config_file
from tests.harness import TUNE, Served, command, eventually, free_port, heard, melody, write_midi
from tests.in_process import bundle

MONO = ("--texture", "mono")
FLARE = '[[trigger]]\nname = "flare"\nsignal = "ic"\nthreshold = 9\n'
LOOP_THEN_LEAP = [60, 62, 64, 62] * 4 + [90]


def settings_in(folder, text):
    (folder / "show.toml").write_bytes(text.encode())
    return folder / "show.toml"


def config_of(folder, text):
    return config_file.validated(config_file.read(settings_in(folder, text)), "show.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("texure = 'mono'", "unknown setting 'texure'; did you mean 'texture'"),
        ("[[output]]\nsignal = 'suprise'", "output 1, signal: unknown value 'suprise'; did you mean 'surprise'"),
        (FLARE + "cooldown = -1", "trigger 1, cooldown: Expected `float` >= 0"),
        ("[[trigger]]\nname = 'a'", "trigger 1: give a threshold, a per_minute rate or both"),
        (FLARE + "[[output]]\ntrigger = 'flair'\nosc = 'localhost:9'", "did you mean 'flare'"),
        (FLARE + "port = 1", "belongs at the top"),
        ("[[trigger]]\nname = 'a'\nthreshold = 95", "moment runs from 0 to 1"),
        ("mqtt.url = 'localhost'\n[[output]]\nsignal = 'dre'\nmqtt = 'listener/in'", "come back in as music"),
        ("port = ", "line 1|end of document"),
        ("version = 2", "reads settings of version 1"),
    ],
)
def test_a_fault_in_the_settings_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        config_of(tmp_path, text)


def test_settings_as_people_type_them(tmp_path):
    clean = config_of(tmp_path, 'version = 1\nmodels = ["pop"]\nosc_port = 1\nlearn = false\n' + FLARE)
    assert clean == config_of(
        tmp_path,
        '\ufeffModels = "pop"\r\n\r\nosc-port = "1"\r\nlearn = "Off"\r\n[Trigger]\r\nname = "flare"\r\nsignal = "IC"\r\nthreshold = 9\r\n',
    )


def test_a_threshold_has_hysteresis_and_a_cooldown():
    def fired(**rule):
        return [frame.time for frame in heard(music, "trigger", triggers=(Trigger("flare", "ic", **rule),))]

    music = melody([60, 62, 64, 62] * 4 + [90, 30, 60, 62, 64, 62, 60, 62, 64, 100])
    assert fired(threshold=9) == [8, 12.5]
    assert fired(threshold=9, cooldown=10) == [8] == fired(threshold=9, hysteresis=9)


@pytest.mark.parametrize("step", [1.5, 0.08])
def test_a_rate_holds_for_a_child_and_a_virtuoso(step):
    chance = random.Random(0)
    frames = heard(
        melody([chance.choice(TUNE) + (24 * (chance.random() < 0.1)) for _ in range(int(360 / step))], step),
        triggers=(Trigger("flare", per_minute=2),),
    )
    surprises = [frame.value for frame in frames if frame.type == "trigger"]
    assert 4 <= len(surprises) <= 12 and min(surprises) >= 0.98


def test_analyze_rehearses_a_show(tmp_path):
    result = command(
        "analyze",
        write_midi(tmp_path / "a.mid", LOOP_THEN_LEAP),
        "--config",
        settings_in(tmp_path, FLARE),
        "--types",
        "trigger",
    )
    assert [(frame["name"], frame["time"]) for frame in map(json.loads, result.stdout.splitlines())] == [("flare", 8)]


def test_other_programs_addresses_are_mapped(program, tmp_path):
    text = """osc_presets = ["tidal", "ableton", "osmid", "notochord"]
        transpose.osc = -1
        [[osc_map]]
        address = "/piano/*"
        arguments = ["_", "pitch", "velocity"]
        [[osc_map]]
        address = "/1/push1"
        values.pitch = 67"""
    sent = [
        "/note ff 61.0 100.0",
        "/dirt/play sssf s piano n 2",
        "/Note1 i 63",
        "/Velocity1 i 90",
        "/Velocity2 i 90",
        "/Note2 i 64",
    ]
    sent += [
        "/midi/keys/0/2/note_on ii 65 90",
        "/notochord/feed iifi 1 66 0.1 90",
        "/1/push1 f 1.0",
        "/piano/left Sii hand 68 90",
    ]
    with (
        Served(*MONO, "--midi", "none", "--monitor", "--config", settings_in(tmp_path, text)) as service,
        service.subscribe("?types=note,error") as client,
    ):
        for message in sent:
            if message.startswith("/Velocity2"):
                service.osc("/Velocity2", 90), service.osc("/Note2", 64)
            elif not message.startswith("/Note2"):
                subprocess.run([program("oscsend"), "localhost", str(service.osc_port), *message.split()], check=True)
        assert [client.next().get("pitch") for _ in range(8)] == list(range(60, 68))
        eventually(lambda: "'/1/push1', [1.0]" in service.output)


def test_near_time_tags_are_kept_and_far_ones_ignored(served):
    def tagged(pitch, ahead):
        return bundle(
            build_msg("/note", [pitch]).dgram, tag=struct.pack(">Q", int((time.time() + ahead + 2208988800) * 2**32))
        )

    with served.subscribe("?types=note") as client:
        for packet in (tagged(64, 1), tagged(60, 3600), build_msg("/note", [62, 90]).dgram):
            served.packet(packet)
        notes = [client.next() for _ in range(3)]
    assert [note["pitch"] for note in notes] == [60, 62, 64] and notes[2]["time"] - notes[0]["time"] > 0.5


def play(service, pitches):
    for pitch in pitches:
        service.osc("/note", pitch)
        time.sleep(0.05)


def test_a_trigger_flares_and_fades_over_osc_after_its_receiver_returns(program, tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    text = FLARE + f'[[output]]\ntrigger = "flare"\nosc = "localhost:{port}"\nrelease = 0.3\nscale = [0, 10]\n'
    with (
        Served(*MONO, "--midi", "none", "--config", settings_in(tmp_path, text)) as service,
        service.subscribe() as client,
    ):
        play(service, LOOP_THEN_LEAP)
        client.next("status", ok=False)
        with socket.socket(type=socket.SOCK_DGRAM) as receiver:
            time.sleep(1)
            receiver.bind(("127.0.0.1", port))
            receiver.settimeout(20)
            play(service, [*LOOP_THEN_LEAP[:-1], 20])
            levels = list(iter(lambda: OscMessage(receiver.recv(100)).params[0], 0.0))
        assert levels[0] == 10 and len(levels) > 3 and levels == sorted(levels, reverse=True)
        assert service.output.count("nothing is listening") == 1


def test_oscdump_reads_our_floats_and_we_do_not_hear_ourselves(program, tmp_path):
    theirs, ours = free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
    text = f'[[output]]\nsignal = "surprise"\nosc = "127.0.0.1:{theirs}"\n[[output]]\nsignal = "ic"\nosc = "127.0.0.1:{ours}"\naddress = "/note"'
    with (
        subprocess.Popen(
            ["timeout", "60", program("oscdump"), "-L", str(theirs)], stdout=subprocess.PIPE, text=True
        ) as dump,
        Served(*MONO, "--midi", "none", "--osc-port", ours, "--config", settings_in(tmp_path, text)) as service,
        service.subscribe("?types=note,error") as client,
    ):
        eventually(lambda: service.output.count("sending") == 2)
        service.osc("/note", 60)
        _, address, kind, value = dump.stdout.readline().split()
        dump.terminate()
        assert (address, kind, float(value)) == (
            "/listener/surprise",
            "f",
            pytest.approx(client.next()["surprise"], abs=1e-5),
        )
        assert "own OSC port" in client.next()["cause"]


def test_midi_goes_out_and_does_not_come_back_in(jack, tmp_path):
    text = (
        FLARE
        + '[[output]]\ntrigger = "flare"\nmidi = "virtual"\nnote = 36\n[[output]]\nsignal = "surprise"\nmidi = "midi-monitor"\ncontroller = 7'
    )
    with (
        Served(*MONO, "--midi-api", "jack", "--config", settings_in(tmp_path, text)) as service,
        service.subscribe() as client,
    ):
        with subprocess.Popen(
            ["timeout", "60", "stdbuf", "-oL", "jack_midi_dump"], stdout=subprocess.PIPE, text=True
        ) as dump:
            eventually(lambda: "midi out midi-monitor: connected" in service.output)
            ports = subprocess.run(["jack_lsp"], capture_output=True, text=True).stdout.splitlines()
            out, back = (next(port for port in ports if name in port) for name in ("virtual output", "virtual input"))
            for destination in (back, "midi-monitor:input"):
                subprocess.run(["jack_connect", out, destination], check=True)
            play(service, LOOP_THEN_LEAP)
            said = "".join(iter(lambda: "" if "8f 24" in (line := dump.stdout.readline()) else line, ""))
            dump.terminate()
        assert "bf 07 7f" in said and "9f 24 7f" in said
        service.osc("/reset")
        client.next("reset")
        assert [frame["pitch"] for frame in client.seen if frame["type"] == "note"] == LOOP_THEN_LEAP
