"""Remembering: restarts, power cuts, full disks, checkpoints and exports."""

import csv
import io
import json
import random
import resource
import shutil
import signal
import time

import mido
import pytest

import trained
from listener import lessons
from streams.state import recordings, snapshot
from streams.state.journal import opened
from tests.harness import ROOT, TUNE, Served, command, heard, melody, write_midi

MONO = ("--midi", "none", "--texture", "mono")
STORED = ROOT / "tests" / "stored"


def perform(service, pitches=TUNE, step=0.05):
    with service.subscribe("?types=note,reset") as client:
        notes = []
        for pitch in pitches:
            client.send("note", pitch=pitch)
            notes.append(client.next("note"))
            time.sleep(step)
            client.send("note", pitch=pitch, velocity=0)
        client.send("reset")
        client.next("reset")
        return notes


def bits_after_restart(state, *options):
    with Served(*MONO, "--state", state, *options) as service:
        bits = sum(note["ic_ltm"] for note in perform(service))
        assert service.stop(signal.SIGTERM) == 0
        return bits


def test_learning_is_resumed_set_aside_and_returned_to(tmp_path):
    naive = bits_after_restart(tmp_path)
    assert command("checkpoint", "soundcheck", "--state", tmp_path).returncode == 0
    assert "already a checkpoint" in command("checkpoint", "soundcheck", "--state", tmp_path).stderr
    assert "checkpoint's name" in command("checkpoint", "../escape", "--state", tmp_path).stderr
    once = bits_after_restart(tmp_path)
    assert once < 0.7 * naive
    assert bits_after_restart(tmp_path, "--fresh") == pytest.approx(naive, rel=0.1)
    assert bits_after_restart(tmp_path, "--checkpoint", "soundcheck") == pytest.approx(once, rel=0.15)
    assert (
        "after 20 melody notes"
        in command(
            "models",
            command("checkpoint", "old", "--memory", 1, "--state", tmp_path)
            and tmp_path / "checkpoints" / "old.safetensors",
        ).stdout
    )
    lines = command(
        "analyze", write_midi(tmp_path / "a.mid", TUNE), "--model", "soundcheck", "--state", tmp_path, "--types", "note"
    ).stdout.splitlines()
    assert sum(json.loads(line)["ic_ltm"] for line in lines) < 0.7 * naive


def test_teaching_gives_the_memory_that_listening_gave():
    from tests.harness import listener_of

    chance, learnt = random.Random(0), []
    first, second = listener_of(), listener_of()
    first.on_lesson = learnt.append
    list(first.perform(melody([chance.choice(TUNE) for _ in range(200)] + TUNE), tail=20))
    second.teach(lessons.from_bytes(lessons.packed(learnt).tobytes()))
    later = [
        [frame.ic for frame in listener.perform(melody(TUNE, start=200)) if frame.type == "note"]
        for listener in (first, second)
    ]
    assert later[0][1:] == pytest.approx(later[1][1:], abs=0.01)


@pytest.mark.parametrize("damaged", ["snapshot.safetensors", "journal.sqlite3"])
def test_learning_survives_damage_and_a_change_of_model(tmp_path, damaged):
    bits_after_restart(tmp_path)
    whole = (tmp_path / damaged).read_bytes()
    (tmp_path / damaged).write_bytes(whole[:-3] + b"\xff" * 3 if "snapshot" in damaged else b"\xff" * 100 + whole[100:])
    with Served(*MONO, "--state", tmp_path, "--model", "idyom") as service:
        assert sum(note["ic"] for note in perform(service)) < 0.7 * sum(
            note.ic for note in heard(melody(TUNE), "note", ["idyom"])
        )
        assert "is damaged" in service.output and "the last 10 melody notes" in service.output
    assert len(list(tmp_path.glob("damaged-*.sqlite3"))) == ("journal" in damaged)


def test_at_most_a_second_is_lost_whenever_the_service_is_killed(tmp_path):
    chance, taught = random.Random(0), []
    for _ in range(20):
        with Served(*MONO, "--state", tmp_path) as service, service.subscribe("?types=note") as client:
            notes, end = [], time.monotonic() + chance.uniform(0.1, 2.0)
            while time.monotonic() < end:
                client.send("note", pitch=chance.choice(TUNE))
                notes.append(client.next())
                time.sleep(0.005)
            service.stop(signal.SIGKILL)
        with opened(tmp_path) as journal:
            assert journal.database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            known = snapshot.current(tmp_path, journal, journal.memories()[-1]).lessons
            pitches = known["value"][known["kind"] == lessons.MELODY].tolist()
            kept = len(pitches) - len(taught)
            assert pitches == taught + [note["pitch"] for note in notes[:kept]]
            assert kept >= sum(note["time"] < notes[-1]["time"] - 1 for note in notes)
            if kept:
                recorded = recordings.read(journal, journal.performances()[-1]).frames
                assert [frame.ic for frame in recorded if frame.type == "note"] == [note["ic"] for note in notes[:kept]]
            taught = pitches


def test_a_second_service_cannot_share_the_folder(tmp_path):
    with Served(*MONO, "--state", tmp_path):
        result = command("serve", "--state", tmp_path, "--port", 0, "--osc-port", 0)
    assert result.returncode == 1 and "another service is using" in result.stderr


@pytest.mark.parametrize("fault", ["limit", "full disk"])
def test_recording_stops_with_a_status_and_the_music_goes_on(tmp_path, fault):
    with (
        Served(*MONO, "--state", tmp_path, *["--disk-limit-gb", 0.0001] * (fault == "limit")) as service,
        service.subscribe("?types=status") as client,
    ):
        perform(service)
        time.sleep(1)
        if fault == "full disk":  # The kernel now refuses to let any of its files grow.
            resource.prlimit(
                service.process.pid, resource.RLIMIT_FSIZE, ((tmp_path / "journal.sqlite3-wal").stat().st_size, -1)
            )
        perform(service, TUNE * 200, 0)
        perform(service, TUNE * 2)
        assert "the music goes on" in client.next("status", source="recording", ok=False)["cause"]
        assert len(perform(service)) == 10 and service.get("health")[0] == 200
        if fault == "full disk":
            resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
            perform(service)
            client.next("status", source="recording", ok=True)
        service.stop()
    assert "10 notes" in command("export", "--state", tmp_path).stdout.splitlines()[0]


def test_the_music_goes_on_without_a_usable_folder(tmp_path):
    (tmp_path / "file").touch()
    with Served(*MONO, "--state", tmp_path / "file" / "state") as service, service.subscribe() as client:
        assert not client.hello["statuses"][0]["ok"] and len(perform(service)) == 10


def test_exports_hold_what_was_broadcast(tmp_path):
    model = shutil.copy(ROOT / "trained" / "shipped" / "idyom.safetensors", tmp_path / "=<i>.model")
    with Served(*MONO, "--state", tmp_path, "--model", model) as service:
        notes = perform(service)
        service.osc("/chord", "Am")
        service.osc("/note", 70)
        time.sleep(1)

        def export(*arguments):
            return command("export", *arguments, "--state", tmp_path, check=True).stdout

        rows = [row for row in csv.DictReader(io.StringIO(export(1))) if row["type"] == "note"]
    assert [(float(row["time"]), float(row["ic"]), row["listener"]) for row in rows] == [
        (round(note["time"] - notes[0]["time"], 6), note["ic"], "'=<i>") for note in notes
    ]
    export(1, "-o", tmp_path / "a.MID"), export("last", "-o", tmp_path / "b.mid"), export(1, "-o", tmp_path / "a.html")
    played = [
        [message for message in mido.MidiFile(tmp_path / name) if not message.is_meta] for name in ("a.MID", "b.mid")
    ]
    assert [message.note for message in played[0] if message.velocity] == TUNE
    assert sum(message.time for message in played[0]) == pytest.approx(
        notes[-1]["time"] - notes[0]["time"] + 0.05, abs=0.3
    )
    assert sorted(message.velocity for message in played[1]) == [0] * 5 + [80] * 5
    page = (tmp_path / "a.html").read_text()
    assert (
        f"{max(note['ic'] for note in notes[1:]):.2f}" in page
        and "<i>" not in page
        and "http" not in page.replace(page.partition("base64,")[2].partition('"')[0], "")
    )
    export(1, "--delete")
    assert [line.split()[0] for line in export().splitlines()] == ["2", "Export"]


def test_what_format_1_stored_still_opens_whole(tmp_path):
    state = shutil.copytree(STORED / "state-1", tmp_path / "state")
    rows = [
        row
        for row in csv.DictReader(io.StringIO(command("export", 1, "--state", state).stdout))
        if row["type"] == "note"
    ]
    assert [int(row["pitch"]) for row in rows] == TUNE
    with Served(*MONO, "--state", state, "--config", STORED / "settings-1.toml") as service:
        assert "the last 10 melody notes" in service.output and "damaged" not in service.output
    for name in ("counting-1", "network-1"):
        assert trained.load(STORED / f"{name}.safetensors").card["format"] == 1
        learnt, naive = (
            sum(note.ic for note in heard(melody(TUNE), "note", [model]))
            for model in (STORED / f"{name}.safetensors", "default")
        )
        assert learnt < 0.8 * naive
