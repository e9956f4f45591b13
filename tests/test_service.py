"""The running service, over real UDP and websocket connections."""

import json
import signal
import socket
import struct
import subprocess
import time

import psutil
import pytest
from pythonosc.osc_message_builder import build_msg
from websockets.exceptions import InvalidStatus

from listener import Note
from tests.benchmarks.wire import raw_subscriber
from tests.harness import COMMAND, TUNE, Served, command, eventually, heard
from tests.in_process import bundle


def test_a_subscriber_is_greeted_and_then_hears_osc_and_json(served):
    assert served.get("health")[0] == 200 and "<html" in served.get("")[1]
    with served.subscribe() as client:
        assert client.hello["listeners"] == ["default"] and abs(client.hello["zero"] - time.time()) < 60
        assert client.hello["models"]["default"]["format"] >= 1
        assert [client.next()["type"] for _ in range(2)] == ["expect", "controls"]
        served.osc("/note", 60, 90)
        assert [client.next()["type"] for _ in range(3)] == ["note", "expect", "sound"]
        client.send("note", pitch=62, velocity=0.5)
        assert client.next("sound", pitch=62)["velocity"] == 64
        served.osc("/chord", "Am7")
        assert client.next("chord", name="Am7")["quality"] == "min7"
        served.osc("/key", "F#", "minor")
        served.osc("/beat", 3)
        assert client.next("beat", position=3)["key"] == {"tonic": 6, "mode": "minor"}
        served.osc("/reset")
        client.next("reset")
        assert client.next()["type"] == "expect"


def test_live_frames_equal_offline_ones(served):
    with served.subscribe() as client:
        for pitch in TUNE:
            served.osc("/note", pitch)
            time.sleep(0.06)
        live = [client.next("note") for _ in TUNE]
    offline = heard([(frame["time"], Note(frame["pitch"])) for frame in live], "note", texture="mono")
    assert [(frame.ic, frame.ic_time) for frame in offline] == [(frame["ic"], frame["ic_time"]) for frame in live]


def test_bad_input_is_named_and_the_service_goes_on(served):
    note = build_msg("/note", [60.0, 100.0]).dgram
    packets = {
        build_msg("/note", [200]).dgram: "pitch must be a number from 0 to 127",
        build_msg("/note", [float("nan")]).dgram: "nan",
        build_msg("/Notes", [60]).dgram: "did you mean '/note'",
        build_msg("/Note1", [60]).dgram: "--osc-preset ableton",
        build_msg("/chord", ["H7"]).dgram: "not a chord symbol",
        b"note 60 100": "starts with a slash",
        note[:-4]: "missing",
        bundle() + struct.pack(">i", -4): "impossible size",
        b"/\xff\xfe\0": "malformed",
    }
    messages = {
        "{": "not valid JSON",
        "[" * 5000: "not valid JSON",
        '{"type": "note"}': "needs pitch",
        '{"type": "note", "pitch": 60, "time": 1}': "no field 'time'",
    }
    with served.subscribe("?types=error,note") as client:
        for packet, cause in packets.items():
            served.packet(packet)
            assert cause in client.next()["cause"]
        for message, cause in messages.items():
            client.connection.send(message)
            assert cause in client.next()["cause"]
        served.packet(bundle(build_msg("/note", [-1]).dgram, note, build_msg("/note", [60.7]).dgram))
        assert [client.next().get("pitch") for _ in range(3)] == [None, 60, 61]


def test_a_subscriber_that_never_reads_costs_the_others_nothing(served):
    stalled = raw_subscriber(served)

    def is_connected():
        return any(
            link.raddr and link.raddr.port == stalled.getsockname()[1]
            for link in psutil.Process(served.process.pid).net_connections()
        )

    with stalled, served.subscribe("?types=note") as client:
        give_up, seq = time.monotonic() + 60, 0
        while is_connected():
            assert time.monotonic() < give_up
            client.connection.send(json.dumps([{"type": "note", "pitch": pitch} for pitch in TUNE * 5]))
            assert [client.next()["seq"] for _ in range(50)] == list(range(seq, seq := seq + 50))
            time.sleep(0.05)
    assert seq > 1000


def test_both_loopbacks_are_heard(served):
    if "[::1]" not in served.output:
        pytest.skip("this machine has no IPv6")
    with served.subscribe() as client, socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as sender:
        sender.sendto(build_msg("/note", [61]).dgram, ("::1", served.osc_port))
        assert client.next("note")["pitch"] == 61


@pytest.mark.parametrize(
    ("query", "options", "status"), [("", {"origin": "https://example.org"}, 403), ("?types=nope", {}, 400)]
)
def test_bad_handshakes_are_refused(served, query, options, status):
    with pytest.raises(InvalidStatus, match=str(status)), served.subscribe(query, **options):
        pass


def test_a_port_in_use_gets_one_line(served):
    result = command("serve", "--port", served.port, "--osc-port", 0, "--midi", "none")
    assert (
        result.returncode == 1
        and result.stderr.count("\n") == 1
        and f"port {served.port} is already in use" in result.stderr
    )


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_connections_leak_nothing_and_the_port_is_free_after_a_stop(how):
    with Served() as service:
        process = psutil.Process(service.process.pid)
        service.get("health")  # With its first connection, the loop opens one spare file for good.
        before = process.num_fds(), process.num_threads()
        for _ in range(50):
            with service.subscribe():
                pass
        eventually(lambda: process.num_fds() <= before[0] and process.num_threads() <= before[1])
        with service.subscribe():
            assert service.stop(how) == 0
    with Served("--port", service.port) as again:
        assert again.get("health")[0] == 200


def test_a_concert_performance_reaches_a_subscriber(haydn):
    with Served("--midi", "none") as service, service.subscribe() as client:
        with subprocess.Popen([*COMMAND, "play", haydn, "--port", str(service.port)]) as player:
            beat = client.next("beat", seq=5)
            player.send_signal(signal.SIGINT)
        assert beat["dre"] == pytest.approx(
            sum((e - h) ** 2 for e, h in zip(beat["expected"], beat["heard"], strict=True))
        )
        assert sum(frame["type"] == "note" and frame["entropy"] > 0 for frame in client.seen) >= 4


def test_a_melody_set_that_a_client_plays_is_shown_and_can_be_played_along_with_and_stopped(served, tmp_path):
    tunes = [
        {"pitch": [60, 62], "onset": [0, 12], "dur": [12, 12]},
        {"pitch": [64, 65], "onset": [0, 9600], "dur": [9600, 12]},
    ]
    (path := tmp_path / "Airs & graces.jsonl").write_text("\n".join(map(json.dumps, tunes)))
    with (
        served.subscribe() as client,
        subprocess.Popen(
            [*COMMAND, "play", path, "--port", str(served.port)], stdout=subprocess.PIPE, text=True
        ) as player,
    ):
        client.next("controls", playing="Airs & graces")
        assert [client.next("note")["pitch"] for _ in range(3)] == [60, 62, 64]
        served.osc("/note", 72)
        client.next("note", pitch=72)
        assert [frame for frame in client.seen if frame["type"] == "controls"][-1]["playing"]
        served.osc("/stop")
        client.next("sound", pitch=64, velocity=0)
        assert "Stopped" in player.communicate(timeout=20)[0] and player.returncode == 0
        assert [frame for frame in client.seen if frame["type"] == "controls"][-1]["playing"] is None
