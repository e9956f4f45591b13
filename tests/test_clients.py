"""The Python client, the terminal monitor, plots, the schema and the examples."""

import asyncio
import json
import socket
import subprocess
import sys

import jsonschema
import pytest

from clients.client import Client, Gap, Lost
from listener import Note, frames
from tests.harness import COMMAND, ROOT, TUNE, Served, command, free_port, write_midi


def test_the_client_reconnects_and_reports_what_it_missed():
    async def follow(first):
        async with Client(first.url, ["note"]) as client:
            items = aiter(client)
            assert isinstance(await anext(items), frames.Hello)
            await client.send(Note(60))
            assert (await anext(items)).pitch == 60
            client._link.connection.transport.abort()
            assert isinstance(await anext(items), Lost)
            with first.subscribe() as other:
                other.send("note", pitch=61)
                other.next("note")
            assert isinstance(await anext(items), frames.Hello)
            await client.send(Note(62))
            assert [await anext(items), (await anext(items)).pitch] == [Gap("note", "default", 1), 62]

    with Served("--midi", "none", "--texture", "mono") as service:
        asyncio.run(asyncio.wait_for(follow(service), 30))


def test_watch_shows_notes_by_name_and_number(served):
    with subprocess.Popen([*COMMAND, "watch", "--port", str(served.port)], stdout=subprocess.PIPE, text=True) as watch:
        try:
            next(line for line in watch.stdout if "expected" in line)
            served.osc("/note", 60)
            served.osc("/\x1b[2J")
            assert "C4 (60)" in watch.stdout.readline()
            refusal = watch.stdout.readline()
            assert "osc refused" in refusal and "\x1b" not in refusal
        finally:
            watch.terminate()


def test_play_says_when_no_service_answers(tmp_path):
    result = command("play", write_midi(tmp_path / "a.mid", TUNE), "--port", free_port())
    assert result.returncode == 1 and "start one with `listener serve`" in result.stderr


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("PDF", b"%PDF")])
def test_plots_come_in_three_formats(tmp_path, suffix, mark):
    result = command("analyze", write_midi(tmp_path / "$\\a$.mid", TUNE), "--plot", tmp_path / f"plot.{suffix}")
    assert result.returncode == 0 and mark in (tmp_path / f"plot.{suffix}").read_bytes()[:400], result.stderr


def test_the_published_schema_is_current_and_fits_real_frames(served, tmp_path):
    schema = json.loads((ROOT / "docs" / "frames.schema.json").read_text())
    assert schema == json.loads(served.get("schema.json")[1]), "run: listener schema > docs/frames.schema.json"
    validator = jsonschema.Draft202012Validator(schema)
    said = [
        json.loads(line)
        for line in command("analyze", write_midi(tmp_path / "a.mid", [60, 64, 67] * 3)).stdout.splitlines()
    ]
    with served.subscribe() as client:
        for frame in (client.hello, *said):
            validator.validate(frame)
    assert {"chord", "beat", "silence"} < {frame["type"] for frame in said} and not validator.is_valid({"type": "note"})


def test_the_python_example_runs(served):
    lines = subprocess.run(
        [sys.executable, ROOT / "examples" / "subscribe.py", served.url], capture_output=True, text=True, timeout=60
    ).stdout.splitlines()
    bits = [float(line.split()[2]) for line in lines]
    assert len(bits) == 8 and max(bits) == bits[-1]


def test_the_pure_data_patch_plays_and_hears_back(program, tmp_path):
    port = str(free_port(socket.SOCK_DGRAM))
    (tmp_path / "patches.toml").write_text((ROOT / "examples" / "patches.toml").read_text().replace("9001", port))
    with Served("--midi", "none", "--config", tmp_path / "patches.toml") as service:
        (tmp_path / "a.pd").write_text(
            (ROOT / "examples" / "surprise.pd").read_text().replace("9001", port).replace("9000", str(service.osc_port))
        )
        arguments = [
            "timeout",
            "20",
            program("pd"),
            "-nogui",
            "-noaudio",
            "-nomidi",
            "-nrt",
            "-stderr",
            tmp_path / "a.pd",
        ]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as patch:
            printed = (line for line in patch.stderr if line.startswith("surprise:"))
            values = [float(next(printed).split()[1]) for _ in range(3)]
            patch.terminate()
    assert all(0 <= value <= 1 for value in values) and len(set(values)) > 1
