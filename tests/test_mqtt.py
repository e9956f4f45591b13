"""MQTT and relays, against a real mosquitto."""

import itertools
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.broker import Mosquitto
from tests.harness import ROOT, TUNE, Served, eventually, free_port

MONO = ("--midi", "none", "--texture", "mono")


def connected(service, times=1):
    eventually(lambda: service.output.count("mqtt: connected") >= times)


def note(pitch):
    return json.dumps({"type": "note", "pitch": pitch})


def test_events_come_in_and_frames_and_numbers_go_out(broker):
    with broker.client("listener/frames/note", "listener/surprise") as client:
        client.publish("listener/in", note(30), 1, retain=True).wait_for_publish()
        with (
            Served(*MONO, "--mqtt", broker.url) as service,
            Served(*MONO, "--mqtt", broker.url, "--mqtt-prefix", "foyer") as other,
        ):
            connected(service), connected(other)
            client.publish("foyer/in", note(40))
            client.publish("listener/in", note(60))
            client.publish("listener/in", bytes.fromhex("90 3E 64 40 64"))
            for pitch in (60, 62, 64):
                frame = json.loads(client.next().payload)
                assert frame["pitch"] == pitch and float(client.next().payload) == pytest.approx(
                    frame["surprise"], abs=1e-4
                )
            assert "retained message" in service.output
            with broker.client("listener/#") as late:
                assert {late.next().topic for _ in range(3)} == {"listener/in", "listener/status", "listener/greeting"}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_the_retained_status_goes_offline_however_the_service_ends(broker, how):
    with Served(*MONO, "--mqtt", broker.url) as service:
        connected(service)
        with broker.client("listener/status") as client:
            assert client.next().payload == b"online"
            service.stop(how)
            assert client.next().payload == b"offline"


def test_a_restarted_broker_is_reported_once_and_gets_nothing_stale(broker):
    with Served(*MONO, "--mqtt", broker.url) as service, service.subscribe() as watcher:
        connected(service)
        broker.stop()
        watcher.next("status", source="mqtt", ok=False)
        for pitch in TUNE:
            service.osc("/note", pitch)
            assert watcher.next("note")["pitch"] == pitch
            time.sleep(0.1)
        with broker.start().client("listener/frames/note") as client:
            watcher.next("status", source="mqtt", ok=True)
            client.publish("listener/in", note(90))
            assert json.loads(client.next().payload)["pitch"] == 90
        assert service.output.count("no connection to") == 1


def test_tls_and_a_password_that_stays_out_of_logs_and_frames(program, tmp_path):
    certificate, key, passwords = (tmp_path / name for name in ("certificate.pem", "key.pem", "passwords"))
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=broker",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([program("openssl"), *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", passwords, "artist", "s3cret"], check=True)
    with Mosquitto(tmp_path, f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}") as broker:
        for password, trust, outcome in (
            ("s3cret", True, "mqtt: connected"),
            ("s3cret-not", True, "Not authorized"),
            ("s3cret", False, "certificate verify failed"),
        ):
            (tmp_path / "show.toml").write_text(
                f'[mqtt]\nurl = "mqtts://artist:{password}@127.0.0.1:{broker.port}"\n'
                + trust * 'ca_file = "certificate.pem"'
            )
            with Served(*MONO, "--config", tmp_path / "show.toml") as service:
                eventually(lambda: outcome in service.output)  # noqa: B023
                with service.subscribe() as client:
                    assert "s3cret" not in service.output + json.dumps(client.hello)


def says_recording(relay):
    with relay.subscribe() as client:
        return client.next("controls")["recording"]


def test_two_relays_give_the_services_own_frames(broker):
    with (
        Served(*MONO, "--mqtt", broker.url) as service,
        Served("--mqtt", broker.url, verb="relay") as one,
        Served("--mqtt", broker.url, verb="relay") as two,
    ):
        connected(service)
        eventually(lambda: one.get("health")[0] == two.get("health")[0] == 200)
        eventually(lambda: says_recording(one) and says_recording(two))  # The first greeting may be a second old.
        with service.subscribe() as own, one.subscribe() as first, two.subscribe() as second:
            for pitch in TUNE:
                service.osc("/note", pitch)
                time.sleep(0.05)
            service.osc("/reset")
            for client in (own, first, second):
                client.next("reset")
            assert own.seen[1:] == first.seen[1:] == second.seen[1:] and len(own.seen) > 30
            assert first.hello["zero"] == own.hello["zero"] and not first.hello["control"] and "<html" in one.get("")[1]
            first.send("note", pitch=60)
            assert "can only watch" in first.next("error")["cause"]
            service.osc("/title", "Encore")
            changed = first.next("controls", title="Encore")
        with one.subscribe("?types=controls") as late:
            assert late.next() == changed
        service.stop()
        eventually(lambda: one.get("health")[0] == 503)


def test_the_lamp_how_to_works_as_written(program, tmp_path):
    program("mosquitto_sub")
    text = (ROOT / "docs" / "installation.md").read_text().replace("\n   ", "\n").split("\n## ")[1]
    for usual in ("1883", "9000"):
        text = text.replace(usual, str(free_port()))
    (tmp_path / "lamp.toml").write_text("port = 0\n" + re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    broker, service, lamp, *notes = [
        line.removeprefix("uv run ")
        for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
        for line in block.splitlines()
    ][1:]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"
    options = {
        "shell": True,
        "cwd": tmp_path,
        "env": os.environ | {"PATH": path, "XDG_DATA_HOME": str(tmp_path)},
        "text": True,
    }
    running = []
    try:
        for line, ready in ((broker, "running"), (service, "mqtt: connected"), (lamp, None)):
            running.append(
                subprocess.Popen(f"exec timeout 90 {line}", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
            )
            assert ready is None or any(ready in said for said in running[-1].stdout)
        time.sleep(0.5)
        for line in notes:
            subprocess.run(line, check=True, **options)
        levels = (json.loads(said)["brightness"] for said in running[-1].stdout)
        flash = list(itertools.takewhile(bool, itertools.dropwhile(lambda level: level <= 128, levels)))
        assert len(flash) > 3 and flash == sorted(flash, reverse=True)  # It leaps past half, and fades to 0.
    finally:
        for process in running:
            process.terminate()
            process.communicate()
