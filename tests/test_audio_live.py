"""Live sound: a sound card that JACK stands in for, and samples sent as the page sends them."""

import json
import os
import signal
import time

import numpy as np
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from streams.audio.card import _stable
from streams.audio.worker import SoundClock
from streams.state import recordings
from tests.harness import PATIENCE_S, Served, command, eventually, jack_server, listener_of
from tests.sounding import PHRASE, as_samples, follows_the_phrase, jack_player, sounded

TOKEN = "open-sesame"
NO_PORTAUDIO = "import ctypes.util\nctypes.util.find_library = lambda name: None\n"


@pytest.fixture(scope="module")
def service():
    with Served("--midi", "none", "--instrument", "solo", env={"LISTENER_TOKEN": TOKEN}) as running:
        yield running


def microphone(service, query=f"rate=16000&token={TOKEN}", **options):
    return connect(f"ws://127.0.0.1:{service.port}/microphone?{query}", proxy=None, close_timeout=1, **options)


def answer(connection):
    return json.loads(connection.recv(180))


def send_in_time(connection, sound):
    start = time.perf_counter()
    for index in range(0, len(sound), 160):
        time.sleep(max(start + index / 16_000 - time.perf_counter(), 0))
        connection.send(as_samples(sound[index : index + 160]))


def workers(service):
    return [child for child in psutil.Process(service.process.pid).children() if "worker" in str(child.cmdline())]


def test_a_sound_card_is_awaited_heard_lost_and_heard_again(program, tmp_path):
    program("jackd")
    options = ("--midi", "none", "--audio", "flut", "--instrument", "solo", "--state", tmp_path)
    with jack_server("--sync", period=1024), Served(*options) as service, service.subscribe() as client:
        assert "'flut' is not plugged in" in service.output
        for plugging in range(2):
            with jack_player("flute"):
                assert plugging or "  flute" in command("ports").stdout
                assert client.next("status", source="audio", ok=True)["cause"] == "hearing flute as solo"
                notes = [client.next("note") for _ in range(6)]
                assert follows_the_phrase([note["pitch"] for note in notes])
                assert all(note["at"] - note["time"] > 0.1 and note["confidence"] < 1 for note in notes)
            client.next("status", source="audio", ok=False, cause="lost; waiting for it to come back")
            assert sum(1 if frame["velocity"] else -1 for frame in client.seen if frame["type"] == "sound") == 0
        assert -20 < max(frame["peak"] for frame in client.seen if frame["type"] == "level") < -5
        left = eventually(lambda: workers(service))
        assert service.stop() == 0 and not psutil.wait_procs(left, PATIENCE_S)[1]
    recording = recordings.load(tmp_path, "1")
    again = [frame for frame in listener_of().perform(recording.events) if frame.type == "note"]
    assert len(again) >= 6 and again == [frame for frame in recording.frames if frame.type == "note"]


def test_without_portaudio_everything_else_works(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_PORTAUDIO)
    without = {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    assert "No audio inputs: PortAudio is not installed" in command("ports", env=os.environ | without).stdout
    with Served("--midi", "none", "--audio", env=without) as service, service.subscribe() as client:
        assert "PortAudio is not installed" in service.output
        with microphone(service, "rate=16000&instrument=solo") as connection:
            assert answer(connection) == {"result": "ready"}
            send_in_time(connection, sounded([67], 16_000))
            assert client.next("note")["pitch"] == 67


def test_sound_is_heard_only_when_asked_and_only_its_notes_are_kept(service):
    assert not workers(service)
    with service.subscribe() as client, microphone(service) as connection:
        assert answer(connection) == {"result": "ready"}
        with microphone(service) as second:
            assert "another page" in answer(second)["error"]
        sound = sounded(PHRASE[:3], 16_000)[: round(1.85 * 16_000)]
        send_in_time(connection, sound)
        notes = [client.next("note") for _ in range(3)]
        written = [file.path for worker in workers(service) for file in worker.open_files() if file.mode != "r"]
        connection.close()
        client.next("sound", pitch=PHRASE[2], velocity=0)
    assert [note["pitch"] for note in notes] == PHRASE[:3] and not written
    assert np.diff([note["time"] for note in notes]) == pytest.approx([0.5, 0.5], abs=0.1)
    eventually(lambda: not workers(service))
    with service.subscribe("?history=1") as late:
        service.osc("/note", 99)
        late.next("sound", pitch=99)
        assert "level" not in {frame["type"] for frame in late.seen}


def test_a_bad_level_is_said_and_a_stuck_transcriber_holds_up_nothing(service):
    with service.subscribe() as client, microphone(service) as connection:
        answer(connection)
        connection.send(as_samples(np.zeros(32_000))), connection.send(as_samples(np.zeros(32_000)))
        assert "too quiet" in client.next("status", source="microphone", ok=False)["cause"]
        connection.send(as_samples(sounded([60], 16_000, gain=9)))
        client.next("level", state="clipping", peak=0)
        assert "clipping" in client.next("status", source="microphone", ok=False)["cause"]
        (worker,) = workers(service)
        worker.send_signal(signal.SIGSTOP)
        eventually(lambda: worker.status() == psutil.STATUS_STOPPED)
        for _ in range(2):  # More than a pipe holds.
            connection.send(as_samples(np.zeros(30_000)))
        service.osc("/note", 98)
        sound = client.next("sound", pitch=98)
        assert sound["time"] == sound["at"]
        worker.kill()
        assert "error" in answer(connection)


@pytest.mark.parametrize(
    ("query", "messages", "cause"),
    [
        ("rate=5", [], "give a rate"),
        ("rate=8000&instrument=choir", [], "piano, solo or voice"),
        ("rate=8000", [b"odd"], "whole 16-bit samples"),
        ("rate=8000", [bytes(1 << 16)] * 3, "faster than it can have been played"),
    ],
)
def test_what_cannot_be_a_microphone_is_refused(service, query, messages, cause):
    eventually(lambda: not workers(service))
    with microphone(service, f"{query}&token={TOKEN}") as connection:
        assert not messages or answer(connection) == {"result": "ready"}
        for message in messages:
            connection.send(message)
        assert cause in answer(connection)["error"]


@pytest.mark.parametrize(("query", "origin"), [("", None), (f"&token={TOKEN}", "http://elsewhere.example")])
def test_the_microphone_needs_the_right_to_play(service, query, origin):
    with pytest.raises(InvalidStatus, match="403"):
        microphone(service, f"rate=16000{query}", origin=origin)


@pytest.mark.parametrize(("longest_delay", "lost", "held_up"), [(0, 0.5, 0), (1, 0, 0.5)], ids=["card", "network"])
def test_a_note_keeps_its_time_through_jitter_and_lost_or_delayed_sound(longest_delay, lost, held_up):
    clock, jitter = SoundClock(longest_delay), np.random.default_rng(0).exponential(0.01, 520)
    for block, delay in enumerate(jitter, 1):
        clock.take(0.01, 100 + block / 100 + delay + (lost + held_up) * (block > 500))
    assert clock.when(5.06) == pytest.approx(105.06 + lost, abs=0.003)


def test_a_card_keeps_its_name_when_alsa_numbers_it_anew():
    assert (
        _stable("USB Mic: Audio (hw:1,0)") == _stable("USB Mic: Audio (hw:3,0)") != _stable("USB Mic: Audio (hw:1,2)")
    )
